use bn_pearl::{Engine, Error, Evidence, Loopy, Network, Options, Query, Sampling};

use crate::enumeration::{Enumeration, assert_close, family};
use crate::random::{Shape, arbitrary_evidence, rng};

fn sprinkler() -> Network {
    let (mut net, states) = (Network::builder(), &["no", "yes"]);
    let cloudy = net.node("Cloudy", states, &[], [0.5, 0.5]).unwrap();
    let sprinkler = net.node("Sprinkler", states, &[cloudy], [0.5, 0.5, 0.9, 0.1]).unwrap();
    let rain = net.node("Rain", states, &[cloudy], [0.8, 0.2, 0.2, 0.8]).unwrap();
    net.node("Wet", states, &[sprinkler, rain], [1.0, 0.0, 0.1, 0.9, 0.1, 0.9, 0.01, 0.99])
        .unwrap();
    net.build().unwrap()
}

fn loopy(loopy: Loopy) -> Options {
    Options { engine: Engine::Loopy, loopy, ..Options::default() }
}

#[test]
fn only_loopy_propagation_takes_the_parents_of_wet_grass_as_independent() {
    let (net, none) = (sprinkler(), Evidence::new());
    let [exact, approximate] =
        [Options::default(), loopy(Loopy::default())].map(|o| net.query_with(&none, &o).unwrap());
    assert_close(
        &[exact.marginal(3).unwrap()[1], approximate.marginal(3).unwrap()[1]],
        &[0.6471, 0.5985],
    );
    assert_eq!((exact.is_exact(), approximate.is_exact()), (true, false));
}

#[test]
fn damping_slows_convergence_to_the_same_point_and_a_limit_is_reported() {
    let (net, wet) = (sprinkler(), Evidence::from_iter([(3, 1)]));
    let run = |damping, max_iterations| {
        net.query_with(&wet, &loopy(Loopy { damping, tolerance: 1e-13, max_iterations }))
    };
    let [plain, damped, cut_short] =
        [(0.0, 500), (0.7, 500), (0.7, 3)].map(|(d, limit)| run(d, limit).unwrap());
    assert_close(plain.marginal(2).unwrap(), damped.marginal(2).unwrap());
    let [plain, damped, cut_short] =
        [plain, damped, cut_short].map(|beliefs| beliefs.convergence().unwrap());
    assert!(plain.converged && damped.converged && plain.iterations < damped.iterations);
    assert_eq!((cut_short.converged, cut_short.iterations), (false, 3));
    assert!(matches!(run(1.0, 5), Err(Error::Setting(_))));
}

#[test]
fn loopy_propagation_and_its_bethe_estimate_are_exact_on_polytrees() {
    for seed in 0..400 {
        let rng = &mut rng(seed);
        let net = Shape { skew: 1, ..Shape::small(rng, true) }.network(rng);
        let evidence = arbitrary_evidence(&net, rng);
        let options =
            Options { families: true, ..loopy(Loopy { tolerance: 1e-14, ..Loopy::default() }) };
        let (result, truth) =
            (net.query_with(&evidence, &options), Enumeration::new(&net, &evidence));
        assert_eq!(matches!(result, Err(Error::Impossible { .. })), truth.is_impossible());
        if !truth.is_impossible() {
            let beliefs = result.unwrap();
            assert_close(&[beliefs.log_likelihood()], &[truth.log_likelihood]);
            for v in 0..net.len() {
                assert_close(beliefs.marginal(v).unwrap(), &truth.joint(&[v]));
                assert_close(beliefs.family(v).unwrap(), &truth.joint(&family(&net, &evidence, v)));
            }
        }
    }
}

#[test]
fn weighted_samples_err_by_about_their_standard_errors() {
    let mut scores = Vec::new();
    for seed in 0..200 {
        let rng = &mut rng(seed);
        let net = Shape { skew: 1, ..Shape::small(rng, false) }.network(rng);
        let (evidence, sampling) =
            (arbitrary_evidence(&net, rng), Sampling { samples: 10_000, seed });
        let options = Options { engine: Engine::Sampling, sampling, ..Options::default() };
        let (result, truth) =
            (net.query_with(&evidence, &options), Enumeration::new(&net, &evidence));
        assert_eq!(matches!(result, Err(Error::Impossible { .. })), truth.is_impossible());
        let Some(beliefs) =
            result.ok().filter(|beliefs| beliefs.effective_samples() > Some(1000.0))
        else {
            continue;
        };
        assert!((beliefs.log_likelihood() - truth.log_likelihood).abs() < 0.15);
        for v in 0..net.len() {
            let (p, exact) = (beliefs.marginal(v).unwrap()[0], truth.joint(&[v])[0]);
            scores.extend(
                (0.05..0.95)
                    .contains(&exact)
                    .then(|| (p - exact) / beliefs.standard_errors(v).unwrap()[0]),
            );
        }
    }
    let variance = scores.iter().map(|z| z * z).sum::<f64>() / scores.len() as f64;
    assert!(
        scores.len() > 150 && (0.7..1.4).contains(&variance),
        "{variance} over {}",
        scores.len()
    );
}

#[test]
fn findings_that_no_sample_reaches_are_not_called_impossible() {
    let mut net = Network::builder();
    let rare = net.node("rare", &["no", "yes"], &[], [1.0, 1e-30]).unwrap();
    let sign = net.node("sign", &["no", "yes"], &[rare], [1.0, 0.0, 0.0, 1.0]).unwrap();
    let options = Options { engine: Engine::Sampling, ..Options::default() };
    let result = net.build().unwrap().query_with(&Evidence::from_iter([(sign, 1)]), &options);
    assert_eq!(result, Err(Error::NoSample { samples: 100_000 }));
}
