//! The probabilities in tables and gates, and how one of them is moved.

use crate::{Cpd, Network, NoisyMax, Table, TableError};

/// One of the distributions in a table or a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterRow {
    /// A table's row, by its number. The last parent changes fastest.
    Table(usize),
    /// The effect of one of a gate's parents alone.
    Cause {
        /// The parent's index in the network.
        parent: usize,
        /// Its state.
        state: usize,
    },
    /// A gate's leak.
    Leak,
}

/// Names each distribution among a variable's [`parameters`].
pub(crate) fn parameter_rows(net: &Network, variable: usize) -> impl Iterator<Item = ParameterRow> {
    let mut causes = net.parents(variable).iter().flat_map(|&parent| {
        (0..net.state_counts()[parent]).map(move |state| ParameterRow::Cause { parent, state })
    });
    (0..).map(move |at| match net.cpd(variable) {
        Cpd::NoisyMax(_) => causes.next().unwrap_or(ParameterRow::Leak),
        _ => ParameterRow::Table(at),
    })
}

/// The probabilities in a table or a gate.
pub(crate) fn parameters(cpd: &Cpd) -> &[f64] {
    match cpd {
        Cpd::Table(table) => table.values(),
        Cpd::NoisyMax(gate) => gate.effects(),
        _ => &[],
    }
}

/// The probabilities in one of a variable's distributions, if it has that one.
pub(super) fn row_values(net: &Network, variable: usize, row: ParameterRow) -> Option<&[f64]> {
    let states = *net.state_counts().get(variable)?;
    let mut rows = parameters(net.cpd(variable)).chunks(states.max(1));
    match (net.cpd(variable), row) {
        (Cpd::Table(_), ParameterRow::Table(index)) => rows.nth(index),
        _ => rows.zip(parameter_rows(net, variable)).find(|own| own.1 == row).map(|own| own.0),
    }
}

/// Whether a probability earns a place in a ranking. A 0 or a 1 states a rule and is no estimate,
/// and of two that make up a row, the smaller stands for both.
pub(super) fn is_ranked(row: &[f64], state: usize) -> bool {
    let mut others = (0..row.len()).filter(|&other| other != state && row[other] > 0.0);
    match (others.next(), others.next()) {
        _ if row[state] == 0.0 => false,
        (None, _) => false,
        (Some(twin), None) => (row[state], state) < (row[twin], twin),
        _ => true,
    }
}

/// A table or a gate with one of its [`parameters`] at `value`, and the rest of that row in
/// proportion. If the rest are all 0, they share alike.
pub(crate) fn covaried(cpd: &Cpd, entry: usize, value: f64) -> Result<Cpd, TableError> {
    let states = cpd.states();
    let state = entry % states;
    let mut values = parameters(cpd).to_vec();
    let row = &mut values[entry - state..][..states];
    row[state] = 0.0;
    let rest: f64 = row.iter().sum();
    for other in row.iter_mut() {
        let share = if rest > 0.0 { *other / rest } else { 1.0 / (states - 1) as f64 };
        *other = share * (1.0 - value);
    }
    row[state] = value;
    Ok(match cpd {
        Cpd::NoisyMax(gate) => {
            NoisyMax::new(states, cpd.parent_states(), gate.absent(), values)?.into()
        }
        _ => Table::new(states, cpd.parent_states(), values)?.into(),
    })
}
