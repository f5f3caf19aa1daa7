//! Samples, with or without findings, in memory or as a file.

use std::io::{self, Write};
use std::ops::Range;

use bn_data::Texts;
use bn_data::write::{Cells, Encoder, Field, FieldKind, Format};
use bn_net::{Cases, Domain, Evidence, Model, Sampler, Variables};
use bn_pearl::{Error, Options, PosteriorSampler};

use super::sample_steps::Numbering;
use crate::jobs::stream::{Progress, block_rows, pump};
use crate::values::spell_column;

/// About what a cell takes on its way out, as a code and as text.
const CELL_BYTES: usize = 20;
/// What each number in it adds, as a float and as text.
const NUMBER_BYTES: usize = 48;

/// The endless table of independent cases that a seed stands for, exact given the findings.
pub struct Sample {
    model: Model,
    source: Source,
}

enum Source {
    Forward(Sampler),
    Posterior(Box<PosteriorSampler>, u64),
}

/// Whether every finding is an intervention, so that nothing needs conditioning on.
pub(super) fn is_all_forced(net: &Variables, evidence: &Evidence) -> bool {
    (0..net.len()).filter(|&variable| evidence.is_intervened(variable)).count() == evidence.len()
}

impl Sample {
    /// Prepares to draw. Unless the network is Bayesian and every finding is an intervention,
    /// that takes exact inference within
    /// the options' memory, and fails at once if the findings are impossible.
    pub fn new(
        model: impl Into<Model>,
        evidence: &Evidence,
        seed: u64,
        options: &Options,
    ) -> Result<Self, Error> {
        let model = model.into();
        model.check(evidence)?;
        if let Some(net) = model.bayesian() {
            let everything = Vec::from_iter(0..net.len());
            net.check_joint_interventions(evidence, &everything)
                .map_err(Error::from)
                .map_err(crate::guess::explained(net, evidence))?;
        }
        let source = match model.bayesian() {
            Some(net) if is_all_forced(net, evidence) => {
                Source::Forward(Sampler::new(net, seed).with_fixed(evidence)?)
            }
            _ => {
                let options = Options { targets: None, ..options.clone() };
                let sampler = PosteriorSampler::new(&model, evidence, &options)?;
                Source::Posterior(Box::new(sampler), seed)
            }
        };
        Ok(Self { model, source })
    }

    /// These rows, with a column for each variable in the network's order.
    pub fn cases(&self, rows: Range<u64>) -> Result<Cases<'static>, Error> {
        let cases = match &self.source {
            Source::Forward(sampler) => sampler.cases(rows),
            Source::Posterior(sampler, seed) => sampler.cases(*seed, rows),
        };
        finite(cases)
    }

    /// Writes the first `rows` rows as state names and numbers, in flat memory.
    pub fn write(
        &self,
        rows: u64,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> io::Result<()> {
        let variables = (0..self.model.len()).collect();
        let layout = Layout { net: &self.model, variables, numbering: None };
        layout.write(rows, format, out, progress, |block| self.cases(block))
    }
}

/// Refuses cases in which a number has overflowed.
pub(super) fn finite(cases: Cases<'static>) -> Result<Cases<'static>, Error> {
    let is_finite = cases.value_columns().all(|(_, all)| all.iter().all(|x| x.is_finite()));
    if is_finite { Ok(cases) } else { Err(Error::Overflow) }
}

/// The columns of a sample's file.
pub(super) struct Layout<'a> {
    pub(super) net: &'a Variables,
    pub(super) variables: Vec<usize>,
    pub(super) numbering: Option<&'a Numbering>,
}

impl Layout<'_> {
    /// Writes the blocks that `draw` gives, which it is asked for in order.
    pub(super) fn write(
        &self,
        rows: u64,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
        mut draw: impl FnMut(Range<u64>) -> Result<Cases<'static>, Error> + Send,
    ) -> io::Result<()> {
        let net = self.net;
        let numbered =
            self.numbering.map(|own| Field { name: own.column.clone(), kind: FieldKind::Text });
        let fields = self.variables.iter().map(|&v| Field {
            name: net.name(v).to_owned(),
            kind: match net.domain(v) {
                Domain::Discrete(states) => {
                    FieldKind::Codes(states.iter().map(Into::into).collect())
                }
                Domain::Real { dimension: 1 } => FieldKind::Floats,
                Domain::Real { .. } => FieldKind::Text,
            },
        });
        let mut encoder = Encoder::new(format, numbered.into_iter().chain(fields).collect())?;
        let row_bytes = (0..net.len()).map(|v| CELL_BYTES + NUMBER_BYTES * net.dimension(v)).sum();
        let step = block_rows(row_bytes) as u64;
        let mut done = 0;
        pump(out, progress, |encoded| {
            if done == rows {
                return io::Result::Ok(None);
            }
            let block = done..done + step.min(rows - done);
            let cases = draw(block.clone()).map_err(io::Error::other)?;
            let vectors = cases.value_columns().filter(|&(v, _)| net.dimension(v) > 1);
            let vectors = Vec::from_iter(
                vectors.map(|(v, values)| (v, spell_column(values, net.dimension(v)))),
            );
            let mut columns = vec![Cells::Codes(&[]); net.len()];
            for (variable, states) in cases.columns() {
                columns[variable] = Cells::Codes(states);
            }
            for (variable, values) in cases.value_columns() {
                columns[variable] = Cells::Floats(values);
            }
            for (variable, texts) in &vectors {
                columns[*variable] = Cells::Text(texts);
            }
            let mut cells = Vec::from_iter(self.variables.iter().map(|&v| columns[v]));
            let mut numbers = Texts::default();
            if let Some(numbering) = self.numbering {
                for number in numbering.numbers(block) {
                    numbers.push(&number.to_string());
                }
                cells.insert(0, Cells::Text(&numbers));
            }
            encoder.encode(cases.len(), &cells, encoded)?;
            done += cases.len() as u64;
            Ok(Some(Progress { rows: done, fraction: Some(done as f64 / rows as f64) }))
        })?;
        encoder.finish(out)
    }
}
