//! Handing each block's posteriors, beside its true values, to whoever judges them.

use bn_data::Reader;
use bn_pearl::Posteriors;

use super::file::{Source, drain};
use super::{Error, Predictor, Role};

/// A block of rows that has been answered.
pub(crate) struct Answered<'a> {
    pub(crate) posteriors: &'a Posteriors,
    /// By row. One that is not has impossible findings, or was skipped.
    pub(crate) is_answered: &'a [bool],
    /// By column: the states of a discrete variable.
    pub(crate) codes: &'a [Vec<u32>],
    /// By column: the values of a Gaussian one, back to back.
    pub(crate) values: &'a [Vec<f64>],
    /// By row, or empty if the table has none.
    pub(crate) weights: &'a [f64],
}

impl Predictor {
    /// Answers the rest of a table.
    pub(crate) fn visit(
        &mut self,
        reader: Reader,
        mut visit: impl FnMut(&Answered<'_>),
    ) -> Result<(), Error> {
        self.begin(&reader)?;
        // A true value is decoded as a finding is, though the engine never sees it.
        let as_finding = |role: &Role| role.variable().map_or(Role::Other, Role::Evidence);
        let roles = Vec::from_iter(self.roles.iter().map(as_finding));
        let row_bytes = 16 * self.result_names.len() + 12 * self.header.len();
        let series = self.series.clone();
        let mut source =
            Source::new(reader, &self.net, &roles, |_| false, self.keep_going, row_bytes, series)?;
        if self.series.is_none() {
            source.accept_sets(&self.roles);
        }
        drain(source, |rows| {
            self.infer_rows(rows)?;
            visit(&Answered {
                posteriors: &self.posteriors,
                is_answered: &self.is_answered,
                codes: &rows.codes,
                values: &rows.values,
                weights: &rows.weights,
            });
            Ok(())
        })
    }
}
