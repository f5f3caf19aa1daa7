//! Writes the project's own format, with a line for each row.

use std::io::{self, Write};

use bn_net::{
    Absent, Closed, Cpd, Domain, DynamicNetwork, InfluenceDiagram, Intervals, MarkovNetwork, Model,
    Network, Utility, Variables,
};
use serde::Serialize;

use super::{FORMAT, Raw};
use crate::interval_names::intervals_of;
use crate::properties::guessed_parents;
use crate::source::has_control;

/// The first version that has decisions, utilities and slices.
const FIRST_VERSION_WITH_CHOICES: u64 = 3;

/// Writes a model in the project's JSON format. Reading it back gives the same numbers, bit for
/// bit, and the same ties. A custom distribution is stored as its table.
///
/// # Errors
/// Besides those of `out`: if a name holds a control character, which no reader accepts, an
/// extra is not JSON, or a custom distribution is too large to list.
pub fn write_json(model: impl Into<Model>, out: &mut dyn Write) -> io::Result<()> {
    match model.into() {
        Model::Bayesian(net) => {
            head(out, &net, oldest_version(&net))?;
            variables(out, &net, |_| None)
        }
        Model::Markov(net) => markov(out, &net),
        Model::Decision(own) => diagram(out, &own),
        Model::Dynamic(net) => dynamic(out, &net),
    }?;
    writeln!(out, "\n}}")
}

fn dynamic(out: &mut dyn Write, net: &DynamicNetwork) -> io::Result<()> {
    diagram(out, net.two_slices())?;
    write!(out, ",\n  \"dynamic\": {{\"prior_slice\": {}", net.first_step() == 1)?;
    if let Some(slices) = net.slices() {
        write!(out, ", \"slices\": {slices}")?;
    }
    write!(out, "}}")
}

fn diagram(out: &mut dyn Write, diagram: &InfluenceDiagram) -> io::Result<()> {
    head(out, diagram, FIRST_VERSION_WITH_CHOICES)?;
    variables(out, diagram.network(), |v| diagram.observed(v))?;
    if diagram.utilities().is_empty() {
        return Ok(());
    }
    write!(out, ",\n  \"utilities\": ")?;
    lines(out, 2, diagram.utilities(), |out, each| utility(out, diagram, each))
}

fn utility(out: &mut dyn Write, net: &Variables, utility: &Utility) -> io::Result<()> {
    open_node(out, &utility.name, utility.label.as_deref(), utility.position)?;
    if !utility.parents.is_empty() {
        list(field(out, "parents")?, utility.parents.iter().map(|&p| net.name(p)), value)?;
    }
    if utility.weight != 1.0 {
        value(field(out, "weight")?, utility.weight)?;
    }
    list(field(out, "values")?, &utility.values, value)?;
    write!(out, "\n    }}")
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
    })
}

/// The variables of `net`, of which those that `observed` answers for are decisions.
fn variables<'a>(
    out: &mut dyn Write,
    net: &'a Network,
    observed: impl Fn(usize) -> Option<&'a [usize]>,
) -> io::Result<()> {
    let mut owners = vec![None; net.cpds().len()];
    lines(out, 2, 0..net.len(), |out, v| {
        declaration(out, net, v)?;
        if net.is_hidden(v) {
            value(field(out, "hidden")?, true)?;
        }
        if net.is_anchored(v) {
            value(field(out, "anchored")?, true)?;
        }
        let parents = observed(v).unwrap_or(net.parents(v));
        if !parents.is_empty() {
            list(field(out, "parents")?, parents.iter().map(|&p| net.name(p)), value)?;
        }
        let guessed = guessed_parents(net, v);
        if !guessed.is_empty() {
            list(field(out, "guessed")?, guessed.iter().map(|&p| net.name(p)), value)?;
        }
        match *owners[net.cpd_index(v)].get_or_insert(v) {
            _ if observed(v).is_some() => value(field(out, "decision")?, true)?,
            owner if owner == v => distribution(out, net, v)?,
            owner => value(field(out, "tied_to")?, net.name(owner))?,
        }
        write!(out, "\n    }}")
    })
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

fn check_name(name: &str) -> io::Result<()> {
    if has_control(name) {
        return Err(io::Error::other(format!("the name {name:?} holds a control character")));
    }
    Ok(())
}

/// Opens the object of a variable or a utility.
fn open_node(
    out: &mut dyn Write,
    name: &str,
    label: Option<&str>,
    position: Option<[f64; 2]>,
) -> io::Result<()> {
    check_name(name)?;
    write!(out, "{{\n      \"name\": ")?;
    value(out, name)?;
    if let Some(label) = label {
        value(field(out, "label")?, label)?;
    }
    if let Some(position) = position {
        list(field(out, "position")?, position, value)?;
    }
    Ok(())
}

/// Opens a variable's object, with the fields that every kind of model has.
fn declaration(out: &mut dyn Write, net: &Variables, v: usize) -> io::Result<()> {
    net.states(v).iter().try_for_each(check_name)?;
    open_node(out, net.name(v), net.label(v), net.position(v))?;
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
