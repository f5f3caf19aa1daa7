use bn_pearl::{Absent, Cpd, Discrete, Engine, Error, Evidence, Network, NoisyMax, Options, Query};

use crate::enumeration::assert_close;

const STATES: &[&str] = &["off", "on"];

/// Independent causes of one effect, which is the last variable.
fn causes_of(effect: impl Into<Cpd>, prior: f64) -> Network {
    let (mut net, effect) = (Network::builder(), effect.into());
    let cause = |i| net.node(&format!("cause{i}"), STATES, &[], [1.0 - prior, prior]).unwrap();
    let causes = Vec::from_iter((0..effect.parent_states().len()).map(cause));
    let child = net.declare("effect", STATES).unwrap();
    net.cpd(child, &causes, effect).unwrap();
    net.build().unwrap()
}

#[test]
fn a_gate_with_many_parents_has_its_closed_form_even_when_it_hardly_ever_fires() {
    const PARENTS: usize = 500;
    for (prior, link, leak) in [(0.01, 0.3, 0.02), (1e-15, 1e-15, 1e-28)] {
        let net = causes_of(NoisyMax::or(leak, &[link; PARENTS]).unwrap(), prior);
        let log_off = |others: usize| (-leak).ln_1p() + others as f64 * (-prior * link).ln_1p();
        let on = -log_off(PARENTS).exp_m1();
        let blame = prior * -(log_off(PARENTS - 1) + (-link).ln_1p()).exp_m1() / on;
        for engine in [Engine::Polytree, Engine::JunctionTree] {
            let options = Options { engine, ..Options::default() };
            let beliefs = net.query_with(&Evidence::from_iter([(PARENTS, 1)]), &options).unwrap();
            assert_close(
                &[beliefs.log_likelihood(), beliefs.marginal(7).unwrap()[1]],
                &[on.ln(), blame],
            );
        }
        let families = Options { families: true, ..Options::default() };
        assert!(matches!(net.query_with(&Evidence::new(), &families), Err(Error::TooLarge { .. })));
    }
}

#[test]
fn a_small_gate_does_not_underflow() {
    let sure = [1e-200, 1.0];
    let gate = NoisyMax::new(2, &[2], Absent::First, [sure; 3].concat()).unwrap();
    let (net, off) = (causes_of(gate, 0.5), Evidence::from_iter([(1, 0)]));
    for engine in [Engine::Polytree, Engine::JunctionTree] {
        let beliefs = net.query_with(&off, &Options { engine, ..Options::default() }).unwrap();
        assert_close(&[beliefs.log_likelihood()], &[-400.0 * 10_f64.ln()]);
    }
}

#[derive(Debug)]
struct Broken(Vec<usize>);

impl Discrete for Broken {
    fn states(&self) -> usize {
        2
    }

    fn parent_states(&self) -> &[usize] {
        &self.0
    }

    fn distribution(&self, _: &[usize], out: &mut [f64]) {
        out.fill(f64::NAN);
    }
}

#[test]
fn a_broken_custom_distribution_is_an_error() {
    let mut net = Network::builder();
    let small = net.declare("small", STATES).unwrap();
    assert!(net.cpd(small, &[], Cpd::custom(Broken(vec![]))).is_err());
    let too_large_to_check = causes_of(Cpd::custom(Broken(vec![2; 19])), 0.5);
    assert_eq!(too_large_to_check.query(&Evidence::new()), Err(Error::Custom));
}
