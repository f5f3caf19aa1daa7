//! `bn predict` and `bn sample` on the example network.

use std::fs;
use std::process::Stdio;

use crate::folder::{Folder, rounded};

#[test]
fn answers_and_refusals() {
    let typo = "Crema,Beans\nthin,stale\nthinn,fresh\nthick,fresh\n";
    let transcript = [
        ("predict NET - -t Beans", "id,Crema,Beans\na,thin,stale\nb,,stale\nc,thick,\n"),
        ("predict NET in.csv", "Beans,Grind,Flow\nstale,coarse,slow\nstale,coarse,fast\n"),
        ("predict NET - -t Beans", "=id,Crema\n@a,thin\n-5,thin\n\"b,\"\"c\",thin\n''=d,thin\n"),
        ("predict NET - -t Beans", "Crema\n"),
        ("predict NET in.csv -t Beans", typo),
        ("predict NET in.csv -t Beans --keep-going", typo),
        ("predict NET -", "id,Creme\n1,thin\n"),
        ("predict NET -", "crema,CREMA\nthin,thin\n"),
        ("predict NET -", "Crema,log_likelihood\nthin,0\n"),
        ("predict NET - -t Bean", "Crema\nthin\n"),
        ("predict NET - --fill", "id,taste,Flow,Beans\na,Sour,,\nb,,NA,\nc,good,slow,stale\n"),
        ("predict NET - --fill", "Beans,Grind,Flow,Taste\nstale,coarse,slow,\nstale,coarse,,\n"),
        ("predict NET - --fill --keep-going", "Crema,Beans\nthinn,\nthin,\n"),
        ("predict NET - --fill", typo),
        ("predict NET - --fill", "Crema\n"),
        ("sample NET -n 3 --do Flow=slow", ""),
        ("sample NET -n 3 -e Taste=sour", ""),
        ("sample NET -n 1000000000000 -e Beans=stale -e Grind=coarse -e Flow=slow", ""),
        ("sample NET -n 3", ""),
        ("sample NET -n 0", ""),
        ("sample NET -n 3 -o out.xlsx", ""),
    ]
    .map(|(line, input)| {
        let (status, out, notes) = Folder::new().run(line, input);
        format!("$ bn {line}\n{input}[out]\n{}[notes]\n{notes}[exit {status}]\n\n", rounded(&out))
    });
    insta::assert_snapshot!(transcript.concat());
}

#[test]
fn a_spreadsheets_file_reads_like_a_clean_one() {
    let answer = |input| Folder::new().output("predict NET - -t Beans", input);
    let saved = "\u{feff}id;CREMA ;flow\r\na;Thin;NA\r\n\r\nb;thick;fast\r\n";
    assert_eq!(answer(saved), answer("id,Crema,Flow\na,thin,\nb,thick,fast\n"));
}

#[test]
fn many_blocks_keep_their_rows_for_any_threads() {
    let folder = Folder::new();
    let [one, three] = [1, 3].map(|threads| {
        let sample = folder.output(&format!("sample NET -n 40000 --threads {threads}"), "");
        let cases: String =
            sample.lines().zip(0..).map(|(row, i)| format!("{i},{row}\n")).collect();
        (folder.run(&format!("predict NET - -t Flow --threads {threads}"), &cases), sample)
    });
    assert!(one == three);
    let ((_, answers, _), sample) = one;
    assert_eq!(answers.lines().count(), 40_001);
    let mut first_answers = std::collections::HashMap::new();
    for (i, (row, case)) in answers.lines().zip(sample.lines()).enumerate() {
        let (id, answer) = row.split_once(',').unwrap();
        assert_eq!(id, i.to_string());
        assert_eq!(*first_answers.entry(case).or_insert(rounded(answer)), rounded(answer));
    }
}

