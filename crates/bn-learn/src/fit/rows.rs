//! Finding, picking and holding rows.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use bn_net::{Cases, Columns, Network};

use super::Error;
use super::scatter::Scatter;

/// Cases by variable, with the network that they are for. A column that they lack is empty.
pub(super) struct Block<'a> {
    pub(super) net: &'a Network,
    columns: Columns<'a>,
    cases: &'a Cases<'a>,
}

impl<'a> Deref for Block<'a> {
    type Target = Columns<'a>;

    fn deref(&self) -> &Self::Target {
        &self.columns
    }
}

impl<'a> Block<'a> {
    /// Every column of `cases` must be that of a variable of `net`.
    pub(super) fn new(net: &'a Network, cases: &'a Cases<'_>) -> Self {
        Self { net, columns: cases.by_variable(net.len()), cases }
    }

    /// How much each row says of the distribution of `v`, unless each says as much as one case.
    pub(super) fn weights_for(&self, v: usize) -> Option<Cow<'a, [f64]>> {
        let mut weights = self.cases.weights().map(Cow::Borrowed);
        for (_, is_forced) in self.cases.forced().filter(|&(variable, _)| variable == v) {
            let own = weights.get_or_insert_with(|| vec![1.0; self.len].into()).to_mut();
            for row in (0..self.len).filter(|&row| is_forced[row]) {
                own[row] = 0.0;
            }
        }
        weights
    }

    /// How many cases the rows stand for.
    pub(super) fn total_weight(&self) -> f64 {
        self.cases.weights().map_or(self.len as f64, |weights| weights.iter().sum())
    }

    /// Adds the values that a continuous variable has to their moments.
    pub(super) fn add_values(&self, v: usize, moments: &mut Scatter) {
        for row in 0..self.len {
            if let Some(value) = self.value(v, row) {
                moments.add(value, self.cases.weight(row));
            }
        }
    }

    pub(super) fn is_blank(&self, v: usize, row: usize) -> bool {
        if self.net.is_discrete(v) {
            self.state(v, row).is_none()
        } else {
            self.value(v, row).is_none()
        }
    }

    /// The rows that weigh something, and are not wholly blank.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        let has_cell = |&row: &usize| (0..self.net.len()).any(|v| !self.is_blank(v, row));
        (0..self.len).filter(|&row| self.cases.weight(row) > 0.0).filter(has_cell)
    }

    /// Those rows without a blank, and the others.
    pub(super) fn split_by_blanks(&self) -> (Vec<usize>, Vec<usize>) {
        self.rows().partition(|&row| (0..self.net.len()).all(|v| !self.is_blank(v, row)))
    }

    /// Which combination of states the discrete parents of `v` have, unless one is blank.
    pub(super) fn parent_combination(&self, v: usize, row: usize) -> Option<usize> {
        let mut combination = 0;
        for &parent in self.net.parents(v) {
            if self.net.is_discrete(parent) {
                let states = self.net.state_counts()[parent];
                combination = combination * states + self.state(parent, row)?;
            }
        }
        Some(combination)
    }
}

/// The parents of `v` and then `v`, which is the order of its table.
pub(super) fn family(net: &Network, v: usize) -> impl Iterator<Item = usize> + Clone {
    net.parents(v).iter().copied().chain([v])
}

/// Some rows of a block that has been checked.
pub(super) fn select(cases: &Cases<'_>, rows: &[usize]) -> Cases<'static> {
    let mut picked = Cases::new(rows.len());
    for (v, states) in cases.columns() {
        picked = picked.with_column(v, Vec::from_iter(rows.iter().map(|&row| states[row])));
    }
    for (v, values) in cases.value_columns() {
        let n = values.len() / cases.len().max(1);
        let values = rows.iter().flat_map(|row| &values[row * n..][..n]);
        picked = picked.with_values(v, Vec::from_iter(values.copied()));
    }
    if let Some(weights) = cases.weights() {
        picked = picked.with_weights(Vec::from_iter(rows.iter().map(|&row| weights[row])));
    }
    for (v, is_forced) in cases.forced() {
        picked = picked.with_forced(v, Vec::from_iter(rows.iter().map(|&row| is_forced[row])));
    }
    picked
}

/// Whether each row is one case, and was only observed.
pub(super) fn are_plain(cases: &Cases<'_>) -> bool {
    cases.weights().is_none() && cases.forced().len() == 0
}

/// Refuses cases that no fit can take, and weights or experiments that do not suit the rows.
pub(super) fn check_design(net: &Network, cases: &Cases<'_>) -> Result<(), Error> {
    cases.check_observed()?;
    if let Some(weights) = cases.weights()
        && (weights.len() != cases.len() || !weights.iter().all(|w| (0.0..=f64::MAX).contains(w)))
    {
        return Err(Error::Setting("each row takes one weight, which is finite and not negative"));
    }
    if cases.forced().any(|(v, rows)| v >= net.len() || rows.len() != cases.len()) {
        return Err(Error::Setting("an experiment needs a variable, and a flag for each row"));
    }
    Ok(())
}

/// How a row was gathered. Inference takes rows together only if they agree in it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Design {
    pub(super) forced: Vec<usize>,
    pub(super) weight: f64,
}

