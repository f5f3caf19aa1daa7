use std::collections::BTreeMap;

use bn_data::stats::{Counter, Strata};
use bn_learn::{Criterion, Dag, Data, Error, score};
use rand::RngExt;

use crate::tables::{names, rng};

#[test]
fn counts_equal_a_tally_with_few_strata_or_many() {
    // One serves every counter, so what it remembers must not leak from one to the next.
    let (mut strata, mut counts) = (Strata::default(), Vec::new());
    for seed in 0..80 {
        let rng = &mut rng(seed);
        let (rows, stem) = (rng.random_range(1..3000), seed as usize / 8);
        let column = |_| {
            let states = rng.random_range(1..7);
            Vec::from_iter((0..rows).map(|_| rng.random_range(0..states)))
        };
        let counter = Counter::new(rows, (0..stem + 3).map(column).collect());
        let tally = |given: &[usize]| {
            let mut tally = BTreeMap::new();
            for row in 0..rows {
                let key = Vec::from_iter(given.iter().map(|&v| counter.columns()[v][row]));
                tally.entry(key).or_insert(vec![0; counter.states(0)])
                    [usize::from(counter.columns()[0][row])] += 1;
            }
            Vec::from_iter(tally.into_values().flatten())
        };
        for last in [stem + 1, stem + 2] {
            let given = Vec::from_iter((1..=stem).chain([last]));
            counter.stratify(&given, &mut strata);
            counter.cross(&strata, 0, &mut counts);
            assert_eq!(counts, tally(&given));
            let mut merged = Vec::new();
            strata.merge(&counts, counter.states(0), &mut merged);
            assert_eq!(merged, tally(&given[..stem]));
        }
    }
}

#[test]
fn scores_equal_their_formulas() {
    let edge = Dag::new(names(2), &[(0, 1)]).unwrap();
    let assert_score = |data: &Data, criterion, want: f64| {
        assert!((score(data, &edge, criterion).unwrap() - want).abs() < 1e-7)
    };
    // The states 3 and 9 are two states.
    let data = Data::discrete(names(2), vec![vec![3, 3, 3, 9], vec![0, 0, 1, 1]]).unwrap();
    let likelihood = 0.75_f64.powi(3) * 0.25 * (2.0 / 3.0) * (2.0 / 3.0) / 3.0;
    assert_score(&data, Criterion::default(), likelihood.ln() - 1.5 * 4_f64.ln());
    // Each row in turn has its cell's count so far plus 1, over the rows so far plus 4.
    assert_score(
        &data,
        Criterion::Bdeu { prior_rows: 4.0 },
        (2.0_f64 / (4.0 * 5.0 * 6.0 * 7.0)).ln(),
    );

    let (x, y) = (vec![1e9 - 1.0, 1e9 - 1.0, 1e9 + 1.0, 1e9 + 1.0], vec![-5.0, -1.0, 1.0, 5.0]);
    let normal = |variance: f64| -2.0 * ((std::f64::consts::TAU * variance).ln() + 1.0);
    let data = Data::gaussian(names(2), vec![x, y]).unwrap();
    assert_score(&data, Criterion::default(), normal(1.0) + normal(4.0) - 5.0 * 4_f64.ln());
}

#[test]
fn unusable_tables_are_refused() {
    let rng = &mut rng(0);
    let mut columns =
        Vec::from_iter((0..4).map(|_| Vec::from_iter((0..50).map(|_| rng.random::<f64>()))));
    columns[3] = columns[0].iter().zip(&columns[2]).map(|(a, c)| a - 2.0 * c).collect();
    assert_eq!(
        Data::gaussian(names(4), columns).unwrap_err(),
        Error::Collinear(["v0", "v2", "v3"].map(Into::into).into())
    );
    assert_eq!(
        Data::gaussian(names(1), vec![vec![0.0, f64::NAN]]).unwrap_err(),
        Error::NotFinite("v0".into())
    );
    assert_eq!(
        Data::discrete(names(1), vec![vec![0]]).unwrap_err(),
        Error::TooSmall { columns: 1, rows: 1 }
    );
    assert_eq!(Data::discrete(names(2), vec![vec![0, 1], vec![0]]).unwrap_err(), Error::Ragged);
}
