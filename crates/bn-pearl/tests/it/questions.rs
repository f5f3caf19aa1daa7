use bn_pearl::{
    Cases, Error, Evidence, Explainer, Explanation, Network, Options, PosteriorSampler, Query,
};
use rand::RngExt;
use rand::seq::{IteratorRandom, SliceRandom};

use crate::enumeration::{Enumeration, assert_close, index};
use crate::random::{Shape, arbitrary_evidence, rng, sampled_evidence};

/// Seeded problems whose findings are possible, each with up to four targets in any order.
fn problems(count: u64) -> impl Iterator<Item = (Network, Evidence, Vec<usize>)> {
    let problem = |seed| {
        let rng = &mut rng(seed);
        let net = Shape::small(rng, false).network(rng);
        let evidence = if rng.random() {
            arbitrary_evidence(&net, rng)
        } else {
            sampled_evidence(&net, 0.2, rng)
        };
        let count = rng.random_range(1..=4);
        let mut targets = (0..net.len()).sample(rng, count);
        targets.shuffle(rng);
        (net, evidence, targets)
    };
    (0..count)
        .map(problem)
        .filter(|(net, evidence, _)| !Enumeration::new(net, evidence).is_impossible())
}

#[test]
fn joint_posteriors_equal_enumeration() {
    for (net, evidence, targets) in problems(500) {
        let options = Options { targets: Some(targets.clone()), joint: true, ..Options::default() };
        let (beliefs, truth) =
            (net.query_with(&evidence, &options).unwrap(), Enumeration::new(&net, &evidence));
        assert_close(beliefs.joint().unwrap(), &truth.joint(&targets));
        assert_close(&[beliefs.log_likelihood()], &[truth.log_likelihood]);
    }
}

fn assert_most_probable(
    net: &Network,
    truth: &Enumeration<'_>,
    targets: &[usize],
    best: &Explanation,
) {
    let joint = truth.joint(targets);
    let states = Vec::from_iter((0..net.len()).map(|v| best.state(v).unwrap_or(0)));
    let top = joint.iter().copied().fold(0.0, f64::max);
    assert_eq!(best.assignment().len(), targets.len());
    assert_close(
        &[joint[index(net, targets, &states)], best.log_probability()],
        &[top, top.ln() + truth.log_likelihood],
    );
}

#[test]
fn explanations_and_marginal_map_equal_enumeration() {
    for (net, evidence, some) in problems(500) {
        let truth = Enumeration::new(&net, &evidence);
        for targets in [some, Vec::from_iter(0..net.len())] {
            let options = Options { targets: Some(targets.clone()), ..Options::default() };
            assert_most_probable(&net, &truth, &targets, &net.mpe(&evidence, &options).unwrap());
            let mut explainer = Explainer::new(&net, &options, 100).unwrap().clone();
            explainer.explain(&Evidence::new()).unwrap();
            assert_most_probable(
                &net,
                &truth,
                &targets,
                &explainer.explain(&evidence).unwrap().unwrap(),
            );
        }
    }
}

#[test]
fn samples_follow_the_posterior() {
    const ROWS: u64 = 3000;
    for (net, evidence, mut targets) in problems(150) {
        targets.sort_unstable();
        let options = Options { targets: Some(targets.clone()), ..Options::default() };
        let sampler = PosteriorSampler::new(&net, &evidence, &options).unwrap();
        let cases = sampler.cases(1, 0..ROWS);
        assert_follow(&net, &cases, &Enumeration::new(&net, &evidence), &targets);
        assert_eq!(sampler.cases(1, 1500..1600).evidence(7), cases.evidence(1507));
        let forward = bn_net::Sampler::new(&net, 1).cases(0..ROWS);
        assert_follow(&net, &forward, &Enumeration::new(&net, &Evidence::new()), &targets);
    }
}

