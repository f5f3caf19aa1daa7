//! `next`, `why` and `sensitivity` against enumeration.

use bn_pearl::{
    Cpd, Derivative, Discrete, Evidence, Marginal, MarkovNetwork, Network, NoisyMax, Options,
    ParameterRow, Query, Table,
};
use rand::RngExt;

use crate::enumeration::{Enumeration, assert_close};
use crate::random::{Shape, rng, sampled_evidence};

/// A network, possible findings of every kind, and a target.
pub(crate) fn problems(count: u64, skew: i32) -> impl Iterator<Item = (Network, Evidence, usize)> {
    (0..count).filter_map(move |seed| {
        let rng = &mut rng(seed);
        let shape = Shape { skew, ..Shape::small(rng, seed % 4 == 0) };
        let net = Shape { nodes: shape.nodes.min(6), ..shape }.network(rng);
        let mut evidence = sampled_evidence(&net, rng.random_range(0.0..0.8), rng);
        for (v, &states) in net.state_counts().iter().enumerate() {
            match rng.random_range(0..16) {
                0 => evidence.intervene(v, rng.random_range(0..states)),
                1 => evidence.add_likelihood(
                    v,
                    Vec::from_iter((0..states).map(|_| rng.random_range(0.1..3.0))),
                ),
                _ => {}
            }
        }
        let target = rng.random_range(0..net.len());
        (!Enumeration::new(&net, &evidence).is_impossible()).then_some((net, evidence, target))
    })
}

#[test]
fn next_gives_the_mutual_information() {
    for (net, evidence, target) in problems(400, 1).chain(problems(200, 300)) {
        let truth = Enumeration::new(&net, &evidence);
        let entropy = |scope: &[usize]| {
            truth.joint(scope).iter().filter(|&&p| p > 0.0).map(|p| -p * p.log2()).sum::<f64>()
        };
        let found = net.next(&evidence, target, &Options::default()).unwrap();
        let open = (0..net.len()).filter(|&v| v != target && !evidence.is_known(v));
        assert_eq!(found.bits.len(), open.count());
        assert!(found.bits.is_sorted_by(|a, b| a.1 >= b.1));
        assert_close(&[found.entropy.unwrap()], &[entropy(&[target])]);
        for &(v, bits) in &found.bits {
            assert_close(&[bits], &[entropy(&[target]) + entropy(&[v]) - entropy(&[target, v])]);
        }
    }
}

#[test]
fn why_withdraws_each_finding() {
    for (net, evidence, target) in problems(600, 1).chain(problems(400, 300)) {
        let keeping = |keep: &dyn Fn(usize) -> bool| {
            let mut kept = evidence.clone();
            (0..net.len()).filter(|&v| !keep(v)).for_each(|v| _ = kept.withdraw(v));
            Enumeration::new(&net, &kept)
        };
        let all = keeping(&|_| true).log_likelihood;
        let found = net.why(&evidence, target, &Options::default()).unwrap();
        let mut priors = 0.0;
        for each in &found.findings {
            let rest = keeping(&|v| v != each.variable);
            let prior =
                keeping(&|v| v == each.variable || evidence.is_intervened(v)).log_likelihood;
            priors += prior;
            let Some(Marginal::Discrete(without)) = &each.without else {
                assert!(rest.is_impossible());
                continue;
            };
            assert_close(without, &rest.joint(&[target]));
            assert_eq!(each.conflict.is_none(), evidence.is_intervened(each.variable));
            if let Some(conflict) = each.conflict.filter(|_| !has_forced_likelihood(&evidence)) {
                assert_close(&[conflict], &[prior + rest.log_likelihood - all]);
            }
        }
        if !has_forced_likelihood(&evidence) {
            assert_close(&[found.conflict], &[priors - all]);
        }
    }
}

fn has_forced_likelihood(evidence: &Evidence) -> bool {
    evidence.likelihoods().any(|(v, _)| evidence.is_intervened(v))
}

/// The network with one parameter raised by `step`, and the rest of its row lowered in proportion.
fn nudged(net: &Network, by: &Derivative, step: f64) -> Network {
    let (old, states) = (net.cpd(by.variable), net.state_counts()[by.variable]);
    let shape = old.parent_states();
    let moved = |values: &[f64], row: usize| {
        let mut values = values.to_vec();
        let row = &mut values[row * states..][..states];
        assert_eq!(row[by.state], by.value);
        row.iter_mut().for_each(|p| *p *= 1.0 - step / (1.0 - by.value));
        row[by.state] = by.value + step;
        values
    };
    let new: Cpd = match (old, by.row) {
        (Cpd::Table(table), ParameterRow::Table(row)) => {
            Table::new(states, shape, moved(table.values(), row)).unwrap().into()
        }
        (Cpd::NoisyMax(gate), row) => {
            let mut causes = net.parents(by.variable).iter().flat_map(|&parent| {
                (0..net.state_counts()[parent])
                    .map(move |state| ParameterRow::Cause { parent, state })
            });
            let at = causes.position(|cause| cause == row).unwrap_or(shape.iter().sum());
            let effects = moved(gate.effects(), at);
            NoisyMax::new(gate.states(), shape, gate.absent(), effects).unwrap().into()
        }
        _ => unreachable!(),
    };
    let mut copy = Network::builder();
    for v in 0..net.len() {
        copy.declare(net.name(v), &Vec::from_iter(net.states(v).iter())).unwrap();
    }
    for v in 0..net.len() {
        let is_moved = net.cpd_index(v) == net.cpd_index(by.variable);
        copy.cpd(v, net.parents(v), if is_moved { &new } else { net.cpd(v) }.clone()).unwrap();
    }
    copy.build().unwrap()
}

