//! A series of any length, in a fixed amount of memory.

use crate::{Line, Sample};

/// A plot has about two pixels for each of so many points.
const MOST_POINTS: usize = 400;

/// Takes a value for each step. Once there are too many to draw, neighbours are merged: the line
/// is then their mean, and the band reaches over all of them, so that no spike is lost.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    runs: Vec<Run>,
    /// A run has two to this power of steps.
    halvings: u32,
    steps: usize,
}

/// Some neighbouring steps.
#[derive(Clone, Copy, Debug)]
struct Run {
    /// How many of them have a value.
    count: f64,
    sum: f64,
    low: f64,
    high: f64,
}

impl Run {
    const EMPTY: Self = Self { count: 0.0, sum: 0.0, low: f64::INFINITY, high: f64::NEG_INFINITY };

    fn merged(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }
}

impl Trace {
    /// Adds the next step, whose band reaches `reach` above and below its `value`. A value that is
    /// not finite leaves a gap.
    pub fn push(&mut self, value: f64, reach: f64) {
        if self.steps >> self.halvings == MOST_POINTS {
            self.runs = self.runs.chunks_exact(2).map(|pair| pair[0].merged(pair[1])).collect();
            self.halvings += 1;
        }
        let at = self.steps >> self.halvings;
        self.runs.resize(at + 1, Run::EMPTY);
        if value.is_finite() {
            let step = Run { count: 1.0, sum: value, low: value - reach, high: value + reach };
            self.runs[at] = self.runs[at].merged(step);
        }
        self.steps += 1;
    }

    /// How many steps each point stands for.
    pub fn steps_per_point(&self) -> usize {
        1 << self.halvings
    }

    /// The sum of the values.
    pub fn total(&self) -> f64 {
        self.runs.iter().map(|run| run.sum).sum()
    }

    /// The line, on which the first step is at `first`.
    pub fn line(&self, name: impl Into<String>, first: f64) -> Line {
        let mut samples = Vec::new();
        for (at, run) in self.runs.iter().enumerate() {
            let start = at << self.halvings;
            let end = self.steps.min(start + self.steps_per_point()) - 1;
            let x = first + (start + end) as f64 / 2.0;
            samples.push(Sample { x, y: run.sum / run.count, band: Some([run.low, run.high]) });
        }
        Line { name: name.into(), samples }
    }
}
