//! `bn query` and `bn info` on the example network.

use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const NETWORK: &str = "docs/examples/espresso.bif";

/// The exit status, and standard output followed by standard error.
fn bn<'a>(args: impl IntoIterator<Item = &'a str>) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bn"));
    let run = command.args(args).current_dir(ROOT).env_remove("CLICOLOR_FORCE").output().unwrap();
    (run.status.code().unwrap(), String::from_utf8([run.stdout, run.stderr].concat()).unwrap())
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = std::fs::read_to_string(format!("{ROOT}/README.md")).unwrap().replace('\r', "");
    let example = readme.split_once("$ cargo run -q --release --bin bn -- ").unwrap().1;
    let (command, shown) = example.split_once("```").unwrap().0.split_once('\n').unwrap();
    assert_eq!(bn(command.split(' ')), (0, shown.to_owned()));
}

#[test]
fn answers_and_refusals() {
    let transcript = [
        "query NET -t Flow -t Taste -e Taste=sour --family",
        "info NET",
        "query NET -e Tast=sour",
        "query NET -e Taste=sweet",
        "query NET -e Taste",
        "query NET -e Taste=sour -e Taste=good",
        "query NET -e Beans=stale -e Grind=coarse -e Flow=slow -e Taste=sour",
        "query NET --engine polytree",
        "query NET --evidence NET",
        "query NET -o answer.bif",
    ]
    .map(|line| {
        let (status, text) = bn(line.replace("NET", NETWORK).split(' '));
        format!("$ bn {line}\n{text}[exit {status}]\n\n")
    });
    insta::assert_snapshot!(transcript.concat());
}

#[test]
fn an_output_file_is_replaced_only_by_an_answer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("answer.json");
    let query = |finding| bn(["query", NETWORK, "-e", finding, "-o", path.to_str().unwrap()]).0;
    assert_eq!((query("Beans=stale"), query("Beans=mouldy")), (0, 1));
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert!((json["log_likelihood"].as_f64().unwrap() - 0.3_f64.ln()).abs() < 1e-12);
    assert!((json["marginals"]["Flow"]["fast"].as_f64().unwrap() - 0.51).abs() < 1e-12);
    assert!(json["marginals"].get("Beans").is_none());
}
