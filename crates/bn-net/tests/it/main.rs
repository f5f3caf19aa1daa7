//! Building, naming, storing and sampling networks.

mod editing;
mod intervals;
mod refusals;
mod sampler;
mod sequences;
mod stored;

use bn_net::{Error, Evidence, Network};

const STATES: &[&str] = &["1", "2"];

/// A chain whose links share one table.
fn chain(length: usize) -> Network {
    let mut net = Network::builder();
    net.node("x0", STATES, &[], [0.5, 0.5]).unwrap();
    net.node("x1", STATES, &[0], [0.9, 0.1, 0.3, 0.7]).unwrap();
    for v in 2..length {
        net.declare(&format!("x{v}"), STATES).unwrap();
        net.tie(v, &[v - 1], 1).unwrap();
    }
    net.set_title("A chain");
    net.set_label(0, "x0").unwrap();
    net.set_label(1, "Second").unwrap();
    net.set_position(1, [1.5, -2.0]).unwrap();
    net.set_extra(Some(1), "[]").unwrap();
    net.build().unwrap()
}

#[test]
fn tied_variables_share_a_table_and_equal_states_a_list() {
    let net = chain(1000);
    assert_eq!(net.cpds().len(), 2);
    assert_eq!((net.cpd_index(999), net.parents(999)), (net.cpd_index(1), &[998][..]));
    assert!(std::ptr::eq(net.states(0), net.states(999)));
}

#[test]
fn annotations_are_kept() {
    let net = chain(2);
    assert_eq!([net.title(), net.label(0), net.label(1)], [Some("A chain"), None, Some("Second")]);
    assert_eq!([net.position(0), net.position(1)], [None, Some([1.5, -2.0])]);
}

#[test]
fn findings_go_by_name() {
    let net = chain(3);
    let evidence = net.evidence([("x2", "1"), ("x0", "2"), ("x2", "1")]).unwrap();
    assert_eq!(evidence.iter().collect::<Vec<_>>(), [(0, 1), (2, 0)]);
    let conflict = net.evidence([("x2", "1"), ("x2", "2")]);
    assert!(matches!(conflict, Err(Error::ConflictingFindings { .. })));
    let check = |finding| net.check(&Evidence::from_iter([finding]));
    assert!(matches!(check((3, 0)), Err(Error::VariableOutOfRange { .. })));
    assert!(matches!(check((2, 2)), Err(Error::StateOutOfRange { .. })));
}

#[test]
fn the_builder_refuses_what_does_not_fit() {
    let mut net = Network::builder();
    let a = net.node("a", STATES, &[], [0.5, 0.5]).unwrap();
    let b = net.declare("b", STATES).unwrap();
    assert!(matches!(net.tie(b, &[a], a), Err(Error::Shape { .. })));
    assert!(matches!(net.tie(b, &[], b), Err(Error::MissingCpd { .. })));
    assert!(matches!(net.table(b, &[7], [0.5; 4]), Err(Error::VariableOutOfRange { .. })));
    assert!(matches!(net.table(b, &[a], [0.5; 3]), Err(Error::Rows { .. })));
    assert!(matches!(net.set_position(a, [0.0, f64::NAN]), Err(Error::Position { .. })));
    assert!(matches!(net.build(), Err(Error::MissingCpd { .. })));
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_network_comes_back_equal_and_is_validated() {
    let json = serde_json::to_string(&chain(4)).unwrap();
    assert_eq!(serde_json::from_str::<Network>(&json).unwrap(), chain(4));
    for (old, new, cause) in [("0.9", "0.5", "sums to 0.6"), (r#"["x0"]"#, r#"["x3"]"#, "cycle")] {
        let error = serde_json::from_str::<Network>(&json.replace(old, new)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn gaussian_variables_are_stored_and_checked() {
    let mut net = Network::builder();
    let level = net.gaussian("Level", 10.0, &[], 4.0).unwrap();
    net.gaussian("Gauge", 0.5, &[(level, 1.5)], 0.25).unwrap();
    let net = net.build().unwrap();
    let text = serde_json::to_string(&net).unwrap();
    assert_eq!(serde_json::from_str::<Network>(&text).unwrap(), net);
    assert!(serde_json::from_str::<Network>(&text.replace("0.25", "-0.25")).is_err());
}

#[test]
fn a_noisy_or_follows_the_names_of_its_states() {
    let orders = [(["no", "yes"], 1), (["yes", "no"], 0), (["True", "False"], 0), (["a", "b"], 1)];
    for (own, on) in orders {
        for (of_cause, cause_on) in orders {
            let mut net = Network::builder();
            let cause = net.node("cause", &of_cause, &[], [0.5, 0.5]).unwrap();
            let other = net.node("other", &["absent", "present"], &[], [0.5, 0.5]).unwrap();
            let effect = net.declare("effect", &own).unwrap();
            let gate = bn_net::NoisyMax::or(0.25, &[0.5, 0.75]).unwrap();
            net.cpd(effect, &[cause, other], gate).unwrap();
            let net = net.build().unwrap();
            let table = net.cpd(effect).to_table().unwrap();
            let chance = |cause: usize, other: usize| table.values()[4 * cause + 2 * other + on];
            assert_eq!(chance(1 - cause_on, 0), 0.25);
            assert_eq!(chance(cause_on, 0), 1.0 - 0.75 * 0.5);
            assert_eq!(chance(cause_on, 1), 1.0 - 0.75 * 0.5 * 0.25);
        }
    }
}
