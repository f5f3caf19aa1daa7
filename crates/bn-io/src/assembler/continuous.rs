//! Continuous scalars, and their conditional Gaussian distributions.

use bn_net::{Gaussian, Regression, Table};

use super::{Assembler, Draft, too_many_entries};
use crate::{Error, ErrorKind, Need, NoteKind};

/// A scalar's distribution for one combination of its discrete parents' states.
pub(crate) struct Normal<'a> {
    pub(crate) regression: Regression,
    /// Where the file gives it.
    pub(crate) text: &'a str,
}

impl<'a> Assembler<'a> {
    pub(crate) fn declare_continuous(&mut self, at: &'a str, name: &str) -> Result<(), Error> {
        self.check_limits(at, 0)?;
        self.source.check_name_at(name, at)?;
        self.builder.declare_continuous(name, 1).map_err(|fault| self.source.error(at, fault))?;
        self.introduce(at)
    }

    /// Starts the distribution of the continuous child in `draft`.
    pub(super) fn begin_gaussian(
        &mut self,
        draft: &mut Draft<'a>,
        at: &'a str,
    ) -> Result<(), Error> {
        draft.parent_states.clear();
        for &parent in &draft.parents {
            if self.builder.is_discrete(parent) {
                draft.parent_states.push(self.builder.states(parent).len());
            }
        }
        // An intercept, a variance, and a weight for each continuous parent.
        let each = 2 + draft.continuous_parents();
        match Table::entry_count(each, &draft.parent_states) {
            Ok(size) if size <= self.options.max_entries - self.entries => self.entries += size,
            _ => return Err(too_many_entries(self.source, self.options, at)),
        }
        self.places[draft.child] = at;
        Ok(())
    }

    /// Gives the continuous child in `draft` a normal for each combination of discrete parents.
    pub(crate) fn end_gaussian(
        &mut self,
        draft: &Draft<'a>,
        normals: Vec<Normal<'a>>,
    ) -> Result<(), Error> {
        // Hugin fills a new node with variances of zero.
        let says_nothing = normals.iter().all(|normal| normal.regression.covariance == [0.0]);
        if says_nothing && self.rules.need != Need::Probabilities {
            return self.end_standard_normal(draft);
        }
        self.has_numbers = true;
        let name = self.builder.name(draft.child);
        let head = self.places[draft.child];
        let (expected, found) = (draft.combinations(), normals.len());
        if found != expected {
            let message = format!(
                "`{name}` needs {expected} of `normal ( MEAN, VARIANCE )`, one for each combination \
                 of its discrete parents' states, but has {found}"
            );
            let kind = if found == 0 { ErrorKind::NoNumbers } else { ErrorKind::Invalid };
            return Err(self.source.error(head, message).of_kind(kind));
        }
        let inputs = vec![1; draft.continuous_parents()];
        let mut regressions = Vec::with_capacity(found);
        for Normal { regression, text } in normals {
            // Checked alone, a fault has its own place.
            if let Err(fault) = Gaussian::new(&inputs, &[], [regression.clone()]) {
                let fault = bn_net::Error::Gaussian { variable: name.into(), fault };
                return Err(self.source.error(text, fault));
            }
            regressions.push(regression);
        }
        self.define_gaussian(draft, regressions)
    }

    /// Stands in for numbers that are missing or not needed.
    pub(super) fn end_standard_normal(&mut self, draft: &Draft<'a>) -> Result<(), Error> {
        if self.rules.need != Need::Graph {
            self.note(NoteKind::Placeholder, draft.child);
        }
        let standard = Regression::scalar(0.0, &vec![0.0; draft.continuous_parents()], 1.0);
        self.define_gaussian(draft, vec![standard; draft.combinations()])
    }

    fn define_gaussian(
        &mut self,
        draft: &Draft<'a>,
        regressions: Vec<Regression>,
    ) -> Result<(), Error> {
        let inputs = vec![1; draft.continuous_parents()];
        let gaussian = Gaussian::new(&inputs, &draft.parent_states, regressions)
            .map_err(|fault| self.source.error(self.places[draft.child], fault))?;
        self.define(draft, gaussian.into())
    }
}

impl Draft<'_> {
    fn continuous_parents(&self) -> usize {
        self.parents.len() - self.parent_states.len()
    }

    /// How many combinations of states the discrete parents have.
    fn combinations(&self) -> usize {
        self.parent_states.iter().product()
    }
}
