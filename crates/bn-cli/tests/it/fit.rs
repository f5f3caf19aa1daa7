use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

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

/// Runs each line in a folder with the files above, and gives what a terminal would show.
fn session(lines: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    FILES.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let show = |line: &&str| {
        let input = fs::File::open(folder.path().join("days.csv")).unwrap();
        let (text, status) = run(folder.path(), line, input.into());
        format!("$ bn {line}\n{text}[{status}]\n")
    };
    lines.iter().map(show).collect()
}

fn run(folder: &Path, line: &str, input: Stdio) -> (String, i32) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bn"));
    let done = command.current_dir(folder).args(line.split(' ')).stdin(input).output().unwrap();
    (String::from_utf8([done.stderr, done.stdout].concat()).unwrap(), done.status.code().unwrap())
}

#[test]
fn it_fits_and_says_what_it_decided() {
    insta::assert_snapshot!(session(&[
        "fit graph.txt days.csv -o out.bif",
        "fit graph.txt - --folds 3 -t wet",
        "fit net.bif days.csv --pseudocount 0 -o out.bif",
        "query out.bif --do rain=hail",
        "fit net.bif gaps.csv -o net.bif",
        "fit class.txt days.csv --hidden kind=2 -o out.json",
        "fit mixed.txt days.csv -o out.json",
        "query out.json -e rain=yes",
    ]));
}

#[test]
fn it_refuses_with_the_cause() {
    insta::assert_snapshot!(session(&[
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
