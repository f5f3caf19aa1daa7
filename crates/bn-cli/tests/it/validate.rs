//! Judging a network, and choosing one for a target.

use crate::folder::Folder;

const NETWORK: &str = "
variable Ill { type discrete [ 3 ] { no, mild, grave }; }
variable Test { type discrete [ 3 ] { clear, faint, void }; }
variable Ache { type discrete [ 2 ] { no, yes }; }
probability ( Ill ) { table 0.6, 0.3, 0.1; }
probability ( Test | Ill ) { (no) 0.9, 0.1, 0; (mild) 0.3, 0.7, 0; (grave) 0, 1, 0; }
probability ( Ache | Ill ) { (no) 0.8, 0.2; (mild) 0.5, 0.5; (grave) 0.1, 0.9; }";

fn folder() -> Folder {
    Folder::with(&[
        ("ill.bif", NETWORK),
        ("counts.csv", "Ill,Test,n\nno,clear,3\nmild,faint,2\nno,faint,1\ngrave,clear,0\n"),
        ("twin.csv", "Ill,Test\nno,clear\nno,clear\nno,clear\nmild,faint\nmild,faint\nno,faint\n"),
        ("odd.csv", "Ill,Test,Ache\ngrave,clear,no\nno,void,no\n,faint,yes\nno,smudged,no\n"),
        ("blank.csv", "Ill,Test\n,clear\n"),
    ])
}

#[test]
fn reports_and_refusals() {
    insta::assert_snapshot!(folder().transcript(&[
        "validate ill.bif twin.csv -t Ill",
        "validate ill.bif odd.csv -t Ill",
        "validate ill.bif odd.csv -t Ill -t Ache --unknown blank",
        "validate ill.bif twin.csv -t Ache",
        "validate ill.bif blank.csv -t Ill",
        "validate ill.bif twin.csv -t Ill --plot roc.png",
    ]));
}

#[test]
fn a_weighted_table_equals_its_twin() {
    let folder = folder();
    let twin = folder.output("validate ill.bif twin.csv -t Ill --plot twin.svg", "");
    let line = "validate ill.bif counts.csv -t Ill --weights n --plot counts.svg";
    assert_eq!(folder.output(line, ""), twin);
    assert_eq!(folder.read("counts.svg"), folder.read("twin.svg"));
    assert!(folder.read("twin.svg").unwrap().contains("mild (AUC 0.875)"));
}

#[test]
fn an_infinite_loss_is_null() {
    let found = folder().json("validate ill.bif odd.csv -t Ill --unknown blank");
    assert_eq!(found["impossible"], 1);
    let ill = &found["targets"]["Ill"];
    assert!(ill["log_loss"].is_null() && ill["auc"]["mild"].is_null());
    assert_eq!((&ill["rows"], &ill["ruled_out"]), (&2.into(), &1.into()));
}

/// A fruit is ripe in a band of weights, but for every tenth.
fn fruit() -> Folder {
    let mut table = String::from("grams,side,ripe\n");
    for row in 0..120 {
        let grams = 100.5 + f64::from(row * 37 % 120);
        let is_ripe = (140.0..180.0).contains(&grams) != (row % 10 == 0);
        let side = if row % 17 == 0 { "" } else { ["north", "south"][row as usize / 7 % 2] };
        table += &format!("{grams},{side},{is_ripe}\n");
    }
    let new = "grams,ripe\n150,true\n171,true\n104,false\n".to_owned();
    Folder::with(&[("fruit.csv", table), ("new.csv", new)])
}

#[test]
fn choices_and_refusals() {
    insta::assert_snapshot!(fruit().transcript(&[
        "learn fruit.csv --target ripe --folds 2",
        "learn fruit.csv --target grams --fit grams.json",
        "validate grams.json new.csv -t grams",
        "learn fruit.csv --bin grams=ripe --folds 3",
        "learn fruit.csv --target rip",
        "learn fruit.csv --target ripe --ignore ripe",
        "learn fruit.csv --target ripe --folds 500",
    ]));
}

#[test]
fn a_plain_fit_keeps_the_chosen_cut_points() {
    let folder = fruit();
    folder.output("learn fruit.csv --target ripe -o graph.txt", "");
    folder.output("fit graph.txt fruit.csv -o net.json", "");
    let found = folder.json("validate net.json fruit.csv -t ripe");
    assert!(found["targets"]["ripe"]["accuracy"].as_f64().unwrap() > 0.87);
    let (status, _, said) = folder.run("fit graph.txt fruit.csv --bin grams=ripe --folds 3", "");
    assert!(status != 0 && said.contains("would have seen every fold"));
}
