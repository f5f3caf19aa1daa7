//! Influence diagrams and dynamic networks.

use std::collections::HashMap;

use bn_io::{
    Change, Model, Need, NoteKind, ReadOptions, Source, load_model, parse_model, parse_network,
    read_model, write_model,
};
use bn_net::InfluenceDiagram;

fn text(file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/it/fixtures/{file}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn read(file: &str) -> Model {
    parse_model(&Source::new(file, text(file)), &ReadOptions::default()).unwrap()
}

fn converted(model: &Model, extension: &str) -> Result<Model, bn_io::Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("model.{extension}"));
    write_model(&path, model)?;
    read_model(&path, &ReadOptions::default())
}

fn window(model: &Model) -> InfluenceDiagram {
    match model {
        Model::Dynamic(net) => window(&net.unroll(net.slices().unwrap()).unwrap()),
        _ => model.diagram().unwrap().clone(),
    }
}

/// The probability, with uniform decisions, and the total utility of each combination of the
/// states of the variables that `kept` has.
fn outcomes(diagram: &InfluenceDiagram, kept: &InfluenceDiagram) -> HashMap<Vec<usize>, [f64; 2]> {
    let (net, counts) = (diagram.network(), diagram.state_counts());
    let kept = Vec::from_iter(kept.names().iter().map(|name| net.variable(name).unwrap()));
    let tables = Vec::from_iter((0..net.len()).map(|v| net.cpd(v).to_table().unwrap()));
    let mut outcomes = HashMap::new();
    for mut code in 0..counts.iter().product() {
        let mut states = Vec::new();
        for count in counts {
            states.push(code % count);
            code /= count;
        }
        let entry =
            |v: usize| tables[v].values()[net.row(v, |p| states[p]) * counts[v] + states[v]];
        let mut total = 0.0;
        for utility in diagram.utilities() {
            let row = utility.parents.iter().fold(0, |row, &p| row * counts[p] + states[p]);
            total += utility.weight * utility.values[row];
        }
        let key = kept.iter().map(|&v| states[v]).collect();
        let outcome = outcomes.entry(key).or_insert([0.0, total]);
        outcome[0] += (0..net.len()).map(entry).product::<f64>();
        assert_eq!(outcome[1], total);
    }
    outcomes
}

/// The fixtures' numbers are binary fractions, so their products are exact enough.
fn assert_same_meaning(original: &Model, other: &Model) {
    let (original, other) = (window(original), window(other));
    let theirs = outcomes(&other, &original);
    for (states, [probability, utility]) in outcomes(&original, &original) {
        assert!((theirs[&states][0] - probability).abs() < 1e-15, "{states:?}");
        assert_eq!(theirs[&states][1], utility);
    }
    for decision in original.decisions() {
        let name = original.name(decision.variable);
        let seen = other.observed(other.variable(name).unwrap()).unwrap();
        let own = decision.observed.iter().map(|&v| original.name(v));
        assert!(own.eq(seen.iter().map(|&v| other.name(v))), "{name}");
    }
}

#[test]
fn four_formats_give_one_diagram_and_converting_keeps_it() {
    let genie = read("pots.xdsl");
    let utilities = genie.diagram().unwrap().utilities();
    assert_eq!(Vec::from_iter(utilities.iter().map(|utility| utility.weight)), [6.0, 2.5, 1.0]);
    for file in ["pots.net", "pots.dne", "pots.xml"] {
        assert_same_meaning(&genie, &read(file));
    }
    for extension in ["xdsl", "net", "xml"] {
        let copy = converted(&genie, extension).unwrap();
        assert_same_meaning(&genie, &copy);
        let sales = &copy.diagram().unwrap().utilities()[1];
        assert_eq!(
            (sales.label.as_deref(), sales.position),
            (Some("Pots sold"), Some([20.0, 30.0]))
        );
    }
}

#[test]
fn json_holds_every_model_whole() {
    for file in ["pots.xdsl", "pots.xml", "cooling.xdsl", "cooling.net", "cooling.json"] {
        assert_eq!(converted(&read(file), "json").unwrap(), read(file), "{file}");
    }
}

#[test]
fn a_transition_covers_its_own_slice_first_and_no_anchor() {
    let window = window(&read("cooling.xdsl"));
    let parents = |name| {
        let parents = window.dag().parents(window.variable(name).unwrap());
        Vec::from_iter(parents.iter().map(|&parent| window.name(parent)))
    };
    assert_eq!(parents("Heat@0"), ["Start", "Wall"]);
    assert_eq!(parents("Heat@2"), ["Wall", "Heat@1", "Vent@1"]);
    assert_eq!(parents("Crack"), ["Heat@2"]);
    let weights = Vec::from_iter(window.utilities().iter().map(|utility| utility.weight));
    assert_eq!(weights, [3.0, 6.0, 6.0, 1.0]);
}

#[test]
fn clones_are_the_slice_before_the_first_step() {
    let model = read("cooling.net");
    let net = model.dynamic().unwrap();
    assert_eq!(net.first_step(), 1);
    let two = net.two_slices().network();
    let heat = two.variable("Heat@1").unwrap();
    assert_eq!(two.name(two.parents(heat)[0]), "Heat@0");
    assert_eq!(two.gaussian(heat).unwrap().regressions()[0].weights, [0.875]);
    assert!(two.variable("Probe@0").is_err());
    assert_eq!(converted(&model, "net").unwrap(), model);
}

