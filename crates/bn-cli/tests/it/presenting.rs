//! `bn scenarios`, `bn strength`, `bn report`, tornados, and interventions in `bn predict`.

use crate::folder::{Folder, ROOT, rounded};

const CASES: &str =
    "case,Taste,Flow,do(Flow)\nseen,,fast,\nforced,,,fast\nboth,sour|bitter,fast,fast\nnone,,,\n";

#[test]
fn scenarios_stand_side_by_side() {
    let folder = Folder::with(&[("cases.csv", CASES), ("typo.csv", "case,Tast,Flow\na,sour,\n")]);
    insta::assert_snapshot!(folder.transcript(&[
        "scenarios NET -t Beans --scenarios cases.csv",
        "scenarios NET -t Beans -e Taste=sour -s Other:Taste!=sour -s Mixed:likelihood(Crema)=1,3,do(Flow=fast)",
        "scenarios docs/examples/greenhouse.json -t Sky -t Sensor -s Inside=25 -s do(Inside=25)",
        "scenarios docs/examples/orchard.xdsl -t Heat -s Blind:Buy=no -s Mild:do(Frost=no)",
        "scenarios docs/examples/pump.xdsl --slices 3 -t Seal@2 -s Mended:do(Seal@1=sound)",
        "scenarios NET",
        "scenarios NET -s a:Taste=sour -s a:Taste=good",
        "scenarios NET -s a:Tast=sour",
        "scenarios NET -s a:Beans=stale,Grind=coarse,Flow=slow",
        "scenarios NET --scenarios typo.csv",
    ]));
}

#[test]
fn a_table_of_scenarios_may_be_as_a_spreadsheet_saves_it() {
    let answer = |table| Folder::new().output("scenarios NET --scenarios in.csv", table);
    let clean = answer("name,Flow\nQuick,fast\nSlow,slow\n");
    assert_eq!(answer("Flow,Name\nfast,Quick\nslow,Slow\n"), clean);
    assert_eq!(answer("name,Flow,\nQuick,fast,\n,,\nSlow,slow,\n,,\n,,\n"), clean);
}

#[test]
fn a_column_of_interventions_is_honoured_or_refused() {
    let markov = Folder::new().json("query docs/examples/neighbours.uai");
    let first = markov["marginals"].as_object().unwrap().keys().next().unwrap();
    let folder = Folder::with(&[
        ("cases.csv", CASES),
        ("clash.csv", "Flow,do(Flow)\nslow,fast\n"),
        ("typo.csv", "Taste,do(Flw)\nsour,fast\n"),
        ("set.csv", "id,do(Flow)\n1,slow|fast\n"),
        ("steps.csv", "Floor,do(Seal)\ndry,sound\n"),
        ("choices.csv", "Sky,do(Frost)\nclear,no\n"),
        ("markov.csv", &format!("id,do({first})\n1,0\n")),
    ]);
    let answers = rounded(&folder.output("predict NET cases.csv -t Beans", ""));
    let lenient = folder.output("predict NET cases.csv -t Beans --unknown blank", "");
    assert_eq!(answers, rounded(&lenient));
    let refusals = folder.transcript(&[
        "predict NET clash.csv -o out.csv",
        "predict NET typo.csv",
        "predict NET set.csv -o out.csv",
        "predict NET cases.csv --fill",
        "predict docs/examples/pump.xdsl steps.csv",
        "predict docs/examples/orchard.xdsl choices.csv",
        "predict docs/examples/neighbours.uai markov.csv",
    ]);
    insta::assert_snapshot!(answers + "\n" + &refusals);
}

#[test]
fn a_row_whose_effect_rests_on_a_guess_is_refused_as_a_query_is() {
    let folder = Folder::with(&[
        ("graph.txt", "a -- b\n"),
        ("data.csv", "a,b\nx,x\nx,y\ny,y\ny,y\n"),
        ("cases.csv", "a,do(a)\nx,\n,x\n"),
    ]);
    folder.output("fit graph.txt data.csv -o net.json", "");
    let (_, _, refusal) = folder.run("query net.json --do a=x -t b", "");
    let (status, _, message) = folder.run("predict net.json cases.csv -t b", "");
    assert_eq!(status, 1);
    assert!(
        message.contains(&format!("line 3: {}", refusal.trim_start_matches("error: "))),
        "{message}"
    );
}

