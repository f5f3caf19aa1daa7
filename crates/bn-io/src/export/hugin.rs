//! Hugin's NET language.

use std::io::{self, Write};

use bn_net::{Closed, Copies, Cpd, DynamicNetwork, Intervals, Regression};

use super::naming::FreshNames;
use super::plate::weighted;
use super::spelling::{Rule, Spelling, is_word};
use super::{Export, ExportError, Out, Property, advance, join, numbers, text};
use crate::mirror::Mirror;
use crate::properties::{FIRST_STEP, INTERVALS, SLICES};

const KEYWORDS: &[&str] = &[
    "net",
    "class",
    "node",
    "discrete",
    "continuous",
    "decision",
    "utility",
    "function",
    "instance",
    "potential",
    "temporal",
];
const IDENTIFIER: Rule =
    Rule { allows: is_word, starts: |c| !c.is_ascii_digit(), reserved: KEYWORDS };
pub(super) const SPELLING: Spelling =
    Spelling { variables: IDENTIFIER, states: Rule::TEXT, labels: Rule::TEXT };

fn string(out: &mut Out<'_>, content: &str) -> io::Result<()> {
    write!(out, "\"{}\"", content.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Whether Hugin's own syntax has the same meaning. pyAgrum refuses an infinite bound in it.
fn is_native(intervals: &Intervals) -> bool {
    let bounds = intervals.bounds();
    intervals.closed() == Closed::Low
        && bounds.is_sorted()
        && bounds.iter().all(|bound| bound.is_finite())
}

/// Refuses what temporal clones cannot express.
pub(super) fn check_slices(net: &DynamicNetwork) -> Result<(), ExportError> {
    let refusal = |cause: String| {
        Err(ExportError(format!(
            "Hugin's dynamic networks have {cause}; write .xdsl or .json, or unroll it with --slices N"
        )))
    };
    let is_outside = |copies: Copies| !matches!(copies, Copies::Plate { .. });
    let has_clone = |copies: Copies| matches!(copies, Copies::Plate { first: Some(_), .. });
    if let Some(variable) = (0..net.len()).find(|&variable| is_outside(net.copies(variable))) {
        return refusal(format!("no node outside the slices, such as `{}`", net.name(variable)));
    }
    for (utility, &copies) in net.utilities().iter().enumerate() {
        if is_outside(copies) || has_clone(copies) {
            let name = net.utility_name(utility);
            return refusal(format!(
                "no utility in slice 0 or outside the slices, such as `{name}`"
            ));
        }
    }
    if !(0..net.len()).any(|variable| has_clone(net.copies(variable))) {
        return refusal("a node in slice 0, and this one has none".into());
    }
    Ok(())
}

/// Gives each copy in slice 0 the name of a clone.
pub(super) fn name_clones(export: &mut Export<'_>) {
    let mut fresh = FreshNames::besides(&export.names);
    for v in 0..export.net.len() {
        if master(export, v).is_some() {
            export.names[v] = fresh.like(format!("T_{}", export.names[v]));
        }
    }
}

/// The node of which `node` is the clone.
fn master(export: &Export<'_>, node: usize) -> Option<usize> {
    let net = export.dynamic.filter(|net| node < net.two_slices().len())?;
    let original = net.original(node);
    (original.slice == Some(0)).then(|| net.copies(original.variable).later())
}

pub(super) fn write(export: &Export<'_>, out: &mut Out<'_>) -> io::Result<()> {
    match export.dynamic {
        Some(net) => class_heading(export, net, out)?,
        None => {
            text(out, "net\n{\n  node_size = (80 40);\n")?;
            label(out, export.title.as_deref())?;
            text(out, "}\n")?;
        }
    }
    let drawn = Vec::from_iter(export.nodes().filter(|&v| master(export, v).is_none()));
    let position = |v| export.position(v).map(|at| at.map(f64::round));
    let mirror = Mirror::of(drawn.iter().copied().filter_map(position));
    for v in drawn {
        node(export, out, v, position(v).map(|at| mirror.image(at)))?;
    }
    for v in export.nodes() {
        if let Some(master) = master(export, v) {
            writeln!(out, "\ntemporal {} : {}\n{{\n}}", export.names[v], export.names[master])?;
        }
    }
    for v in export.nodes() {
        potential(export, out, v)?;
    }
    text(out, if export.dynamic.is_some() { "}\n" } else { "" })
}

/// Only a class may have clones.
fn class_heading(export: &Export<'_>, net: &DynamicNetwork, out: &mut Out<'_>) -> io::Result<()> {
    let name = IDENTIFIER.mend(export.title.as_deref().unwrap_or("unknown"));
    writeln!(out, "class {name}\n{{\n  inputs = ();\n  outputs = ();\n  node_size = (80 40);")?;
    label(out, export.title.as_deref())?;
    if net.first_step() == 0 {
        writeln!(out, "  {FIRST_STEP} = \"0\";")?;
    }
    if let Some(slices) = net.slices() {
        writeln!(out, "  {SLICES} = \"{slices}\";")?;
    }
    Ok(())
}

fn label(out: &mut Out<'_>, label: Option<&str>) -> io::Result<()> {
    let Some(label) = label else { return Ok(()) };
    text(out, "  label = ")?;
    string(out, label)?;
    text(out, ";\n")
}

fn node(
    export: &Export<'_>,
    out: &mut Out<'_>,
    v: usize,
    position: Option<[f64; 2]>,
) -> io::Result<()> {
    let net = export.net;
    let kind = match export.utility(v) {
        Some(_) => "utility",
        None if export.is_decision(v) => "decision",
        None if net.is_continuous(v) => "continuous node",
        None => "node",
    };
    writeln!(out, "\n{kind} {}\n{{", &export.names[v])?;
    label(out, export.labels[v].as_deref())?;
    if let Some([x, y]) = position {
        writeln!(out, "  position = ({} {});", x as i64, y as i64)?;
    }
    if v < net.len() && net.is_discrete(v) {
        text(out, "  states = (")?;
        join(out, " ", export.states[v].iter(), string)?;
        text(out, ");\n")?;
    }
    let native = net.intervals(v).filter(|intervals| is_native(intervals));
    if let Some(intervals) = native {
        text(out, "  subtype = interval;\n  state_values = (")?;
        numbers(out, " ", intervals.bounds())?;
        text(out, ");\n")?;
    }
    for Property { key, value } in export.properties(v) {
        if key != INTERVALS || native.is_none() {
            writeln!(out, "  {key} = \"{value}\";")?;
        }
    }
    text(out, "}\n")
}

fn potential(export: &Export<'_>, out: &mut Out<'_>, v: usize) -> io::Result<()> {
    let net = export.net;
    let bar = if export.parent_indices(v).is_empty() { "" } else { " | " };
    write!(out, "\npotential ({}{bar}", &export.names[v])?;
    join(out, " ", export.parents(v), text)?;
    if export.is_decision(v) {
        return text(out, ")\n{\n}\n");
    }
    text(out, ")\n{\n  data =")?;
    if let Some(utility) = export.utility(v) {
        let mut shape =
            Vec::from_iter(utility.parents.iter().map(|&parent| net.states(parent).len()));
        if shape.is_empty() {
            // A lone value has brackets too.
            shape.push(1);
        }
        nested(out, &shape, weighted(utility), |out, value| numbers(out, "", &[value]))?;
    } else if let Cpd::Gaussian(gaussian) = net.cpd(v) {
        let continuous = net.parents(v).iter().filter(|&&parent| net.is_continuous(parent));
        let inputs = Vec::from_iter(continuous.map(|&parent| export.names[parent].as_str()));
        nested(out, gaussian.parent_states(), gaussian.regressions(), |out, regression| {
            normal(out, regression, &inputs)
        })?;
    } else {
        let table = export.table(v)?;
        nested(out, table.parent_states(), table.rows(), |out, row| {
            text(out, "(")?;
            numbers(out, " ", row)?;
            text(out, ")")
        })?;
    }
    text(out, ";\n}\n")
}

/// Writes a line for each combination of states, in a level of brackets for each discrete parent.
fn nested<T>(
    out: &mut Out<'_>,
    parent_states: &[usize],
    rows: impl IntoIterator<Item = T>,
    write_row: impl Fn(&mut Out<'_>, T) -> io::Result<()>,
) -> io::Result<()> {
    let mut states = vec![0; parent_states.len()];
    let mut levels = parent_states.len();
    for row in rows {
        text(out, "\n    ")?;
        for _ in 0..levels {
            text(out, "(")?;
        }
        write_row(out, row)?;
        levels = advance(&mut states, parent_states);
        for _ in 0..levels {
            text(out, ")")?;
        }
    }
    Ok(())
}

fn normal(out: &mut Out<'_>, regression: &Regression, inputs: &[&str]) -> io::Result<()> {
    text(out, "normal ( ")?;
    numbers(out, "", &regression.intercept)?;
    for (&weight, input) in regression.weights.iter().zip(inputs) {
        text(out, if weight < 0.0 { " - " } else { " + " })?;
        numbers(out, "", &[weight.abs()])?;
        write!(out, " * {input}")?;
    }
    text(out, ", ")?;
    numbers(out, "", &regression.covariance)?;
    text(out, " )")
}
