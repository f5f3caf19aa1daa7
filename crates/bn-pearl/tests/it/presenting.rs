//! Tornados, the strengths of arcs and tables of interventions, against brute force.

use bn_pearl::{
    Absent, ArcStrength, Cases, Cpd, Entry, Evidence, Gaussian, InterventionBatch, Network,
    NoisyMax, Options, ParameterRow, Posteriors, Query, Regression, Spread, Spreads, Table,
};
use rand::RngExt;

use crate::analysis::problems;
use crate::enumeration::{Enumeration, assert_close};
use crate::random::{Shape, rng};

/// The network with one entry at `value`, in every variable that shares it.
fn moved(net: &Network, entry: Entry, value: f64) -> Network {
    let old = net.cpd(entry.variable);
    let states = old.states();
    let place = Entry::all(net, entry.variable).position(|own| own == entry).unwrap();
    let mut values = match old {
        Cpd::NoisyMax(gate) => gate.effects().to_vec(),
        _ => old.to_table().unwrap().values().to_vec(),
    };
    let row = &mut values[place - entry.state..][..states];
    row[entry.state] = 0.0;
    let rest: f64 = row.iter().sum();
    for other in row.iter_mut() {
        *other *= (1.0 - value) / rest;
    }
    row[entry.state] = value;
    let new: Cpd = match old {
        Cpd::NoisyMax(gate) => {
            NoisyMax::new(states, old.parent_states(), gate.absent(), values).unwrap().into()
        }
        _ => Table::new(states, old.parent_states(), values).unwrap().into(),
    };
    let mut copy = net.to_declarations();
    for v in 0..net.len() {
        let is_moved = net.cpd_index(v) == net.cpd_index(entry.variable);
        copy.cpd(v, net.parents(v), if is_moved { &new } else { net.cpd(v) }.clone()).unwrap();
    }
    copy.build().unwrap()
}

/// Checks both ends of some bars, and returns the row of each end.
fn check_tornado(
    net: &Network,
    evidence: &Evidence,
    target: usize,
    spread: Spread,
) -> Vec<ParameterRow> {
    let spreads = Spreads { all: Some(spread), ..Spreads::default() };
    let found = net.tornado(evidence, target, 0, &spreads, &Options::default()).unwrap();
    assert!(found.swings.is_sorted_by(|a, b| a.width >= b.width));
    let mut checked = Vec::new();
    for swing in found.swings.iter().step_by(found.swings.len() / 8 + 1) {
        assert!(0.0 < swing.value && swing.value < 1.0);
        for (end, posterior) in swing.range.into_iter().zip(swing.posteriors) {
            let other = moved(net, swing.entry, end);
            let truth = Enumeration::new(&other, evidence);
            assert_eq!(posterior.is_none(), truth.is_impossible(), "{swing:?}");
            assert_close(&[posterior.unwrap_or(0.0)], &truth.joint(&[target])[..1]);
            checked.push(swing.entry.row);
        }
    }
    checked
}

#[test]
fn a_tornado_is_exact_at_both_ends() {
    let spreads = [Spread::Relative(0.2), Spread::Absolute(0.3), Spread::Between(0.0, 1.0)];
    let mut checked = Vec::new();
    for ((net, evidence, target), spread) in problems(600, 1).zip(spreads.into_iter().cycle()) {
        checked.extend(check_tornado(&net, &evidence, target, spread));
    }
    assert!(checked.iter().filter(|row| !matches!(row, ParameterRow::Table(_))).count() > 50);
}

#[test]
fn an_end_that_rules_out_the_findings_has_no_posterior() {
    let mut net = Network::builder();
    let ill = net.node("Ill", &["no", "yes"], &[], [0.9, 0.1]).unwrap();
    let sign = net.node("Sign", &["no", "yes"], &[ill], [1.0, 0.0, 0.5, 0.5]).unwrap();
    let entry = Entry { variable: ill, row: ParameterRow::Table(0), state: 1 };
    let spreads = Spreads { entries: vec![(entry, Spread::Absolute(0.2))], ..Spreads::default() };
    let evidence = Evidence::from_iter([(sign, 1)]);
    let found = net.build().unwrap().tornado(&evidence, ill, 1, &spreads, &Options::default());
    assert_eq!(found.unwrap().swings[0].posteriors, [None, Some(1.0)]);
}

