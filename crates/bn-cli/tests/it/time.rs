//! The command on a dynamic network.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::folder::Folder;

const PUMP: &str = "docs/examples/pump.xdsl";

fn last_numbers(csv: &str) -> Vec<f64> {
    csv.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn smoothing_agrees_with_a_window() {
    let folder = Folder::new();
    let table = "pump,Floor\nB,flooded\nA,dry\n,\nA,damp\n";
    let line = format!("predict {PUMP} in.csv --sequence pump --smooth -t Seal");
    let smoothed = last_numbers(&folder.output(&line, table));
    let window = folder.json(&format!("query {PUMP} -e Floor@0=dry -e Floor@2=damp"));
    assert_eq!(smoothed.len(), 4);
    for (slice, found) in smoothed[1..].iter().enumerate() {
        let expected = window["marginals"][format!("Seal@{slice}")]["worn"].as_f64().unwrap();
        assert!((found - expected).abs() < 1e-12);
    }
}

#[test]
fn a_pipe_is_answered_row_by_row() {
    let folder = Folder::new();
    let mut command = folder.command(&format!("predict {PUMP} - -t Seal"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    input.write_all(b"Floor\ndry\n").unwrap();
    let mut piped = answers.next().unwrap().unwrap() + "\n";
    piped += &(answers.next().unwrap().unwrap() + "\n");
    input.write_all(b"damp\n").unwrap();
    piped += &(answers.next().unwrap().unwrap() + "\n");
    drop(input);
    assert!(child.wait().unwrap().success());
    let whole = folder.output(&format!("predict {PUMP} in.csv -t Seal"), "Floor\ndry\ndamp\n");
    assert_eq!(last_numbers(&piped).len(), 2);
    for (piped, whole) in last_numbers(&piped).iter().zip(last_numbers(&whole)) {
        assert!((piped - whole).abs() < 1e-12);
    }
}

#[test]
fn bad_steps_are_named() {
    let folder = Folder::new();
    let line = format!("predict {PUMP} in.csv --sequence pump");
    let (status, _, message) = folder.run(&line, "pump,Floor\nA,dry\nB,dry\nA,dry\n");
    assert_eq!(status, 1);
    assert!(message.contains("line 4: the rows of the sequence `A` are scattered"), "{message}");

    let table = "pump,Seal,Floor\nA,,dry\nA,sound,flooded\nA,,dry\nB,,dry\n";
    for mode in ["", " --smooth", " --fill"] {
        let (status, out, notes) = folder.run(&format!("{line}{mode}"), table);
        assert_eq!(status, 0);
        assert!(
            notes.contains("The step on line 3, in the sequence `A`, is impossible"),
            "{notes}"
        );
        assert!(!out.lines().last().unwrap().contains("inf"), "{out}");
    }
}

#[test]
fn a_graph_question_names_a_slice_out_of_range() {
    let line = format!("dsep {PUMP} Floor@0 Floor@4 --given Seal@1 --slices");
    assert!(Folder::new().output(&format!("{line} 5"), "").contains("are d-separated"));
    let (_, _, message) = Folder::new().run(&format!("{line} 4"), "");
    assert!(message.contains("the window has `Floor@0` to `Floor@3`"), "{message}");
}

#[test]
fn only_a_marked_blank_can_end_a_single_column() {
    let steps = |table| {
        let out = Folder::new().output(&format!("predict {PUMP} in.csv -t Seal"), table);
        last_numbers(&out).len()
    };
    assert_eq!(steps("Floor\ndry\n\ndamp\n\n\n"), 3);
    assert_eq!(steps("Floor\ndry\n\ndamp\n\"\"\nNA\n"), 5);
}

#[test]
fn rows_of_separators_below_a_table_are_no_steps_to_learn_from() {
    let folder = Folder::new();
    let days =
        folder.output("sample docs/examples/pump.xdsl -n 200 --sequence pump --steps 20", "");
    let learn = |table: &str| folder.output("learn in.csv --sequence pump", table);
    assert_eq!(learn(&format!("{days},,\n,,\n")), learn(&days));
}
