//! Tables of steps agree with the unrolled network.

use bn_pearl::{
    Cases, Copies, DynamicNetwork, Error, Evidence, Filter, Gaussian, Model, Network, Options,
    Posteriors, Query, Regression, Smoother,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TOLERANCE: f64 = 1e-9;

/// Random rows, with some zeros if asked for.
fn rows(rng: &mut ChaCha8Rng, states: usize, count: usize, zeros: f64) -> Vec<f64> {
    let mut values = Vec::new();
    for _ in 0..count {
        let kept = rng.random_range(0..states);
        for state in 0..states {
            let is_zero = state != kept && rng.random_bool(zeros);
            values.push(if is_zero { 0.0 } else { rng.random_range(0.05..1.0) });
        }
    }
    values
}

/// Every third one is a plain hidden Markov model. The others have several chains and a constant.
fn model(seed: u64) -> DynamicNetwork {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let is_chain = seed.is_multiple_of(3);
    let zeros = if rng.random_bool(0.5) { 0.3 } else { 0.0 };
    let has_prior_slice = rng.random_bool(0.3);
    let mut net = Network::builder();
    let mut constants = Vec::new();
    if !is_chain && rng.random_bool(0.5) {
        constants.push(net.node("C", &["a", "b"], &[], [0.3, 0.7]).unwrap());
    }
    let mut slices = [Vec::new(), Vec::new()];
    for v in 0..rng.random_range(2..5) {
        let count =
            if is_chain && v == 0 { [2, 3, 5, 17, 70][rng.random_range(0..5)] } else { 2 + v % 2 };
        let states = Vec::from_iter((0..count).map(|state| format!("s{state}")));
        for (t, slice) in slices.iter_mut().enumerate() {
            slice.push(net.declare(&format!("V{v}@{t}"), &states).unwrap());
        }
    }
    for (t, slice) in slices.iter().enumerate() {
        for (v, &own) in slice.iter().enumerate() {
            let mut parents = [&slice[..v], &slices[0][..t * slice.len()], &constants].concat();
            if is_chain {
                parents = if v > 0 { vec![slice[0]] } else { slices[0][..t].to_vec() };
            } else {
                parents.retain(|_| rng.random_bool(0.45));
            }
            let count = parents.iter().map(|&parent| net.state_counts()[parent]).product();
            net.weights(own, &parents, rows(rng, net.state_counts()[own], count, zeros)).unwrap();
        }
    }
    if rng.random_bool(0.5) {
        let parent = slices[0][0];
        let states = net.state_counts()[parent];
        let regression = |state| Regression::scalar(state as f64, &[], rng.random_range(0.3..2.0));
        let regressions = Vec::from_iter((0..states).map(regression));
        let sensor = net.declare_continuous("Y@0", 1).unwrap();
        net.cpd(sensor, &[parent], Gaussian::new(&[], &[states], regressions).unwrap()).unwrap();
    }
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap();
    if has_prior_slice { net.with_prior_slice() } else { net }
}

pub(crate) fn window(net: &DynamicNetwork, steps: usize) -> Network {
    let Model::Bayesian(window) = net.unroll(steps).unwrap() else { panic!("it has no decision") };
    window
}

pub(crate) fn place(net: &DynamicNetwork, window: &Network, variable: usize, step: usize) -> usize {
    let name = match net.copies(variable) {
        Copies::Plate { .. } => format!("{}@{}", net.name(variable), net.first_step() + step),
        _ => net.name(variable).to_owned(),
    };
    window.variable(&name).unwrap()
}

/// A possible sequence. Each variable is hidden, always observed, or sometimes blank.
pub(crate) fn sequence(
    net: &DynamicNetwork,
    steps: usize,
    shares: &[f64],
    seed: u64,
) -> Vec<Evidence> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let window = window(net, steps);
    let drawn = bn_net::Sampler::new(&window, seed).cases(0..1).evidence(0);
    let mut sequence = vec![Evidence::new(); steps];
    for (step, findings) in sequence.iter_mut().enumerate() {
        for variable in (0..net.len()).filter(|&variable| rng.random_bool(shares[variable])) {
            let own = place(net, &window, variable, step);
            match drawn.get(own) {
                Some(state) => findings.observe(variable, state),
                None => findings.observe_value(variable, drawn.value(own).unwrap()),
            }
        }
    }
    sequence
}

