//! Finding, picking and holding rows.

use std::ops::Range;

use bn_net::{Cases, Network};

/// A block's columns by variable. One that the block lacks is empty.
pub(super) struct Columns<'a> {
    pub(super) net: &'a Network,
    pub(super) len: usize,
    pub(super) states: Vec<&'a [u32]>,
    pub(super) values: Vec<&'a [f64]>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(net: &'a Network, cases: &'a Cases<'_>) -> Self {
        fn place<'a, T>(n: usize, all: impl Iterator<Item = (usize, &'a [T])>) -> Vec<&'a [T]> {
            let mut placed = vec![&[][..]; n];
            all.filter(|&(v, _)| v < n).for_each(|(v, column)| placed[v] = column);
            placed
        }
        let states = place(net.len(), cases.columns());
        Self { net, len: cases.len(), states, values: place(net.len(), cases.value_columns()) }
    }

    /// The value of a continuous variable, unless it is blank.
    pub(super) fn value(&self, v: usize, row: usize) -> Option<&'a [f64]> {
        let n = self.net.dimension(v);
        self.values[v].get(row * n..(row + 1) * n).filter(|value| !value[0].is_nan())
    }

    pub(super) fn is_blank(&self, v: usize, row: usize) -> bool {
        match self.net.state_counts()[v] {
            0 => self.value(v, row).is_none(),
            _ => self.states[v].get(row).is_none_or(|&state| state == Cases::BLANK),
        }
    }

    /// The rows that are not wholly blank.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(|&row| (0..self.net.len()).any(|v| !self.is_blank(v, row)))
    }

    /// Those rows without a blank, and the others.
    pub(super) fn split_by_blanks(&self) -> (Vec<usize>, Vec<usize>) {
        self.rows().partition(|&row| (0..self.net.len()).all(|v| !self.is_blank(v, row)))
    }

    /// Which combination of states the discrete parents of `v` have, unless one is blank.
    pub(super) fn switch(&self, v: usize, row: usize) -> Option<usize> {
        let counts = self.net.state_counts();
        self.net.parents(v).iter().filter(|&&p| counts[p] > 0).try_fold(0, |index, &p| {
            (!self.is_blank(p, row)).then(|| index * counts[p] + self.states[p][row] as usize)
        })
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
    picked
}

/// Rows in little memory.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Held {
    len: usize,
    block_rows: usize,
    columns: Vec<Stored>,
    /// How many rows observe each variable.
    pub(super) present: Vec<usize>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Stored {
    /// A blank is 0, and each state is one more than its index.
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
    Real(usize, Vec<f64>),
}

impl Held {
    pub(super) fn new(net: &Network) -> Self {
        let column = |v| match net.state_counts()[v] {
            0 => Stored::Real(net.dimension(v), Vec::new()),
            1..=255 => Stored::Narrow(Vec::new()),
            _ => Stored::Wide(Vec::new()),
        };
        // The engine gives each row of a block a posterior for every cell.
        let cells: f64 = (0..net.len()).map(|v| net.cpd(v).table_entries()).sum();
        let block_rows = ((1e6 / cells) as usize).clamp(16, 4096).next_power_of_two();
        let columns = (0..net.len()).map(column).collect();
        Self { len: 0, block_rows, columns, present: vec![0; net.len()] }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, net: &Network, cases: &Cases<'_>) {
        let new = Columns::new(net, cases);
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

    pub(super) fn blocks(&self) -> impl Iterator<Item = Cases<'_>> {
        let starts = (0..self.len).step_by(self.block_rows);
        starts.map(|start| self.block(start..self.len.min(start + self.block_rows)))
    }

    fn block(&self, Range { start, end }: Range<usize>) -> Cases<'_> {
        let observed = self.columns.iter().enumerate().filter(|&(v, _)| self.present[v] > 0);
        observed.fold(Cases::new(end - start), |cases, (v, column)| match column {
            Stored::Narrow(codes) => {
                let states = codes[start..end].iter().map(|&code| u32::from(code).wrapping_sub(1));
                cases.with_column(v, Vec::from_iter(states))
            }
            Stored::Wide(codes) => cases.with_column(v, &codes[start..end]),
            Stored::Real(n, values) => cases.with_values(v, &values[start * n..end * n]),
        })
    }
}
