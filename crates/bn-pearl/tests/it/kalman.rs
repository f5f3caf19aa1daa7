//! Gaussians that pass from step to step agree with the unrolled network.

use std::collections::BTreeMap;

use bn_pearl::{
    Cases, DynamicNetwork, Error, Evidence, Expected, Filter, Gaussian, Interrupt, Moment, Network,
    Options, Posteriors, Query, Regression, Smoother,
};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::series::{Trial, close, place, sequence, unrolled, window};

fn regression(rng: &mut ChaCha8Rng, n: usize, inputs: usize) -> Regression {
    let mut numbers =
        |count, most: f64| Vec::from_iter((0..count).map(|_| rng.random_range(-most..most)));
    let root = numbers(n * n, 1.0);
    let entry = |i: usize, j: usize| {
        (0..n).map(|k| root[i * n + k] * root[j * n + k]).sum::<f64>() + 0.2 * f64::from(i == j)
    };
    Regression {
        intercept: numbers(n, 1.0),
        weights: numbers(n * inputs, 1.0 / (inputs.max(1) as f64).sqrt()),
        covariance: (0..n * n).map(|at| entry(at / n, at % n)).collect(),
    }
}

/// Scalars and vectors in the plate, and perhaps a constant. With `has_switch`, the first variable
/// is discrete and selects regressions.
fn model(rng: &mut ChaCha8Rng, has_switch: bool) -> DynamicNetwork {
    let has_prior_slice = !has_switch && rng.random_bool(0.4);
    let mut net = Network::builder();
    let mut slices = [Vec::new(), Vec::new()];
    // By variable. A discrete one has 0.
    let mut dimensions = Vec::new();
    if has_switch {
        let first = net.node("S@0", &["a", "b"], &[], [0.4, 0.6]).unwrap();
        let later = net.node("S@1", &["a", "b"], &[first], [0.8, 0.2, 0.3, 0.7]).unwrap();
        slices = [vec![first], vec![later]];
        dimensions.extend([0, 0]);
    }
    let mut constants = Vec::new();
    if rng.random_bool(0.3) {
        let constant = net.declare_continuous("C", 2).unwrap();
        net.cpd(constant, &[], Gaussian::new(&[], &[], [regression(rng, 2, 0)]).unwrap()).unwrap();
        constants.push(constant);
        dimensions.push(2);
    }
    let sizes = Vec::from_iter((0..rng.random_range(1..5)).map(|_| rng.random_range(1..5)));
    for t in 0..2 {
        for (v, &n) in sizes.iter().enumerate() {
            if t == 0 && v > 0 && has_prior_slice && rng.random_bool(0.5) {
                continue;
            }
            let mut parents = [&slices[..=t].concat()[..], &constants].concat();
            parents.retain(|_| rng.random_bool(0.6));
            parents.shuffle(rng);
            let inputs = Vec::from_iter(parents.iter().map(|&p| dimensions[p]).filter(|&n| n > 0));
            let states = vec![2; parents.len() - inputs.len()];
            let regressions = Vec::from_iter(
                (0..1 << states.len()).map(|_| regression(rng, n, inputs.iter().sum())),
            );
            let own = net.declare_continuous(&format!("X{v}@{t}"), n).unwrap();
            net.cpd(own, &parents, Gaussian::new(&inputs, &states, regressions).unwrap()).unwrap();
            dimensions.push(n);
            slices[t].push(own);
        }
    }
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap();
    if has_prior_slice { net.with_prior_slice() } else { net }
}

/// The last sequence is long enough for most covariances to settle.
fn for_each_trial(test: impl Fn(&Trial)) {
    for seed in 0..21_u64 {
        eprintln!("seed {seed}");
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let net = model(rng, seed.is_multiple_of(3));
        let share = |v| match net.is_discrete(v) {
            true => 1.0,
            false => [0.0, 0.0, 0.5, 0.97, 1.0][rng.random_range(0..5)],
        };
        let shares = Vec::from_iter((0..net.len()).map(share));
        let sequences = [5, 1, 70].map(|steps| sequence(&net, steps, &shares, rng.random()));
        test(&Trial { net, sequences: sequences.to_vec() });
    }
}

fn some_steps(len: usize) -> impl Iterator<Item = usize> {
    [0, 1, 4, 35, 69].into_iter().filter(move |&step| step < len)
}