pub(crate) fn unrolled(net: &DynamicNetwork, window: &Network, steps: &[Evidence]) -> Evidence {
    let mut all = Evidence::new();
    for (step, findings) in steps.iter().enumerate() {
        for (variable, state) in findings.iter() {
            all.observe(place(net, window, variable, step), state);
        }
        for (variable, value) in findings.values() {
            all.observe_value(place(net, window, variable, step), value);
        }
    }
    all
}

pub(crate) struct Trial {
    pub(crate) net: DynamicNetwork,
    pub(crate) sequences: Vec<Vec<Evidence>>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let net = model(seed);
        let shares =
            Vec::from_iter((0..net.len()).map(|_| [0.0, 0.0, 0.6, 1.0][rng.random_range(0..4)]));
        let lengths = [rng.random_range(1..6), 1, 18];
        let draw = |steps| sequence(&net, steps, &shares, rng.random());
        Self { sequences: lengths.map(draw).to_vec(), net }
    }

    pub(crate) fn cases(&self) -> (Cases<'static>, [usize; 3]) {
        let first = self.sequences[0].len();
        (Cases::from(&self.sequences.concat()[..]), [0, first, first + 1])
    }

    /// Compares a row with step `asked` of the window, given the findings of `known`.
    pub(crate) fn check(&self, found: &Posteriors, row: usize, known: &[Evidence], asked: usize) {
        let net = &self.net;
        let window = window(net, known.len().max(asked + 1));
        let expected = window.query(&unrolled(net, &window, known)).unwrap();
        for variable in 0..net.len() {
            let own = place(net, &window, variable, asked);
            if net.is_discrete(variable) {
                let pairs =
                    found.marginal(row, variable).unwrap().zip(expected.marginal(own).unwrap());
                pairs.for_each(|(found, expected)| close(found, *expected));
            } else {
                let dimension = net.dimension(variable);
                for (i, &mean) in expected.mean(own).unwrap().iter().enumerate() {
                    close(found.means(variable, i).unwrap().get(row), mean);
                    let variance = found.variances(variable, i).unwrap().get(row);
                    close(variance, expected.covariance(own).unwrap()[i * (dimension + 1)]);
                }
            }
        }
    }

    pub(crate) fn log_likelihood(&self, steps: &[Evidence]) -> f64 {
        let window = window(&self.net, steps.len());
        window.log_likelihood(&unrolled(&self.net, &window, steps), &Options::default()).unwrap()
    }
}

#[track_caller]
pub(crate) fn close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= TOLERANCE * expected.abs().max(1.0), "{found} {expected}");
}

fn for_each_trial(test: impl Fn(Trial)) {
    for seed in 0..60 {
        eprintln!("seed {seed}");
        test(Trial::new(seed));
    }
}

#[test]
fn filtering_and_forecasts_agree_with_unrolling() {
    for_each_trial(|trial| {
        let (cases, starts) = trial.cases();
        for ahead in [0, 2] {
            let mut filter = Filter::new(&trial.net, &Options::default()).unwrap().ahead(ahead);
            let mut found = Posteriors::default();
            filter.run(&cases, &starts, &mut found).unwrap();
            for (sequence, start) in trial.sequences.iter().zip(starts) {
                for step in (0..sequence.len()).step_by(4) {
                    trial.check(&found, start + step, &sequence[..=step], step + ahead);
                    let sum = found.log_likelihoods().iter().skip(start).take(step + 1).sum();
                    close(sum, trial.log_likelihood(&sequence[..=step]));
                }
            }
        }
    });
}

