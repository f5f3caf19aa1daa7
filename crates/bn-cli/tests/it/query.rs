//! `bn query`, `bn mpe` and `bn info` on the example network.

use crate::folder::Folder;

fn transcript(lines: &[&str]) -> String {
    Folder::new().transcript(lines)
}

fn json(line: &str) -> serde_json::Value {
    Folder::new().json(line)
}

#[test]
fn answers_and_refusals() {
    let lines = [
        "query NET -t Flow -t Taste -e Taste=sour --families",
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
        "query NET -t Flow -t Beans --families --do Flow=fast",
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
    assert!(Folder::new().output("query --help", "").contains("does not fix the marginal"));
}

#[test]
fn an_output_file_is_replaced_only_by_an_answer() {
    let folder = Folder::new();
    let query = |finding| folder.run(&format!("query NET -e {finding} -o answer.json"), "").0;
    assert_eq!((query("Beans=stale"), query("Beans=mouldy")), (0, 1));
    let json: serde_json::Value =
        serde_json::from_str(&folder.read("answer.json").unwrap()).unwrap();
    assert!((json["log_likelihood"].as_f64().unwrap() - 0.3_f64.ln()).abs() < 1e-12);
    assert!((json["marginals"]["Flow"]["fast"].as_f64().unwrap() - 0.51).abs() < 1e-12);
    assert!(json["marginals"].get("Beans").is_none());
}
