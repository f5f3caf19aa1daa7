//! The project's JSON format, and Gaussian networks in JSON.

use bn_io::{Error, Network, ReadOptions, Source, parse_network, write_json};
use bn_net::{Absent, Cpd, Deterministic, Gaussian, NoisyMax, Regression};
use rand::{RngExt, SeedableRng};

/// Users have stored files like this one. It must never be edited.
const VERSION_1: &str = include_str!("fixtures/version-1.json");

const GAUSSIAN: &str = include_str!("fixtures/gaussian.json");

fn parse(text: &str) -> Result<Network, Error> {
    parse_network(&Source::new("net.json", text), &ReadOptions::default())
}

fn written(net: &Network) -> String {
    let mut bytes = Vec::new();
    write_json(net, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn version_1_keeps_its_meaning() {
    let net = parse(VERSION_1).unwrap();
    insta::assert_snapshot!(written(&net));
    let effects =
        [0.0, 0.0, 1.0, 0.5, 0.25, 0.25, 0.0, 0.0, 1.0, 0.1, 0.6, 0.3, 1e-300, 0.01, 0.99];
    let heat =
        [Regression::scalar(15.0, &[-0.1, 0.2], 4.0), Regression::scalar(28.0, &[-0.3, 0.4], 9.0)];
    for net in [parse(&written(&net)).unwrap(), net] {
        assert_eq!(net.cpd_index(1), net.cpd_index(2));
        assert_eq!(net.cpd(1).to_table().unwrap().values(), [0.9, 0.1, 1.0 / 3.0, 2.0 / 3.0]);
        assert_eq!(
            *net.cpd(3),
            Cpd::from(NoisyMax::new(3, &[2, 2], Absent::Last, effects).unwrap())
        );
        assert_eq!(*net.cpd(4), Cpd::from(Deterministic::new(2, &[2, 2], [0, 0, 1, 0]).unwrap()));
        assert_eq!(net.gaussian(6), Some(&Gaussian::new(&[2], &[2], heat.clone()).unwrap()));
        assert_eq!(net.parents(6), [5, 0]);
    }
}

#[test]
fn numbers_survive_bit_for_bit() {
    let (mut rng, mut net) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), Network::builder());
    for i in 0..500 {
        let v = net.declare(&format!("d{i}"), &["a", "b", "c"]).unwrap();
        net.weights(v, &[], rng.random::<[f64; 3]>()).unwrap();
        let extreme = f64::from_bits(rng.random_range(1..f64::MAX.to_bits()));
        net.gaussian(&format!("g{i}"), -extreme, &[], rng.random()).unwrap();
    }
    let net = net.build().unwrap();
    assert!(parse(&written(&net)).unwrap() == net);
}

#[test]
fn coefficients_go_by_name() {
    assert_eq!(
        parse(GAUSSIAN).unwrap().gaussian(0),
        Some(&Gaussian::scalar(3.0, &[4.0, 5.0], 6.0).unwrap())
    );
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let own = [
        ("\"version\": 1,", "\"version\": 4, \"novelty\": 1,"),
        ("\"bn\"", "\"geo\""),
        ("0.3, 0.7", "0.3, 0.8"),
        ("0.3, 0.7", "0.3 0.7"),
        ("0.3, 0.7", "1e999, 0"),
        ("[0.9, 0.1], ", ""),
        ("\"table\"", "\"tabel\""),
        ("\"tied_to\": \"Vent\"", "\"tied_to\": \"Roof\""),
        ("\"tied_to\": \"Vent\"", "\"tied_to\": \"Wind\""),
        ("[\"Sun\"], \"table\"", "[\"Sunn\"], \"table\""),
        ("[\"Sun\"], \"table\"", "[\"Heat\"], \"table\""),
        ("[\"Sun\"], \"table\"", "[\"Leaky\"], \"table\""),
        ("\"yes\", \"no\"]", "\"yse\", \"no\"]"),
        ("[0.5, 1]", "[0.5, 0.1]"),
        ("[[9]]", "[[0]]"),
        ("\"dimension\": 2", "\"dimension\": 99999999999"),
        ("\"Leaky\"", "\"\\u001b\""),
        ("  ]\n}", ""),
    ];
    let gaussian = [
        (", \"a\": [4]", ""),
        ("\"b\": [5]", "\"a\": [5]"),
        ("\"b\": [5]", "\"c\": [5]"),
        ("[6]", "[-6]"),
        (", [\"b\", \"y\"]", ""),
        ("[\"b\", \"y\"]", "[\"b\", \"y\"], [\"a\", \"b\"]"),
        ("[\"y\", ", "[\"y\", \"z\", "),
        ("cpds", "tables"),
    ];
    let texts = own
        .iter()
        .map(|(a, b)| VERSION_1.replacen(a, b, 1))
        .chain(gaussian.map(|(a, b)| GAUSSIAN.replacen(a, b, 1)));
    insta::assert_snapshot!(String::from_iter(
        texts.map(|text| format!("{}\n", parse(&text).unwrap_err()))
    ));
}
