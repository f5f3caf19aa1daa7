//! Drawn sequences against the joint distribution of a window.

use std::collections::HashMap;

use bn_net::{Cases, DynamicNetwork, Evidence, Network, SequenceSampler};

const STATES: &[&str] = &["no", "yes"];
const STEPS: usize = 3;
const SEQUENCES: usize = 30_000;

/// A constant, a chain that depends on it, and a sign of the chain that also has a memory.
fn kiln() -> DynamicNetwork {
    let mut net = Network::builder();
    let old = net.node("Old", STATES, &[], [0.4, 0.6]).unwrap();
    let hot = net.node("Hot@0", STATES, &[old], [0.7, 0.3, 0.2, 0.8]).unwrap();
    let smoke = net.node("Smoke@0", STATES, &[hot], [0.9, 0.1, 0.4, 0.6]).unwrap();
    let transition = [0.8, 0.2, 0.3, 0.7, 0.5, 0.5, 0.0, 1.0];
    let next = net.node("Hot@1", STATES, &[old, hot], transition).unwrap();
    net.node("Smoke@1", STATES, &[smoke, next], [0.9, 0.1, 0.5, 0.5, 0.6, 0.4, 0.2, 0.8]).unwrap();
    DynamicNetwork::new(net.build().unwrap()).unwrap()
}

fn sampler(net: &DynamicNetwork) -> SequenceSampler {
    SequenceSampler::new(net, 5).with_steps((STEPS as u64).try_into().unwrap())
}

/// The probability of each sequence, whose states are listed step by step.
fn exact(net: &DynamicNetwork) -> HashMap<Vec<u32>, f64> {
    let window = net.unroll(STEPS).unwrap();
    let window = window.bayesian().unwrap();
    let mut listed = Vec::new();
    for slice in net.first_step()..net.first_step() + STEPS {
        for name in net.names().iter() {
            let in_slice = window.variable(&format!("{name}@{slice}"));
            listed.push(in_slice.or_else(|_| window.variable(name)).unwrap());
        }
    }
    let mut sequences = HashMap::new();
    for code in 0..1_usize << window.len() {
        let state = |variable: usize| (code >> variable) & 1;
        let mut probability = 1.0;
        for variable in 0..window.len() {
            let row = window.parents(variable).iter().fold(0, |row, &v| 2 * row + state(v));
            let table = window.cpd(variable).to_table().unwrap();
            probability *= table.values()[2 * row + state(variable)];
        }
        let sequence = listed.iter().map(|&variable| state(variable) as u32).collect();
        *sequences.entry(sequence).or_default() += probability;
    }
    sequences
}

fn row(cases: &Cases<'_>, row: usize) -> Vec<u32> {
    cases.columns().map(|(_, states)| states[row]).collect()
}

#[test]
fn counts_follow_the_unrolled_network() {
    for net in [kiln(), kiln().with_prior_slice()] {
        let cases = sampler(&net).next_cases(SEQUENCES * STEPS);
        let mut seen = HashMap::<Vec<u32>, f64>::new();
        for first in (0..cases.len()).step_by(STEPS) {
            let sequence = (first..first + STEPS).flat_map(|step| row(&cases, step)).collect();
            *seen.entry(sequence).or_default() += 1.0;
        }
        let mut exact = exact(&net);
        exact.retain(|_, probability| *probability > 0.0);
        assert!(seen.keys().all(|sequence| exact.contains_key(sequence)));
        let mut chi_squared = 0.0;
        for (sequence, probability) in &exact {
            let expected = probability * SEQUENCES as f64;
            chi_squared += (seen.get(sequence).unwrap_or(&0.0) - expected).powi(2) / expected;
        }
        let freedom = exact.len() as f64 - 1.0;
        assert!(chi_squared < freedom + 4.0 * (2.0 * freedom).sqrt(), "{chi_squared}");
    }
}

#[test]
fn a_table_is_the_same_however_it_is_cut() {
    let whole = sampler(&kiln()).next_cases(40);
    for size in [1, 2, 5, 8] {
        let mut sampler = sampler(&kiln());
        for first in (0..whole.len()).step_by(size) {
            let part = sampler.next_cases(size);
            assert!((0..size).all(|at| row(&part, at) == row(&whole, first + at)));
        }
    }
}

#[test]
fn a_fixed_variable_drives_its_children_and_spares_its_parents() {
    let net = kiln();
    let mut forced = Evidence::new();
    net.add_intervention(&mut forced, "Hot", "yes").unwrap();
    let cases = sampler(&net).with_fixed(&forced).unwrap().next_cases(SEQUENCES * STEPS);
    let share = |name: &str, step: usize| {
        let states = cases.by_variable(net.len()).states[net.variable(name).unwrap()];
        f64::from(states[step..].iter().step_by(STEPS).sum::<u32>()) / SEQUENCES as f64
    };
    assert_eq!([share("Hot", 0), share("Hot", 2)], [1.0; 2]);
    assert!((share("Old", 0) - 0.6).abs() < 0.01);
    assert!((share("Smoke", 1) - (0.4 * 0.5 + 0.6 * 0.8)).abs() < 0.01);
}

#[test]
fn a_gaussian_chain_has_the_moments_of_its_recursion() {
    let mut net = Network::builder();
    let level = net.gaussian("Level@0", 10.0, &[], 4.0).unwrap();
    net.gaussian("Level@1", 1.0, &[(level, 0.5)], 2.0).unwrap();
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap();
    let cases = sampler(&net).next_cases(SEQUENCES * STEPS);
    let levels = cases.by_variable(1).values[0];
    for (step, (mean, variance)) in [(10.0, 4.0), (6.0, 3.0), (4.0, 2.75)].into_iter().enumerate() {
        let errors = levels[step..].iter().step_by(STEPS).map(|level| level - mean);
        let bias = errors.clone().sum::<f64>() / SEQUENCES as f64;
        let spread = errors.map(|error| error * error).sum::<f64>() / SEQUENCES as f64;
        assert!(bias.abs() < 0.05 && (spread / variance - 1.0).abs() < 0.04, "{bias} {spread}");
    }
}
