//! The metrics of a discrete target.

use serde::Serialize;

use super::{Count, ratio};

/// Calibration is reported by tenths of probability.
const BINS: usize = 10;
/// Numbers that differ by less than this share of themselves differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// How well a discrete target was predicted. A figure that the rows do not define is `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiscreteMetrics {
    /// The cases that were scored.
    pub rows: Count,
    /// The share whose likeliest state is the true one. A tie goes to the first state.
    pub accuracy: Option<f64>,
    /// The share of the commonest true state.
    pub baseline_accuracy: Option<f64>,
    /// The mean of −ln P(true state), unless that is infinite.
    pub log_loss: Option<f64>,
    /// The same for always answering with the true states' shares.
    pub baseline_log_loss: Option<f64>,
    /// The cases whose true state had probability 0.
    pub ruled_out: Count,
    /// The mean squared error of the probabilities, summed over the states. With two states, whose
    /// errors are the same, it is that of one.
    pub brier: Option<f64>,
    /// The calibration of the likeliest state's probability.
    pub confidence: Vec<Bin>,
    /// The mean gap between predicted and observed in `confidence`.
    pub calibration_error: Option<f64>,
    /// In the network's order.
    pub states: Vec<StateMetrics>,
}

/// One state against the rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateMetrics {
    /// The state.
    pub name: String,
    /// Its row of the confusion matrix: its true cases, by the state that was predicted.
    pub predicted_as: Vec<Count>,
    /// The area under `roc`, if there are cases with and without the state.
    pub auc: Option<f64>,
    /// The rates of false and true positives as the threshold falls, thinned for drawing.
    pub roc: Vec<[f64; 2]>,
    /// The bins that have cases.
    pub calibration: Vec<Bin>,
}

/// The cases whose probability is above `low` and at most `high`. The first bin also has 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bin {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// How many cases it has.
    pub rows: Count,
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that came true.
    pub observed: f64,
}

/// Every scored row.
pub(super) struct Forecasts {
    states: usize,
    /// By row and then state.
    probabilities: Vec<f64>,
    truths: Vec<usize>,
    weights: Vec<f64>,
}

struct Forecast<'a> {
    probabilities: &'a [f64],
    truth: usize,
    weight: f64,
}

impl Forecast<'_> {
    fn likeliest(&self) -> usize {
        let highest = self.probabilities.iter().copied().fold(0.0, f64::max);
        self.probabilities.iter().position(|&p| p == highest).unwrap_or(0)
    }

    /// Unlike probabilities, odds still tell cases apart where they are all but certain.
    fn odds(&self, state: usize) -> f64 {
        let own = self.probabilities[state];
        if own <= 0.5 {
            return own / (1.0 - own);
        }
        let before: f64 = self.probabilities[..state].iter().sum();
        let after: f64 = self.probabilities[state + 1..].iter().sum();
        own / (before + after).abs()
    }
}

impl Forecasts {
    pub(super) fn new(states: usize) -> Self {
        Self { states, probabilities: Vec::new(), truths: Vec::new(), weights: Vec::new() }
    }

    pub(super) fn add(&mut self, marginal: impl Iterator<Item = f64>, truth: usize, weight: f64) {
        self.probabilities.extend(marginal);
        self.truths.push(truth);
        self.weights.push(weight);
    }

