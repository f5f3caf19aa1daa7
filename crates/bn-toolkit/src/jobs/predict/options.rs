//! The settings of a prediction.

use std::time::Duration;

use bn_net::Model;
use bn_pearl::Interrupt;

use super::Error;

/// What to predict.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The variables to report, whose columns are then not evidence. `None` reports every variable.
    pub targets: Option<Vec<usize>>,
    /// Whether a row gets blank results, instead of ending the run, if it has an unknown state or a
    /// cell that is no number.
    pub keep_going: bool,
    /// The most working memory that the engine may use, in bytes.
    pub memory: u64,
    /// About how long slices or a search may take for one row.
    pub patience: Duration,
    /// A way to stop early.
    pub interrupt: Interrupt,
    /// For a dynamic network: the column in which a new value starts a new sequence. Without one,
    /// a table is a single sequence.
    pub sequence: Option<String>,
    /// For a dynamic network: whether a step's posteriors are given its whole sequence, and not
    /// just the steps so far.
    pub smooth: bool,
    /// For a dynamic network: gives the posteriors of so many steps later. A target's column is
    /// then its past, and is evidence.
    pub ahead: Option<usize>,
    /// For a dynamic network: whether to gather the beliefs for a [`chart`](super::Predictor::chart).
    pub plot: bool,
    /// For an influence diagram: whether each decision sees only its own parents and the row.
    pub limited_memory: bool,
}

impl Default for Options {
    fn default() -> Self {
        let bn_pearl::Options { memory, patience, interrupt, .. } = Default::default();
        Self {
            targets: None,
            keep_going: false,
            memory,
            patience,
            interrupt,
            sequence: None,
            smooth: false,
            ahead: None,
            plot: false,
            limited_memory: false,
        }
    }
}

impl Options {
    /// Refuses the options about time, for a model whose rows are independent cases.
    pub(super) fn refuse_time(&self, model: &Model) -> Result<(), Error> {
        let setting = if self.sequence.is_some() {
            "sequences"
        } else if self.smooth {
            "smoothing"
        } else if self.ahead.is_some() {
            "forecasts"
        } else if self.plot {
            "plots"
        } else {
            return Ok(());
        };
        Err(Error::NotDynamic { setting, kind: model.description() })
    }

    pub(super) fn inference(&self, targets: Option<Vec<usize>>) -> bn_pearl::Options {
        let Self { memory, patience, limited_memory, .. } = *self;
        let interrupt = self.interrupt.clone();
        bn_pearl::Options {
            targets,
            memory,
            patience,
            limited_memory,
            interrupt,
            ..Default::default()
        }
    }
}
