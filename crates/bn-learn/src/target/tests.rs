use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::{BLANK, Column, Knowledge};

fn sample(columns: Vec<Column>, weights: Option<&[f64]>) -> Sample {
    let names = ["y", "a", "b", "c", "d", "e", "f", "g"].into_iter().take(columns.len()).collect();
    Sample::new(names, columns, weights).unwrap()
}

fn coins(rng: &mut Xoshiro256PlusPlus, rows: usize) -> Vec<u8> {
    (0..rows).map(|_| rng.random_range(0..2)).collect()
}

/// The target is the exclusive or of two columns, one of which has blanks.
fn exclusive_or() -> Vec<Vec<u8>> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let mut a = coins(rng, 200);
    let b = coins(rng, 200);
    let y = a.iter().zip(&b).map(|(a, b)| a ^ b).collect();
    a[..10].fill(BLANK);
    vec![y, a, b]
}

fn discrete(columns: Vec<Vec<u8>>) -> Vec<Column> {
    columns.into_iter().map(Column::Discrete).collect()
}

fn choose(sample: &Sample) -> Chosen {
    Problem::new(0, Options::default()).choose(sample).unwrap()
}

#[test]
fn an_interaction_beats_naive_bayes() {
    let chosen = choose(&sample(discrete(exclusive_or()), None));
    assert_eq!(chosen.tried[0].0.structure, Structure::NaiveBayes);
    assert!(chosen.tried[0].1.accuracy.unwrap() < 0.65);
    assert!(chosen.estimate.unwrap().accuracy.unwrap() > 0.93);
}

#[test]
fn a_weighted_table_equals_its_expanded_twin() {
    let columns = exclusive_or();
    let weights = Vec::from_iter((0..200).map(|row| f64::from(row % 3)));
    let rows = Vec::from_iter((0..200).rev().flat_map(|row| vec![row; row % 3]));
    let expanded = columns.iter().map(|all| rows.iter().map(|&row| all[row]).collect()).collect();
    let twin = choose(&sample(discrete(expanded), None));
    let weighted = choose(&sample(discrete(columns), Some(&weights)));
    assert_eq!(weighted.tried, twin.tried);
    assert_eq!(weighted.estimate.unwrap().rows, 199.0);
}

#[test]
fn knowledge_binds_every_structure() {
    let sample = sample(discrete(exclusive_or()), None);
    let knowledge = Knowledge::new().with_forbidden("y", "a").with_required("b", "y");
    let problem = Problem::new(0, Options { knowledge: Some(&knowledge), ..Options::default() });
    for recipe in Recipe::all(&problem, &sample) {
        let dag = recipe.follow(&problem, &sample, &Watch::new(None, None)).unwrap().dag;
        assert!(!dag.has_edge(0, 1) && dag.has_edge(2, 0), "{recipe}");
    }
}

#[test]
fn noise_is_not_reported_as_skill() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    let mut columns = vec![Column::Discrete(coins(rng, 120))];
    for _ in 0..4 {
        columns.push(Column::Continuous((0..120).map(|_| rng.random()).collect()));
    }
    let sample = sample(columns, None);
    let nested = Problem::new(0, Options::default()).cross_validate(&sample, 2).unwrap();
    for performance in [choose(&sample).estimate.unwrap(), nested] {
        assert_eq!(performance.rows, 120.0);
        assert!(performance.log_loss > 0.67, "{performance:?}");
    }
}

#[test]
fn a_continuous_target_is_regressed_on_what_matters() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(3);
    let a: Vec<f64> = (0..200).map(|_| rng.random()).collect();
    let b = coins(rng, 200);
    let y = (0..200).map(|i| 5.0 * a[i] + 2.0 * f64::from(b[i]) + rng.random::<f64>()).collect();
    let columns = vec![Column::Continuous(y), Column::Continuous(a), Column::Discrete(b)];
    let chosen = choose(&sample(columns, None));
    assert_eq!(chosen.design.cuts, [None, None, None]);
    // The noise has a standard deviation of 0.289.
    assert!(chosen.estimate.unwrap().rmse.unwrap() < 0.32);
}

#[test]
fn a_tiny_table_gets_the_simplest_recipe_and_a_constant_target_none() {
    let chosen = choose(&sample(discrete(vec![vec![0, 1, 1], vec![0, 1, 1]]), None));
    assert_eq!((chosen.recipe.structure, chosen.estimate), (Structure::NaiveBayes, None));
    let constant = sample(discrete(vec![vec![1, 1, BLANK], vec![0, 1, 1]]), None);
    let refusal = Problem::new(0, Options::default()).choose(&constant);
    assert!(matches!(refusal, Err(Error::ConstantTarget(_))));
}
