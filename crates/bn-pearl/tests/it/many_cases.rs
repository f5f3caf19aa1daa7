use std::collections::HashMap;

use bn_pearl::{
    Batch, Cases, Error, Evidence, Network, Options, Plan, PlanKind, Posteriors, Query, Session,
    Workload,
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::enumeration::{Enumeration, assert_close, family};
use crate::extremes::tug_of_war;
use crate::random::{Shape, rng, sampled_evidence};

/// Each variable is observed never, sometimes or always, in states that may be impossible.
fn table(net: &Network, len: usize, rng: &mut ChaCha8Rng) -> Cases<'static> {
    let mut cases = Cases::new(len);
    for v in 0..net.len() {
        let share = [0.0, 0.4, 1.0][rng.random_range(0..3)];
        let cell = |_| match rng.random_bool(share) {
            true => rng.random_range(0..net.state_counts()[v] as u32),
            false => Cases::BLANK,
        };
        if share > 0.0 {
            cases = cases.with_column(v, Vec::from_iter((0..len).map(cell)));
        }
    }
    cases
}

fn assert_right(net: &Network, cases: &Cases<'_>, targets: &[usize], posteriors: &Posteriors) {
    assert_eq!(posteriors.len(), cases.len());
    for (v, totals) in targets.iter().filter_map(|&v| Some((v, posteriors.family_totals(v)?))) {
        let mut expected = vec![0.0; totals.len()];
        for evidence in (0..cases.len()).map(|case| cases.evidence(case)) {
            let joint = Enumeration::new(net, &evidence).joint(&family(net, &evidence, v));
            expected.iter_mut().zip(joint).for_each(|(total, p)| *total += p);
        }
        assert_close(&totals, &expected);
    }
    for case in 0..cases.len() {
        let truth = Enumeration::new(net, &cases.evidence(case));
        match posteriors.log_likelihoods().get(case) {
            f64::NEG_INFINITY => assert!(truth.is_impossible()),
            got => assert_close(&[got], &[truth.log_likelihood]),
        }
        for &v in targets {
            let got = Vec::from_iter(posteriors.marginal(case, v).unwrap());
            assert_close(&got, &truth.joint(&[v]));
            assert_eq!(posteriors.probabilities(v, 0).unwrap().get(case), got[0]);
        }
    }
}

#[test]
fn every_method_equals_enumeration_on_cases_that_it_was_and_was_not_planned_for() {
    let mut methods = HashMap::new();
    for seed in 0..600 {
        let rng = &mut rng(seed);
        let net = Shape::small(rng, false).network(rng);
        let targets = Vec::from_iter((0..net.len()).filter(|_| rng.random_bool(0.6)));
        let options = Options {
            targets: Some(targets.clone()),
            families: seed % 2 == 0,
            ..Options::default()
        };
        let (examples, others) = (table(&net, 11, rng), table(&net, 3, rng));
        let cases = [1, 5, 30_000][seed as usize % 3];
        let plan = Plan::new(
            &net,
            &options,
            &Workload { examples: &examples, cases, in_batches: rng.random() },
        )
        .unwrap();
        *methods.entry(plan.kind().to_string()).or_insert(0) += 1;
        let (mut posteriors, mut workspace) = (Posteriors::default(), plan.workspace());
        for cases in [examples, others] {
            plan.run(&cases, &mut posteriors).unwrap();
            assert_right(&net, &cases, &targets, &posteriors);
            assert!(
                targets.iter().all(|&v| posteriors.family_totals(v).is_some() == options.families)
            );
            for case in 0..cases.len() {
                let log_likelihood = posteriors.log_likelihoods().get(case);
                match workspace.query(&cases.evidence(case)) {
                    Ok(beliefs) => {
                        assert_eq!(beliefs.log_likelihood(), log_likelihood);
                        let same = |&v: &usize| {
                            posteriors
                                .marginal(case, v)
                                .unwrap()
                                .eq(beliefs.marginal(v).unwrap().to_vec())
                        };
                        assert!(targets.iter().all(same));
                    }
                    Err(Error::Impossible { .. }) => assert_eq!(log_likelihood, f64::NEG_INFINITY),
                    Err(error) => panic!("seed {seed}: {error}"),
                }
            }
        }
    }
    assert!(methods.len() == 3 && methods.values().all(|&count| count >= 20), "{methods:?}");
}

