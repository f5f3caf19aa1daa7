use super::*;

struct Case {
    probabilities: [f64; 3],
    truth: usize,
    weight: f64,
}

/// Coarse probabilities, so that many tie.
fn cases(seed: usize) -> Vec<Case> {
    let case = |row: usize| {
        let draw = |salt: usize| (row * row * salt + row * (seed + salt) + seed) % 31;
        let parts = [3, 5, 7].map(|salt| (1 + draw(salt) % 4) as f64);
        let probabilities = parts.map(|part| part / parts.iter().sum::<f64>());
        Case { probabilities, truth: draw(11) % 3, weight: (1 + draw(13) % 3) as f64 }
    };
    (0..60).map(case).collect()
}

fn metrics(cases: &[Case]) -> DiscreteMetrics {
    let mut forecasts = Forecasts::new(3);
    for case in cases {
        forecasts.add(case.probabilities.into_iter(), case.truth, case.weight);
    }
    forecasts.metrics(["a", "b", "c"].into_iter())
}

#[test]
fn the_area_is_the_share_of_pairs_in_the_right_order() {
    for seed in 0..20 {
        let cases = cases(seed);
        for (state, found) in metrics(&cases).states.iter().enumerate() {
            let mut right = 0.0;
            let mut pairs = 0.0;
            for positive in cases.iter().filter(|case| case.truth == state) {
                for negative in cases.iter().filter(|case| case.truth != state) {
                    let gap = positive.probabilities[state] - negative.probabilities[state];
                    let credit = if gap == 0.0 { 0.5 } else { f64::from(gap > 0.0) };
                    right += positive.weight * negative.weight * credit;
                    pairs += positive.weight * negative.weight;
                }
            }
            assert!((found.auc.unwrap() - right / pairs).abs() < 1e-12);
        }
    }
}

#[test]
fn what_is_undefined_is_none() {
    let found = metrics(&[Case { probabilities: [1.0, 0.0, 0.0], truth: 1, weight: 2.0 }]);
    assert_eq!((found.log_loss, found.ruled_out, found.brier), (None, Count(2.0), Some(2.0)));
    assert!(found.states.iter().all(|state| state.auc.is_none()));
    assert_eq!(metrics(&[]).accuracy, None);
}

#[test]
fn errors_and_coverage_of_numbers() {
    let mut residuals = Residuals::default();
    residuals.add(1.0, 1.0, 1.0, 3.0);
    residuals.add(3.0, 1.0, 5.0, 1.0);
    let found = residuals.metrics();
    assert_eq!((found.rmse, found.mae, found.bias), (Some(1.0), Some(0.5), Some(-0.5)));
    assert_eq!(found.baseline_rmse, Some(3f64.sqrt()));
    let observed = Vec::from_iter(found.coverage.iter().map(|interval| interval.observed));
    assert_eq!(observed, [0.75, 0.75, 0.75, 0.75, 1.0]);
}