#[test]
fn single_steps_agree_with_a_table() {
    for_each_trial(|trial| {
        let (cases, starts) = trial.cases();
        let mut table = Posteriors::default();
        let new = || Filter::new(&trial.net, &Options::default()).unwrap();
        new().run(&cases, &starts, &mut table).unwrap();
        let mut filter = new();
        for row in 0..cases.len() {
            if starts.contains(&row) {
                filter.restart();
            }
            let beliefs = filter.step(&cases.evidence(row)).unwrap();
            close(beliefs.log_likelihood(), table.log_likelihoods().get(row));
            for variable in trial.net.discrete() {
                close(
                    beliefs.marginal(variable).unwrap()[0],
                    table.probabilities(variable, 0).unwrap().get(row),
                );
            }
        }
    });
}

#[test]
fn smoothing_agrees_with_unrolling() {
    for_each_trial(|trial| {
        let (cases, starts) = trial.cases();
        let mut found = Posteriors::default();
        Smoother::new(&trial.net, &Options::default())
            .unwrap()
            .run(&cases, &starts, &mut found)
            .unwrap();
        for (sequence, start) in trial.sequences.iter().zip(starts) {
            for step in (0..sequence.len()).step_by(4) {
                trial.check(&found, start + step, sequence, step);
            }
            let sum = found.log_likelihoods().iter().skip(start).take(sequence.len()).sum();
            close(sum, trial.log_likelihood(sequence));
        }
    });
}

#[test]
fn smoothing_one_target_agrees_with_smoothing_all() {
    for_each_trial(|trial| {
        let (cases, starts) = trial.cases();
        let smooth = |targets| {
            let options = Options { targets, ..Options::default() };
            let mut found = Posteriors::default();
            Smoother::new(&trial.net, &options).unwrap().run(&cases, &starts, &mut found).unwrap();
            found
        };
        let all = smooth(None);
        for target in trial.net.discrete().filter(|&v| !trial.net.is_terminal(v)) {
            let one = smooth(Some(vec![target]));
            for row in 0..cases.len() {
                let expected = all.marginal(row, target).unwrap();
                for (found, expected) in one.marginal(row, target).unwrap().zip(expected) {
                    close(found, expected);
                }
            }
        }
    });
}

#[test]
fn paths_are_as_probable_as_the_window_s_best_states() {
    for_each_trial(|trial| {
        let net = &trial.net;
        let (cases, starts) = trial.cases();
        let path = Smoother::new(net, &Options::default()).unwrap().path(&cases, &starts).unwrap();
        for (index, sequence) in trial.sequences.iter().enumerate() {
            let window = window(net, sequence.len());
            let options =
                Options { targets: Some(window.discrete().collect()), ..Options::default() };
            let mut findings = unrolled(net, &window, sequence);
            let best = window.mpe(&findings, &options).unwrap().log_probability();
            close(path.log_probabilities[index], best);
            let steps = (0..sequence.len()).map(|step| path.cases.evidence(starts[index] + step));
            let chosen = unrolled(net, &window, &Vec::from_iter(steps));
            assert!(findings.iter().all(|(variable, state)| chosen.get(variable) == Some(state)));
            chosen.iter().for_each(|(variable, state)| findings.observe(variable, state));
            close(window.mpe(&findings, &options).unwrap().log_probability(), best);
        }
    });
}