    fn rows(&self) -> impl Iterator<Item = Forecast<'_>> {
        self.probabilities.chunks(self.states).enumerate().map(|(row, probabilities)| Forecast {
            probabilities,
            truth: self.truths[row],
            weight: self.weights[row],
        })
    }

    pub(super) fn metrics<'a>(&self, names: impl Iterator<Item = &'a str>) -> DiscreteMetrics {
        let mut confusion = vec![vec![0.0; self.states]; self.states];
        let mut log_loss = 0.0;
        let mut ruled_out = 0.0;
        let mut squares = 0.0;
        for row in self.rows() {
            confusion[row.truth][row.likeliest()] += row.weight;
            log_loss -= row.weight * row.probabilities[row.truth].ln();
            if row.probabilities[row.truth] == 0.0 {
                ruled_out += row.weight;
            }
            for (state, p) in row.probabilities.iter().enumerate() {
                squares += row.weight * (p - f64::from(state == row.truth)).powi(2);
            }
        }
        let totals: Vec<f64> = confusion.iter().map(|row| row.iter().sum()).collect();
        let cases: f64 = totals.iter().sum();
        let right = (0..self.states).map(|state| confusion[state][state]).sum();
        let entropy = totals.iter().filter(|&&n| n > 0.0).map(|n| n * (cases / n).ln()).sum();
        let confidence = self.calibration(|row| row.likeliest());
        let gaps = confidence.iter().map(|bin| bin.rows.0 * (bin.predicted - bin.observed).abs());
        let states = names.enumerate().map(|(state, name)| {
            let roc = self.roc(state);
            StateMetrics {
                name: name.into(),
                predicted_as: confusion[state].iter().copied().map(Count).collect(),
                auc: (!roc.is_empty()).then(|| area_under(&roc)),
                roc: thinned(&roc),
                calibration: self.calibration(|_| state),
            }
        });
        DiscreteMetrics {
            rows: Count(cases),
            accuracy: ratio(right, cases),
            baseline_accuracy: ratio(totals.iter().copied().fold(0.0, f64::max), cases),
            log_loss: ratio(log_loss, cases),
            baseline_log_loss: ratio(entropy, cases),
            ruled_out: Count(ruled_out),
            brier: ratio(if self.states == 2 { squares / 2.0 } else { squares }, cases),
            calibration_error: ratio(gaps.sum(), cases),
            confidence,
            states: states.collect(),
        }
    }

    /// Cases that tie make one slanting step, so each pair of them counts a half. It is empty if
    /// every case or none has the state.
    fn roc(&self, state: usize) -> Vec<[f64; 2]> {
        struct Ranked {
            odds: f64,
            is_positive: bool,
            weight: f64,
        }
        let mut ranked = Vec::from_iter(self.rows().map(|row| Ranked {
            odds: row.odds(state),
            is_positive: row.truth == state,
            weight: row.weight,
        }));
        ranked.sort_unstable_by(|a, b| b.odds.total_cmp(&a.odds));
        // The negatives and the positives above the threshold.
        let mut passed = [0.0; 2];
        let mut curve = vec![passed];
        for tied in ranked.chunk_by(|high, low| low.odds >= high.odds * (1.0 - ROUNDING)) {
            for case in tied {
                passed[usize::from(case.is_positive)] += case.weight;
            }
            curve.push(passed);
        }
        if passed.contains(&0.0) {
            return Vec::new();
        }
        curve.iter().map(|point| [point[0] / passed[0], point[1] / passed[1]]).collect()
    }

    /// That of the probability of the state that `judged` picks in each row.
    fn calibration(&self, judged: impl Fn(&Forecast<'_>) -> usize) -> Vec<Bin> {
        let mut bins = Vec::from_iter((0..BINS).map(|bin| Bin {
            low: bin as f64 / BINS as f64,
            high: (bin + 1) as f64 / BINS as f64,
            rows: Count(0.0),
            predicted: 0.0,
            observed: 0.0,
        }));
        for row in self.rows() {
            let state = judged(&row);
            let probability = row.probabilities[state];
            let place = (probability * BINS as f64 * (1.0 - ROUNDING)) as usize;
            let bin = &mut bins[place.min(BINS - 1)];
            bin.rows.0 += row.weight;
            bin.predicted += row.weight * probability;
            bin.observed += row.weight * f64::from(state == row.truth);
        }
        bins.retain(|bin| bin.rows.0 > 0.0);
        for bin in &mut bins {
            bin.predicted /= bin.rows.0;
            bin.observed /= bin.rows.0;
        }
        bins
    }
}

fn area_under(curve: &[[f64; 2]]) -> f64 {
    let trapezium = |ends: &[[f64; 2]]| (ends[1][0] - ends[0][0]) * (ends[0][1] + ends[1][1]) / 2.0;
    curve.windows(2).map(trapezium).sum()
}

/// Leaves out each point that is too close to both of its neighbours to be seen.
fn thinned(curve: &[[f64; 2]]) -> Vec<[f64; 2]> {
    /// About a pixel.
    const VISIBLE: f64 = 0.004;
    let mut kept: Vec<[f64; 2]> = Vec::new();
    for (at, &point) in curve.iter().enumerate() {
        let is_needed = match (kept.last(), curve.get(at + 1)) {
            (Some(last), Some(next)) => next[0] - last[0] + next[1] - last[1] > VISIBLE,
            _ => true,
        };
        if is_needed {
            kept.push(point);
        }
    }
    kept
}
