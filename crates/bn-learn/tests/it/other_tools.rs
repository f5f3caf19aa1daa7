//! The mixed scores against what bnlearn 5.1 and andrey 0.10 give for the same table.

use bn_learn::{Column, Criterion, Dag, Data, score};

const A: usize = 0;
const B: usize = 1;
const X: usize = 2;
const Y: usize = 3;

/// Two categories and two numbers. The slope of `y` on `x` changes sign with `b`.
fn table() -> Data {
    let (mut a, mut b, mut x, mut y) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for row in 0..60_u32 {
        let state = (row * row + row / 7) % 3;
        let is_on = (row * 5 + row / 4) % 7 < 2 + state;
        let number = f64::from(row * 37 % 23) / 4.0 + f64::from(state);
        let slope = if is_on { -0.5 } else { 0.5 };
        a.push(state as u8);
        b.push(u8::from(is_on));
        x.push(number);
        y.push(f64::from(row * row * 11 % 31) / 8.0 + slope * number);
    }
    let columns = vec![
        Column::Discrete(a),
        Column::Discrete(b),
        Column::Continuous(x),
        Column::Continuous(y),
    ];
    Data::new(["a", "b", "x", "y"].into_iter().collect(), columns).unwrap()
}

fn score_of(edges: &[(usize, usize)], criterion: Criterion) -> f64 {
    let data = table();
    score(&data, &Dag::new(data.names().clone(), edges).unwrap(), criterion).unwrap()
}

#[track_caller]
fn assert_close(ours: f64, theirs: f64) {
    assert!((ours - theirs).abs() < 1e-5, "{ours}, not {theirs}");
}

/// What bnlearn's unbiased variances take from the likelihood of regressions on so many rows.
fn cost_of_unbiased(cells: &[f64], coefficients: f64) -> f64 {
    let cost = |rows: &f64| 0.5 * (rows * (rows / (rows - coefficients)).ln() - coefficients);
    cells.iter().map(cost).sum()
}

#[test]
fn the_conditional_gaussian_score_is_bnlearns_but_for_its_unbiased_variances() {
    let ours = |edges| score_of(edges, Criterion::BicCg { penalty: None });
    // The rows in each combination of states.
    let all = &[60.0];
    let by_a = &[22.0, 18.0, 20.0];
    let by_b = &[26.0, 34.0];
    let by_both = &[10.0, 12.0, 11.0, 7.0, 5.0, 15.0];

    assert_close(ours(&[]), -388.657106905 + 2.0 * cost_of_unbiased(all, 1.0));
    assert_close(
        ours(&[(A, B), (A, X), (B, Y)]),
        -356.365601218 + cost_of_unbiased(by_a, 1.0) + cost_of_unbiased(by_b, 1.0),
    );
    assert_close(
        ours(&[(A, B), (A, X), (B, Y), (X, Y)]),
        -335.969760723 + cost_of_unbiased(by_a, 1.0) + cost_of_unbiased(by_b, 2.0),
    );
    assert_close(
        ours(&[(A, B), (A, X), (B, X), (A, Y), (B, Y), (X, Y)]),
        -369.580945517 + cost_of_unbiased(by_both, 1.0) + cost_of_unbiased(by_both, 2.0),
    );
}

/// andrey's score is a deviance without constants. These are its gains over no edges, times -1/2.
#[test]
fn the_degenerate_gaussian_score_gains_what_andreys_does() {
    let criterion = Criterion::BicDg { penalty: Some(1.0) };
    let gain = |edges| score_of(edges, criterion) - score_of(&[], criterion);
    assert_close(gain(&[(A, B), (A, X), (B, Y), (X, Y)]), 36.319320955);
    assert_close(gain(&[(X, A), (A, B), (Y, B), (X, Y)]), 34.057370300);
    assert_close(gain(&[(A, B), (A, X), (B, X), (A, Y), (B, Y), (X, Y)]), 30.762396003);
}

/// andrey shrinks each cell's covariance, which changes nothing where there is one cell.
#[test]
fn with_no_edges_both_scores_are_andreys_conditional_gaussian_one() {
    let penalty = Some(1.0);
    for criterion in [Criterion::BicCg { penalty }, Criterion::BicDg { penalty }] {
        assert_close(score_of(&[], criterion), -388.648679806);
    }
}