#[test]
fn filtering_and_forecasts_agree_with_unrolling() {
    for_each_trial(|trial| {
        let (cases, starts) = trial.cases();
        let has_switch = trial.net.is_discrete(0);
        for ahead in if has_switch { vec![0] } else { vec![0, 3] } {
            let mut filter = Filter::new(&trial.net, &Options::default()).unwrap().ahead(ahead);
            let mut found = Posteriors::default();
            filter.run(&cases, &starts, &mut found).unwrap();
            for (sequence, start) in trial.sequences.iter().zip(starts) {
                for step in some_steps(sequence.len()) {
                    trial.check(&found, start + step, &sequence[..=step], step + ahead);
                    let sum = found.log_likelihoods().iter().skip(start).take(step + 1).sum();
                    close(sum, trial.log_likelihood(&sequence[..=step]));
                }
            }
        }
    });
}

#[test]
fn single_steps_give_whole_covariance_matrices() {
    for_each_trial(|Trial { net, sequences }| {
        let mut filter = Filter::new(net, &Options::default()).unwrap();
        for sequence in sequences {
            filter.restart();
            let steps = Vec::from_iter(sequence.iter().map(|step| filter.step(step).unwrap()));
            let window = window(net, sequence.len());
            let expected = window.query(&unrolled(net, &window, sequence)).unwrap();
            close(steps.iter().map(|step| step.log_likelihood()).sum(), expected.log_likelihood());
            for &variable in net.continuous() {
                let own = place(net, &window, variable, sequence.len() - 1);
                let found = steps.last().unwrap().covariance(variable).unwrap();
                for (found, expected) in found.iter().zip(expected.covariance(own).unwrap()) {
                    close(*found, *expected);
                }
            }
        }
    });
}

#[test]
fn smoothing_agrees_with_unrolling_and_so_do_checkpoints() {
    for_each_trial(|trial| {
        let (cases, starts) = trial.cases();
        for memory in [Options::default().memory, 200_000] {
            let options = Options { memory, ..Options::default() };
            let mut found = Posteriors::default();
            Smoother::new(&trial.net, &options).unwrap().run(&cases, &starts, &mut found).unwrap();
            for (sequence, start) in trial.sequences.iter().zip(starts) {
                for step in some_steps(sequence.len()) {
                    trial.check(&found, start + step, sequence, step);
                }
                let sum = found.log_likelihoods().iter().skip(start).take(sequence.len()).sum();
                close(sum, trial.log_likelihood(sequence));
            }
        }
    });
}

/// By variable and regression: the sums of products of 1 and the family's components.
#[derive(Default)]
struct Products(BTreeMap<[usize; 2], Vec<f64>>);

impl Products {
    fn add(&mut self, term: Expected<'_>) {
        let point = match term.moment {
            Moment::Mean(mean) => [&[1.0], mean].concat(),
            Moment::Spread(spread) => [&[0.0], spread].concat(),
        };
        let n = point.len();
        let sums = self.0.entry([term.variable, term.regression]).or_insert(vec![0.0; n * n]);
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum += term.weight * point[at / n] * point[at % n];
        }
    }
}

#[test]
fn expected_statistics_are_those_of_the_window_s_families() {
    for_each_trial(|trial| {
        let net = &trial.net;
        let (cases, starts) = trial.cases();
        let mut found = Products::default();
        let mut smoother = Smoother::new(net, &Options::default()).unwrap();
        let total = smoother.expect(&cases, &starts, |term| found.add(term)).unwrap();
        close(total.log_likelihood, trial.sequences.iter().map(|s| trial.log_likelihood(s)).sum());

        let mut expected = Products::default();
        for sequence in &trial.sequences {
            let window = window(net, sequence.len());
            let findings = unrolled(net, &window, sequence);
            for &own in window.continuous() {
                let name = match bn_net::split_slice(window.name(own)) {
                    Some((name, slice)) => format!("{name}@{}", slice.min(1)),
                    None => window.name(own).to_owned(),
                };
                let variable = net.two_slices().variable(&name).unwrap();
                let regression = window.row(own, |parent| findings.get(parent).unwrap());
                let targets = Some(window.continuous_parents(own).chain([own]).collect());
                let options = Options { targets, joint: true, ..Options::default() };
                let beliefs = window.query_with(&findings, &options).unwrap();
                let mean = beliefs.joint_mean().unwrap();
                let moment = Moment::Mean(mean);
                expected.add(Expected { variable, regression, weight: 1.0, moment });
                let sums = expected.0.get_mut(&[variable, regression]).unwrap();
                let n = mean.len();
                for (at, covariance) in beliefs.joint_covariance().unwrap().iter().enumerate() {
                    sums[(at / n + 1) * (n + 1) + at % n + 1] += covariance;
                }
            }
        }
        assert!(found.0.keys().eq(expected.0.keys()));
        for (found, expected) in found.0.values().flatten().zip(expected.0.values().flatten()) {
            close(*found, *expected);
        }
    });
}

