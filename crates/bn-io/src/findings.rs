//! Findings written as `VARIABLE=STATE`.

use bn_net::{Evidence, Names, Variables};

use crate::error::excerpt;
use crate::{Error, ErrorKind, Source, uai};

/// Adds one finding to `evidence`: `VARIABLE=STATE`, `VARIABLE=A|B` or `VARIABLE!=STATE`. Errors
/// give `origin` in place of a file.
///
/// Names may hold `=`: the split is at the first one that leaves a variable's name on the left.
/// Spaces and double quotes around a name are ignored.
pub fn parse_finding(
    origin: &str,
    text: &str,
    network: &Variables,
    evidence: &mut Evidence,
) -> Result<(), Error> {
    add(text, network, evidence, Kind::Finding)
        .map_err(|(_, cause)| Error::new(ErrorKind::Invalid, origin, cause))
}

/// Like [`parse_finding`], but forces the variable into the state, as Pearl's *do* does.
pub fn parse_intervention(
    origin: &str,
    text: &str,
    network: &Variables,
    evidence: &mut Evidence,
) -> Result<(), Error> {
    add(text, network, evidence, Kind::Forced)
        .map_err(|(_, cause)| Error::new(ErrorKind::Invalid, origin, cause))
}

/// Adds an uncertain finding, `VARIABLE=w1,w2,...`, with a weight for each state.
pub fn parse_likelihood(
    origin: &str,
    text: &str,
    network: &Variables,
    evidence: &mut Evidence,
) -> Result<(), Error> {
    let fault = |cause: String| Error::new(ErrorKind::Invalid, origin, cause);
    let Split { variable, is_negated, rest: weights } =
        split(text, network, "WEIGHT,WEIGHT,...").map_err(|(_, cause)| fault(cause))?;
    if is_negated {
        return Err(fault("a likelihood takes `=`, not `!=`".into()));
    }
    let number = |weight: &str| {
        let cause = |_| format!("expected a number for each state, found `{}`", excerpt(weight));
        weight.trim().parse().map_err(cause).map_err(fault)
    };
    let weights = weights.split(',').map(number).collect::<Result<Vec<f64>, _>>()?;
    let mut alone = Evidence::new();
    alone.add_likelihood(variable, &weights[..]);
    network.check(&alone).map_err(|cause| fault(cause.to_string()))?;
    evidence.add_likelihood(variable, weights);
    Ok(())
}

/// Adds a finding for each line, as [`parse_finding`] does. A line may be blank or a `#` comment.
///
/// A UAI evidence file, which holds only numbers, is read too.
pub fn parse_findings(
    source: &Source,
    network: &Variables,
    evidence: &mut Evidence,
) -> Result<(), Error> {
    if uai::is_evidence(source) {
        return uai::parse_evidence(source, network, evidence);
    }
    for line in source.lines() {
        if line.starts_with('#') && split_at_variable(line, network).is_none() {
            continue;
        }
        source.check_name(line)?;
        add(line, network, evidence, Kind::Finding)
            .map_err(|(part, cause)| source.error(part, cause))?;
    }
    Ok(())
}

/// Fails with the part of `text` that is at fault, and the cause.
fn add<'a>(
    text: &'a str,
    network: &Variables,
    evidence: &mut Evidence,
    kind: Kind,
) -> Result<(), (&'a str, String)> {
    let Split { variable, is_negated, rest } = split(text, network, "STATE")?;
    let state = bare(rest, network.states(variable));
    let entered = match (is_negated, kind) {
        (false, Kind::Finding) => network.add_finding(evidence, network.name(variable), state),
        (false, Kind::Forced) => network.add_intervention(evidence, network.name(variable), state),
        (true, Kind::Finding) => network
            .parse_states(variable, state)
            .and_then(|states| network.add_none_of(evidence, variable, &states)),
        (true, Kind::Forced) => return Err((text, "an intervention names one state".into())),
    };
    entered.map_err(|cause| (state, cause.to_string()))
}

#[derive(Clone, Copy)]
enum Kind {
    Finding,
    Forced,
}

/// The two sides of `=` or `!=`.
struct Split<'a> {
    variable: usize,
    is_negated: bool,
    rest: &'a str,
}

/// The variable that `text` starts with, and what follows the `=`. Fails as [`add`] does.
fn split<'a>(
    text: &'a str,
    network: &Variables,
    expected: &str,
) -> Result<Split<'a>, (&'a str, String)> {
    let Some((name, rest)) = split_at_variable(text, network).or_else(|| text.split_once('='))
    else {
        return Err((text, format!("expected VARIABLE={expected}, found `{}`", excerpt(text))));
    };
    let (name, is_negated) = left_side(name, network.names());
    let variable = network.variable(name).map_err(|cause| (name, cause.to_string()))?;
    Ok(Split { variable, is_negated, rest })
}

/// The name before an `=`, and whether that is part of `!=`.
fn left_side<'a>(text: &'a str, known: &Names) -> (&'a str, bool) {
    let name = bare(text, known);
    match text.strip_suffix('!') {
        Some(shorter) if known.index_of(name).is_none() => (bare(shorter, known), true),
        _ => (name, false),
    }
}

fn split_at_variable<'a>(text: &'a str, network: &Variables) -> Option<(&'a str, &'a str)> {
    /// Keeps a line of nothing but `=` from taking quadratic time.
    const MOST_SPLITS: usize = 256;
    let names = network.names();
    let splits = text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits.take(MOST_SPLITS).find(|(name, _)| names.index_of(left_side(name, names).0).is_some())
}

/// Removes the spaces and then the quotes around `text`, as far as they are not part of a name.
fn bare<'a>(text: &'a str, known: &Names) -> &'a str {
    let trimmed = text.trim();
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let exact = [text, trimmed].into_iter().find(|name| known.index_of(name).is_some());
    exact.or(unquoted).unwrap_or(trimmed)
}
