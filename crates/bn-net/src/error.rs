//! What can be wrong with a network or with evidence.

use bn_cpd::{GaussianError, RowFault, TableError};
use bn_graph::{Cycle, Names};

use crate::{IntervalsError, split_slice};

/// A fault in a network under construction, in a name or in evidence.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    #[error("unknown variable `{name}`{}", suggestion(.nearest))]
    UnknownVariable { name: String, nearest: Option<String> },

    /// `valid` lists the variable's states, abridged if there are very many.
    #[error("`{variable}` has no state `{name}`{} Its states are {valid}", suggestion(.nearest))]
    UnknownState { variable: String, name: String, nearest: Option<String>, valid: String },

    #[error("there is no variable {index}: the network has {count}, numbered from 0")]
    VariableOutOfRange { index: usize, count: usize },

    #[error("`{variable}` has no state {index}: it has {count}, numbered from 0")]
    StateOutOfRange { variable: String, index: usize, count: usize },

    #[error("conflicting findings: `{variable}` cannot be both `{first}` and `{second}`")]
    ConflictingFindings { variable: String, first: String, second: String },

    #[error("conflicting findings: they rule out every state of `{variable}`")]
    NoStateLeft { variable: String },

    #[error("the likelihood of `{variable}` {fault}")]
    Likelihood { variable: String, fault: String },

    #[error("the value of `{variable}` must be {expected}, not `{found}`")]
    Value { variable: String, expected: String, found: String },

    #[error("`{variable}` is continuous, so it has no states")]
    Continuous { variable: String },

    #[error("the discrete variable `{variable}` cannot have the continuous parent `{parent}`")]
    ContinuousParent { variable: String, parent: String },

    #[error("in the distribution of `{variable}`: {fault}")]
    Gaussian { variable: String, fault: GaussianError },

    #[error("`{variable}` needs {expected}, but its distribution has {found}")]
    Kind { variable: String, expected: String, found: String },

    #[error("the position of `{variable}` must be two finite numbers")]
    Position { variable: String },

    #[error("`{variable}` has {states} states, but {intervals} intervals")]
    IntervalCount { variable: String, states: usize, intervals: usize },

    #[error(
        "{number} is outside the intervals of `{variable}`, which run from {least} to {greatest}"
    )]
    OutsideIntervals { variable: String, number: f64, least: f64, greatest: f64 },

    #[error("`{parent}` is not a parent of `{child}`, so that edge cannot be a guess")]
    NoSuchEdge { parent: String, child: String },

    /// `affected` is a variable whose answer depends on the edge. `directions` has sentences on what
    /// each direction would give, once `bn_toolkit::guess::explained` has worked that out.
    #[error(
        "the effect of forcing `{forced}` on `{affected}` depends on the edge {forced} -- {neighbour}, whose direction was guessed when the network was fitted. {directions}To settle it, direct that edge in the graph, or learn the graph with knowledge, and fit again"
    )]
    GuessedEdge { forced: String, neighbour: String, affected: String, directions: String },

    /// The `hidden` variables were fitted from a graph alone, and the answer depends on how.
    #[error(
        "the data did not identify the effect of forcing `{}` on `{affected}`: it depends on `{}`, which no row observed, and other numbers fit as well with another answer. To settle it, measure what is hidden, or fit a network that gives numbers for it",
        .forced.join("`, `"),
        .hidden.join("`, `")
    )]
    Unidentified { forced: Vec<String>, affected: String, hidden: Vec<String> },

    #[error(
        "case {case} has an intervention or a likelihood, and only observations can be used here"
    )]
    NotObserved { case: usize },

    /// `label` has the factor's index and its variables.
    #[error("in {label}: {fault}")]
    Factor { label: String, fault: String },

    #[error("the utility `{name}` {fault}")]
    Utility { name: String, fault: String },

    #[error(
        "`{node}` is a decision or a utility, so this is an influence diagram, not a Bayesian network"
    )]
    NotChance { node: String },

    #[error(
        "the utility `{name}` cannot be a parent: a utility has no children. Give its child the utility's own parents instead"
    )]
    UtilityAsParent { name: String },

    #[error("in the dynamic network: {fault}")]
    Dynamic { fault: String },

    #[error("a window of this network has from 1 to {most} slices, not {slices}")]
    SliceCount { slices: usize, most: usize },

    /// `name` was given with another slice, or with none.
    #[error("there is no `{given}`: the window has `{name}@{first}` to `{name}@{last}`")]
    NoSuchSlice { given: String, name: String, first: usize, last: usize },

    #[error("the cases have two columns for `{variable}`")]
    RepeatedColumn { variable: String },

    #[error("the column for `{variable}` has {found} cases, not {expected}")]
    ColumnLength { variable: String, expected: usize, found: usize },

    #[error("the variable `{variable}` is declared twice")]
    RepeatedVariable { variable: String },

    #[error("`{variable}` lists the state `{state}` twice")]
    RepeatedState { variable: String, state: String },

    #[error("`{variable}` lists the parent `{parent}` twice")]
    RepeatedParent { variable: String, parent: String },

    #[error("`{variable}` has no states")]
    NoStates { variable: String },

    #[error("`{variable}` has no probabilities")]
    MissingCpd { variable: String },

    #[error("the probabilities of `{variable}` are given twice")]
    RepeatedCpd { variable: String },

    /// Each shape lists the parents' state counts and then the child's.
    #[error(
        "`{variable}` needs a distribution of shape {expected:?} (parents, then child), not {found:?}"
    )]
    Shape { variable: String, expected: Vec<usize>, found: Vec<usize> },

    #[error("in the table of `{variable}`: {fault}")]
    Table { variable: String, fault: TableError },

    /// An edit that cannot be made.
    #[error("{fault}")]
    Edit { fault: String },

    /// Too few or too many numbers, or rows that do not fit. `fault` names any that are missing.
    #[error("in the table of `{variable}`: {fault}")]
    Rows { variable: String, fault: String },

    /// `label` is the row in the form `P(child | parent=state, ...)`, and `row` its index.
    #[error("the row {label} {fault}")]
    Row { label: String, row: usize, fault: RowFault },

    #[error(transparent)]
    Intervals(#[from] IntervalsError),

    #[error(transparent)]
    Cycle(#[from] Cycle),
}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}

impl Error {
    pub(crate) fn unknown_variable(name: &str, known: &Names) -> Self {
        Self::no_such_slice(name, known).unwrap_or_else(|| Self::UnknownVariable {
            name: name.into(),
            nearest: known.nearest(name).map(Into::into),
        })
    }

    /// The refusal of an unknown `name`, if the `known` names have its variable in other slices.
    pub fn no_such_slice(name: &str, known: &Names) -> Option<Self> {
        let base = split_slice(name).map_or(name, |(base, _)| base);
        let copies = known.iter().filter_map(split_slice).filter(|&(other, _)| other == base);
        let slices = Vec::from_iter(copies.map(|(_, slice)| slice));
        let first = *slices.iter().min()?;
        let last = *slices.iter().max()?;
        Some(Self::NoSuchSlice { given: name.into(), name: base.into(), first, last })
    }

    pub(crate) fn unknown_state(variable: &str, name: &str, known: &Names) -> Self {
        const LISTED: usize = 100;
        let mut valid = known.iter().take(LISTED).collect::<Vec<_>>().join(", ");
        if known.len() > LISTED {
            valid += &format!(" and {} more", known.len() - LISTED);
        }
        let nearest = known.nearest(name).map(Into::into);
        Self::UnknownState { variable: variable.into(), name: name.into(), nearest, valid }
    }
}
