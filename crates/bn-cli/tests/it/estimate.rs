//! `bn effect` with a table.

use crate::folder::Folder;

const BACK_DOOR: &str = "z -> x\nz -> y\nx -> y\n";
const ASK: &str = "effect g.txt t.csv --treatment x --outcome y";

/// 300 rows of `z,x,y`, from a row's number and three unrelated sequences.
fn table(row: impl Fn(usize, [f64; 3]) -> String) -> String {
    let noise = |at: usize| [1.0, 2.3, 3.9].map(|pace: f64| (pace * at as f64).sin());
    (0..300).fold("z,x,y\n".into(), |text, at| text + &row(at, noise(at)) + "\n")
}

fn ask(graph: &str, table: &str, options: &str) -> serde_json::Value {
    Folder::with(&[("g.txt", graph), ("t.csv", table)]).json(&format!("{ASK}{options}"))
}

fn assert_near(value: &serde_json::Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 0.05, "{value} for {expected}");
}

#[test]
fn rows_that_do_not_overlap_give_no_number() {
    let by_number = table(|_, [z, y, _]| format!("{z},{},{y}", u8::from(z > 0.0)));
    let by_state =
        table(|at, [y, ..]| format!("{},{},{y}", at % 3, u8::from(at % 3 > 0 && at % 2 > 0)));
    for rows in [by_number, by_state] {
        let found = ask(BACK_DOOR, &rows, "");
        assert!(found["estimate"].is_null() && found["bounds"].is_null());
        assert!(found["not_estimated"].as_str().unwrap().contains("do not overlap"));
    }
}

#[test]
fn a_class_gives_bounds_and_the_edges_that_decide() {
    let rows = table(|_, [z, a, b]| format!("{z},{},{}", z + a, 2.0 * (z + a) + z + b));
    let found = ask("z -- x\nz -- y\nx -- y\n", &rows, "");
    assert!(found["estimate"].is_null());
    assert_near(&found["bounds"]["low"], 0.0);
    assert_near(&found["bounds"]["high"], 2.5);
    assert_eq!(found["possibilities"].as_array().unwrap().len(), 3);
    assert_near(&ask("z -> x\nz -- y\nx -- y\n", &rows, "")["bounds"]["high"], 2.0);
}

#[test]
fn the_states_can_be_named() {
    let rows =
        table(|at, [z, y, _]| format!("{z},{},{}", ["a", "b", "c"][at % 3], y + (at % 3) as f64));
    assert_near(&ask(BACK_DOOR, &rows, "")["estimate"], 2.0);
    assert_near(&ask(BACK_DOOR, &rows, " --treated b --control c")["estimate"], -1.0);
}

#[test]
fn a_useless_instrument_is_named() {
    let rows = table(|_, [z, x, y]| format!("{z},{x},{}", x + y));
    let found = ask("z -> x\nx -> y\nx <-> y\n", &rows, " --assume-linear");
    assert!(found["not_estimated"].as_str().unwrap().contains("`z` is too weak"));
}
