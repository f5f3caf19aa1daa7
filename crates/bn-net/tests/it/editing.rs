//! Edits keep what they do not touch, and agree with the joint distribution.

use std::collections::BTreeMap;

use bn_net::{
    Absent, Closed, Cpd, Deterministic, DynamicNetwork, Editor, Intervals, Merge, Model, Network,
    NoisyMax, TableKind, Utility,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const NODES: usize = 5;

/// Tables, gates and functions, with labels and positions.
fn random_network(rng: &mut ChaCha8Rng) -> Network {
    let mut net = Network::builder();
    for v in 0..NODES {
        let states = rng.random_range(2..4);
        net.declare(&format!("v{v}"), &["a", "b", "c"][..states]).unwrap();
        net.set_label(v, format!("Label {v}")).unwrap();
        net.set_position(v, [v as f64, 1.0]).unwrap();
        let parents = Vec::from_iter((0..v).filter(|_| rng.random_bool(0.5)));
        let shape = Vec::from_iter(parents.iter().map(|&p| net.state_counts()[p]));
        let rows: usize = shape.iter().product();
        match rng.random_range(0..3) {
            0 => net.table(v, &parents, random_rows(rng, rows, states)),
            1 => {
                let effects = random_rows(rng, 1 + shape.iter().sum::<usize>(), states);
                let absent = if rng.random() { Absent::First } else { Absent::Last };
                net.cpd(v, &parents, NoisyMax::new(states, &shape, absent, effects).unwrap())
            }
            _ => {
                let outcomes = Vec::from_iter((0..rows).map(|_| rng.random_range(0..states)));
                net.cpd(v, &parents, Deterministic::new(states, &shape, outcomes).unwrap())
            }
        }
        .unwrap();
    }
    net.build().unwrap()
}

fn random_rows(rng: &mut ChaCha8Rng, rows: usize, states: usize) -> Vec<f64> {
    let mut values = Vec::from_iter((0..rows * states).map(|_| rng.random_range(0.1..1.0)));
    for row in values.chunks_mut(states) {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|value| *value /= total);
    }
    values
}

type Joint = BTreeMap<Vec<String>, f64>;

/// The probability of each possible assignment to the variables other than `without`.
fn joint(net: &Network, without: &str) -> Joint {
    let mut joint = Joint::new();
    for mut index in 0..net.state_counts().iter().product() {
        let mut states = Vec::new();
        for &count in net.state_counts() {
            states.push(index % count);
            index /= count;
        }
        let mut probability = 1.0;
        for (v, &state) in states.iter().enumerate() {
            let table = net.cpd(v).to_table().unwrap();
            probability *= table.rows().nth(net.row(v, |p| states[p])).unwrap()[state];
        }
        let kept = (0..net.len()).filter(|&v| net.name(v) != without);
        if probability > 0.0 {
            let key = kept.map(|v| net.states(v)[states[v]].to_owned()).collect();
            *joint.entry(key).or_default() += probability;
        }
    }
    joint
}

#[track_caller]
fn assert_alike(a: &Joint, b: &Joint) {
    assert!(a.keys().eq(b.keys()));
    assert!(a.values().zip(b.values()).all(|(a, b)| (a - b).abs() < 1e-12));
}

fn for_each_network(test: impl Fn(&Network, &mut ChaCha8Rng)) {
    for seed in 0..60 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        test(&random_network(rng), rng);
    }
}

#[test]
fn additions_change_no_probability_and_their_removal_restores_the_network() {
    for_each_network(|net, rng| {
        let [parent, child] = [0; 2].map(|_| net.name(rng.random_range(0..NODES)));
        let mut editor = net.edit();
        editor.add_state(parent, "new", Some("a")).unwrap();
        let has_new_edge = editor.add_edge(parent, child).is_ok();
        assert_alike(&joint(&editor.build().unwrap(), ""), &joint(net, ""));
        editor.remove_state(parent, "new", None).unwrap();
        if has_new_edge {
            editor.remove_edge(parent, child, &Merge::State("b".into())).unwrap();
        }
        assert_eq!(&editor.build().unwrap(), net);
    });
}

#[test]
fn removing_a_root_with_one_child_sums_it_out() {
    for_each_network(|net, _| {
        let mut editor = net.edit();
        for &child in net.dag().children(0).iter().skip(1) {
            editor.remove_edge("v0", net.name(child), &Merge::State("a".into())).unwrap();
        }
        let expected = joint(&editor.build().unwrap(), "v0");
        let prior = net.cpd(0).to_table().unwrap().values().to_vec();
        let smaller = editor.remove_node("v0", &Merge::Weights(prior)).unwrap().build().unwrap();
        assert_alike(&joint(&smaller, ""), &expected);
        assert_eq!((smaller.label(0), smaller.position(0)), (Some("Label 1"), Some([1.0, 1.0])));
    });
}

