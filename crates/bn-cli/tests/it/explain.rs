//! `bn next`, `bn why`, `bn sensitivity`, `bn draw` and `bn completions`.

use crate::folder::{Folder, ROOT};

#[test]
fn answers_and_refusals() {
    insta::assert_snapshot!(Folder::new().transcript(&[
        "next NET -t Beans --cost Crema=10 --top 2",
        "next NET -t Beans --cost Crema=0",
        "next NET -t Beans --cost Crema",
        "next docs/examples/greenhouse.json -t Sky",
        "next docs/examples/greenhouse.json -t Inside -e Sky=clear",
        "why NET -t Beans",
        "why NET -t Beans --do Grind=fine --likelihood Crema=1,3 -e Taste=sour",
        "why NET -t Taste -e Beans=stale -e Grind=coarse -e Flow=slow",
        "why docs/examples/greenhouse.json -t Inside -e Sky=clear -e Sensor=28",
        "sensitivity NET -t Beans=stale -e Beans=stale",
        "sensitivity NET -t Flow=slow -e Beans=stale -e Grind=coarse",
        "sensitivity NET -t Beans",
        "sensitivity docs/examples/greenhouse.json -t Inside=3",
        "draw NET -o net.png",
        "draw NET --around Tast",
        "draw docs/examples/trial.txt -e age=old",
    ]));
}

#[test]
fn a_graph_shows_its_rules_and_a_network_its_neighbourhood() {
    let folder = Folder::with(&[("graph.txt", "a -> b -- c\nd -- e\n")]);
    let draw = |line: &str| {
        folder.output(&format!("draw {line} -o out.dot"), "");
        folder.read("out.dot").unwrap()
    };
    insta::assert_snapshot!(
        draw("graph.txt") + &draw("NET --around Taste --radius 1 --do Taste=sour")
    );
}

#[test]
fn a_learned_graph_shows_its_strengths() {
    let folder = Folder::new();
    let [text, json] = ["graph.txt", "graph.json"].map(|name| {
        folder.output(&format!("learn docs/examples/patients.csv --bootstrap 5 -o {name}"), "");
        folder.output(&format!("draw {name}"), "").matches(">1.00<").count()
    });
    assert_eq!((text, json), (4, 4));
}

#[test]
fn the_readme_shows_what_the_command_draws() {
    let shown = std::fs::read_to_string(format!("{ROOT}/docs/espresso.svg")).unwrap();
    let drawn = Folder::new().output("draw NET -e Taste=sour -e Crema=thin", "");
    assert_eq!(drawn.replace('\r', ""), shown.replace('\r', ""));
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().output(&format!("completions {shell}"), "").contains("best-effort"));
    }
}
