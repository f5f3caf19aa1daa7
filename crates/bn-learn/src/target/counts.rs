//! What columns say of a discrete target, and of each other given it. A blank costs only its cell.

use super::Sample;
use super::sample::known;
use crate::Column;

/// A sample, with the target's state in each row.
pub(super) struct Classes<'a> {
    sample: &'a Sample,
    /// The rows that have a target.
    cases: Vec<Case>,
    count: usize,
}

struct Case {
    row: usize,
    class: usize,
    weight: f64,
}

/// One column's distribution in each class.
enum Feature<'a> {
    /// The log-probabilities are by state and then class.
    Table {
        states: &'a [u8],
        logs: Vec<f64>,
    },
    Normal {
        numbers: &'a [f64],
        moments: Vec<Moments>,
    },
}

/// Weighted means and sums of squared deviations of two numbers, by Welford's updates.
#[derive(Clone, Copy, Default)]
struct Moments {
    cases: f64,
    means: [f64; 2],
    squares: [f64; 2],
    product: f64,
}

impl Moments {
    fn add(&mut self, values: [f64; 2], weight: f64) {
        self.cases += weight;
        let before = [0, 1].map(|i| values[i] - self.means[i]);
        for i in 0..2 {
            self.means[i] += before[i] * weight / self.cases;
            self.squares[i] += weight * before[i] * (values[i] - self.means[i]);
        }
        self.product += weight * before[0] * (values[1] - self.means[1]);
    }
}

impl<'a> Classes<'a> {
    pub(super) fn new(sample: &'a Sample, states: &[u8], count: usize) -> Self {
        let case =
            |row| Some(Case { row, class: known(states[row])?, weight: sample.weights[row] });
        Self { sample, cases: (0..sample.len()).filter_map(case).collect(), count }
    }

    /// Forward selection for naive Bayes. It adds the column that most raises the likelihood of the
    /// target given the rest, less Akaike's penalty, and so passes over those that repeat others.
    pub(super) fn select(&self, columns: &[usize]) -> Vec<usize> {
        /// Each step passes over every column, and by then naive Bayes has little left to gain.
        const MOST_SELECTED: usize = 40;
        let mut totals = vec![1.0; self.count];
        for case in &self.cases {
            totals[case.class] += case.weight;
        }
        // By case and then class: the logarithm of the joint probability, but for a constant.
        let mut joint = Vec::from_iter(totals.into_iter().map(f64::ln)).repeat(self.cases.len());
        let mut current = self.log_likelihood(&joint);
        let mut remaining = Vec::from_iter(columns.iter().map(|&v| (v, self.feature(v))));
        let mut selected = Vec::new();
        while selected.len() < MOST_SELECTED {
            let mut best = None;
            let mut highest = current;
            for (place, (column, feature)) in remaining.iter().enumerate() {
                let free = self.sample.states[*column].checked_sub(1).unwrap_or(2);
                let penalty = (free * (self.count - 1)) as f64;
                let score = self.log_likelihood(&self.with_feature(&joint, feature)) - penalty;
                if score > highest {
                    best = Some(place);
                    highest = score;
                }
            }
            let Some(place) = best else { break };
            let (column, feature) = remaining.remove(place);
            joint = self.with_feature(&joint, &feature);
            current = self.log_likelihood(&joint);
            selected.push(column);
        }
        selected
    }