/// `X` is multiplied by `growth` in each step, and `Y` reads it. The rest are variances.
fn level(growth: f64, prior: f64, drift: f64, noise: f64) -> DynamicNetwork {
    let mut net = Network::builder();
    let level = net.gaussian("X@0", 0.0, &[], prior).unwrap();
    net.gaussian("X@1", 0.0, &[(level, growth)], drift).unwrap();
    net.gaussian("Y@0", 0.0, &[(level, 1.0)], noise).unwrap();
    DynamicNetwork::new(net.build().unwrap()).unwrap()
}

#[test]
fn a_vague_prior_and_a_tiny_noise_keep_their_digits() {
    for (prior, noise) in [(1e7, 1e-12), (1e30, 1e-20), (1e200, 1e-100)] {
        // The level all but stands still, so n readings leave 1/n of the noise's variance.
        let net = level(1.0, prior, noise * 1e-20, noise);
        let cases = Cases::new(6).with_values(1, vec![f64::NAN, f64::NAN, 0.0, 0.0, 0.0, 0.0]);
        let mut found = Posteriors::default();
        Filter::new(&net, &Options::default()).unwrap().run(&cases, &[], &mut found).unwrap();
        for readings in 1..=4 {
            close(found.variances(0, 0).unwrap().get(readings + 1) / noise, 1.0 / readings as f64);
        }
        Smoother::new(&net, &Options::default()).unwrap().run(&cases, &[], &mut found).unwrap();
        found.variances(0, 0).unwrap().iter().for_each(|variance| close(variance / noise, 0.25));
    }
}

#[test]
fn a_variance_beyond_any_double_is_an_error() {
    let mut filter = Filter::new(&level(10.0, 1.0, 1.0, 1.0), &Options::default()).unwrap();
    let outcome = filter.run(&Cases::new(400), &[], &mut Posteriors::default());
    assert_eq!(outcome, Err(Error::Overflow));
}

#[test]
fn a_constant_with_two_values_spoils_only_its_own_sequence() {
    let mut net = Network::builder();
    let constant = net.gaussian("C", 0.0, &[], 1.0).unwrap();
    net.gaussian("Y@0", 0.0, &[(constant, 1.0)], 1.0).unwrap();
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap();
    let cases = Cases::new(6).with_values(0, vec![2.0, f64::NAN, 3.0, 2.0, f64::NAN, 3.0]);
    let mut found = Posteriors::default();
    let is_possible =
        |found: &Posteriors| Vec::from_iter(found.log_likelihoods().iter().map(f64::is_finite));
    let means = |found: &Posteriors| Vec::from_iter(found.means(1, 0).unwrap().iter());

    let mut filter = Filter::new(&net, &Options::default()).unwrap();
    filter.run(&cases, &[0, 4], &mut found).unwrap();
    assert_eq!(is_possible(&found), [true, true, false, false, true, true]);
    assert_eq!(means(&found), [2.0, 2.0, 0.0, 0.0, 0.0, 3.0]);
    assert_eq!(filter.step(&cases.evidence(0)).err(), Some(Error::ImpossibleStep));
    assert_eq!(filter.step(&Evidence::new()).unwrap().mean(1), Some(&[3.0][..]));

    Smoother::new(&net, &Options::default()).unwrap().run(&cases, &[0, 4], &mut found).unwrap();
    assert_eq!(is_possible(&found), [true, true, false, false, true, true]);
    assert_eq!(means(&found), [0.0, 0.0, 0.0, 0.0, 3.0, 3.0]);

    let path = Smoother::new(&net, &Options::default()).unwrap().path(&cases, &[0, 4]).unwrap();
    let filled = path.cases.by_variable(net.len());
    assert_eq!([filled.value(1, 0), filled.value(1, 4)], [None, Some(&[3.0][..])]);
}

#[test]
fn a_far_forecast_can_be_interrupted() {
    let interrupt = Interrupt::lowered();
    let options = Options { interrupt: interrupt.clone(), ..Options::default() };
    let mut filter = Filter::new(&level(0.5, 1.0, 1.0, 1.0), &options).unwrap().ahead(1_000_000);
    interrupt.set(true);
    let outcome = filter.run(&Cases::new(1000), &[], &mut Posteriors::default());
    assert_eq!(outcome, Err(Error::Interrupted));
}
