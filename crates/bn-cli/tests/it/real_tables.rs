//! Tables as people have them: untidy, weighted, or from experiments.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::folder::Folder;

const CLINIC: &str = "docs/examples/clinic.csv";

/// A number from 0 to 1 that looks random.
fn noise(row: usize, stream: usize) -> f64 {
    ((row as f64 * 12.9898 + stream as f64 * 78.233).sin() * 43_758.545).rem_euclid(1.0)
}

/// The weighted table `w.csv`, with weights from 0 to 3, and its expanded twin `x.csv`.
fn twins() -> Folder {
    let mut weighted = String::from("size,kind,mass,n\n");
    let mut expanded = String::from("size,kind,mass\n");
    for row in 0..120 {
        let size = 10.0 * noise(row, 0);
        let kind = if size + 4.0 * noise(row, 1) > 7.0 { "big" } else { "small" };
        let mass = format!("{:.2}", 5.0 * f64::from(kind == "big") + 3.0 * noise(row, 2));
        let count = row % 4;
        // A state that only weightless rows have must leave no trace.
        let kind = if count == 0 {
            "ghost"
        } else if row % 11 == 0 {
            ""
        } else {
            kind
        };
        let cells = format!("{size:.2},{kind},{}", if row % 7 == 0 { "" } else { &mass });
        writeln!(weighted, "{cells},{count}").unwrap();
        expanded += &format!("{cells}\n").repeat(count);
    }
    let graph = "size -> kind -> mass\n".to_owned();
    Folder::with(&[("w.csv", weighted), ("x.csv", expanded), ("g.txt", graph)])
}

#[track_caller]
fn assert_close(own: &Value, other: &Value) {
    match (own, other) {
        (Value::Number(a), Value::Number(b)) => {
            let difference = a.as_f64().unwrap() - b.as_f64().unwrap();
            assert!(difference.abs() < 1e-7, "{a} is not {b}");
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_close(a, b));
        }
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            a.iter().for_each(|(key, a)| assert_close(a, &b[key]));
        }
        _ => assert_eq!(own, other),
    }
}

fn stored(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name).unwrap()).unwrap()
}

#[test]
fn a_weighted_table_equals_its_expanded_twin() {
    let folder = twins();
    for command in
        ["learn T", "learn T --bin size=4", "score g.txt T", "fit g.txt T --folds 3 -t kind"]
    {
        let weighted = folder.json(&command.replace('T', "w.csv --weights n"));
        assert_close(&weighted, &folder.json(&command.replace('T', "x.csv")));
    }
    // A graph's table is held whole, and a network's is streamed.
    for model in ["g.txt", "x.json"] {
        folder.output(&format!("fit {model} w.csv --weights n --unknown blank -o w.json"), "");
        folder.output(&format!("fit {model} x.csv -o x.json"), "");
        assert_close(&stored(&folder, "w.json"), &stored(&folder, "x.json"));
    }
    let scores = |table| {
        let (_, _, notes) =
            folder.run(&format!("predict x.json {table} -t kind --unknown blank"), "");
        notes.lines().find(|line| line.contains("accuracy")).unwrap().to_owned()
    };
    assert_eq!(scores("w.csv --weights n"), scores("x.csv"));
}

#[test]
fn a_forced_cell_says_nothing_of_its_own_table_or_its_parents() {
    // Had the last two rows been observed, `b` would have told that their `a` is `y`.
    let table = "a,b,did\ny,y,\nn,n,none\nn,n,\nn,n,\nn,y,b\n,y,b\n,y,B\n";
    let folder = Folder::with(&[("t.csv", table), ("g.txt", "a -> b\n")]);
    for model in ["g.txt", "n.json"] {
        let fit = "t.csv --intervened did --pseudocount 0 --tolerance 1e-14 -o n.json";
        let report = folder.json(&format!("fit {model} {fit}"));
        assert_close(&report["log_likelihood"], &json!(0.2_f64.ln() + 4.0 * 0.8_f64.ln()));
        assert_close(&folder.json("query n.json")["marginals"]["b"]["y"], &json!(0.2));
    }
}