#[test]
fn ranges_and_strengths() {
    insta::assert_snapshot!(Folder::new().transcript(&[
        "sensitivity NET -t Beans=stale -e Taste=sour --range 0.05 --top 3",
        "sensitivity NET -t Beans=stale -e Taste=sour --range Grind=50% --range P(Flow=fast|Grind=right,Beans=fresh)=0..1",
        "sensitivity docs/examples/pump.xdsl --slices 4 -t Seal@3=worn -e Floor@2=damp --range 50% --top 2",
        "sensitivity NET -t Beans=stale --range 20",
        "sensitivity NET -t Beans=stale --range 0.4..0.1",
        "sensitivity NET -t Beans=stale --range P(Flow=fast|Beans=fresh)=5%",
        "sensitivity docs/examples/greenhouse.json -t Sky=clear --range Inside=5%",
        "strength docs/examples/greenhouse.json",
        "strength docs/examples/neighbours.uai",
        "draw docs/examples/trial.txt --strength",
        "report NET -o report.pdf",
        "report NET --range 5%",
    ]));
}

#[test]
fn a_folded_dynamic_network_has_widths() {
    let folder = Folder::new();
    folder.output("draw docs/examples/pump.xdsl --strength -o pump.dot", "");
    let dot = folder.read("pump.dot").unwrap();
    assert!(dot.contains("penwidth=4.8") && dot.contains("penwidth=3.0"), "{dot}");
}

#[test]
fn the_manual_shows_the_tornado_that_the_command_draws() {
    let folder = Folder::new();
    folder.output("sensitivity NET -t Beans=stale -e Taste=sour --top 6 -o tornado.svg", "");
    let shown = std::fs::read_to_string(format!("{ROOT}/docs/tornado.svg")).unwrap();
    assert_eq!(folder.read("tornado.svg").unwrap().replace('\r', ""), shown.replace('\r', ""));
}

#[test]
fn a_report_has_every_section() {
    let page = Folder::new()
        .output("report NET -t Beans -e Taste!=good -s Fine:do(Grind=fine) --top 2", "");
    let mut text = page.split_once("<main>").unwrap().1.to_owned();
    while let (Some(start), Some(end)) = (text.find("<svg"), text.find("</svg>")) {
        text.replace_range(start..end + "</svg>".len(), "[image]");
    }
    insta::assert_snapshot!(text);
}

#[test]
fn every_kind_of_model_gets_a_report_in_which_text_stays_text() {
    let marked = "variable \"<i>\" { type discrete [ 2 ] { \"<u>\", b }; } probability ( \"<i>\" ) { table 0.1, 0.9; }";
    let folder = Folder::with(&[("marked.bif", marked)]);
    for model in [
        "marked.bif -t <i>",
        "docs/examples/greenhouse.json -t Sky -t Inside -e Sensor=28",
        "docs/examples/orchard.xdsl -t Blossom -t Heat",
        "docs/examples/neighbours.uai",
        "docs/examples/pump.xdsl --slices 30 -t Seal@9 -e Floor@8=damp",
    ] {
        let page = folder.output(&format!("report {model} --title <script> -s <b>:"), "");
        assert!(page.contains("<svg") && page.contains("<h2>Tables</h2>"), "{model}");
        for markup in ["<script>", "<b>", "<i>", "<u>", "src=", "href="] {
            assert!(!page.contains(markup), "{model} has {markup}");
        }
    }
}

#[test]
fn a_report_too_large_to_open_is_refused_unless_it_shows_a_part() {
    let parents = Vec::from_iter((0..18).map(|number| format!("P{number}")));
    let mut bif = String::from("variable C { type discrete [ 2 ] { a, b }; }\n");
    for name in &parents {
        bif += &format!("variable {name} {{ type discrete [ 2 ] {{ a, b }}; }}\n");
        bif += &format!("probability ( {name} ) {{ table 0.5, 0.5; }}\n");
    }
    bif += &format!("probability ( C | {} ) {{ default 0.5, 0.5; }}", parents.join(", "));
    let folder = Folder::with(&[("wide.bif", bif)]);
    let (status, _, message) = folder.run("report wide.bif --whole", "");
    assert_eq!(status, 1);
    // 2¹⁸ rows of 18 labels and 2 numbers, and 2 numbers for each parent.
    assert!(message.contains("5242916 cells"), "{message}");
    assert!(folder.output("report wide.bif", "").contains("the first 100 of 262144 rows"));
}
