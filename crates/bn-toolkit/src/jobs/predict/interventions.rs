//! Columns named `do(X)`, and cells such as `a|b`, which make a table's rows scenarios.

use std::borrow::Cow;

use bn_data::Reader;
use bn_net::{Cases, Evidence, Model};

use super::file::{Source, drain};
use super::findings::Findings;
use super::{Error, Role, Summary, columns};

/// Refuses a column of interventions, for a `job` that cannot honour one.
pub(super) fn refuse(header: &[String], roles: &[Role], job: &'static str) -> Result<(), Error> {
    match roles.iter().position(|role| matches!(role, Role::Forced(_))) {
        Some(column) => Err(Error::NoInterventions { column: header[column].clone(), job }),
        None => Ok(()),
    }
}

/// A block's findings, with each intervention marked in its variable's column.
pub(super) fn cases<'a>(
    net: &Model,
    roles: &[Role],
    findings: &Findings<'a>,
) -> Result<Cases<'a>, Error> {
    let rows = findings.rows;
    let mut cases = Cases::new(rows);
    let mut is_forced = vec![false; net.len()];
    for (column, role) in roles.iter().enumerate() {
        let Role::Forced(variable) = *role else { continue };
        is_forced[variable] = true;
        let seen = roles.iter().position(|&role| role == Role::Evidence(variable));
        let contradiction = |row| Error::Contradiction {
            line: findings.line(row),
            variable: net.name(variable).into(),
        };
        if net.is_discrete(variable) {
            let forced = findings.states(column);
            let is_blank = |&state: &u32| state == Cases::BLANK;
            let seen = seen.map(|column| findings.states(column));
            cases = cases
                .with_column(variable, merged(forced, seen, is_blank).map_err(contradiction)?)
                .with_forced(variable, Vec::from_iter(forced.iter().map(|state| !is_blank(state))));
        } else {
            let dimension = net.dimension(variable);
            let forced = findings.values(column);
            let seen = seen.map(|column| findings.values(column));
            let values = merged(forced, seen, |x| x.is_nan());
            let marks = forced.iter().step_by(dimension).map(|x| !x.is_nan());
            cases = cases
                .with_values(variable, values.map_err(|at| contradiction(at / dimension))?)
                .with_forced(variable, Vec::from_iter(marks));
        }
    }
    for (column, role) in roles.iter().enumerate() {
        cases = match *role {
            Role::Evidence(v) if is_forced[v] => cases,
            Role::Evidence(v) if net.is_discrete(v) => {
                cases.with_column(v, findings.states(column))
            }
            Role::Evidence(v) => cases.with_values(v, findings.values(column)),
            _ => cases,
        };
    }
    for sets in findings.sets.chunk_by(|a, b| a.row == b.row) {
        let mut evidence = cases.evidence(sets[0].row);
        for set in sets {
            let Some(variable) = roles[set.column].variable() else { continue };
            let states = 0..net.state_counts()[variable] as u32;
            let weights = states.map(|state| f64::from(set.codes.contains(&state)));
            evidence.add_likelihood(variable, Vec::from_iter(weights));
        }
        cases = cases.with_apart(sets[0].row, evidence);
    }
    Ok(cases)
}

/// The `forced` cells, and the `seen` ones where those are blank. Fails with a place where they differ.
fn merged<'a, T: Copy + PartialEq>(
    forced: &'a [T],
    seen: Option<&[T]>,
    is_blank: impl Fn(&T) -> bool,
) -> Result<Cow<'a, [T]>, usize> {
    let Some(seen) = seen else { return Ok(forced.into()) };
    let mut cells = Vec::with_capacity(forced.len());
    for (at, (forced, seen)) in forced.iter().zip(seen).enumerate() {
        if !is_blank(forced) && !is_blank(seen) && forced != seen {
            return Err(at);
        }
        cells.push(if is_blank(forced) { *seen } else { *forced });
    }
    Ok(cells.into())
}

/// The findings in each of a table's first rows, of which there may be a few more than `enough`. Each
/// comes with its name, if it has one. Any other column that is no variable's may be a misspelling,
/// and is refused.
pub(crate) fn named_rows(
    net: &Model,
    reader: Reader,
    enough: usize,
) -> Result<Vec<(String, Evidence)>, Error> {
    /// Makes the blocks short.
    const ROW_BYTES: usize = 1 << 16;
    let header = reader.header().to_vec();
    let roles = columns::scenario_roles(net, &header, &[])?;
    let others = Vec::from_iter((0..header.len()).filter(|&column| roles[column] == Role::Other));
    let says_name = |heading: &str| ["name", "scenario"].contains(&&*heading.trim().to_lowercase());
    let names = others.iter().copied().find(|&column| column == 0 || says_name(&header[column]));
    for &column in &others {
        let heading = &header[column];
        if Some(column) != names && !heading.is_empty() {
            net.variable(heading)
                .map_err(|cause| Error::Column { column: heading.clone(), cause: cause.into() })?;
        }
    }
    let mut source = Source::new(reader, net, &roles, Role::is_kept, false, ROW_BYTES, None)?;
    source.accept_sets(&roles);
    let mut named = Vec::new();
    let read = drain(source, |rows| {
        rows.check(net, &roles, false, &mut Summary::default())?;
        let cases = cases(net, &roles, &rows.findings())?;
        for row in 0..rows.len {
            let name = names.map_or("", |column| rows.texts[column].get(row));
            let evidence = cases.evidence_with_forced(row);
            // Spreadsheets leave empty rows between the others and below them.
            if !name.trim().is_empty() || !evidence.is_empty() {
                named.push((name.to_owned(), evidence));
            }
        }
        // Stopping without an error leaves the rest unread.
        if named.len() > enough { Err(None) } else { Ok::<_, Option<Error>>(()) }
    });
    read.err().flatten().map_or(Ok(named), Err)
}