/// P(state, findings) and P(findings) are linear in one parameter, so a finite step is exact.
#[test]
fn sensitivity_gives_the_slopes_at_zeros_too() {
    let (mut at_zeros, mut of_gates, mut of_impossible_states) = (0, 0, 0);
    for (net, evidence, target) in problems(400, 1) {
        let state = net.state_counts()[target] - 1;
        let line = |net: &Network| {
            let truth = Enumeration::new(net, &evidence);
            let total = truth.log_likelihood.exp();
            [truth.joint(&[target])[state] * total, total]
        };
        let [part, total] = line(&net);
        let found = net.sensitivity(&evidence, target, state, &Options::default()).unwrap();
        assert!(found.derivatives.is_sorted_by(|a, b| a.slope.abs() >= b.slope.abs()));
        let all = &found.derivatives;
        for each in all.iter().take(6).chain(all.iter().step_by(all.len() / 8 + 1)) {
            let step = (1.0 - each.value) / 2.0;
            let [new_part, new_total] = line(&nudged(&net, each, step));
            let slope = (new_part - part / total * new_total) / step / total;
            assert!((each.slope - slope).abs() < 1e-8 * slope.abs().max(1.0), "{each:?} {slope}");
            if slope.abs() > 1e-3 {
                at_zeros += usize::from(each.value == 0.0);
                of_gates += usize::from(!matches!(each.row, ParameterRow::Table(_)));
                of_impossible_states += usize::from(part == 0.0);
            }
        }
    }
    assert!(at_zeros > 20 && of_gates > 20 && of_impossible_states > 20);
}

#[test]
fn a_tied_parameter_has_one_slope() {
    let (mut net, states) = (Network::builder(), &["no", "yes"]);
    let ill = net.node("Ill", states, &[], [0.9, 0.1]).unwrap();
    let first = net.node("First", states, &[ill], [0.8, 0.2, 0.3, 0.7]).unwrap();
    let second = net.declare("Second", states).unwrap();
    net.tie(second, &[ill], first).unwrap();
    let (net, evidence) = (net.build().unwrap(), Evidence::from_iter([(first, 1), (second, 1)]));
    let found = net.sensitivity(&evidence, ill, 1, &Options::default()).unwrap();
    assert_eq!(found.derivatives.len(), 6);
    for each in &found.derivatives {
        let moved = Enumeration::new(&nudged(&net, each, 1e-7), &evidence).joint(&[ill])[1];
        assert!(((moved - found.probability) / 1e-7 - each.slope).abs() < 1e-5);
    }
}

#[test]
fn gaussian_targets_have_information_and_influences() {
    let mut net = Network::builder();
    let level = net.gaussian("Level", 10.0, &[], 4.0).unwrap();
    let [good, poor] = [("Good", 1.0), ("Poor", 12.0)]
        .map(|(name, noise)| net.gaussian(name, 0.0, &[(level, 1.0)], noise).unwrap());
    let (net, options, mut evidence) = (net.build().unwrap(), &Options::default(), Evidence::new());
    let found = net.next(&evidence, level, options).unwrap();
    assert_close(
        &[found.bits[0].1, found.bits[1].1],
        &[5.0, 4.0 / 3.0].map(|x: f64| x.log2() / 2.0),
    );
    assert_eq!(found.per_cost(|v| if v == good { 10.0 } else { 1.0 }).unwrap()[0].0, poor);

    evidence.observe_value(good, [12.5]);
    let found = net.why(&evidence, level, options).unwrap();
    assert_close(&[found.findings[0].shift.unwrap(), found.conflict], &[1.0, 0.0]);
}

#[test]
fn what_is_separated_in_a_markov_network_tells_exactly_nothing() {
    let mut net = MarkovNetwork::builder();
    let [target, between, beyond, alone] =
        ["T", "B", "C", "A"].map(|name| net.declare(name, &["no", "yes"]).unwrap());
    net.factor(&[target, between], [3.0, 1.0, 0.7, 5.0]).unwrap();
    net.factor(&[between, beyond], [1.1, 2.0, 4.0, 0.3]).unwrap();
    net.factor(&[alone], [0.3, 1.9]).unwrap();
    let net = net.build().unwrap();
    let informative = |evidence: &Evidence| {
        let found = net.next(evidence, target, &Options::default()).unwrap();
        Vec::from_iter(found.bits.iter().filter(|(_, bits)| *bits != 0.0).map(|&(v, _)| v))
    };
    assert_eq!(informative(&Evidence::new()), [between, beyond]);
    assert!(informative(&Evidence::from_iter([(between, 1)])).is_empty());
}