fn assert_follow(net: &Network, cases: &Cases<'_>, truth: &Enumeration<'_>, targets: &[usize]) {
    let joint = truth.joint(targets);
    let mut counts = vec![0.0; joint.len()];
    for row in 0..cases.len() {
        counts[cases
            .columns()
            .filter(|(v, _)| targets.contains(v))
            .fold(0, |at, (v, states)| at * net.state_counts()[v] + states[row] as usize)] += 1.0;
    }
    for (count, p) in counts.into_iter().zip(joint) {
        let expected = p * cases.len() as f64;
        assert!(
            (count - expected).abs() <= 5.0 * expected.sqrt() + if p > 0.0 { 2.0 } else { 0.0 }
        );
    }
}

#[test]
fn a_tight_memory_limit_changes_no_answer() {
    let rng = &mut rng(3);
    let shape = Shape {
        nodes: 60,
        max_states: 4,
        max_parents: 4,
        reach: 25,
        polytree: false,
        zeros: 0.0,
        skew: 1,
    };
    let net = shape.network(rng);
    let (evidence, roomy) = (sampled_evidence(&net, 0.05, rng), Options::default());
    let needed = net.estimate(&evidence, &roomy).unwrap().memory;
    let tight = Options { memory: (needed / 4.0) as u64, ..Options::default() };
    let [whole, sliced] =
        [&roomy, &tight].map(|options| net.query_with(&evidence, options).unwrap());
    assert_close(&[sliced.log_likelihood()], &[whole.log_likelihood()]);
    (0..net.len())
        .for_each(|v| assert_close(sliced.marginal(v).unwrap(), whole.marginal(v).unwrap()));
    let [whole, sliced] = [&roomy, &tight].map(|options| net.mpe(&evidence, options).unwrap());
    assert_close(&[sliced.log_probability()], &[whole.log_probability()]);
    let hopeless = Options { memory: 100, ..Options::default() };
    assert!(matches!(
        net.query_with(&evidence, &hopeless),
        Err(Error::TooLarge { limit: 100, .. })
    ));
}

const STATES: &[&str] = &["no", "yes"];

#[test]
fn an_intervention_leaves_the_parents_alone() {
    let mut net = Network::builder();
    let [a, b] = ["a", "b"].map(|name| net.node(name, STATES, &[], [0.7, 0.3]).unwrap());
    let c = net.node("c", STATES, &[a, b], [1.0, 0.0, 1.0, 0.0, 0.2, 0.8, 0.1, 0.9]).unwrap();
    let d = net.node("d", STATES, &[c], [0.5, 0.5, 0.0, 1.0]).unwrap();
    let (net, mut evidence) = (net.build().unwrap(), Evidence::new());
    evidence.intervene(c, 1);
    let beliefs = net.query(&evidence).unwrap();
    assert_close(beliefs.marginal(a).unwrap(), &[0.7, 0.3]);
    assert_eq!(beliefs.log_likelihood(), 0.0);
    evidence.observe(d, 0);
    let message = "the findings do(c=yes) and d=no cannot hold together; withdraw one of them";
    assert_eq!(net.query(&evidence).unwrap_err().to_string(), message);
}

#[test]
fn a_likelihood_equals_an_observed_child() {
    let mut net = Network::builder();
    let cause = net.node("cause", STATES, &[], [0.1, 0.9]).unwrap();
    let report = net.node("report", STATES, &[cause], [0.2, 0.8, 0.8, 0.2]).unwrap();
    let (net, mut soft) = (net.build().unwrap(), Evidence::new());
    soft.add_likelihood(cause, [0.8, 0.2]);
    let [a, b] =
        [soft, Evidence::from_iter([(report, 1)])].map(|evidence| net.query(&evidence).unwrap());
    assert_close(a.marginal(cause).unwrap(), b.marginal(cause).unwrap());
    assert_close(&[a.log_likelihood()], &[0.26_f64.ln()]);
    for weights in [&[1.0][..], &[0.0, 0.0], &[-1.0, 2.0], &[f64::NAN, 1.0], &[1e-200, 1e200]] {
        let mut bad = Evidence::new();
        bad.add_likelihood(cause, weights);
        assert!(matches!(net.query(&bad), Err(Error::Network(_))));
    }
}
