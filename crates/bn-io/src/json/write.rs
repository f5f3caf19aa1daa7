//! Writes the project's own format, with a line for each row.

use std::io::{self, Write};

use bn_net::{Absent, Closed, Cpd, Domain, Intervals, MarkovNetwork, Model, Network, Variables};
use serde::Serialize;

use super::{FORMAT, Raw};
use crate::interval_names::intervals_of;
use crate::properties::guessed_parents;
use crate::source::has_control;

/// Writes a Bayesian or Markov network in the project's JSON format. Reading it back gives the same numbers, bit for
/// bit, and the same ties. A custom distribution is stored as its table.
///
/// # Errors
/// Besides those of `out`: if a name holds a control character, which no reader accepts, an
/// extra is not JSON, or a custom distribution is too large to list.
pub fn write_json(model: impl Into<Model>, out: &mut dyn Write) -> io::Result<()> {
    match model.into() {
        Model::Bayesian(net) => bayesian(out, &net),
        Model::Markov(net) => markov(out, &net),
        model => Err(io::Error::other(format!("{} has no JSON form", model.description()))),
    }
}

fn markov(out: &mut dyn Write, net: &MarkovNetwork) -> io::Result<()> {
    const FIRST_VERSION_WITH_FACTORS: u64 = 2;
    head(out, net, FIRST_VERSION_WITH_FACTORS)?;
    lines(out, 2, 0..net.len(), |out, v| {
        declaration(out, net, v)?;
        write!(out, "\n    }}")
    })?;
    write!(out, ",\n  \"factors\": ")?;
    lines(out, 2, net.factors(), |out, factor| {
        write!(out, "{{\"scope\": ")?;
        list(out, factor.scope().map(|(v, _)| net.name(v)), value)?;
        write!(out, ", \"weights\": ")?;
        list(out, factor.values(), value)?;
        write!(out, "}}")
    })?;
    writeln!(out, "\n}}")
}

fn bayesian(out: &mut dyn Write, net: &Network) -> io::Result<()> {
    let mut owners = vec![None; net.cpds().len()];
    head(out, net, oldest_version(net))?;
    lines(out, 2, 0..net.len(), |out, v| {
        declaration(out, net, v)?;
        if net.is_hidden(v) {
            value(field(out, "hidden")?, true)?;
        }
        if !net.parents(v).is_empty() {
            list(field(out, "parents")?, net.parents(v).iter().map(|&p| net.name(p)), value)?;
        }
        let guessed = guessed_parents(net, v);
        if !guessed.is_empty() {
            list(field(out, "guessed")?, guessed.iter().map(|&p| net.name(p)), value)?;
        }
        match *owners[net.cpd_index(v)].get_or_insert(v) {
            owner if owner == v => distribution(out, net, v)?,
            owner => value(field(out, "tied_to")?, net.name(owner))?,
        }
        write!(out, "\n    }}")
    })?;
    writeln!(out, "\n}}")
}

/// Everything before the list of variables.
fn head(out: &mut dyn Write, net: &Variables, version: u64) -> io::Result<()> {
    write!(out, "{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {version}")?;
    if let Some(title) = net.title() {
        write!(out, ",\n  \"label\": ")?;
        value(out, title)?;
    }
    if let Some(json) = net.extra(None) {
        write!(out, ",\n  \"extra\": {}", checked(json)?)?;
    }
    write!(out, ",\n  \"variables\": ")?;
    Ok(())
}

/// Opens a variable's object, with the fields that both kinds of network have.
fn declaration(out: &mut dyn Write, net: &Variables, v: usize) -> io::Result<()> {
    if let Some(name) = net.states(v).iter().chain([net.name(v)]).find(|name| has_control(name)) {
        return Err(io::Error::other(format!("the name {name:?} holds a control character")));
    }
    write!(out, "{{\n      \"name\": ")?;
    value(out, net.name(v))?;
    if let Some(label) = net.label(v) {
        value(field(out, "label")?, label)?;
    }
    if let Some(position) = net.position(v) {
        list(field(out, "position")?, position, value)?;
    }
    if let Some(json) = net.extra(Some(v)) {
        value(field(out, "extra")?, checked(json)?)?;
    }
    match net.domain(v) {
        Domain::Discrete(states) => list(field(out, "states")?, states.iter(), value)?,
        Domain::Real { dimension } => value(field(out, "dimension")?, dimension)?,
    }
    if let Some(intervals) = net.intervals(v) {
        bounds(field(out, "intervals")?, intervals)?;
    }
    Ok(())
}

