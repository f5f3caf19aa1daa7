//! ROC and calibration plots.

use bn_draw::{Chart, Line, Sample, Square, Squares};

use super::{Bin, DiscreteMetrics, GaussianMetrics, Metrics, Report, StateMetrics};

impl Report {
    /// A row for each target: ROC and calibration curves, or the coverage of a Gaussian's intervals.
    pub fn plot(&self) -> Squares {
        let rows = self.targets.iter().map(|target| match &target.metrics {
            Metrics::Discrete(metrics) => curves(&target.name, metrics),
            Metrics::Gaussian(metrics) => vec![coverage(&target.name, metrics)],
        });
        Squares { rows: rows.collect() }
    }
}

fn line(name: String, points: impl Iterator<Item = [f64; 2]>) -> Line {
    Line { name, samples: points.map(|[x, y]| Sample { x, y, band: None }).collect() }
}

fn curves(target: &str, metrics: &DiscreteMetrics) -> Vec<Square> {
    let mut roc = Square {
        title: format!("ROC of {target}"),
        x_label: "false positive rate".into(),
        y_label: "true positive rate".into(),
        lines: Vec::new(),
    };
    let mut calibration = Square {
        title: format!("Calibration of {target}"),
        x_label: "predicted probability".into(),
        y_label: "observed share".into(),
        lines: Vec::new(),
    };
    for state in commonest(&metrics.states) {
        let area = state.auc.map_or("no AUC".into(), |area| format!("AUC {area:.3}"));
        roc.lines.push(line(format!("{} ({area})", state.name), state.roc.iter().copied()));
        let bins = pooled(&state.calibration);
        let points = bins.iter().map(|bin| [bin.predicted, bin.observed]);
        calibration.lines.push(line(state.name.clone(), points));
    }
    vec![roc, calibration]
}

/// Joins each bin that has few cases to the next.
fn pooled(bins: &[Bin]) -> Vec<Bin> {
    /// The share observed among fewer cases is mostly noise.
    const FEWEST_CASES: f64 = 10.0;
    let mut pooled: Vec<Bin> = Vec::new();
    for bin in bins {
        match pooled.last_mut() {
            Some(last) if last.rows.0 < FEWEST_CASES => {
                last.rows.0 += bin.rows.0;
                let share = bin.rows.0 / last.rows.0;
                last.predicted += share * (bin.predicted - last.predicted);
                last.observed += share * (bin.observed - last.observed);
            }
            _ => pooled.push(*bin),
        }
    }
    pooled
}

/// As many states as there are colours.
fn commonest(states: &[StateMetrics]) -> Vec<&StateMetrics> {
    let cases = |state: &StateMetrics| state.predicted_as.iter().map(|count| count.0).sum::<f64>();
    let mut shown = Vec::from_iter(states);
    if shown.len() > Chart::COLOURS {
        shown.sort_by(|a, b| cases(b).total_cmp(&cases(a)));
        shown.truncate(Chart::COLOURS);
    }
    shown
}

fn coverage(target: &str, metrics: &GaussianMetrics) -> Square {
    let points = metrics.coverage.iter().map(|interval| [interval.level, interval.observed]);
    Square {
        title: format!("Coverage of {target}"),
        x_label: "level of the interval".into(),
        y_label: "share of true values within it".into(),
        lines: vec![line(target.into(), [[0.0, 0.0]].into_iter().chain(points))],
    }
}
