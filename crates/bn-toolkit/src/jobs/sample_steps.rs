//! Samples of sequences from a dynamic network, in memory or as a file.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::ops::Range;

use bn_data::write::Format;
use bn_net::{Cases, DynamicNetwork, Evidence, SequenceSampler};
use bn_pearl::Error;

use super::sample::{Layout, finite};
use crate::Progress;

/// How the rows of a sample are parted into sequences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbering {
    /// The name of a first column, which numbers the sequences from 1.
    pub column: String,
    /// How many steps each has. `None` makes a single sequence.
    pub steps: Option<NonZeroU64>,
}

impl Numbering {
    /// The number of each of these rows' sequence.
    pub fn numbers(&self, rows: Range<u64>) -> impl Iterator<Item = u64> {
        let steps = self.steps.unwrap_or(NonZeroU64::MAX);
        rows.map(move |row| 1 + row / steps)
    }
}

/// The endless table of steps that a seed stands for.
pub struct StepSample {
    net: DynamicNetwork,
    sampler: SequenceSampler,
    numbering: Option<Numbering>,
}

impl StepSample {
    /// Prepares to draw. The findings must be interventions, and hold at every step.
    pub fn new(
        net: &DynamicNetwork,
        evidence: &Evidence,
        seed: u64,
        numbering: Option<Numbering>,
    ) -> Result<Self, Error> {
        if !super::sample::is_all_forced(net, evidence) {
            return Err(Error::Setting(
                "sequences are drawn under interventions only; to draw given findings, unroll a window of slices",
            ));
        }
        let mut sampler = SequenceSampler::new(net, seed).with_fixed(evidence)?;
        if let Some(Numbering { column, steps }) = &numbering {
            if net.names().index_of(column).is_some() {
                return Err(Error::Setting(
                    "the column of sequences cannot have a variable's name",
                ));
            } else if let Some(steps) = *steps {
                sampler = sampler.with_steps(steps);
            }
        }
        Ok(Self { net: net.clone(), sampler, numbering })
    }

    /// The next so many rows, with a column for each variable that a step has.
    pub fn next_cases(&mut self, rows: usize) -> Result<Cases<'static>, Error> {
        finite(self.sampler.next_cases(rows))
    }

    /// Writes the first `rows` rows as state names and numbers, in flat memory.
    pub fn write(
        mut self,
        rows: u64,
        format: Format,
        out: &mut dyn Write,
        progress: impl FnMut(Progress),
    ) -> io::Result<()> {
        let variables = self.net.step_variables().collect();
        let layout = Layout { net: &self.net, variables, numbering: self.numbering.as_ref() };
        layout.write(rows, format, out, progress, |block| {
            finite(self.sampler.next_cases((block.end - block.start) as usize))
        })
    }
}
