//! The commands on an influence diagram.

use crate::folder::Folder;

#[test]
fn answers_and_refusals() {
    let folder = Folder::with(&[
        ("orchard.xdsl", include_str!("../../../../docs/examples/orchard.xdsl")),
        ("early.csv", "Forecast\ncold\n"),
    ]);
    insta::assert_snapshot!(folder.transcript(&[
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
        "predict orchard.xdsl early.csv -t Frost",
        "predict orchard.xdsl early.csv --fill",
    ]));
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
