//! An intervention is answered exactly when no direction of the guessed edges could change it.

use bn_pearl::{Cases, Error, Evidence, Network, NetworkError, Options, PosteriorSampler, Query};

/// a -- b -- c, c -> d <- e.
fn guessed() -> Network {
    let mut net = Network::builder();
    let link = [0.9, 0.1, 0.3, 0.7];
    let a = net.node("a", &["0", "1"], &[], [0.4, 0.6]).unwrap();
    let b = net.node("b", &["0", "1"], &[a], link).unwrap();
    let c = net.node("c", &["0", "1"], &[b], link).unwrap();
    let e = net.node("e", &["0", "1"], &[], [0.2, 0.8]).unwrap();
    net.node("d", &["0", "1"], &[c, e], [link, [0.5, 0.5, 0.0, 1.0]].concat()).unwrap();
    net.set_guessed(a, b).unwrap();
    net.set_guessed(b, c).unwrap();
    net.build().unwrap()
}

#[test]
fn only_what_depends_on_a_guess_is_refused() {
    let net = guessed();
    for (forced, target, is_refused) in [
        ("a", "d", true),
        ("c", "a", true),
        ("b", "a", true),
        ("c", "d", false),
        ("a", "e", false),
        ("ac", "d", false),
        ("ac", "b", true),
        ("e", "a", false),
    ] {
        let mut evidence = Evidence::new();
        for name in forced.chars() {
            net.add_intervention(&mut evidence, &name.to_string(), "1").unwrap();
        }
        let targets = Some(vec![net.variable(target).unwrap()]);
        let options = Options { targets, ..Options::default() };
        for error in [net.query_with(&evidence, &options).err(), net.mpe(&evidence, &options).err()]
        {
            match error {
                Some(Error::Network(NetworkError::GuessedEdge { .. })) => assert!(is_refused),
                other => assert!(other.is_none() && !is_refused, "{forced} on {target}"),
            }
        }
    }
}

#[test]
fn a_table_of_cases_keeps_interventions_and_likelihoods() {
    let net = guessed();
    let mut cases = vec![Evidence::from_iter([(4, 1)]); 3];
    cases[1].intervene(3, 0);
    cases[2].add_likelihood(0, [0.2, 0.7]);
    let posteriors = net.query_batch(&Cases::from(&cases[..]), &Options::default()).unwrap();
    for (case, evidence) in cases.iter().enumerate() {
        let beliefs = net.query(evidence).unwrap();
        assert!((posteriors.log_likelihoods().get(case) - beliefs.log_likelihood()).abs() < 1e-12);
        let found = posteriors.probabilities(0, 1).unwrap().get(case);
        assert!((found - beliefs.marginal(0).unwrap()[1]).abs() < 1e-12);
    }
}

#[test]
fn margins_that_are_identified_do_not_identify_their_joint() {
    let states = &["0", "1"];
    let link = [0.9, 0.1, 0.3, 0.7];
    let both = [link, [0.5, 0.5, 0.2, 0.8]].concat();
    let mut net = Network::builder();
    let [u, v] = ["u", "v"].map(|name| net.node(name, states, &[], [0.4, 0.6]).unwrap());
    let x = net.node("x", states, &[u], link).unwrap();
    let a = net.node("a", states, &[x, v], both.clone()).unwrap();
    let b = net.node("b", states, &[u, v], both).unwrap();
    net.set_hidden(u).unwrap();
    net.set_hidden(v).unwrap();
    let net = net.build().unwrap();
    let mut forced = Evidence::new();
    forced.intervene(x, 1);
    let options = Options { targets: Some(vec![a, b]), ..Options::default() };
    let is_refusal = |error| matches!(error, Error::Network(NetworkError::Unidentified { .. }));
    assert!(net.query_with(&forced, &options).is_ok());
    assert!(is_refusal(net.mpe(&forced, &options).unwrap_err()));
    assert!(is_refusal(PosteriorSampler::new(&net, &forced, &options).unwrap_err()));
}
