//! The commands on an influence diagram.

use crate::folder::Folder;

#[test]
fn answers_and_refusals() {
    let folder = Folder::with(&[
        ("orchard.xdsl", include_str!("../../../../docs/examples/orchard.xdsl")),
        ("early.csv", "Forecast\ncold\n"),
        ("mixed.csv", "Buy,Forecast\nyes,cold\n,mild\nmaybe,cold\n,\n,cold\n"),
    ]);
    let transcript = folder.transcript(&[
        "decide orchard.xdsl --limited-memory --top 1",
        "decide orchard.xdsl -e Buy=yes -e Forecast=cold",
        "decide orchard.xdsl -e Forecast=cold",
        "decide orchard.xdsl -e Buy=no -e Forecast=cold",
        "decide orchard.xdsl --likelihood Buy=1,2",
        "decide NET",
        "query orchard.xdsl -t Heat --families",
        "mpe orchard.xdsl -e Frost=yes",
        "why orchard.xdsl -t Blossom -e Sky=clear --do Buy=yes",
        "sample orchard.xdsl -n 3",
        "next orchard.xdsl -t Heat --cost Frost=100",
        "next orchard.xdsl -t Buy --do Buy=no",
        "sensitivity orchard.xdsl -t Heat --do Buy=yes --vary Frost",
        "sensitivity orchard.xdsl -t Heat",
        "sensitivity orchard.xdsl -t Blossom=lost --top 1",
        "predict orchard.xdsl early.csv",
        "predict orchard.xdsl mixed.csv --keep-going",
        "predict orchard.xdsl early.csv -t Frost",
        "predict orchard.xdsl early.csv --fill",
        "predict orchard.xdsl early.csv --smooth",
        "predict orchard.xdsl early.csv --plot beliefs.svg",
    ]);
    insta::assert_snapshot!(transcript);
}

#[test]
fn json_has_every_row() {
    let found = Folder::new().json("decide docs/examples/orchard.xdsl");
    let rows = found["policies"]["Heat"]["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 6);
    // The strategy avoids the first row, in which no forecast is bought.
    assert_eq!(rows[0]["probability"], 0.0);
    assert!((rows[0]["expected_utility"]["no"].as_f64().unwrap() - 840.0).abs() < 1e-9);
    assert_eq!(rows.iter().filter(|row| row["choice"].is_null()).count(), 3);
    assert!((found["expected_utility"].as_f64().unwrap() - 891.0).abs() < 1e-9);
}

#[test]
fn a_recommendation_can_assume_limited_memory() {
    // A player is paid for guessing a coin that only an earlier decision is shown.
    let diagram = r#"{"format": "bn", "version": 3, "variables": [
        {"name": "Day", "states": ["odd", "even"], "table": [[0.5, 0.5]]},
        {"name": "Play", "states": ["no", "yes"], "decision": true},
        {"name": "Coin", "states": ["heads", "tails"], "table": [[0.5, 0.5]]},
        {"name": "Look", "states": ["no", "yes"], "parents": ["Play", "Coin"], "decision": true},
        {"name": "Guess", "states": ["heads", "tails"], "decision": true}],
      "utilities": [{"name": "Pay", "parents": ["Play", "Coin", "Guess"],
        "values": [1, 1, 1, 1, 4, -4, -4, 4]}]}"#;
    let folder = Folder::with(&[("coin.json", diagram)]);
    let advice = |options: &str| {
        let out = folder.output(&format!("predict coin.json in.csv{options}"), "Day\nodd\n");
        let cells = Vec::from_iter(out.lines().nth(1).unwrap().split(','));
        (cells[0].to_owned(), cells[2].parse::<f64>().unwrap())
    };
    assert_eq!(advice(""), ("yes".into(), 4.0));
    assert_eq!(advice(" --limited-memory"), ("no".into(), 0.0));
}

#[test]
fn a_search_among_too_many_forgetful_decisions_is_refused() {
    let hidden_state = r#"{"format": "bn", "version": 3, "dynamic": {}, "variables": [
        {"name": "State@0", "states": ["a", "b"], "table": [[0.5, 0.5]]},
        {"name": "Act@0", "states": ["a", "b"], "decision": true},
        {"name": "State@1", "states": ["a", "b"], "parents": ["State@0", "Act@0"],
         "table": [[0.9, 0.1], [0.4, 0.6], [0.3, 0.7], [0.2, 0.8]]},
        {"name": "Act@1", "states": ["a", "b"], "decision": true}],
        "utilities": [{"name": "Gain@1", "parents": ["State@1", "Act@1"], "values": [1, 0, -1, 3]}]}"#;
    let folder = Folder::with(&[("long.json", hidden_state)]);
    let (status, _, message) = folder.run("decide long.json --slices 2001 --limited-memory", "");
    assert_eq!(status, 1);
    assert!(message.contains("at most 2000 open decisions"), "{message}");
}
