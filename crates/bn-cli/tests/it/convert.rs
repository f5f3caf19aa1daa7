//! `bn convert`.

use crate::folder::Folder;

const NETWORK: &str = "// Checked in May.
variable Age { type discrete [ 2 ] { <5, 5+ }; }
variable Sick { type discrete [ 2 ] { yes, no }; }
probability ( Age ) { table 0.25, 0.75; }
probability ( Sick | Age ) { (<5) 0.5, 0.5; (5+) 0.1, 0.9; }
";

#[test]
fn it_says_what_changed_and_loses_no_original() {
    let folder = Folder::with(&[("net.bif", NETWORK)]);
    let kinds = ["xml", "xdsl", "uai", "dot", "dne", "bif", "bif"];
    let convert = |kind| folder.transcript(&[&format!("convert net.bif net.{kind}")]);
    insta::assert_snapshot!(kinds.map(convert).concat());
    assert_eq!(folder.read("net.bif.orig").as_deref(), Some(NETWORK));
    assert!(!folder.path("net.dne").exists());
}
