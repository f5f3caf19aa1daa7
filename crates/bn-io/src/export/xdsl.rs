//! GeNIe's XDSL.

use std::io::{self, Write};

use bn_net::{Absent, Copies, Cpd, DynamicNetwork, NoisyMax};
use quick_xml::escape::escape;

use super::naming::FreshNames;
use super::plate::anchors;
use super::spelling::{Rule, Spelling, is_word};
use super::{Export, Out, Property, join, numbers, text};
use crate::properties::FIRST_STEP;

const IDENTIFIER: Rule = Rule {
    allows: |c| is_word(c) || c.is_alphanumeric(),
    starts: char::is_alphabetic,
    reserved: &[],
};
pub(super) const SPELLING: Spelling =
    Spelling { variables: IDENTIFIER, states: IDENTIFIER, labels: Rule::TEXT };

/// Whether XDSL has a node of this kind.
pub(super) fn holds(cpd: &Cpd) -> bool {
    match cpd {
        Cpd::Table(_) | Cpd::Deterministic(_) => true,
        Cpd::NoisyMax(gate) => strengths(gate).is_some(),
        _ => false,
    }
}

/// Each parent's states with one that has no effect put last, if the gate is of GeNIe's form.
fn strengths(gate: &NoisyMax) -> Option<Vec<Vec<usize>>> {
    let states = gate.leak().len();
    let order = |cause: &[f64]| {
        let inactive = cause
            .chunks(states)
            .rposition(|effect| effect[..states - 1].iter().all(|&p| p == 0.0))?;
        Some(
            (0..cause.len() / states)
                .filter(|&state| state != inactive)
                .chain([inactive])
                .collect(),
        )
    };
    (gate.absent() == Absent::Last).then(|| gate.causes().map(order).collect())?
}

/// A node's element under `<nodes>`, or under `<dynamic>`.
#[derive(Clone, Copy)]
struct Entry {
    node: usize,
    /// The attribute that places it in time.
    time: &'static str,
}

const PLATE: &str = " dynamic=\"plate\"";
const ANCHOR: &str = " dynamic=\"anchor\"";
const TERMINAL: &str = " dynamic=\"terminal\"";
const TRANSITION: &str = " order=\"1\"";

/// GeNIe's own default, for a network that has no number of its own.
pub(super) const USUAL_SLICES: usize = 10;

pub(super) fn write(export: &Export<'_>, out: &mut Out<'_>) -> io::Result<()> {
    let title = export.title.as_deref().unwrap_or("unknown");
    text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n")?;
    writeln!(
        out,
        "<smile version=\"1.0\" id=\"{}\" numsamples=\"10000\">",
        IDENTIFIER.mend(title)
    )?;
    if export.dynamic.is_some_and(|net| net.first_step() == 1) {
        writeln!(
            out,
            "  <properties>\n    <property id=\"{FIRST_STEP}\">1</property>\n  </properties>"
        )?;
    }
    let (transitions, entries): (Vec<Entry>, Vec<Entry>) =
        entries(export).into_iter().partition(|entry| entry.time == TRANSITION);
    text(out, "  <nodes>\n")?;
    entries.iter().try_for_each(|&entry| node(export, entry, out))?;
    let is_weighted = export.utilities().iter().any(|utility| utility.weight != 1.0);
    let total = is_weighted.then(|| FreshNames::besides(&export.names).like("Total".into()));
    if let Some(total) = &total {
        mau(export, total, out)?;
    }
    text(out, "  </nodes>\n")?;
    if let Some(net) = export.dynamic {
        writeln!(out, "  <dynamic numslices=\"{}\">", net.slices().unwrap_or(USUAL_SLICES))?;
        transitions.iter().try_for_each(|&entry| node(export, entry, out))?;
        text(out, "  </dynamic>\n")?;
    }
    // aGrUM refuses a file without these elements.
    let title = escape(title);
    writeln!(out, "  <extensions>\n    <genie version=\"1.0\" app=\"bn\" name=\"{title}\">")?;
    if export.nodes().any(|v| export.labels[v].is_some() || export.position(v).is_some()) {
        drawing(export, &entries, total.as_deref(), out)?;
    }
    text(out, "    </genie>\n  </extensions>\n")?;
    text(out, "</smile>\n")
}

/// Every element, with parents before their children, as GeNIe needs.
fn entries(export: &Export<'_>) -> Vec<Entry> {
    let dag = export.dag();
    let mut order = Vec::from_iter(export.nodes());
    if dag.edges().any(|(parent, child)| parent > child) {
        order[..dag.node_count()].copy_from_slice(dag.topological_order());
    }
    let Some(net) = export.dynamic else {
        return order.into_iter().map(|node| Entry { node, time: "" }).collect();
    };
    let times = times(export, net);
    let with_time = |node: usize| Some(Entry { node, time: times[node]? });
    let mut entries = Vec::from_iter(order.into_iter().filter_map(with_time));
    entries.sort_by_key(|entry| entry.time == TERMINAL);
    entries
}

