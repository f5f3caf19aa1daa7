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
        "fit backwards.txt days.csv -o out.json",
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