#[test]
fn every_table_can_be_set_from_its_own_labels_in_any_order() {
    for_each_network(|net, _| {
        let mut editor = net.edit();
        for v in 0..NODES {
            let table = net.labelled_table(v).unwrap();
            let rows = table.rows().enumerate().rev().map(|(at, row)| (table.given(at), row));
            editor.set_rows(net.name(v), &Vec::from_iter(rows)).unwrap();
        }
        assert_eq!(&editor.build().unwrap(), net);
    });
}

fn lawn() -> Editor {
    let mut editor = Editor::default();
    for name in ["Rain", "Hose", "Wet"] {
        editor.add_node(name, &["no", "yes"]).unwrap();
    }
    editor.add_edge("Rain", "Wet").unwrap().add_edge("Hose", "Wet").unwrap();
    editor.set_row("Wet", &[("Rain", "yes")], &[0.0, 1.0]).unwrap();
    editor
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let mut editor = lawn();
    editor
        .set_intervals("Hose", Some(&Intervals::from_cuts(&[1.0], Closed::Low).unwrap()))
        .unwrap();
    let before = editor.build().unwrap();
    let refusals = [
        editor.set_table("Wet", [0.5; 4]).err(),
        editor.set_rows("Wet", &[(["no", "yes"], [0.5, 0.5])]).err(),
        editor.set_rows("Wet", &[(["no"], [0.5, 0.5])]).err(),
        editor.set_row("Wet", &[("Hose", "yes")], &[0.5, 0.9]).err(),
        editor.set_row("Wet", &[("Hose", "on")], &[0.5, 0.5]).err(),
        editor.set_row("Rain", &[("Wet", "no")], &[0.5, 0.5]).err(),
        editor.add_edge("Wet", "Rain").err(),
        editor.add_edge("Rain", "Wet").err(),
        editor.remove_edge("Hose", "Rain", &Merge::State("no".into())).err(),
        editor.remove_node("Hose", &Merge::Weights(vec![1.0])).err(),
        editor.remove_state("Wet", "yes", None).err(),
        editor.add_state("Hose", "drip", None).err(),
        editor.rename("Rain", "Wet").err(),
        editor.rename_state("Rain", "no", "yes").err(),
        editor.set_cpd("Wet", NoisyMax::or(0.1, &[0.5]).unwrap()).err(),
        editor.expand("Rian").err(),
    ];
    insta::assert_snapshot!(refusals.map(|refusal| refusal.unwrap().to_string()).join("\n"));
    assert_eq!(editor.build().unwrap(), before);
}

#[test]
fn a_gate_is_edited_by_its_causes() {
    let mut editor = lawn();
    editor.set_cpd("Wet", NoisyMax::or(0.0, &[0.5, 0.5]).unwrap()).unwrap();
    editor.set_row("Wet", &[("Hose", "yes")], &[0.25, 0.75]).unwrap();
    assert_eq!(editor.table("Wet").unwrap().kind, TableKind::NoisyMax);
    let table = editor.expand("Wet").unwrap().table("Wet").unwrap();
    assert_eq!(table.values, [1.0, 0.0, 0.25, 0.75, 0.5, 0.5, 0.125, 0.875]);
}

#[test]
fn a_tie_lasts_until_the_numbers_differ() {
    let net = crate::chain(4);
    assert_eq!(net.edit().rename("x2", "y").unwrap().build().unwrap().cpds().len(), 2);
    let changed = net.edit().set_row("x1", &[], &[0.5, 0.5]).unwrap().build().unwrap();
    assert_eq!((changed.cpd_index(2), changed.cpd(2)), (changed.cpd_index(3), net.cpd(2)));
    assert_ne!(changed.cpd(1), net.cpd(1));
}

#[test]
fn a_gaussian_gains_and_loses_parents_of_both_kinds() {
    let mut editor = lawn();
    editor.add_gaussian("Heat", 20.0, 4.0).unwrap().add_gaussian("Growth", 1.0, 2.0).unwrap();
    editor.add_edge("Heat", "Growth").unwrap().add_edge("Wet", "Growth").unwrap();
    assert_eq!(editor.table("Growth").unwrap().columns, ["intercept", "weight(Heat)", "variance"]);
    editor.set_table("Growth", [1.0, 0.5, 2.0, 5.0, 0.25, 2.0]).unwrap();
    assert!(editor.remove_edge("Wet", "Growth", &Merge::Weights(vec![1.0, 1.0])).is_err());
    editor.set_table("Growth", [1.0, 0.5, 2.0, 5.0, 0.5, 2.0]).unwrap();
    editor.remove_node("Heat", &Merge::Value(vec![20.0])).unwrap();
    editor.remove_edge("Wet", "Growth", &Merge::Weights(vec![1.0, 1.0])).unwrap();
    assert_eq!(editor.table("Growth").unwrap().values, [13.0, 6.0]);
}

