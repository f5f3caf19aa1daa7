use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::check;
use crate::{BLANK, Column, Dag, Data};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

/// A chain, whose first `discrete` columns are states. A `blank` share of the cells is missing.
fn chain(seed: u64, discrete: usize, blank: f64) -> Data {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut values = vec![0.0; 300];
    let mut columns = Vec::new();
    for at in 0..NAMES.len() {
        for value in &mut values {
            *value += bn_net::standard_normal(rng.random(), 0);
            if at < discrete {
                *value = value.signum();
            }
        }
        let mut shown = values.clone();
        for value in &mut shown {
            if rng.random_bool(blank) {
                *value = f64::NAN;
            }
        }
        let state = |x: &f64| if x.is_nan() { BLANK } else { u8::from(*x > 0.0) };
        if at < discrete {
            columns.push(Column::Discrete(shown.iter().map(state).collect()));
        } else {
            columns.push(Column::Continuous(shown));
        }
    }
    Data::new(NAMES.into_iter().collect(), columns).unwrap()
}

fn dag(edges: &[(usize, usize)]) -> Dag {
    Dag::new(NAMES.into_iter().collect(), edges).unwrap()
}

#[test]
fn a_true_graph_seldom_fails_and_a_missing_edge_comes_first() {
    for (discrete, blank) in [(0, 0.0), (5, 0.0), (2, 0.0), (0, 0.1), (5, 0.1), (2, 0.1)] {
        let mut alarms = 0;
        for seed in 0..40 {
            let data = chain(seed, discrete, blank);
            let right = check(&dag(&[(0, 1), (1, 2), (2, 3), (3, 4)]), &data).unwrap();
            assert_eq!(right.len(), 6);
            alarms += usize::from(right[0].test.unwrap().adjusted < 0.05);
            let wrong = check(&dag(&[(0, 1), (1, 2), (2, 3), (2, 4)]), &data).unwrap();
            assert_eq!((wrong[0].pair, &wrong[0].given[..]), ([3, 4], &[2][..]));
            assert!(wrong[0].test.unwrap().adjusted < 0.05);
        }
        assert!(alarms <= 5, "{alarms} with {discrete} discrete columns and {blank} blank");
    }
}

#[test]
fn a_constant_column_passes_no_test() {
    let columns = vec![vec![0, 1, 0, 1], vec![0; 4]];
    let data = Data::discrete(["a", "b"].into_iter().collect(), columns).unwrap();
    let found = check(&Dag::new(data.names().clone(), &[]).unwrap(), &data).unwrap();
    assert_eq!((found.len(), found[0].test), (1, None));
}
