use bn_pearl::{Engine, Evidence, Explainer, Network, Options, Query};

use crate::enumeration::assert_close;

const STATES: &[&str] = &["a", "b"];

/// Sensors of one cause, or of a chain of its exact copies. The first half say `a` and the rest,
/// one more, say `b`, so the losing state falls thousands of decades behind and then wins.
pub(crate) fn tug_of_war(half: usize, chain: bool) -> (Network, Evidence) {
    let (mut net, mut evidence) = (Network::builder(), Evidence::new());
    let mut cause = net.node("cause", STATES, &[], [0.5, 0.5]).unwrap();
    for i in 0..=2 * half {
        let sensor =
            net.node(&format!("sensor{i}"), STATES, &[cause], [0.9, 0.1, 0.1, 0.9]).unwrap();
        evidence.observe(sensor, usize::from(i >= half));
        if chain {
            cause = net.node(&format!("copy{i}"), STATES, &[cause], [1.0, 0.0, 0.0, 1.0]).unwrap();
        }
    }
    (net.build().unwrap(), evidence)
}

#[test]
fn the_best_explanation_is_found_however_improbable() {
    // Within the range of `f64`, within that of its roots, and beyond both.
    for half in [20, 600, 20_000] {
        let (net, evidence) = tug_of_war(half, true);
        let options = Options::default();
        let mut explainer = Explainer::new(&net, &options, 100).unwrap();
        let planned = explainer.explain(&evidence).unwrap().unwrap();
        for best in [planned, net.mpe(&evidence, &options).unwrap()] {
            assert_close(&[best.log_probability()], &[0.45_f64.ln() + half as f64 * 0.09_f64.ln()]);
            let mut hidden = (0..net.len()).filter(|&v| evidence.get(v).is_none());
            assert!(hidden.all(|v| best.state(v) == Some(1)));
        }
        let first = explainer.explain(&Evidence::from_iter([(0, 0)])).unwrap().unwrap();
        assert!(first.assignment().iter().all(|&(_, state)| state == 0));
    }
}

#[test]
fn a_state_far_behind_catches_up_at_any_depth_or_degree() {
    const HALF: usize = 20_000;
    for chain in [false, true] {
        let (net, evidence) = tug_of_war(HALF, chain);
        for engine in [Engine::Polytree, Engine::JunctionTree] {
            let beliefs =
                net.query_with(&evidence, &Options { engine, ..Options::default() }).unwrap();
            assert_eq!(beliefs.engine(), engine);
            assert_close(
                &[beliefs.log_likelihood()],
                &[0.5_f64.ln() + HALF as f64 * 0.09_f64.ln()],
            );
            for v in (0..net.len()).filter(|&v| evidence.get(v).is_none()) {
                assert_close(beliefs.marginal(v).unwrap(), &[0.1, 0.9]);
            }
        }
    }
}

#[test]
fn tied_tables_and_no_findings() {
    let mut net = Network::builder();
    let first = net.node("day0", STATES, &[], [1.0, 0.0]).unwrap();
    let second = net.node("day1", STATES, &[first], [0.7, 0.3, 0.2, 0.8]).unwrap();
    let third = net.declare("day2", STATES).unwrap();
    net.tie(third, &[second], second).unwrap();
    let beliefs = net.build().unwrap().query(&Evidence::new()).unwrap();
    assert_eq!((beliefs.engine(), beliefs.log_likelihood()), (Engine::Polytree, 0.0));
    assert_close(beliefs.marginal(third).unwrap(), &[0.55, 0.45]);
}