#[test]
fn a_stream_stays_right_when_its_columns_and_blanks_change() {
    for seed in 0..60 {
        let rng = &mut rng(seed);
        let net = Shape::small(rng, false).network(rng);
        let (mut batch, mut posteriors) =
            (Batch::new(&net, &Options::default()).unwrap(), Posteriors::default());
        batch.expect([0, 5000][seed as usize % 2]);
        for len in [0, 9, 1, 0, 17, 8, 3] {
            let cases = table(&net, len, rng);
            batch.run(&cases, &mut posteriors).unwrap();
            assert_right(&net, &cases, &Vec::from_iter(0..net.len()), &posteriors);
        }
    }
}

#[test]
fn a_large_batch_equals_single_queries_on_any_number_of_threads() {
    let rng = &mut rng(5);
    let shape = Shape {
        nodes: 60,
        max_states: 4,
        max_parents: 3,
        reach: 10,
        polytree: false,
        zeros: 0.3,
        skew: 1,
    };
    let net = shape.network(rng);
    let evidence = Vec::from_iter((0..3001).map(|_| sampled_evidence(&net, 0.2, rng)));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| net.query_batch(&evidence[..].into(), &Options::default())).unwrap()
    });
    assert!(one == three);
    for case in (0..evidence.len()).step_by(100) {
        let beliefs = net.query(&evidence[case]).unwrap();
        assert_close(&[one.log_likelihoods().get(case)], &[beliefs.log_likelihood()]);
        for v in 0..net.len() {
            assert_close(
                &Vec::from_iter(one.marginal(case, v).unwrap()),
                beliefs.marginal(v).unwrap(),
            );
        }
    }
}

#[test]
fn cases_that_underflow_are_right_among_others_and_equal_to_each_alone() {
    let (net, evidence) = tug_of_war(600, true);
    // Two tiles have many such cases, and the last has one.
    let underflows = |case: usize| case < 16 || case.is_multiple_of(3);
    let pick = |case| if underflows(case) { evidence.clone() } else { Evidence::new() };
    let cases = Cases::from(&Vec::from_iter((0..35).map(pick))[..]);
    let workload = Workload { examples: &cases, cases: 10_000, in_batches: true };
    let (plan, mut posteriors) =
        (Plan::new(&net, &Options::default(), &workload).unwrap(), Posteriors::default());
    plan.run(&cases, &mut posteriors).unwrap();
    assert_eq!(plan.kind(), PlanKind::Circuit);
    let expected = Vec::from_iter((0..35).map(|case| if underflows(case) { 0.9 } else { 0.5 }));
    assert_close(&Vec::from_iter(posteriors.probabilities(0, 1).unwrap().iter()), &expected);
    let mut workspace = plan.workspace();
    for case in 0..cases.len() {
        let alone = workspace.query(&pick(case)).unwrap();
        assert_eq!(alone.log_likelihood(), posteriors.log_likelihoods().get(case));
        assert!(posteriors.marginal(case, 0).unwrap().eq(alone.marginal(0).unwrap().to_vec()));
    }
}

