use std::fs;
use std::path::Path;
use std::process::Command;

const NETWORK: &str = "// Checked in May.
variable Age { type discrete [ 2 ] { <5, 5+ }; }
variable Sick { type discrete [ 2 ] { yes, no }; }
probability ( Age ) { table 0.25, 0.75; }
probability ( Sick | Age ) { (<5) 0.5, 0.5; (5+) 0.1, 0.9; }
";

fn convert(folder: &Path, output: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bn"));
    let done = command.current_dir(folder).args(["convert", "net.bif", output]).output().unwrap();
    format!(
        "$ bn convert net.bif {output}\n{}[{}]\n",
        String::from_utf8_lossy(&done.stderr),
        done.status.code().unwrap()
    )
}

#[test]
fn it_says_what_changed_and_loses_no_original() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.bif"), NETWORK).unwrap();
    let outputs = ["net.xml", "net.xdsl", "net.uai", "net.dot", "net.dne", "net.bif", "net.bif"];
    insta::assert_snapshot!(outputs.map(|output| convert(folder.path(), output)).concat());
    assert_eq!(fs::read_to_string(folder.path().join("net.bif.orig")).unwrap(), NETWORK);
    assert!(!folder.path().join("net.dne").exists());
}