#[test]
fn a_diagram_s_decisions_and_utilities_follow_their_parents() {
    let mut net = lawn().build().unwrap().to_builder();
    let walk = net.decision("Walk", &["stay", "go"], &[0]).unwrap();
    net.utility(Utility::new("Joy", &[2, walk], [0.0, 5.0, 0.0, -5.0])).unwrap();
    let diagram = Model::from(net.build_diagram().unwrap());
    let mut editor = diagram.edit().unwrap();
    assert_eq!(editor.build_model().unwrap(), diagram);
    editor.remove_node("Rain", &Merge::State("no".into())).unwrap();
    let edited = editor.add_state("Walk", "run", None).unwrap().build_model().unwrap();
    let edited = edited.diagram().unwrap();
    assert_eq!(edited.observed(2), Some(&[][..]));
    assert_eq!(edited.utilities()[0].values, [0.0, 5.0, 5.0, 0.0, -5.0, -5.0]);
}

#[test]
fn a_dynamic_network_is_edited_in_both_slices() {
    let mut net = Network::builder();
    let rain = net.node("Rain@0", &["no", "yes"], &[], [0.5, 0.5]).unwrap();
    net.node("Rain@1", &["no", "yes"], &[rain], [0.7, 0.3, 0.3, 0.7]).unwrap();
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap().with_slices(Some(3));
    let mut editor = net.edit();
    assert_eq!(editor.build_model().unwrap(), Model::from(&net));
    assert!(editor.set_table("Rain", [0.5, 0.5]).is_err());
    editor.add_node("Coat", &["off", "on"]).unwrap().add_edge("Rain", "Coat").unwrap();
    editor.set_row("Coat", &[("Rain", "yes")], &[0.0, 1.0]).unwrap();
    editor.add_state("Rain", "hail", None).unwrap().rename("Rain", "Sky").unwrap();
    let edited = editor.build_model().unwrap();
    let edited = edited.dynamic().unwrap();
    assert!(edited.has_transition(0) && !edited.has_transition(1));
    let two = edited.two_slices().network();
    let Cpd::Table(transition) = two.cpd(two.variable("Sky@1").unwrap()) else { panic!() };
    assert_eq!(transition.values(), [0.7, 0.3, 0.0, 0.3, 0.7, 0.0, 0.3, 0.7, 0.0]);
}

#[test]
fn copies_with_equal_numbers_and_other_parents_are_set_one_at_a_time() {
    let mut net = Network::builder();
    let season = net.node("Season@0", &["dry", "wet"], &[], [0.5, 0.5]).unwrap();
    net.node("Season@1", &["dry", "wet"], &[], [0.5, 0.5]).unwrap();
    let rain = net.node("Rain@0", &["no", "yes"], &[season], [0.5; 4]).unwrap();
    net.node("Rain@1", &["no", "yes"], &[rain], [0.5; 4]).unwrap();
    let mut editor = DynamicNetwork::new(net.build().unwrap()).unwrap().edit();
    let refusal = editor.set_row("Rain", &[("Season", "wet")], &[0.1, 0.9]).unwrap_err();
    assert!(refusal.to_string().contains("name `Rain@0` or `Rain@1`"));
    editor.set_row("Rain@0", &[("Season", "wet")], &[0.1, 0.9]).unwrap();
    assert_eq!(editor.table("Rain@0").unwrap().values, [0.5, 0.5, 0.1, 0.9]);
    assert_eq!(editor.table("Rain@1").unwrap().values, [0.5; 4]);
}

#[test]
fn a_gate_loses_a_state_as_its_table_would_or_refuses() {
    const GRADES: [&str; 3] = ["none", "mild", "severe"];
    let effects = vec![0.8, 0.15, 0.05, 0.2, 0.5, 0.3, 0.6, 0.3, 0.1];
    for absent in [Absent::First, Absent::Last] {
        let mut editor = Editor::default();
        editor.add_node("Flu", &["no", "yes"]).unwrap().add_node("Fever", &GRADES).unwrap();
        let gate = NoisyMax::new(3, &[2], absent, effects.clone()).unwrap();
        editor.add_edge("Flu", "Fever").unwrap().set_cpd("Fever", gate).unwrap();
        let mut kept = 0;
        for gone in GRADES {
            for into in GRADES.map(|heir| (heir != gone).then_some(heir)) {
                let mut as_table = editor.clone();
                as_table.expand("Fever").unwrap().remove_state("Fever", gone, into).unwrap();
                match editor.clone().remove_state("Fever", gone, into) {
                    Ok(as_gate) => {
                        let found = as_gate.expand("Fever").unwrap().table("Fever").unwrap().values;
                        let expected = as_table.table("Fever").unwrap().values;
                        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
                        kept += 1;
                    }
                    Err(refusal) => assert!(refusal.to_string().contains("expand it first")),
                }
            }
        }
        assert_eq!(kept, 5);
    }
}