#[test]
fn a_tied_parameter_moves_in_every_copy() {
    let states = &["no", "yes"];
    let mut net = Network::builder();
    let ill = net.node("Ill", states, &[], [0.9, 0.1]).unwrap();
    let first = net.node("First", states, &[ill], [0.8, 0.2, 0.5, 0.5]).unwrap();
    let second = net.declare("Second", states).unwrap();
    net.tie(second, &[ill], first).unwrap();
    // The second row's derivative is zero here, and it matters all the same.
    let evidence = Evidence::from_iter([(first, 0), (second, 1)]);
    assert_eq!(
        check_tornado(&net.build().unwrap(), &evidence, ill, Spread::Relative(0.5)).len(),
        6
    );
}

#[test]
fn rules_stay_and_a_pair_is_ranked_once() {
    let mut net = Network::builder();
    let a = net.node("A", &["x", "y"], &[], [0.9, 0.1]).unwrap();
    let b = net.node("B", &["x", "y", "z"], &[a], [1.0, 0.0, 0.0, 0.3, 0.0, 0.7]).unwrap();
    let (net, none, options) = (net.build().unwrap(), &Evidence::new(), &Options::default());
    let ranked = net.sensitivity(none, b, 0, options).unwrap();
    assert_eq!(Vec::from_iter(ranked.ranking().map(|each| each.value)), [0.1, 0.3]);

    let zero = Entry { variable: b, row: ParameterRow::Table(0), state: 1 };
    let larger = Entry { variable: a, row: ParameterRow::Table(0), state: 0 };
    let entries = vec![(zero, Spread::Between(0.0, 0.5)), (larger, Spread::Relative(1.0))];
    let spreads = Spreads { all: Some(Spread::Absolute(0.01)), entries, ..Spreads::default() };
    let swings = net.tornado(none, b, 0, &spreads, options).unwrap().swings;
    assert_close(&Vec::from_iter(swings.iter().map(|swing| swing.width)), &[0.45, 0.14, 0.002]);
}

/// Tries every pair of rows, and every event.
fn strength_by_definition(table: &Table, parent: usize) -> f64 {
    let shape = table.parent_states();
    let stride: usize = shape[parent + 1..].iter().product();
    let others = |row: usize| (row / stride / shape[parent], row % stride);
    let mut most: f64 = 0.0;
    for (a, first) in table.rows().enumerate() {
        for (_, second) in table.rows().enumerate().filter(|&(b, _)| others(a) == others(b)) {
            for event in 0..1 << table.states() {
                let states = (0..table.states()).filter(|state| event >> state & 1 == 1);
                most = most.max(states.map(|state| first[state] - second[state]).sum());
            }
        }
    }
    most
}

#[test]
fn an_arc_has_the_greatest_distance_between_rows() {
    for seed in 0..300 {
        let rng = &mut rng(seed);
        let net = Shape { max_parents: 3, ..Shape::small(rng, false) }.network(rng);
        for arc in ArcStrength::all(&net, &Options::default()).unwrap() {
            let parent = net.parents(arc.child).iter().position(|&own| own == arc.parent).unwrap();
            let truth = strength_by_definition(&net.cpd(arc.child).to_table().unwrap(), parent);
            assert_close(&[arc.strength.unwrap()], &[truth]);
        }
    }
}

#[test]
fn a_gate_of_many_parents_is_not_expanded() {
    let mut net = Network::builder();
    let cause = |at| net.node(&format!("c{at}"), &["no", "yes"], &[], [0.5, 0.5]).unwrap();
    let causes = Vec::from_iter((0..200).map(cause));
    let effect = net.declare("effect", &["no", "yes"]).unwrap();
    let effects = [[1.0, 0.0, 0.4, 0.6].repeat(200), vec![0.9, 0.1]].concat();
    net.cpd(effect, &causes, NoisyMax::new(2, &[2; 200], Absent::First, effects).unwrap()).unwrap();
    let arcs = ArcStrength::all(&net.build().unwrap(), &Options::default()).unwrap();
    assert_close(&Vec::from_iter(arcs.iter().map(|arc| arc.strength.unwrap())), &[0.54; 200]);
}

