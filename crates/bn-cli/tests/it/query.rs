//! `bn query`, `bn mpe` and `bn info` on the example network.

use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const NETWORK: &str = "docs/examples/espresso.bif";

/// The exit status, and standard output followed by standard error.
fn bn<'a>(args: impl IntoIterator<Item = &'a str>) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bn"));
    let run = command.args(args).current_dir(ROOT).env_remove("CLICOLOR_FORCE").output().unwrap();
    (run.status.code().unwrap(), String::from_utf8([run.stdout, run.stderr].concat()).unwrap())
}

fn transcript(lines: &[&str]) -> String {
    let run = |line: &&str| {
        let (status, text) = bn(line.replace("NET", NETWORK).split(' '));
        format!("$ bn {line}\n{text}[exit {status}]\n\n")
    };
    lines.iter().map(run).collect()
}

fn json(line: &str) -> serde_json::Value {
    let (_, text) = bn(line.replace("NET", NETWORK).split(' ').chain(["--json"]));
    serde_json::from_str(&text).expect(&text)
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
    let lines = [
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
    ];
    insta::assert_snapshot!(transcript(&lines));
}

#[test]
fn questions_beyond_marginals() {
    let lines = [
        "query NET -t Crema -t Beans --joint -e Taste=sour",
        "query NET -t Flow -t Beans --family --do Flow=fast",
        "query NET -t Beans --likelihood Beans=0.2,0.8",
        "mpe NET -e Taste=sour",
        "mpe NET -e Taste=sour -t Grind -t Beans",
        "mpe NET -e Beans=stale -e Grind=coarse -e Flow=slow",
        "mpe NET --engine loopy",
        "query NET --do Flow=fast -e Flow=slow",
        "query NET --likelihood Beans",
        "query NET --likelihood Beans=1",
        "query NET --likelihood Beans=1,x",
        "query NET --likelihood Beans=1,NaN",
        "query NET --likelihood Beans=0,0",
    ];
    insta::assert_snapshot!(transcript(&lines));
}

#[test]
fn engines_say_what_they_did() {
    let lines = [
        "query NET -t Beans -e Crema=thin --engine cutset",
        "query NET -t Beans -e Crema=thin --engine loopy",
        "query NET -t Beans -e Crema=thin --engine loopy --damping 0.5 --max-iterations 2",
        "query NET -t Beans -e Crema=thin --engine sampling",
        "query NET -t Beans -e Crema=thin --engine sampling --samples 20 --seed 3",
        "query NET --engine loopy --damping 1",
        "query NET --engine sampling --samples 0",
        "query NET --damping 0.5",
        "query NET --samples 10",
        "query NET --memory 8",
    ];
    insta::assert_snapshot!(transcript(&lines));
}

#[test]
fn json_has_the_joint_and_the_quality_of_an_approximation() {
    let joint = json("query NET -t Grind -t Beans -t Grind --joint --do Flow=fast");
    assert!((joint["joint"]["right"]["stale"].as_f64().unwrap() - 0.6 * 0.3).abs() < 1e-12);
    assert_eq!((&joint["exact"], &joint["log_likelihood"]), (&true.into(), &0.0.into()));

    let best = json("mpe NET -e Beans=stale -t Flow");
    assert_eq!(best["assignment"], serde_json::json!({"Flow": "fast"}));
    assert!((best["log_probability"].as_f64().unwrap() - (0.3 * 0.51_f64).ln()).abs() < 1e-12);

    let loopy = json("query NET -e Crema=thin --engine loopy --max-iterations 1");
    assert_eq!((&loopy["exact"], &loopy["converged"]), (&false.into(), &false.into()));
    assert_eq!(loopy["iterations"], 1);

    let sampled = json("query NET --engine sampling --samples 10000");
    let error = sampled["standard_errors"]["Beans"]["stale"].as_f64().unwrap();
    assert!((error / (0.21_f64 / 1e4).sqrt() - 1.0).abs() < 0.05);
    assert!((sampled["effective_samples"].as_f64().unwrap() - 1e4).abs() < 1e-6);
    assert_eq!(sampled["exact"], false);
}

#[test]
fn the_help_says_that_a_likelihood_does_not_fix_the_marginal() {
    assert!(bn(["query", "--help"]).1.contains("does not fix the marginal"));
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
