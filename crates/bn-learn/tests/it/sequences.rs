//! Fitting to sequences, against fitting the unrolled network, whose slices are tied.

use bn_learn::fit::{Cases, DynamicNetwork, Fitter, Network, Options, SequenceFitter};
use bn_net::{SequenceSampler, split_slice};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const STEPS: usize = 3;
const SEQUENCES: usize = 40;

/// A constant, a chain that depends on it, and a sign of the chain, with random numbers.
fn random_network(rng: &mut ChaCha8Rng) -> DynamicNetwork {
    let mut net = Network::builder();
    let mut node = |name: &str, parents: &[usize]| {
        let mut table = Vec::new();
        for _ in 0..1 << parents.len() {
            let probability = f64::from(rng.random_range(1..16_u32)) / 16.0;
            table.extend([probability, 1.0 - probability]);
        }
        net.node(name, &["no", "yes"], parents, table).unwrap()
    };
    let old = node("Old", &[]);
    let hot = node("Hot@0", &[old]);
    node("Hot@1", &[old, hot]);
    node("Smoke@0", &[hot]);
    DynamicNetwork::new(net.build().unwrap()).unwrap()
}

/// A column for each variable, in which about so many cells of a hundred are blank.
fn random_steps(net: &DynamicNetwork, blank_percent: u32, rng: &mut ChaCha8Rng) -> Vec<Vec<u32>> {
    let steps = (STEPS as u64).try_into().unwrap();
    let mut sampler = SequenceSampler::new(net, rng.random()).with_steps(steps);
    let cases = sampler.next_cases(SEQUENCES * STEPS);
    let mut columns = Vec::from_iter(cases.columns().map(|(_, states)| states.to_vec()));
    for state in columns.iter_mut().flatten() {
        if rng.random_range(0..100) < blank_percent {
            *state = Cases::BLANK;
        }
    }
    columns
}

/// A case of the window for each sequence.
fn side_by_side(net: &DynamicNetwork, window: &Network, columns: &[Vec<u32>]) -> Cases<'static> {
    let mut cases = Cases::new(SEQUENCES);
    for (copy, full_name) in window.names().iter().enumerate() {
        let (name, rows) = match split_slice(full_name) {
            Some((_, slice)) if slice < net.first_step() => continue,
            Some((name, slice)) => (name, slice - net.first_step()..slice - net.first_step() + 1),
            None => (full_name, 0..STEPS),
        };
        let sequences = columns[net.variable(name).unwrap()].chunks(STEPS);
        // A blank is greater than any state, so this finds a constant wherever it is given.
        let states = sequences.map(|steps| *steps[rows.clone()].iter().min().unwrap());
        cases = cases.with_column(copy, Vec::from_iter(states));
    }
    cases
}

#[test]
fn a_fit_equals_that_of_the_unrolled_network() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let options = Options { tolerance: 1e-11, max_iterations: 2000, ..Options::default() };
    for round in 0..12 {
        let mut net = random_network(&mut rng);
        if round % 4 == 3 {
            net = net.with_prior_slice();
        }
        let columns = random_steps(&net, [0, 3, 25][round % 3], &mut rng);

        // Two blocks, so that the starts of the second must be moved.
        let mut fitter = SequenceFitter::new(&net).unwrap();
        for rows in [0..7 * STEPS, 7 * STEPS..SEQUENCES * STEPS] {
            let mut block = Cases::new(rows.len());
            for (variable, states) in columns.iter().enumerate() {
                block = block.with_column(variable, &states[rows.clone()]);
            }
            fitter.add(&block, &Vec::from_iter((0..rows.len()).step_by(STEPS))).unwrap();
        }
        let found = fitter.fit(&options).unwrap();

        let window = net.unroll(STEPS).unwrap();
        let window = window.bayesian().unwrap();
        let mut fitter = Fitter::new(window).unwrap();
        fitter.add(&side_by_side(&net, window, &columns)).unwrap();
        let expected = fitter.fit(&options).unwrap();

        let gap = found.two_slices.log_likelihood - expected.log_likelihood;
        assert!(gap.abs() < 1e-3, "round {round}: {gap}");
        let two = found.network.two_slices().network();
        for (copy, name) in two.names().iter().enumerate() {
            let table = two.cpd(copy).to_table().unwrap();
            let other = expected.network.cpd(window.variable(name).unwrap()).to_table().unwrap();
            for (found, expected) in table.values().iter().zip(other.values()) {
                assert!(
                    (found - expected).abs() < 1e-3,
                    "round {round}, {name}: {found} {expected}"
                );
            }
        }
    }
}
