//! Pictures and descriptions of influence diagrams and dynamic networks.

use crate::folder::Folder;

const COAT: &str = r#"{"format": "bn", "version": 3, "variables": [
    {"name": "Rain", "states": ["no", "yes"], "table": [[0.7, 0.3]]},
    {"name": "Sky", "states": ["clear", "grey"], "parents": ["Rain"], "table": [[0.8, 0.2], [0.1, 0.9]]},
    {"name": "Coat", "states": ["leave", "take"], "parents": ["Sky"], "decision": true}],
    "utilities": [{"name": "Comfort", "parents": ["Rain", "Coat"], "values": [10, 6, -20, 4]}]}"#;

const WEATHER: &str = r#"{"format": "bn", "version": 3, "dynamic": {}, "variables": [
    {"name": "Rain@0", "states": ["no", "yes"], "table": [[0.5, 0.5]]},
    {"name": "Rain@1", "states": ["no", "yes"], "parents": ["Rain@0"], "table": [[0.7, 0.3], [0.3, 0.7]]},
    {"name": "Wet@0", "states": ["no", "yes"], "parents": ["Rain@0"], "table": [[0.75, 0.25], [0.25, 0.75]]}]}"#;

fn folder() -> Folder {
    Folder::with(&[("coat.json", COAT), ("weather.json", WEATHER)])
}

#[test]
fn options_show_their_expected_utilities() {
    let folder = folder();
    let svg = folder.output("draw coat.json", "");
    for shown in [">6.92<", ">1<", ">5.4<", ">41.0%<", "decision open", "\"utility\"", "informs"] {
        assert!(svg.contains(shown), "{shown}");
    }
    let made = folder.output("draw coat.json --do Coat=take --around Comfort --radius 1", "");
    assert_eq!(made.matches(">5.4<").count(), 2);
    assert!(!made.contains("Sky"));
}

#[test]
fn a_dynamic_network_is_drawn_folded_or_as_a_window() {
    let folder = folder();
    folder.output("draw weather.json -o folded.dot", "");
    assert!(folder.read("folded.dot").unwrap().contains(r#""Rain" -> "Rain""#));
    let window = folder.output("draw weather.json --slices 3 -e Rain@1=yes", "");
    assert!(window.contains("Wet@2") && window.contains("70.0%") && window.contains("next slice"));
    assert!(folder.run("draw weather.json -e Rain@1=yes", "").2.contains("--slices"));
}

#[test]
fn beliefs_are_plotted_over_time() {
    let folder = folder();
    folder.output("predict weather.json - -t Rain --plot rain.svg", "Wet\nyes\nno\n");
    // The axis runs from 188 up to 58, and P(Rain=yes) starts at 0.75.
    assert!(folder.read("rain.svg").unwrap().contains("points=\"70.0,90.5 "));
    assert!(folder.run("predict NET - --plot x.svg", "Taste\nsour\n").2.contains("dynamic"));
    assert!(folder.read("x.svg").is_none());
}

#[test]
fn both_kinds_are_described_and_converted() {
    let folder = folder();
    let lines = [
        "info coat.json",
        "info weather.json",
        "convert weather.json w.bif --slices 2",
        "info w.bif",
        "convert weather.json w.bif",
        "convert weather.json w.net",
        "convert coat.json c.bif",
        "convert coat.json c.xml --slices 2",
    ];
    let mut shown = String::new();
    for line in lines {
        let (_, out, notes) = folder.run(line, "");
        shown += &format!("$ bn {line}\n{out}{notes}");
    }
    insta::assert_snapshot!(shown);
}
