//! What cannot be an influence diagram or a dynamic network.

use bn_net::{Builder, DynamicNetwork, Error, Network, Utility};

const STATES: &[&str] = &["no", "yes"];

/// Uniform variables, each given by its name and its parents' places in the list.
fn uniform(nodes: &[(&str, &[usize])]) -> Builder {
    let mut net = Network::builder();
    for (name, parents) in nodes {
        net.node(name, STATES, parents, vec![0.5; 2 << parents.len()]).unwrap();
    }
    net
}

#[track_caller]
fn assert_not_dynamic(net: Builder, cause: &str) {
    let error = DynamicNetwork::new(net.build_model().unwrap()).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn names_must_make_two_slices() {
    assert_not_dynamic(uniform(&[("A", &[])]), "no variable is in a slice");
    assert_not_dynamic(uniform(&[("A@0", &[]), ("A@2", &[0])]), "`A@2` is beyond slice 1");
    assert_not_dynamic(uniform(&[("A@0", &[]), ("A", &[])]), "both in a slice and outside");
    assert_not_dynamic(uniform(&[("A@1", &[]), ("A@01", &[])]), "`A@01` is declared twice");
}

#[test]
fn arrows_must_follow_time() {
    assert_not_dynamic(uniform(&[("A@1", &[]), ("A@0", &[0])]), "it runs back in time");
    assert_not_dynamic(uniform(&[("A@0", &[]), ("End", &[0])]), "hangs on the last one");
    let loop_back = uniform(&[("A@1", &[]), ("End", &[0]), ("B@1", &[1])]);
    assert_not_dynamic(loop_back, "`End` cannot be a parent of `B@1`");

    let mut net = uniform(&[("A@0", &[]), ("A@1", &[0])]);
    net.utility(Utility::new("Gain@0", &[1], [0.0, 1.0])).unwrap();
    assert_not_dynamic(net, "`A@1` cannot be a parent of `Gain@0`");
}

#[test]
fn copies_must_be_alike() {
    let mut net = uniform(&[("A@0", &[])]);
    net.node("A@1", &["yes", "no"], &[], [0.5, 0.5]).unwrap();
    assert_not_dynamic(net, "must have the same states");

    let mut net = uniform(&[("A@0", &[])]);
    net.decision("A@1", STATES, &[]).unwrap();
    assert_not_dynamic(net, "must both be decisions");
}

#[test]
fn a_window_of_heavy_slices_is_shorter() {
    let mut net = uniform(&[("A@0", &[]), ("A@1", &[0])]);
    for copy in [0, 1] {
        net.set_label(copy, "x".repeat(1 << 20)).unwrap();
    }
    let net = DynamicNetwork::new(net.build().unwrap()).unwrap();
    assert!(matches!(net.unroll(100_000), Err(Error::SliceCount { most: 1023, .. })));
}

#[test]
fn a_window_has_limits() {
    let net = uniform(&[("A@0", &[]), ("A@1", &[0])]).build().unwrap();
    let net = DynamicNetwork::new(net).unwrap();
    for slices in [0, usize::MAX] {
        assert!(matches!(net.unroll(slices), Err(Error::SliceCount { .. })));
    }
    let beyond = net.unroll(3).unwrap().variable("A@3");
    assert!(matches!(beyond, Err(Error::NoSuchSlice { first: 0, last: 2, .. })));
    let other = uniform(&[("B@0", &[]), ("B@1", &[0])]).build().unwrap();
    assert!(matches!(net.with_distributions(&other), Err(Error::Dynamic { .. })));
}

#[test]
fn a_utility_needs_a_finite_value_for_each_row_and_a_name_of_its_own() {
    let mut net = uniform(&[("A", &[])]);
    let level = net.gaussian("Level", 0.0, &[], 1.0).unwrap();
    let mut add =
        |parents: &[usize], values: &[f64]| net.utility(Utility::new("U", parents, values));
    assert!(matches!(add(&[0], &[1.0]), Err(Error::Utility { .. })));
    assert!(matches!(add(&[0], &[1.0, f64::NAN]), Err(Error::Utility { .. })));
    assert!(matches!(add(&[0, 0], &[1.0; 4]), Err(Error::RepeatedParent { .. })));
    assert!(matches!(add(&[9], &[1.0; 2]), Err(Error::VariableOutOfRange { .. })));
    assert!(matches!(add(&[level], &[1.0]), Err(Error::ContinuousParent { .. })));
    assert_eq!(add(&[0], &[1.0; 2]), Ok(()));
    assert!(matches!(add(&[0], &[1.0; 2]), Err(Error::RepeatedVariable { .. })));
    net.utility(Utility::new("A", &[], [1.0])).unwrap();
    assert!(matches!(net.build_diagram(), Err(Error::RepeatedVariable { .. })));
}

#[test]
fn a_decision_cannot_see_its_own_effect() {
    let mut net = Network::builder();
    let act = net.declare("Act", STATES).unwrap();
    let effect = net.node("Effect", STATES, &[act], [0.5; 4]).unwrap();
    net.set_decision(act, &[effect]).unwrap();
    assert!(matches!(net.set_decision(act, &[]), Err(Error::RepeatedCpd { .. })));
    assert!(matches!(net.build_diagram(), Err(Error::Cycle(_))));
}

#[test]
fn a_network_has_no_decisions() {
    let mut net = Network::builder();
    net.decision("Act", STATES, &[]).unwrap();
    assert_eq!(net.build(), Err(Error::NotChance { node: "Act".into() }));
}