    fn feature(&self, column: usize) -> Feature<'a> {
        match &self.sample.columns[column] {
            Column::Continuous(numbers) => {
                Feature::Normal { numbers, moments: self.moments(numbers, numbers) }
            }
            Column::Discrete(states) => {
                // Each cell starts with a fit's pseudocount.
                let mut counts = vec![1.0; self.sample.states[column] * self.count];
                let mut totals = vec![self.sample.states[column] as f64; self.count];
                for case in &self.cases {
                    if let Some(state) = known(states[case.row]) {
                        counts[state * self.count + case.class] += case.weight;
                        totals[case.class] += case.weight;
                    }
                }
                let cells = counts.iter().zip(totals.iter().cycle());
                let logs = cells.map(|(count, total)| (count / total).ln()).collect();
                Feature::Table { states, logs }
            }
        }
    }

    fn with_feature(&self, joint: &[f64], feature: &Feature<'_>) -> Vec<f64> {
        let mut joint = joint.to_vec();
        for (case, own) in self.cases.iter().zip(joint.chunks_mut(self.count)) {
            match feature {
                Feature::Table { states, logs } => {
                    let Some(state) = known(states[case.row]) else { continue };
                    for (sum, log) in own.iter_mut().zip(&logs[state * self.count..]) {
                        *sum += log;
                    }
                }
                Feature::Normal { numbers, .. } if numbers[case.row].is_nan() => {}
                // A class without variance gives NaN, and then the column is never selected.
                Feature::Normal { numbers, moments } => {
                    for (sum, class) in own.iter_mut().zip(moments) {
                        let variance = class.squares[0] / class.cases;
                        let deviation = numbers[case.row] - class.means[0];
                        *sum -= 0.5 * (variance.ln() + deviation * deviation / variance);
                    }
                }
            }
        }
        joint
    }

    /// That of the target, given the other cells.
    fn log_likelihood(&self, joint: &[f64]) -> f64 {
        let mut sum = 0.0;
        for (case, own) in self.cases.iter().zip(joint.chunks(self.count)) {
            let largest = own.iter().copied().fold(f64::MIN, f64::max);
            let total: f64 = own.iter().map(|log| (log - largest).exp()).sum();
            sum += case.weight * (own[case.class] - largest - total.ln());
        }
        sum
    }

    /// What an arrow between two columns adds to the log-likelihood, less Akaike's penalty. It is
    /// their mutual information given the target, times the cases. Columns of different kinds get 0.
    pub(super) fn dependence(&self, a: usize, b: usize) -> f64 {
        match (&self.sample.columns[a], &self.sample.columns[b]) {
            (Column::Discrete(first), Column::Discrete(second)) => {
                self.dependence_of_states(first, second, [a, b].map(|v| self.sample.states[v]))
            }
            (Column::Continuous(first), Column::Continuous(second)) => {
                let mut gain = -(self.count as f64);
                for class in self.moments(first, second) {
                    let explained = class.product.powi(2) / (class.squares[0] * class.squares[1]);
                    // Two cases always lie on a line.
                    if class.cases > 2.0 && explained < 1.0 {
                        gain -= 0.5 * class.cases * (1.0 - explained).ln();
                    }
                }
                gain
            }
            _ => 0.0,
        }
    }

    fn dependence_of_states(&self, first: &[u8], second: &[u8], sizes: [usize; 2]) -> f64 {
        let [height, width] = sizes;
        let mut counts = vec![0.0; self.count * height * width];
        for case in &self.cases {
            if let (Some(a), Some(b)) = (known(first[case.row]), known(second[case.row])) {
                counts[(case.class * height + a) * width + b] += case.weight;
            }
        }
        let n_log_n = |n: f64| if n > 0.0 { n * n.ln() } else { 0.0 };
        let mut gain = -((self.count * (height - 1) * (width - 1)) as f64);
        for table in counts.chunks(height * width) {
            gain += n_log_n(table.iter().sum()) + table.iter().map(|&n| n_log_n(n)).sum::<f64>();
            for row in table.chunks(width) {
                gain -= n_log_n(row.iter().sum());
            }
            for column in 0..width {
                gain -= n_log_n(table[column..].iter().step_by(width).sum());
            }
        }
        gain
    }

    /// By class.
    fn moments(&self, first: &[f64], second: &[f64]) -> Vec<Moments> {
        let mut moments = vec![Moments::default(); self.count];
        for case in &self.cases {
            let values = [first[case.row], second[case.row]];
            if !values.iter().any(|value| value.is_nan()) {
                moments[case.class].add(values, case.weight);
            }
        }
        moments
    }
}