/// A switch and a level, and a reading that depends on both.
fn hybrid() -> Network {
    let mut net = Network::builder();
    let switch = net.node("Switch", &["off", "on"], &[], [0.3, 0.7]).unwrap();
    let level = net.gaussian("Level", 2.0, &[], 4.0).unwrap();
    let reading = net.declare_continuous("Reading", 1).unwrap();
    let rows = vec![Regression::scalar(0.0, &[0.5], 1.0), Regression::scalar(3.0, &[0.25], 9.0)];
    net.cpd(reading, &[switch, level], Gaussian::new(&[1], &[2], rows).unwrap()).unwrap();
    net.gaussian("Echo", 1.0, &[(reading, 2.0)], 0.5).unwrap();
    net.build().unwrap()
}

#[test]
fn a_gaussian_arc_has_the_distance_between_densities() {
    let density = |x: f64, [mean, sd]: [f64; 2]| {
        (-0.5 * ((x - mean) / sd).powi(2)).exp() / sd / std::f64::consts::TAU.sqrt()
    };
    let distance = |a, b| {
        let points = (-40_000..40_000).map(|step| f64::from(step) / 1000.0);
        points.map(|x| (density(x, a) - density(x, b)).abs()).sum::<f64>() / 2000.0
    };
    let arcs = ArcStrength::all(&hybrid(), &Options::default()).unwrap();
    assert!((arcs[0].strength.unwrap() - distance([1.0, 1.0], [3.5, 3.0])).abs() < 1e-6);
    assert!((arcs[1].strength.unwrap() - distance([0.0, 1.0], [2.0, 1.0])).abs() < 1e-6);
}

#[test]
fn a_table_of_interventions_agrees_with_enumeration() {
    const ROWS: usize = 70;
    for seed in 0..60 {
        let rng = &mut rng(seed);
        let net = Shape { nodes: 5, ..Shape::small(rng, false) }.network(rng);
        let mut cases = Cases::new(ROWS);
        for (variable, &count) in net.state_counts().iter().enumerate() {
            let cell = |_| {
                if rng.random_bool(0.4) { rng.random_range(0..count as u32) } else { Cases::BLANK }
            };
            let states = Vec::from_iter((0..ROWS).map(cell));
            let marks = states.iter().map(|&state| state != Cases::BLANK && rng.random_bool(0.5));
            cases =
                cases.with_forced(variable, Vec::from_iter(marks)).with_column(variable, states);
        }
        let mut found = Posteriors::default();
        InterventionBatch::new(&net, &Options::default()).unwrap().run(&cases, &mut found).unwrap();
        for case in 0..ROWS {
            let truth = Enumeration::new(&net, &cases.evidence_with_forced(case));
            let log_likelihood = found.log_likelihoods().get(case);
            assert_eq!(truth.is_impossible(), log_likelihood == f64::NEG_INFINITY);
            if !truth.is_impossible() {
                assert_close(&[log_likelihood], &[truth.log_likelihood]);
                for v in 0..net.len() {
                    assert_close(
                        &Vec::from_iter(found.marginal(case, v).unwrap()),
                        &truth.joint(&[v]),
                    );
                }
            }
        }
    }
}

#[test]
fn forced_gaussians_agree_with_single_queries() {
    const ROWS: usize = 200;
    let (net, rng) = (hybrid(), &mut rng(1));
    let mut cases = Cases::new(ROWS);
    for variable in 1..4 {
        let cell = |_| if rng.random_bool(0.5) { rng.random_range(-9.0..9.0) } else { f64::NAN };
        let values = Vec::from_iter((0..ROWS).map(cell));
        let marks = values.iter().map(|value| !value.is_nan() && rng.random_bool(0.5));
        cases = cases.with_forced(variable, Vec::from_iter(marks)).with_values(variable, values);
    }
    let mut found = Posteriors::default();
    InterventionBatch::new(&net, &Options::default()).unwrap().run(&cases, &mut found).unwrap();
    for case in 0..ROWS {
        let truth = net.query(&cases.evidence_with_forced(case)).unwrap();
        assert_close(&[found.log_likelihoods().get(case)], &[truth.log_likelihood()]);
        assert_close(&Vec::from_iter(found.marginal(case, 0).unwrap()), truth.marginal(0).unwrap());
        for v in 1..4 {
            assert_close(&[found.means(v, 0).unwrap().get(case)], truth.mean(v).unwrap());
            assert_close(&[found.variances(v, 0).unwrap().get(case)], truth.covariance(v).unwrap());
        }
    }
}