impl Design {
    pub(super) fn of(cases: &Cases<'_>, row: usize) -> Self {
        let forced = cases.forced().filter(|(_, is_forced)| is_forced[row]).map(|(v, _)| v);
        Self { forced: forced.collect(), weight: cases.weight(row) }
    }
}

/// Sorts `rows` so that those of one design stand together.
pub(super) fn sort_by_design(cases: &Cases<'_>, rows: &mut [usize]) {
    rows.sort_by_cached_key(|&row| {
        let Design { forced, weight } = Design::of(cases, row);
        (forced, weight.to_bits())
    });
}

/// Rows in little memory.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Held {
    len: usize,
    block_rows: usize,
    columns: Vec<Stored>,
    /// The first row of each run that shares a design, with that design.
    runs: Vec<(usize, Design)>,
    /// How many rows observe each variable.
    pub(super) present: Vec<usize>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Stored {
    /// A blank is 0, and each state is one more than its index.
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
    /// The dimension, and the values back to back. A blank is NaN.
    Real(usize, Vec<f64>),
}

impl Held {
    pub(super) fn new(net: &Network) -> Self {
        /// The engine gives each row of a block a posterior for every cell, about this many in all.
        const CELLS_PER_BLOCK: f64 = 1e6;
        /// Fewer rows leave vector lanes idle, and more gain nothing.
        const FEWEST_ROWS: usize = 16;
        const MOST_ROWS: usize = 4096;
        let column = |v| {
            if net.is_continuous(v) {
                Stored::Real(net.dimension(v), Vec::new())
            } else if net.state_counts()[v] <= usize::from(u8::MAX) {
                Stored::Narrow(Vec::new())
            } else {
                Stored::Wide(Vec::new())
            }
        };
        let cells: f64 = (0..net.len()).map(|v| net.cpd(v).table_entries()).sum();
        let affordable = (CELLS_PER_BLOCK / cells) as usize;
        let block_rows = affordable.clamp(FEWEST_ROWS, MOST_ROWS).next_power_of_two();
        let columns = (0..net.len()).map(column).collect();
        Self { len: 0, block_rows, columns, runs: Vec::new(), present: vec![0; net.len()] }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, net: &Network, cases: &Cases<'_>) {
        let new = Block::new(net, cases);
        let distinct = if are_plain(cases) { new.len.min(1) } else { new.len };
        for row in 0..distinct {
            let design = Design::of(cases, row);
            if self.runs.last().is_none_or(|(_, last)| *last != design) {
                self.runs.push((self.len + row, design));
            }
        }
        self.len += new.len;
        for (v, column) in self.columns.iter_mut().enumerate() {
            self.present[v] += (0..new.len).filter(|&row| !new.is_blank(v, row)).count();
            match column {
                Stored::Narrow(codes) => {
                    codes.extend(new.states[v].iter().map(|state| state.wrapping_add(1) as u8));
                    codes.resize(self.len, 0);
                }
                Stored::Wide(codes) => {
                    codes.extend(new.states[v]);
                    codes.resize(self.len, Cases::BLANK);
                }
                Stored::Real(n, values) => {
                    values.extend(new.values[v]);
                    values.resize(self.len * *n, f64::NAN);
                }
            }
        }
    }

    fn spans(&self) -> impl Iterator<Item = (Range<usize>, &Design)> {
        self.runs.iter().enumerate().map(|(run, (start, design))| {
            let end = self.runs.get(run + 1).map_or(self.len, |(next, _)| *next);
            (*start..end, design)
        })
    }

    /// How many cases the rows stand for.
    pub(super) fn total_weight(&self) -> f64 {
        self.spans().map(|(rows, design)| rows.len() as f64 * design.weight).sum()
    }

    /// The rows of a block share one [`Design`].
    pub(super) fn blocks(&self) -> impl Iterator<Item = Cases<'_>> {
        self.spans().flat_map(move |(Range { start, end }, design)| {
            let starts = (start..end).step_by(self.block_rows);
            starts.map(move |first| self.block(first..end.min(first + self.block_rows), design))
        })
    }

    fn block(&self, rows: Range<usize>, design: &Design) -> Cases<'_> {
        let mut cases = self.renamed_block(rows.clone(), (0..self.columns.len()).map(|v| (v, v)));
        if design.weight != 1.0 {
            cases = cases.with_weights(vec![design.weight; rows.len()]);
        }
        for &v in &design.forced {
            cases = cases.with_forced(v, vec![true; rows.len()]);
        }
        cases
    }

    /// Some rows of some `columns`, each given with the variable that it is to stand for.
    pub(super) fn renamed_block(
        &self,
        Range { start, end }: Range<usize>,
        columns: impl Iterator<Item = (usize, usize)>,
    ) -> Cases<'_> {
        let mut cases = Cases::new(end - start);
        for (column, v) in columns.filter(|&(column, _)| self.present[column] > 0) {
            cases = match &self.columns[column] {
                Stored::Narrow(codes) => {
                    let states =
                        codes[start..end].iter().map(|&code| u32::from(code).wrapping_sub(1));
                    cases.with_column(v, Vec::from_iter(states))
                }
                Stored::Wide(codes) => cases.with_column(v, &codes[start..end]),
                Stored::Real(n, values) => cases.with_values(v, &values[start * n..end * n]),
            };
        }
        cases
    }
}