#[test]
fn the_graph_carries_types_and_cuts_to_the_fit() {
    let folder = Folder::new();
    folder.output(&format!("learn {CLINIC} --bin Age=4 -o g.txt --fit direct.json"), "");
    folder.output("complete g.txt -o g.json", "");
    let graph = stored(&folder, "g.json");
    assert_eq!(graph["cuts"]["Age"].as_array().unwrap().len(), 3);
    assert_eq!(graph["continuous"], json!(["Pressure"]));
    assert_eq!(folder.json("extend g.json")["cuts"], graph["cuts"]);
    folder.output(&format!("fit g.json {CLINIC} -o later.json"), "");
    let ages = |net: &str| folder.json(&format!("query {net} -t Age"))["marginals"]["Age"].clone();
    assert_eq!(ages("later.json").as_object().unwrap().len(), 4);
    let states = |net| Vec::from_iter(ages(net).as_object().unwrap().keys().cloned());
    assert_eq!(states("later.json"), states("direct.json"));
}

#[test]
fn open_edges_are_directed_to_spare_numbers() {
    let folder = twins();
    for graph in ["size -- kind -- mass\n", "mass -- kind -- size\n", "kind -- size -- mass\n"] {
        std::fs::write(folder.path("g.txt"), graph).unwrap();
        let (status, _, notes) = folder.run("fit g.txt x.csv -o n.json", "");
        assert!(status == 0 && !notes.contains("are cut"), "{notes}");
    }
}

#[test]
fn a_number_that_is_constant_in_a_stratum_keeps_its_mean() {
    let table = "smokes,packs,cough\nno,0,1.5\nno,0,2.5\nno,0,2\nyes,1.5,4\nyes,2,6\nyes,4,7\n";
    let graph = "smokes -> packs -> cough\nsmokes -> cough\n";
    let folder = Folder::with(&[("t.csv", table), ("g.txt", graph)]);
    folder.output("fit g.txt t.csv -o n.json", "");
    let means = folder.output("predict n.json -", "smokes\nno\n");
    let rows = Vec::from_iter(means.lines().map(|line| Vec::from_iter(line.split(','))));
    for (name, mean) in [("mean(packs)", 0.0), ("mean(cough)", 2.0)] {
        let at = rows[0].iter().position(|&heading| heading == name).unwrap();
        assert_close(&rows[1][at].parse().unwrap(), &json!(mean));
    }
}

#[test]
fn a_sum_is_left_out_wherever_it_stands() {
    for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
        let mut table = order.map(|at| ["width", "height", "sum"][at]).join(",");
        for row in 0..100 {
            let cells = [noise(row, 0), noise(row, 1), noise(row, 0) + noise(row, 1)];
            write!(table, "\n{}", order.map(|at| cells[at].to_string()).join(",")).unwrap();
        }
        let (_, _, notes) = Folder::new().run("learn -", &table);
        assert!(notes.contains("left out `sum`"), "{notes}");
    }
}

#[test]
fn a_counter_is_an_id_unless_a_number_follows_it() {
    for (slope, nodes) in [(0.0, json!(["growth"])), (0.1, json!(["day", "growth"]))] {
        let mut table = String::from("day,growth\n");
        for day in 0..100 {
            writeln!(table, "{day},{}", slope * day as f64 + noise(day, 0)).unwrap();
        }
        assert_eq!(Folder::with(&[("t.csv", table)]).json("learn t.csv")["nodes"], nodes);
    }
}

#[test]
fn notes_and_refusals() {
    let files = [
        ("t.csv", "a,b,n,minus,gap,did\nx,y,2,1,1,\nz,y,1,-1,,c\nx,w,1,1,1,a\n"),
        ("triangle.txt", "90\nA B C\n1.0\n .6 1.0\n .2 .1 1.0\n"),
        ("square.csv", ",A,B,C\nA,1,0.62,0.25\nB,0.62,1,0.09\nC,0.25,0.09,1\n"),
        ("falling.txt", "a [cuts 2 1]\n"),
        ("twice.txt", "a [discrete]\na [continuous]\n"),
        ("typed.txt", "a -- b\na [exposure, cuts -1 2.5 1e20]\nb [discrete]\n"),
    ];
    insta::assert_snapshot!(Folder::with(&files).transcript(&[
        "learn t.csv --weights count",
        "learn t.csv --weights minus",
        "learn t.csv --weights gap",
        "learn t.csv --weights n --discrete n",
        "learn t.csv --weights n --sequence",
        "learn t.csv --intervened did",
        "learn t.csv --fit net.txt",
        "learn triangle.txt",
        "learn square.csv",
        "complete falling.txt",
        "complete twice.txt",
        "extend typed.txt",
        "convert typed.txt typed.dot",
    ]));
}