/// Each node's attribute. A copy in slice 1 that merely repeats slice 0 has no element.
fn times(export: &Export<'_>, net: &DynamicNetwork) -> Vec<Option<&'static str>> {
    let is_anchor = anchors(net);
    let variables = (0..net.len()).map(|variable| (0, net.copies(variable)));
    let utilities = net.utilities().iter().map(|&copies| (export.net.len(), copies));
    let mut times = vec![None; export.nodes().len()];
    for (offset, copies) in variables.chain(utilities) {
        let node = offset + copies.later();
        times[node] = match copies {
            Copies::Constant(_) if is_anchor.get(node) == Some(&true) => Some(ANCHOR),
            Copies::Constant(_) => Some(""),
            Copies::Terminal(_) => Some(TERMINAL),
            Copies::Plate { first, .. } => {
                times[offset + first.expect("the plate is fitted")] = Some(PLATE);
                (!temporal_parents(export, net, node).is_empty()).then_some(TRANSITION)
            }
        };
    }
    times
}

/// The parents of a node of slice 1 that are in slice 0.
fn temporal_parents<'e>(export: &'e Export<'_>, net: &DynamicNetwork, node: usize) -> Vec<&'e str> {
    let parents = export.parent_indices(node).iter();
    let temporal = parents.filter(|&&parent| net.original(parent).slice == Some(0));
    temporal.map(|&parent| export.names[parent].as_str()).collect()
}

/// The weighted sum of every utility.
fn mau(export: &Export<'_>, name: &str, out: &mut Out<'_>) -> io::Result<()> {
    let weights = Vec::from_iter(export.utilities().iter().map(|utility| utility.weight));
    writeln!(out, "    <mau id=\"{name}\">")?;
    element(out, "parents", |out| text(out, &export.names[export.net.len()..].join(" ")))?;
    element(out, "weights", |out| numbers(out, " ", &weights))?;
    text(out, "    </mau>\n")
}

fn element(
    out: &mut Out<'_>,
    tag: &str,
    content: impl FnOnce(&mut Out<'_>) -> io::Result<()>,
) -> io::Result<()> {
    write!(out, "      <{tag}>")?;
    content(out)?;
    writeln!(out, "</{tag}>")
}

fn node(export: &Export<'_>, entry: Entry, out: &mut Out<'_>) -> io::Result<()> {
    let Entry { node: v, time } = entry;
    let tag = match export.utility(v) {
        Some(_) => "utility",
        None if export.is_decision(v) => "decision",
        None => match export.net.cpd(v) {
            Cpd::Deterministic(_) => "deterministic",
            gate @ Cpd::NoisyMax(_) if holds(gate) => "noisymax",
            _ => "cpt",
        },
    };
    writeln!(out, "    <{tag} id=\"{}\"{time}>", &export.names[v])?;
    if time != TRANSITION
        && let Some(states) = export.states.get(v)
    {
        states.iter().try_for_each(|state| writeln!(out, "      <state id=\"{state}\" />"))?;
    }
    let parents = match export.dynamic {
        Some(net) if time == TRANSITION => temporal_parents(export, net, v),
        _ => export.parents(v).collect(),
    };
    if !parents.is_empty() {
        element(out, "parents", |out| join(out, " ", parents, text))?;
    }
    if let Some(utility) = export.utility(v) {
        element(out, "utilities", |out| numbers(out, " ", &utility.values))?;
    } else if !export.is_decision(v) {
        distribution(export, v, out)?;
    }
    if time != TRANSITION {
        for Property { key, value } in export.properties(v) {
            writeln!(out, "      <property id=\"{key}\">{value}</property>")?;
        }
    }
    writeln!(out, "    </{tag}>")
}

fn distribution(export: &Export<'_>, v: usize, out: &mut Out<'_>) -> io::Result<()> {
    let states = &export.states[v];
    match export.net.cpd(v) {
        Cpd::Deterministic(function) => element(out, "resultingstates", |out| {
            join(out, " ", function.outcomes(), |out, &state| text(out, &states[state]))
        }),
        Cpd::NoisyMax(gate) if let Some(orders) = strengths(gate) => {
            if !orders.is_empty() {
                element(out, "strengths", |out| {
                    join(out, " ", orders.iter().flatten(), |out, state| write!(out, "{state}"))
                })?;
            }
            let width = states.len();
            let effects = gate.causes().zip(&orders).flat_map(|(cause, order)| {
                order.iter().map(move |state| &cause[state * width..][..width])
            });
            element(out, "parameters", |out| {
                join(out, " ", effects.chain([gate.leak()]), |out, effect| {
                    numbers(out, " ", effect)
                })
            })
        }
        _ => element(out, "probabilities", |out| numbers(out, " ", export.table(v)?.values())),
    }
}

/// GeNIe wants every node drawn, so one without a position gets a place on a grid.
fn drawing(
    export: &Export<'_>,
    entries: &[Entry],
    total: Option<&str>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let columns = entries.len().isqrt().max(1);
    let mut nodes = Vec::from_iter(entries.iter().map(|entry| entry.node));
    nodes.sort_unstable();
    let mut bottom: f64 = 0.0;
    for (index, v) in nodes.into_iter().enumerate() {
        let on_grid =
            [60 + 120 * (index % columns), 40 + 80 * (index / columns)].map(|at| at as f64);
        let position = export.position(v).unwrap_or(on_grid);
        let name = &export.names[v];
        appearance(name, export.labels[v].as_deref().unwrap_or(name), position, out)?;
        bottom = bottom.max(position[1]);
    }
    total.map_or(Ok(()), |name| appearance(name, name, [60.0, bottom + 80.0], out))
}

fn appearance(name: &str, label: &str, position: [f64; 2], out: &mut Out<'_>) -> io::Result<()> {
    let [x, y] = position.map(f64::round);
    writeln!(out, "      <node id=\"{name}\">")?;
    writeln!(out, "        <name>{}</name>", escape(label))?;
    text(out, "        <interior color=\"e5f6f7\" />\n        <outline color=\"000080\" />\n")?;
    text(out, "        <font color=\"000000\" name=\"Arial\" size=\"8\" />\n")?;
    writeln!(
        out,
        "        <position>{} {} {} {}</position>\n      </node>",
        x - 40.0,
        y - 20.0,
        x + 40.0,
        y + 20.0
    )
}