#[test]
fn a_late_fault_leaves_no_file() {
    let folder = Folder::new();
    let cases = format!("Crema\n{}foamy\n", "thin\n".repeat(50_000));
    for name in ["out.csv", "out.csv.gz", "out.parquet"] {
        let (status, _, notes) = folder.run(&format!("predict NET - -o {name}"), &cases);
        assert!(status == 1 && notes.contains("line 50002"), "{notes}");
        let files = fs::read_dir(folder.path("")).unwrap().flatten().map(|file| file.file_name());
        assert_eq!(Vec::from_iter(files.filter(|name| name != "docs")), ["in.csv"]);
    }
}

#[test]
fn every_format_holds_the_same_sample() {
    let folder = Folder::new();
    let [csv, others @ ..] = ["s.csv", "s.csv.gz", "s.parquet"].map(|name| {
        folder.output(&format!("sample NET -n 500 --seed 3 -o {name}"), "");
        rounded(&folder.output(&format!("predict NET {name} -t Taste"), ""))
    });
    assert_eq!(csv.lines().count(), 501);
    assert!(others.iter().all(|other| *other == csv));
}

#[test]
fn a_closed_pipe_ends_an_endless_sample_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("sample NET -n 1000000000000");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let run = child.wait_with_output().unwrap();
    assert!(run.status.success() && run.stderr.is_empty());
}

#[test]
fn samples_follow_the_findings() {
    let folder = Folder::new();
    let stale = |findings: &str| {
        let sample = |threads| {
            folder.output(&format!("sample NET -n 20000 {findings} --threads {threads}"), "")
        };
        let rows = sample(1);
        assert_eq!(rows, sample(3));
        rows.matches("stale").count() as f64 / 20_000.0
    };
    let seen = 0.3 * 0.51 / (0.3 * 0.51 + 0.7 * 0.192);
    for (findings, expected) in [
        ("--do Flow=fast", 0.3),
        ("-e Flow=fast", seen),
        ("--do Flow=fast --likelihood Beans=3,7", 0.5),
    ] {
        assert!((stale(findings) - expected).abs() < 0.015, "{findings}");
    }
}

#[test]
fn filling_gives_each_rows_marginal_map_on_any_number_of_threads() {
    let folder = Folder::new();
    let rows = ["sour,,", ",,stale", "bitter,thin,"];
    let input = format!("Taste,Crema,Beans\n{}", rows.map(|row| format!("{row}\n")).concat());
    let input = input.clone() + &input.split_once('\n').unwrap().1.repeat(500);
    let fill =
        |threads| folder.output(&format!("predict NET - --fill --threads {threads}"), &input);
    let filled = fill(1);
    assert_eq!(filled, fill(3));

    let names = ["Taste", "Crema", "Beans"];
    for (at, row) in rows.iter().enumerate() {
        let given = names.iter().zip(row.split(',')).filter(|(_, state)| !state.is_empty());
        let findings: String = given.map(|(name, state)| format!(" -e {name}={state}")).collect();
        let line = format!("mpe NET -t Taste -t Crema -t Beans --json{findings}");
        let best: serde_json::Value = serde_json::from_str(&folder.output(&line, "")).unwrap();
        let states = names.map(|name| best["assignment"][name].as_str().unwrap()).join(",");
        let expected = rounded(&format!("{states},{}", best["log_probability"]));
        let found = filled.lines().skip(1 + at).step_by(rows.len());
        assert_eq!(found.filter(|&line| rounded(line) == expected).count(), 501, "{row}");
    }
}

#[test]
fn an_input_that_is_replaced_is_kept() {
    let folder = Folder::new();
    let copy = || folder.read("in.csv.orig");
    assert_eq!(folder.run("predict NET in.csv -o in.csv", "Taste\nsalty\n").0, 1);
    assert_eq!(copy(), None);
    folder.output("predict NET in.csv -o ./in.csv", "Taste\nsour\n");
    assert_eq!(copy().as_deref(), Some("Taste\nsour\n"));
}

#[test]
fn a_long_name_is_cut_short() {
    let table = format!("Taste\n{}\n", "é".repeat(5000));
    let (_, _, notes) = Folder::new().run("predict NET in.csv", &table);
    assert!(notes.len() < 600 && notes.contains("é…`; did you mean"), "{notes}");
}