/// The oldest version that holds the network, so that as many releases as possible can read it.
fn oldest_version(net: &Network) -> u64 {
    // Version 1 would gain intervals from names that spell some.
    let is_newer =
        |v| net.intervals(v).is_some() || net.is_hidden(v) || intervals_of(net.states(v)).is_some();
    if net.guessed_edges().len() > 0 || (0..net.len()).any(is_newer) { 2 } else { 1 }
}

fn bounds(out: &mut dyn Write, intervals: &Intervals) -> io::Result<()> {
    let closed = if intervals.closed() == Closed::Low { "low" } else { "high" };
    write!(out, "{{\"closed\": \"{closed}\", \"bounds\": ")?;
    list(out, intervals.bounds(), |out, bound| {
        if bound.is_finite() { value(out, bound) } else { write!(out, "\"{bound}\"") }
    })?;
    write!(out, "}}")
}

fn checked(json: &str) -> io::Result<Raw<'_>> {
    serde_json::from_str(json)
        .map_err(|error| io::Error::other(format!("an `extra` is not JSON: {error}")))
}

fn distribution(out: &mut dyn Write, net: &Network, v: usize) -> io::Result<()> {
    match net.cpd(v) {
        Cpd::NoisyMax(gate) => {
            let absent = if gate.absent() == Absent::First { "first" } else { "last" };
            write!(
                field(out, "noisy_max")?,
                "{{\n        \"absent\": \"{absent}\",\n        \"causes\": "
            )?;
            lines(out, 8, gate.causes(), |out, cause| {
                matrix(out, cause, cause.len() / gate.leak().len())
            })?;
            write!(out, ",\n        \"leak\": ")?;
            list(out, gate.leak(), value)?;
            write!(out, "\n      }}")
        }
        Cpd::Deterministic(function) => list(
            field(out, "function")?,
            function.outcomes().iter().map(|&state| &net.states(v)[state]),
            value,
        ),
        Cpd::Gaussian(gaussian) => {
            lines(field(out, "gaussian")?, 6, gaussian.regressions(), |out, each| {
                write!(out, "{{\"intercept\": ")?;
                list(out, &each.intercept, value)?;
                write!(out, ", \"weights\": ")?;
                matrix(out, &each.weights, gaussian.dimension())?;
                write!(out, ", \"covariance\": ")?;
                matrix(out, &each.covariance, gaussian.dimension())?;
                write!(out, "}}")
            })
        }
        cpd => {
            let fault = |fault| bn_net::Error::Table { variable: net.name(v).into(), fault };
            let table = cpd.to_table().map_err(fault).map_err(io::Error::other)?;
            lines(field(out, "table")?, 6, table.rows(), |out, row| list(out, row, value))
        }
    }
}

fn field<'o>(out: &'o mut dyn Write, key: &str) -> io::Result<&'o mut dyn Write> {
    write!(out, ",\n      \"{key}\": ")?;
    Ok(out)
}

fn value(out: &mut dyn Write, value: impl Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &value)?)
}

fn matrix(out: &mut dyn Write, entries: &[f64], rows: usize) -> io::Result<()> {
    let width = entries.len() / rows;
    list(out, 0..rows, |out, row| list(out, &entries[row * width..][..width], value))
}

/// An array on one line.
fn list<T>(
    out: &mut dyn Write,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_all(if index > 0 { b", " } else { b"" })?;
        write(out, item)?;
    }
    out.write_all(b"]")
}

/// An array with a line for each item.
fn lines<T>(
    out: &mut dyn Write,
    indent: usize,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        write!(out, "{}\n{:indent$}  ", if index > 0 { "," } else { "" }, "")?;
        write(out, item)?;
    }
    write!(out, "\n{:indent$}]", "")
}
