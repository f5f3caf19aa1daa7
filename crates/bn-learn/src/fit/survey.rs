//! All that EM needs to know of a table besides its expected statistics.

use bn_net::Network;

use super::rows::{Block, Held, select};
use super::scatter::Scatter;
use super::statistics::whole_cases;
use super::{Error, Fitter, Statistics};

/// So many rows, spread over the table, show its clusters well enough for a start.
const SAMPLE_ROWS: usize = 2000;

/// Its size does not grow with the table, and those of a table's parts merge into that of the whole.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Survey {
    pub(super) template: Network,
    /// Of the rows without blanks.
    pub(super) complete: Statistics,
    /// Of every row, in the families that it has whole.
    pub(super) present: Statistics,
    /// How many cases have a blank.
    pub(super) incomplete_cases: f64,
    /// By variable: the moments of its values in those, if it is continuous.
    pub(super) spreads: Vec<Scatter>,
    /// Some of their rows.
    pub(super) sample: Held,
    /// By variable: whether no row observes it.
    is_hidden: Vec<bool>,
}

impl Survey {
    pub(super) fn new(data: &Fitter) -> Result<Self, Error> {
        Self::of_part(data, 0, data.incomplete.len())
    }

    /// The whole table has `total` rows with blanks, and `before` of them are in earlier parts.
    pub(super) fn of_part(data: &Fitter, before: usize, total: usize) -> Result<Self, Error> {
        let net = &data.template;
        let step = total.div_ceil(SAMPLE_ROWS).max(1);
        let mut present = data.complete.clone();
        let mut spreads = Vec::from_iter((0..net.len()).map(|v| Scatter::new(net.dimension(v))));
        let mut sample = Held::new(net);
        let mut first = before;
        for cases in data.incomplete.blocks() {
            present.add(net, &cases)?;
            let columns = Block::new(net, &cases);
            for v in (0..net.len()).filter(|&v| net.is_continuous(v)) {
                columns.add_values(v, &mut spreads[v]);
            }
            let rows = (0..cases.len()).filter(|row| (first + row).is_multiple_of(step));
            sample.push(net, &select(&cases, &Vec::from_iter(rows)));
            first += cases.len();
        }
        Ok(Self {
            template: net.clone(),
            complete: data.complete.clone(),
            present,
            incomplete_cases: data.incomplete.total_weight(),
            spreads,
            sample,
            is_hidden: (0..net.len()).map(|v| data.is_hidden(v)).collect(),
        })
    }

    /// Takes in the survey of the next part.
    pub(super) fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.template != other.template {
            return Err(Error::OtherNetwork);
        }
        self.complete.merge(&other.complete)?;
        self.present.merge(&other.present)?;
        self.incomplete_cases += other.incomplete_cases;
        for (own, theirs) in self.spreads.iter_mut().zip(&other.spreads) {
            own.merge(theirs);
        }
        for cases in other.sample.blocks() {
            self.sample.push(&self.template, &cases);
        }
        for (own, theirs) in self.is_hidden.iter_mut().zip(&other.is_hidden) {
            *own &= theirs;
        }
        Ok(())
    }

    pub(super) fn rows(&self) -> u64 {
        whole_cases(self.complete.total_weight() + self.incomplete_cases)
    }

    pub(super) fn is_hidden(&self, variable: usize) -> bool {
        self.is_hidden[variable]
    }
}