#[test]
fn expected_counts_are_the_sums_of_the_window_s_families() {
    for_each_trial(|trial| {
        let net = &trial.net;
        let two = net.two_slices().network();
        let (cases, starts) = trial.cases();
        let mut smoother = Smoother::new(net, &Options::default()).unwrap();
        let mut found = smoother.expect(&cases, &starts, |_| {}).unwrap();
        for sequence in &trial.sequences {
            let window = window(net, sequence.len());
            let options = Options { families: true, ..Options::default() };
            let beliefs = window.query_with(&unrolled(net, &window, sequence), &options).unwrap();
            found.log_likelihood -= beliefs.log_likelihood();
            for own in window.discrete() {
                let name = match bn_net::split_slice(window.name(own)) {
                    Some((name, slice)) => format!("{name}@{}", slice.min(1)),
                    None => window.name(own).to_owned(),
                };
                let counts = &mut found.counts[two.variable(&name).unwrap()];
                counts.iter_mut().zip(beliefs.family(own).unwrap()).for_each(|(n, p)| *n -= p);
            }
        }
        close(found.log_likelihood, 0.0);
        found.counts.iter().flatten().for_each(|&rest| close(rest, 0.0));
    });
}

#[test]
fn many_short_sequences_equal_each_one_alone() {
    for seed in (1..30).step_by(3) {
        let net = model(seed);
        let shares =
            Vec::from_iter((0..net.len()).map(|v| [0.0, 0.7, 1.0][(v + seed as usize / 3) % 3]));
        let sequences = Vec::from_iter((0..6).map(|n| sequence(&net, 1 + n, &shares, n as u64)));
        let few = Cases::from(&sequences.concat()[..]);
        let few_starts = [0, 1, 3, 6, 10, 15];
        let copies = 100;
        let many = Cases::from(&vec![sequences.concat(); copies].concat()[..]);
        let shifted = |copy| few_starts.map(|start| start + copy * few.len());
        let starts = Vec::from_iter((0..copies).flat_map(shifted));

        let mut smoother = Smoother::new(&net, &Options::default()).unwrap();
        let mut answers = vec![Posteriors::default(); 4];
        let filter = || Filter::new(&net, &Options::default()).unwrap();
        filter().run(&few, &few_starts, &mut answers[0]).unwrap();
        filter().run(&many, &starts, &mut answers[1]).unwrap();
        smoother.run(&few, &few_starts, &mut answers[2]).unwrap();
        smoother.run(&many, &starts, &mut answers[3]).unwrap();
        for pair in answers.chunks(2) {
            for row in 0..many.len() {
                let same = row % few.len();
                close(pair[1].log_likelihoods().get(row), pair[0].log_likelihoods().get(same));
                for variable in net.discrete() {
                    let [expected, found] =
                        [0, 1].map(|i| pair[i].probabilities(variable, 0).unwrap());
                    close(found.get(row), expected.get(same));
                }
            }
        }
        let once = smoother.expect(&few, &few_starts, |_| {}).unwrap().counts.concat();
        let all = smoother.expect(&many, &starts, |_| {}).unwrap().counts.concat();
        all.iter().zip(once).for_each(|(&all, once)| close(all, copies as f64 * once));
    }
}

/// A hidden state that never changes, and a sensor that is right nine times in ten.
fn fixed_state(extra_chain: bool) -> DynamicNetwork {
    let mut net = Network::builder();
    let states = &["a", "b"];
    let state = net.node("H@0", states, &[], [0.5, 0.5]).unwrap();
    net.node("H@1", states, &[state], [1.0, 0.0, 0.0, 1.0]).unwrap();
    net.node("O@0", states, &[state], [0.9, 0.1, 0.1, 0.9]).unwrap();
    if extra_chain {
        let other = net.node("G@0", states, &[], [0.5, 0.5]).unwrap();
        net.node("G@1", states, &[other], [0.6, 0.4, 0.3, 0.7]).unwrap();
    }
    DynamicNetwork::new(net.build().unwrap()).unwrap()
}

