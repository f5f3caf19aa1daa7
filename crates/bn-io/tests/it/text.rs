//! Reading Hugin, Netica, DSC and UAI files. Every sample holds the same numbers.

use bn_io::{Error, ErrorKind, Evidence, Network, ParentOrder, ReadOptions, Source};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const HUGIN: &str = include_str!("fixtures/kiln.net");
const NETICA: &str = include_str!("fixtures/kiln.dne");
const DSC: &str = include_str!("fixtures/kiln.dsc");
const UAI: &str = include_str!("fixtures/kiln.uai");
const BIF: &str = include_str!("fixtures/kiln.bif");
const SAMPLES: [(&str, &str); 5] =
    [("k.net", HUGIN), ("k.dne", NETICA), ("k.dsc", DSC), ("k.bif", BIF), ("k.uai", UAI)];

const GLAZE: [f64; 12] = [0.125, 0.875, 0.25, 0.75, 0.375, 0.625, 0.5, 0.5, 0.75, 0.25, 1.0, 0.0];

fn parse(name: &str, text: &str) -> Result<Network, Error> {
    bn_io::parse_network(&Source::new(name, text), &ReadOptions::default())
}

fn edit(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

fn kiln() -> Network {
    let mut net = Network::builder();
    net.set_title("Kiln");
    net.node("Clay", &["red", "white"], &[], [0.25, 0.75]).unwrap();
    net.node("Heat", &["low", "mid", "high"], &[], [0.5, 0.375, 0.125]).unwrap();
    net.node("Glaze", &["matt", "gloss"], &[0, 1], GLAZE).unwrap();
    net.set_label(1, r#"Heat; "cone" 6 \ 10"#).unwrap();
    net.set_position(1, [40.0, 120.5]).unwrap();
    net.build().unwrap()
}

fn numbered_kiln() -> Network {
    let mut net = Network::builder();
    for (name, states) in [("0", 2), ("1", 3), ("2", 2)] {
        net.declare(name, &["0", "1", "2"][..states]).unwrap();
    }
    net.table(2, &[0, 1], GLAZE).unwrap();
    net.table(0, &[], [0.25, 0.75]).unwrap();
    net.table(1, &[], [0.5, 0.375, 0.125]).unwrap();
    net.build().unwrap()
}

#[test]
fn every_format_gives_the_same_network_under_any_name_and_line_end() {
    for (name, text) in SAMPLES {
        let expected = if text == UAI { numbered_kiln() } else { kiln() };
        for (name, end) in [(name, "\n"), ("k.txt", "\r\n"), ("K.BIF", "\r")] {
            let net = parse(name, &text.replace('\n', end)).unwrap();
            assert_eq!(net, expected, "{text}");
            let looks =
                |net: &Network| format!("{:?}", (net.title(), net.label(1), net.position(1)));
            assert_eq!(looks(&net), looks(&expected), "{text}");
        }
    }
}

#[test]
fn other_spellings_give_the_same_network() {
    for text in [
        edit(HUGIN, r#"("red" "white")"#, "(red white )"),
        edit(HUGIN, "(0.25 0.75);", "(0.25 % ;\n 0.75); model_nodes = (); model_data = ( );"),
        edit(NETICA, "(0.5, 0.375, 0.125)", "(0.5, 0.375)"),
        edit(NETICA, "states = (red, white)", r#"statetitles = ("red", "white")"#),
        edit(NETICA, "node Clay", "node NOTE1 {kind = CONSTANT; title = \"Hi\";};\nnode Clay"),
        edit(NETICA, "parents = (Clay, Heat);", "parents = (Clay, Heat); equation = \"p() = 1\";"),
        edit(DSC, "(1, 2) :", "default :"),
        edit(DSC, "belief network \"Kiln\"", "network \"Kiln\" { version is 1; }")
            .replace(" : ", " = "),
        edit(BIF, "position = (40, 120.5)", "\"position = (40, 120.5)\" "),
    ] {
        assert_eq!(parse("k", &text).unwrap(), kiln(), "{text}");
    }
}

#[test]
fn states_without_names_are_named_by_their_values() {
    let heat =
        |text: String| parse("k", &text).unwrap().states(1).iter().collect::<Vec<_>>().join("|");
    let hugin =
        |new: &str| heat(edit(HUGIN, r#"("low" "mid" "high")"#, &format!(r#"("" "" ""); {new}"#)));
    assert_eq!(hugin("subtype = number; state_values = (4 6 10)"), "4|6|10");
    assert_eq!(hugin("subtype = interval; state_values = (0 4 6 9)"), "0 - 4|4 - 6|6 - 9");
    let netica = |new| heat(edit(NETICA, "states = (low, mid, high)", new));
    assert_eq!(
        netica("discrete = FALSE; levels = (0, 4, 6, INFINITY)"),
        "0 to 4|4 to 6|6 to INFINITY"
    );
    assert_eq!(netica("levels = (4, 6, 10); statetitles = (, \"six\", )"), "4|six|10");
    assert_eq!(netica("numstates = 3"), "0|1|2");
}

#[test]
fn functables_are_deterministic_nodes() {
    for fields in [
        "states = (a, b); functable = ((a, b, b), (a, #0, #1))",
        "levels = (7, 3); functable = (7, 3, 3, 7, 7, 3)",
        "discrete = FALSE; levels = (0, 1, 2); functable = (0, 1, 2, 0.5, 0.9, 1.5)",
    ] {
        let node = format!("node F {{ parents = (Clay, Heat); {fields}; }};\nnode Clay");
        let net = parse("k", &edit(NETICA, "node Clay", &node)).unwrap();
        let bn_net::Cpd::Deterministic(function) = net.cpd(0) else { panic!("{fields}") };
        assert_eq!(function.outcomes(), [0, 1, 1, 0, 0, 1], "{fields}");
    }
}

#[test]
fn the_order_of_parents_settles_a_file_like_agrums() {
    let text = "BAYES 3 2 3 2 3\n3 0 1 2 # c\n1 0 # a\n1 1 # b
        12 .125 .875 .5 .5 .25 .75 .75 .25 .375 .625 1 0  2 .25 .75  3 .5 .375 .125";
    let read = |parent_order| {
        let options = ReadOptions { parent_order, ..Default::default() };
        bn_io::parse_network(&Source::new("k.uai", text), &options)
    };
    assert!(read(None).unwrap_err().message().contains("aGrUM"));
    assert_eq!(read(Some(ParentOrder::Reversed)).unwrap(), numbered_kiln());
    assert_ne!(read(Some(ParentOrder::Standard)).unwrap(), numbered_kiln());
}

#[test]
fn uai_evidence_gives_indices() {
    let read = |text| {
        let mut evidence = Evidence::new();
        bn_io::parse_findings(&Source::new("k.evid", text), &numbered_kiln(), &mut evidence)
            .map(|()| evidence)
    };
    for text in ["2 1 2 0 1", "# seen\n2\n1\n2 0\r\n1\n", "1\n2 1 2 0 1", "1=2\n0=1"] {
        assert_eq!(read(text).unwrap(), Evidence::from_iter([(0, 1), (1, 2)]), "{text}");
    }
    assert_eq!(read("1 1 0").unwrap(), Evidence::from_iter([(1, 0)]));
    assert!(read("0").unwrap().is_empty());
    assert!(read("1\n0").unwrap().is_empty());
    for text in ["2 1 2", "1 3 0", "1 0 2", "2 0 0 0 1", "1 0 0 1 1", "2\n1 0 0\n1 0 1"] {
        assert!(read(text).unwrap_err().place().is_some(), "{text}");
    }
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let edits = [
        (HUGIN, "(80 40);", "(80 40)"),
        (HUGIN, "(0.25 0.75)", "(0,25 0,75)"),
        (HUGIN, "(0.5 0.5)", "(0.5 0.6)"),
        (HUGIN, "(0.5 0.5)", "(0.5 0.5 0)"),
        (HUGIN, "data = (0.25 0.75);", ""),
        (HUGIN, "data = (0.25 0.75)", "model_data = (Distribution(1, 3))"),
        (HUGIN, "node Clay", "function Clay"),
        (HUGIN, "node Clay", "instance Clay"),
        (HUGIN, "Glaze | Clay Heat", "Glaze Clay | Heat"),
        (HUGIN, "| Clay Heat", "| Clay heat"),
        (HUGIN, "\"white\"", "\"red\""),
        (NETICA, "NATURE", "DISCONNECTED"),
        (NETICA, "kind = NATURE", "kind\u{a0}= UTILITY"),
        (NETICA, "node Clay {\n\tkind = NATURE", "param Clay {\n\tkind = DISCONNECTED"),
        (NETICA, "kind = NATURE", "delays = (1)"),
        (NETICA, "chance = CHANCE;", "chance = CHANCE"),
        (NETICA, "probs = (0.25, 0.75)", "equation = \"Clay() = red\""),
        (NETICA, "kind = NATURE", "equation = \"Clay() = red\"; EqnDirty = TRUE"),
        (NETICA, "probs = (0.25, 0.75)", "functable = (blue)"),
        (NETICA, "probs = (0.25, 0.75)", "functable = (red, red)"),
        (NETICA, "(0.25, 0.75)", "(1.25)"),
        (NETICA, "(0.25, 0.75)", "(0.25, @undef)"),
        (NETICA, "states = (red, white)", "discrete = FALSE"),
        (DSC, "(1, 0)", "(0, 0)"),
        (DSC, "(1, 0)", "(2, 0)"),
        (DSC, "(1, 0)", "(1)"),
        (DSC, "(1, 2) : 1, 0;", ""),
        (DSC, "(1, 0)", "function : max; (1, 0)"),
        (DSC, "[ 2 ]", "[ 1000000000000 ]"),
        (DSC, "discrete", "continuous"),
        (UAI, "BAYES\n3", "BAYES\n1000000000000"),
        (UAI, "2 3 2", "2 1000000000000 2"),
        (UAI, "2 3 2", "2 1000000 2"),
        (UAI, "\n12\n", "\n1000000000000\n"),
        (UAI, "3 0 1 2", "3 0 1 3"),
        (UAI, "0.5 0.5", "0.5 0.6"),
        (UAI, "0.375 0.125", "0.375 0.125 1"),
    ];
    let message = |(text, old, new)| {
        let (name, _) = SAMPLES.iter().find(|sample| sample.1 == text).unwrap();
        format!("{}\n", parse(name, &edit(text, old, new)).unwrap_err())
    };
    insta::assert_snapshot!(edits.map(message).concat());
}

#[test]
fn limits_hold_in_every_format() {
    let variable = |name| {
        format!(
            r#"{{"name": "{name}", "states": ["a", "b", "c", "d", "e", "f"], "table": [[1, 0, 0, 0, 0, 0]]}}"#
        )
    };
    let variables = ["A", "B", "C"].map(variable).join(",");
    let json = format!(r#"{{"format": "bn", "version": 1, "variables": [{variables}]}}"#);
    for (name, text) in SAMPLES.into_iter().chain([("k.json", json.as_str())]) {
        for options in [
            ReadOptions { max_variables: 2, ..Default::default() },
            ReadOptions { max_states: 2, ..Default::default() },
            ReadOptions { max_entries: 16, ..Default::default() },
        ] {
            let error = bn_io::parse_network(&Source::new(name, text), &options).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
        }
    }
    for old in ["(80 40)", "(0.25 0.75)"] {
        let deep = edit(HUGIN, old, &"(".repeat(100_000));
        assert_eq!(parse("k", &deep).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn damaged_files_never_panic_and_cut_ones_are_refused() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let marks: Vec<char> = "\"\\/*%#(){}[],;:=| \n\r雨09".chars().collect();
    for (name, text) in SAMPLES {
        let plain: Vec<char> = text.trim_end().trim_end_matches(';').chars().collect();
        // Nothing marks the end of a UAI file's last number.
        let whole = plain.len() - usize::from(text == UAI);
        for end in 0..whole {
            let cut = String::from_iter(&plain[..end]);
            assert!(parse(name, &cut).is_err(), "{cut}");
        }
        for _ in 0..4000 {
            let mut damaged = plain.clone();
            for _ in 0..rng.random_range(1..4) {
                damaged[rng.random_range(0..plain.len())] = marks[rng.random_range(0..marks.len())];
            }
            if let Err(error) = parse(name, &String::from_iter(damaged)) {
                assert!(
                    error.place().is_some() || error.message().contains("no variables"),
                    "{error}"
                );
            }
        }
    }
}

#[test]
fn hugin_measures_y_upwards() {
    // As Hugin writes it, and as SamIam does. Either shows Cause above Effect.
    for (top, bottom) in [(260.0, 35.0), (0.0, -266.0)] {
        let text = format!(
            r#"net {{ }}
            node Cause {{ states = ("a"); position = (10 {top}); }}
            node Effect {{ states = ("a"); position = (20 {bottom}); }}
            potential (Cause) {{ data = (1); }}
            potential (Effect | Cause) {{ data = (1); }}"#
        );
        let net = parse("drawn.net", &text).unwrap();
        assert_eq!([net.position(0), net.position(1)], [Some([10.0, bottom]), Some([20.0, top])]);
    }
}