#[test]
fn converting_keeps_the_meaning_of_each_slice() {
    for (file, extension) in
        [("cooling.xdsl", "xdsl"), ("cooling.json", "xdsl"), ("cooling.json", "net")]
    {
        let (original, copy) = (read(file), converted(&read(file), extension).unwrap());
        assert_same_meaning(&original, &copy);
        assert_eq!(copy.dynamic().unwrap().first_step(), original.dynamic().unwrap().first_step());
    }
    let chain = "<smile><nodes><cpt id='A' dynamic='plate'><state id='x'/><state id='y'/>
        <probabilities>1 0</probabilities></cpt></nodes><dynamic numslices='4'><cpt id='A' order='1'>
        <parents>A</parents><probabilities>0.25 0.75 1 0</probabilities></cpt></dynamic></smile>";
    let chain = parse_model(&Source::new("chain", chain), &ReadOptions::default()).unwrap();
    assert_eq!(converted(&chain, "net").unwrap(), chain);
}

#[test]
fn a_number_of_slices_that_xdsl_needs_is_noted() {
    let net = read("cooling.xdsl").dynamic().unwrap().clone();
    let folder = tempfile::tempdir().unwrap();
    let changes = |net| write_model(folder.path().join("model.xdsl"), net).unwrap();
    assert!(!changes(net.clone()).contains(&Change::Slices(10)));
    assert!(changes(net.with_slices(None)).contains(&Change::Slices(10)));
}

#[test]
fn hugins_memory_is_noted_only_where_it_differs() {
    let notes = |text: String| {
        let source = Source::new("pots.net", text);
        let loaded = load_model(&source, &ReadOptions::default(), Need::Probabilities).unwrap();
        Vec::from_iter(loaded.notes.iter().map(|note| note.kind))
    };
    assert_eq!(notes(text("pots.net")), [NoteKind::LimitedMemory]);
    assert_eq!(notes(text("pots.net").replace("Fire | Scale", "Fire | Scale Weigh")), []);
}

#[test]
fn refusals_have_a_place_and_a_cause() {
    let edits = [
        ("pots.xdsl", "<parents>Weigh Clay", "<parents>Effort Clay"),
        ("pots.xdsl", "10 8 0 -6 5 1", "10 8 0"),
        ("pots.xdsl", "10 8 0", "10 NaN 0"),
        ("pots.xdsl", "Effort Sales", "Effort Fire"),
        ("pots.xdsl", "Effort Sales", "Effort All"),
        ("pots.xdsl", "<weights>3 1", "<weights>3"),
        (
            "pots.xdsl",
            "<utility id=\"Rent\"><utilities>-2</utilities></utility>",
            "<equation id=\"Rent\"/>",
        ),
        ("pots.net", "Scale | Weigh", "Scale | Rent"),
        ("pots.net", "potential (Rent) { data = -2; }", ""),
        ("pots.net", "utility Rent", "utility Clay"),
        ("pots.dne", "(Weigh, Clay)", "(Sales, Clay)"),
        ("pots.dne", "(-6, 0)", "(-6, @undef)"),
        ("pots.dne", "functable = (-6, 0);", ""),
        ("pots.xml", "<GIVEN>Scale", "<GIVEN>Sales"),
        ("pots.xml", "<GIVEN>Scale", "<GIVEN>Clay"),
        ("cooling.xdsl", "\"Heat\" order=\"1\"", "\"Heat\" order=\"2\""),
        ("cooling.xdsl", "\"Heat\" order", "\"Wall\" order"),
        ("cooling.xdsl", "Heat Vent", "Heat Wall"),
        ("cooling.xdsl", "Start Wall", "Start Crack"),
        ("cooling.xdsl", "<parents>Heat", "<parents>Start"),
        ("cooling.xdsl", "<weights>2 1", "<weights>2 0.9"),
        ("cooling.xdsl", "0.625 0.375", "0.625 0.5"),
        ("cooling.xdsl", "numslices=\"3\"", "numslices=\"0\""),
        ("cooling.net", "T_Door : Door", "T_Door : Before"),
        ("cooling.net", "(T_Door)", "(T_Door | Door)"),
        ("cooling.net", "Probe | Door", "Probe | Dor"),
        ("cooling.json", "[\"Glow@1\"]", "[\"Draught@1\"]"),
        ("cooling.json", "true", "true, \"table\": []"),
    ];
    let options = ReadOptions::default();
    let mut messages = Vec::new();
    for (file, from, to) in edits {
        let source = Source::new(file, text(file).replacen(from, to, 1));
        messages.push(parse_model(&source, &options).unwrap_err().to_string());
    }
    for file in ["pots.net", "cooling.net"] {
        messages
            .push(parse_network(&Source::new(file, text(file)), &options).unwrap_err().to_string());
    }
    for (file, extension) in [
        ("pots.net", "bif"),
        ("cooling.net", "xml"),
        ("cooling.net", "xdsl"),
        ("cooling.xdsl", "net"),
    ] {
        messages.push(converted(&read(file), extension).unwrap_err().message().into());
    }
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_variable_that_only_repeats_is_stored_as_an_equal() {
    let states = &["no", "yes"];
    let mut net = bn_net::Network::builder();
    let rain = net.node("Rain@0", states, &[], [0.5, 0.5]).unwrap();
    net.node("Rain@1", states, &[rain], [0.7, 0.3, 0.3, 0.7]).unwrap();
    net.node("Wet@0", states, &[rain], [0.75, 0.25, 0.25, 0.75]).unwrap();
    let net = bn_net::DynamicNetwork::new(net.build_model().unwrap()).unwrap();
    let model = Model::from(net.with_slices(Some(3)));
    assert_eq!(converted(&model, "json").unwrap(), model);
}
