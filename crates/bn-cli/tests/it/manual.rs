//! Every `console` block of the README and the docs prints what it shows.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::folder::{Folder, ROOT};

#[test]
fn every_page_shows_what_its_commands_print() {
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().flatten().map(|f| f.path());
    let pages = pages.filter(|path| path.extension() == Some("md".as_ref()));
    let (mut commands, mut faults) = (0, String::new());
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let (text, folder) = (fs::read_to_string(&page).unwrap(), Folder::new());
        let blocks = text.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed = shell(&folder, line);
            if printed.trim_end() != shown.trim_end() {
                faults += &format!("\n{}:\n$ {line}\n{printed}", page.display());
            }
            commands += 1;
        }
    }
    assert!(faults.is_empty(), "these print something else:\n{faults}");
    assert!(commands > 10);
}

fn shell(folder: &Folder, line: &str) -> String {
    let line = line.replace("cargo run -q --release --bin bn --", "bn");
    let script = format!("bn() {{ \"$BN\" \"$@\"; }}; exec 2>&1; {line}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(folder.path(""));
    shell.env("BN", env!("CARGO_BIN_EXE_bn")).env_remove("CLICOLOR_FORCE");
    String::from_utf8(shell.output().unwrap().stdout).unwrap()
}
