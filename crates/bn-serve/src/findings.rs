//! Findings as the query of an address spells them: `X=a`, `X=a|b`, `X!=a`, `do(X)=a` and
//! `likelihood(X)=0.2,0.8`.

use bn_toolkit::io::parse_likelihood;
use bn_toolkit::{Evidence, Variables};

/// A key of the query, and its value.
pub(crate) type Finding = (String, String);

enum Kind<'a> {
    Observation,
    Likelihood(&'a str),
    Intervention(&'a str),
}

impl<'a> Kind<'a> {
    fn of(key: &'a str, variables: &Variables) -> Self {
        let argument = |opening| key.strip_prefix(opening)?.strip_suffix(')');
        // A variable may itself be named `do(X)`.
        if variables.variable(key).is_ok() {
            Self::Observation
        } else if let Some(name) = argument("do(") {
            Self::Intervention(name)
        } else if let Some(name) = argument("likelihood(") {
            Self::Likelihood(name)
        } else {
            Self::Observation
        }
    }
}

/// The findings of a query.
pub(crate) struct Reading {
    /// Those that apply to the model.
    pub(crate) evidence: Evidence,
    /// For each one in turn, why it does not apply.
    pub(crate) faults: Vec<Option<String>>,
}

pub(crate) fn read(query: &str, variables: &Variables) -> Reading {
    let findings = Vec::from_iter(form_urlencoded::parse(query.as_bytes()));
    // Interventions come last, since observing a forced state must not undo them.
    let mut order = Vec::from_iter(0..findings.len());
    order.sort_by_key(|&at| matches!(Kind::of(&findings[at].0, variables), Kind::Intervention(_)));
    let mut evidence = Evidence::new();
    let mut faults = vec![None; findings.len()];
    for at in order {
        let (key, value) = &findings[at];
        faults[at] = add(key, value, variables, &mut evidence).err();
    }
    Reading { evidence, faults }
}

fn add(
    key: &str,
    value: &str,
    variables: &Variables,
    evidence: &mut Evidence,
) -> Result<(), String> {
    let added = match Kind::of(key, variables) {
        Kind::Observation => variables.add_finding(evidence, key, value),
        Kind::Intervention(name) => variables.add_intervention(evidence, name, value),
        Kind::Likelihood(name) => {
            return parse_likelihood(key, &format!("{name}={value}"), variables, evidence)
                .map_err(|error| error.message().to_owned());
        }
    };
    added.map_err(|error| error.to_string())
}

/// The states and values that were seen.
pub(crate) fn observations(evidence: &Evidence, variables: &Variables) -> Vec<Finding> {
    let mut findings = Vec::new();
    for v in (0..variables.len()).filter(|&v| evidence.is_known(v) && !evidence.is_intervened(v)) {
        findings.push((
            variables.name(v).to_owned(),
            variables.finding(evidence, v).unwrap_or_default(),
        ));
    }
    findings
}

/// The interventions and the likelihoods.
pub(crate) fn standing(evidence: &Evidence, variables: &Variables) -> Vec<Finding> {
    let mut findings = Vec::new();
    for v in (0..variables.len()).filter(|&v| evidence.is_intervened(v)) {
        let key = format!("do({})", variables.name(v));
        findings.push((key, variables.finding(evidence, v).unwrap_or_default()));
    }
    for (v, weights) in evidence.likelihoods() {
        let name = variables.name(v);
        let is_set = weights.contains(&0.0) && weights.iter().all(|&w| w == 0.0 || w == 1.0);
        if is_set {
            // `X=a|b` or `X!=a`, as the command spells it.
            let spelled = variables.spell_likelihood(v, weights);
            let (sign, states) = spelled[name.len()..].split_once('=').unwrap_or_default();
            findings.push((format!("{name}{sign}"), states.to_owned()));
        } else {
            let weights = Vec::from_iter(weights.iter().map(|weight| format!("{weight:?}")));
            findings.push((format!("likelihood({name})"), weights.join(",")));
        }
    }
    findings
}

/// The end of an address that holds `findings`.
pub(crate) fn query(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(findings).finish())
}