#[test]
fn cases_with_thousands_of_findings_equal_each_alone_on_any_number_of_threads() {
    let rng = &mut rng(6);
    let shape = Shape {
        nodes: 2000,
        max_states: 3,
        max_parents: 2,
        reach: 2,
        polytree: false,
        zeros: 0.0,
        skew: 1,
    };
    let net = shape.network(rng);
    let mut evidence = Vec::from_iter((0..70).map(|_| sampled_evidence(&net, 0.8, rng)));
    // One case has far fewer findings than the first tile, and one is far less likely.
    evidence[20] = sampled_evidence(&net, 0.1, rng);
    evidence[40] = Evidence::from_iter((0..net.len()).map(|v| (v, 0)));
    let cases = Cases::from(&evidence[..]);
    let workload = Workload { examples: &cases, cases: 10_000, in_batches: true };
    let options = Options { families: true, ..Options::default() };
    let plan = Plan::new(&net, &options, &workload).unwrap();
    assert_eq!(plan.kind(), PlanKind::Circuit);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut posteriors = Posteriors::default();
        pool.install(|| plan.run(&cases, &mut posteriors)).unwrap();
        posteriors
    });
    assert!(one == three);
    assert_eq!(one.log_likelihoods().get(0).exp(), 0.0);
    let mut workspace = plan.workspace();
    for (case, evidence) in evidence.iter().enumerate() {
        let alone = workspace.query(evidence).unwrap();
        assert_eq!(alone.log_likelihood(), one.log_likelihoods().get(case));
        for v in 0..net.len() {
            assert!(one.marginal(case, v).unwrap().eq(alone.marginal(v).unwrap().to_vec()));
        }
    }
}

#[test]
fn malformed_tables_are_errors() {
    let (net, _) = tug_of_war(1, false);
    let column = |variable, states: &[u32]| Cases::new(2).with_column(variable, states.to_vec());
    for cases in [
        column(9, &[0, 0]),
        column(0, &[0]),
        column(0, &[0, 2]),
        column(0, &[0, 0]).with_column(0, vec![0, 0]),
    ] {
        assert!(matches!(net.query_batch(&cases, &Options::default()), Err(Error::Network(_))));
    }
}

#[test]
fn a_session_equals_enumeration_after_every_change() {
    for seed in 0..200 {
        let rng = &mut rng(seed);
        let net = Shape::small(rng, false).network(rng);
        let mut session = Session::new(&net, &Options::default()).unwrap();
        for _ in 0..15 {
            let [v, asked] = [0, 1].map(|_| rng.random_range(0..net.len()));
            match rng.random_bool(0.6) {
                true => session.observe(v, rng.random_range(0..net.state_counts()[v])).unwrap(),
                false => drop(session.withdraw(v)),
            }
            let truth = Enumeration::new(&net, session.evidence());
            if truth.is_impossible() {
                assert!(matches!(session.marginal(asked), Err(Error::Impossible { .. })));
            } else if rng.random() {
                assert_close(session.marginal(asked).unwrap(), &truth.joint(&[asked]));
                assert_close(&[session.log_likelihood().unwrap()], &[truth.log_likelihood]);
            } else {
                let beliefs = session.beliefs().unwrap();
                (0..net.len())
                    .for_each(|v| assert_close(beliefs.marginal(v).unwrap(), &truth.joint(&[v])));
            }
        }
    }
}

#[test]
fn a_change_recomputes_only_the_messages_between_it_and_the_question() {
    let mut net = Network::builder();
    for v in 0..1023_usize {
        let parents = Vec::from_iter(v.checked_sub(1).map(|v| v / 2));
        net.node(
            &v.to_string(),
            &["a", "b"],
            &parents,
            &[0.3, 0.7, 0.9, 0.1][..2 << parents.len()],
        )
        .unwrap();
    }
    let mut session = Session::new(net.build().unwrap(), &Options::default()).unwrap();
    session.beliefs().unwrap();
    let all = session.messages_computed();
    session.beliefs().unwrap();
    assert_eq!(session.messages_computed(), all);
    session.observe(1022, 1).unwrap();
    session.marginal(511).unwrap();
    let some = session.messages_computed() - all;
    assert!(some > 0 && some * 30 < all, "{some} of {all}");
}
