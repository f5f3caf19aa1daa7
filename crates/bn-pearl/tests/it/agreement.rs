use bn_pearl::{Beliefs, Engine, Error, Evidence, Network, Options, Query};
use rand::RngExt;

use crate::enumeration::{Enumeration, assert_close, family};
use crate::random::{Shape, arbitrary_evidence, rng, sampled_evidence};

fn equals_enumeration(engine: Engine, polytree: bool) {
    let (mut impossible, mut tiny) = (0, 0);
    for seed in 0..1500 {
        let rng = &mut rng(seed);
        let net = Shape::small(rng, polytree).network(rng);
        let evidence = arbitrary_evidence(&net, rng);
        let truth = Enumeration::new(&net, &evidence);
        let share = [0.3, 1.0][rng.random_range(0..2)];
        let targets = Vec::from_iter((0..net.len()).filter(|_| rng.random_bool(share)));
        let families = rng.random_bool(0.5);
        let options =
            Options { engine, targets: Some(targets.clone()), families, ..Options::default() };
        match net.query_with(&evidence, &options) {
            Ok(beliefs) => {
                tiny += usize::from(truth.log_likelihood < -750.0);
                assert_close(&[beliefs.log_likelihood()], &[truth.log_likelihood]);
                for v in 0..net.len() {
                    assert_eq!(beliefs.marginal(v).is_some(), targets.contains(&v));
                    assert_eq!(beliefs.family(v).is_some(), families && targets.contains(&v));
                    beliefs.marginal(v).inspect(|got| assert_close(got, &truth.joint(&[v])));
                    beliefs.family(v).inspect(|got| {
                        assert_close(got, &truth.joint(&family(&net, &evidence, v)))
                    });
                }
            }
            Err(Error::Impossible { variables, .. }) => {
                impossible += 1;
                let without = |left_out| {
                    let mut kept = evidence.clone();
                    for v in (0..net.len()).filter(|v| !variables.contains(v) || *v == left_out) {
                        kept.withdraw(v);
                    }
                    Enumeration::new(&net, &kept).is_impossible()
                };
                assert!(truth.is_impossible() && without(usize::MAX), "seed {seed}");
                let has_interventions = (0..net.len()).any(|v| evidence.is_intervened(v));
                assert!(has_interventions || !variables.iter().any(|&v| without(v)), "seed {seed}");
            }
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
    assert!(impossible > 50 && tiny > 5, "{impossible} impossible, {tiny} below the range of f64");
}

#[test]
fn pearl_equals_enumeration() {
    equals_enumeration(Engine::Polytree, true);
}

#[test]
fn the_junction_tree_equals_enumeration() {
    equals_enumeration(Engine::JunctionTree, false);
}

#[test]
fn cutset_conditioning_equals_enumeration() {
    equals_enumeration(Engine::Cutset, false);
}

#[test]
fn steps_large_enough_for_vectors_equal_enumeration() {
    for seed in 0..30 {
        let rng = &mut rng(seed);
        let (nodes, max_states) = [(13, 3), (7, 8), (4, 30)][seed as usize % 3];
        let shape = Shape {
            nodes,
            max_states,
            max_parents: 7,
            reach: 13,
            polytree: false,
            zeros: 0.1,
            skew: 1,
        };
        let net = shape.network(rng);
        let evidence = sampled_evidence(&net, 0.1, rng);
        let (truth, beliefs) = (Enumeration::new(&net, &evidence), net.query(&evidence).unwrap());
        assert_close(&[beliefs.log_likelihood()], &[truth.log_likelihood]);
        (0..nodes).for_each(|v| assert_close(beliefs.marginal(v).unwrap(), &truth.joint(&[v])));
    }
}

fn on_threads(threads: usize, net: &Network, evidence: &Evidence, engine: Engine) -> Beliefs {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| net.query_with(evidence, &Options { engine, ..Options::default() })).unwrap()
}

#[test]
fn large_polytrees_give_one_answer_on_any_engine_and_any_number_of_threads() {
    let rng = &mut rng(1);
    let shape = Shape {
        nodes: 12_000,
        max_states: 4,
        max_parents: 2,
        reach: 500,
        polytree: true,
        zeros: 0.1,
        skew: 1,
    };
    let net = shape.network(rng);
    let evidence = sampled_evidence(&net, 0.2, rng);
    let [pearl, tree] = [Engine::Polytree, Engine::JunctionTree].map(|engine| {
        let beliefs = on_threads(1, &net, &evidence, engine);
        assert!(beliefs == on_threads(3, &net, &evidence, engine));
        beliefs
    });
    assert_close(&[pearl.log_likelihood()], &[tree.log_likelihood()]);
    (0..net.len())
        .for_each(|v| assert_close(pearl.marginal(v).unwrap(), tree.marginal(v).unwrap()));
}

/// P(v = s | e) = P(e, v = s) / P(e) ties the outward pass to the inward one at any size.
#[test]
fn wide_junction_trees_are_consistent_on_any_number_of_threads() {
    for seed in 0..4 {
        let rng = &mut rng(seed);
        let shape = Shape {
            nodes: 150,
            max_states: 4,
            max_parents: 5,
            reach: 16,
            polytree: false,
            zeros: 0.0,
            skew: 1,
        };
        let net = shape.network(rng);
        let evidence = sampled_evidence(&net, 0.1, rng);
        let beliefs = on_threads(1, &net, &evidence, Engine::Auto);
        assert!(beliefs == on_threads(3, &net, &evidence, Engine::Auto));
        for v in (0..net.len()).step_by(25).filter(|&v| evidence.get(v).is_none()) {
            let mut more = evidence.clone();
            more.observe(v, 0);
            let joint =
                net.query_with(&more, &Options { targets: Some(vec![]), ..Options::default() });
            let ratio = (joint.unwrap().log_likelihood() - beliefs.log_likelihood()).exp();
            assert_close(&beliefs.marginal(v).unwrap()[..1], &[ratio]);
        }
    }
}
