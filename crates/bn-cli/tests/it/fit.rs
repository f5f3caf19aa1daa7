//! `bn fit`.

use crate::folder::Folder;

const FILES: [(&str, &str); 9] = [
    ("graph.txt", "rain -- wet\n"),
    ("class.txt", "kind -> rain\nkind -> wet\n"),
    ("mixed.txt", "rain -> mm\n"),
    ("backwards.txt", "mm -> rain\n"),
    (
        "net.bif",
        "variable rain { type discrete [ 3 ] { no, yes, hail }; }
         variable wet { type discrete [ 2 ] { no, yes }; }
         probability ( rain ) { table 1, 0, 0; }
         probability ( wet | rain ) { (no) 1, 0; (yes) 1, 0; (hail) 1, 0; }",
    ),
    (
        "days.csv",
        "Rain,wet,mm\nno,no,0.1\nno,no,0.3\n,,\nno,yes,0.2\nyes,yes,4\nyes,yes,7.5\nyes,yes,5\n",
    ),
    ("gaps.csv", "rain,wet\nno,no\nno,?\n,yes\nyes,yes\n"),
    ("slip.csv", "rain,wet\nno,no\nyse,no\n"),
    ("empty.csv", "rain,wet\n"),
];

#[test]
fn it_fits_and_says_what_it_decided() {
    insta::assert_snapshot!(Folder::with(&FILES).transcript(&[
        "fit graph.txt days.csv -o out.bif",
        "fit backwards.txt days.csv -o cut.json",
        "fit graph.txt days.csv --folds 3 -t wet",
        "fit net.bif days.csv --pseudocount 0 -o out.bif",
        "query out.bif --do rain=hail",
        "fit net.bif gaps.csv -o net.bif",
        "fit class.txt days.csv --hidden kind=2 -o out.json",
        "fit mixed.txt days.csv -o out.json",
        "query out.json -e rain=yes",
        "fit backwards.txt days.csv --bin mm=2 -o out.bif",
        "query out.bif -e rain=yes",
    ]));
}

#[test]
fn it_refuses_with_the_cause() {
    insta::assert_snapshot!(Folder::with(&FILES).transcript(&[
        "fit class.txt days.csv -o out.bif",
        "fit net.bif slip.csv -o out.bif",
        "fit net.bif empty.csv -o out.bif",
        "fit graph.txt empty.csv -o out.bif",
        "fit net.bif gaps.csv --folds 5",
        "fit net.bif gaps.csv --folds 2 -t wt",
        "fit net.bif gaps.csv -o out.csv",
    ]));
}

#[test]
fn a_pipe_is_read_more_than_once() {
    let folder = Folder::with(&FILES);
    let fit = |data| folder.output(&format!("fit graph.txt {data} --folds 3"), FILES[5].1);
    assert_eq!(fit("-"), fit("days.csv"));
}

#[test]
fn a_binned_network_reads_numbers() {
    let rows = ["-3;no", "-2,5;no", "1;no", "2;yes", "29,9;yes", "40,1;yes", "NA;no"];
    let table = format!("mm;rain\n{}\n", rows.join("\n"));
    let folder = Folder::with(&[("g.txt", "mm -> rain\n"), ("t.csv", &table)]);
    insta::assert_snapshot!(folder.transcript(&[
        "fit g.txt t.csv --bin mm=3 -o out.json",
        "query out.json -t mm",
        "query out.json -e mm=1e9",
        "fit out.json t.csv -o again.json",
        "query again.json -e mm=-0.5",
    ]));
}

#[test]
fn an_effect_that_rests_on_a_guess_is_refused() {
    insta::assert_snapshot!(Folder::new().transcript(&[
        "learn docs/examples/patients.csv -o graph.txt",
        "fit graph.txt docs/examples/patients.csv -o net.json",
        "query net.json -t Recovered --do Treatment=drug",
        "sample net.json -n 1 --do Treatment=drug",
        "query net.json -t Age --do Recovered=yes",
    ]));
}