#[test]
fn a_state_less_probable_than_any_double_comes_back() {
    let readings = [vec![0; 2000], vec![1; 2001]].concat();
    let cases = Cases::new(readings.len()).with_column(1, readings);
    for net in [fixed_state(false), fixed_state(true)] {
        // Little memory, so that smoothing runs from checkpoints.
        let options = Options { targets: Some(vec![0]), memory: 100_000, ..Options::default() };
        let mut found = Posteriors::default();
        Filter::new(&net, &options).unwrap().run(&cases, &[], &mut found).unwrap();
        close(found.probabilities(0, 1).unwrap().get(4000), 0.9);
        let total = (0.5_f64).ln() + 2000.0 * (0.09_f64).ln();
        close(found.log_likelihoods().iter().sum(), total);
        let mut smoother = Smoother::new(&net, &options).unwrap();
        smoother.run(&cases, &[], &mut found).unwrap();
        found.probabilities(0, 1).unwrap().iter().for_each(|p| close(p, 0.9));
        let path = smoother.path(&cases, &[]).unwrap();
        assert_eq!(path.cases.by_variable(net.len()).states[0], [1; 4001]);
    }
}

#[test]
fn an_impossible_step_spoils_only_its_own_sequence() {
    for net in [fixed_state(false), fixed_state(true)] {
        let cases = Cases::new(6).with_column(0, vec![0, Cases::BLANK, 1, 1, Cases::BLANK, 1]);
        let mut found = Posteriors::default();
        let mut filter = Filter::new(&net, &Options::default()).unwrap();
        filter.run(&cases, &[0, 4], &mut found).unwrap();
        let is_possible =
            |found: &Posteriors| Vec::from_iter(found.log_likelihoods().iter().map(f64::is_finite));
        assert_eq!(is_possible(&found), [true, true, false, false, true, true]);
        assert_eq!(
            Vec::from_iter(found.probabilities(0, 1).unwrap().iter()),
            [0.0, 0.0, 0.0, 0.0, 0.5, 1.0]
        );

        assert_eq!(filter.step(&Evidence::from_iter([(0, 0)])).err(), Some(Error::ImpossibleStep));
        assert_eq!(filter.step(&Evidence::new()).unwrap().marginal(0), Some(&[0.0, 1.0][..]));

        Smoother::new(&net, &Options::default()).unwrap().run(&cases, &[0, 4], &mut found).unwrap();
        assert_eq!(is_possible(&found), [true, true, false, false, true, true]);
        assert_eq!(Vec::from_iter(found.marginal(0, 0).unwrap()), [0.0, 0.0]);
        assert_eq!(Vec::from_iter(found.marginal(4, 0).unwrap()), [0.0, 1.0]);
    }
}

#[test]
fn a_switching_autoregression_is_exact_until_a_blank_would_make_it_grow() {
    let mut net = Network::builder();
    let regime = net.node("R@0", &["calm", "wild"], &[], [0.6, 0.4]).unwrap();
    let next = net.node("R@1", &["calm", "wild"], &[regime], [0.9, 0.1, 0.2, 0.8]).unwrap();
    let level = net.gaussian("Y@0", 0.0, &[], 1.0).unwrap();
    let later = net.declare_continuous("Y@1", 1).unwrap();
    let regressions = [Regression::scalar(0.0, &[0.9], 0.2), Regression::scalar(1.0, &[0.1], 3.0)];
    net.cpd(later, &[next, level], Gaussian::new(&[1], &[2], regressions).unwrap()).unwrap();
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap();
    let sequences = [4, 1, 9].map(|steps| sequence(&net, steps, &[0.0, 1.0], steps as u64));
    let trial = Trial { net, sequences: sequences.to_vec() };
    let (cases, starts) = trial.cases();
    let mut smoother = Smoother::new(&trial.net, &Options::default()).unwrap();
    let mut found = Posteriors::default();
    smoother.run(&cases, &starts, &mut found).unwrap();
    trial.check(&found, 8, &trial.sequences[2], 3);
    close(found.log_likelihoods().iter().skip(5).sum(), trial.log_likelihood(&trial.sequences[2]));

    let blank = Cases::new(2).with_values(1, vec![f64::NAN, 1.0]);
    let refusal = Error::Unbounded { variable: "Y".into(), switch: "R".into() };
    assert_eq!(smoother.run(&blank, &[], &mut found), Err(refusal));
}
