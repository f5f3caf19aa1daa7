//! The list of commands, and the examples in each one's help.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::folder::Folder;

#[test]
fn the_commands_are_grouped_by_task() {
    insta::assert_snapshot!(Folder::new().output("--help", ""));
}

#[test]
fn every_command_has_examples_that_run() {
    let overview = Folder::new().output("--help", "");
    let (groups, _) = overview.split_once("Options:").unwrap();
    let entries = groups.lines().filter(|line| line.starts_with("  "));
    let names = Vec::from_iter(entries.filter_map(|line| line.split_whitespace().next()));
    assert!(names.len() > 30);

    for name in names {
        let folder = Folder::new();
        let help = folder.output(&format!("{name} -h"), "");
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        assert!(examples.starts_with(&format!("  bn {name} ")), "{help}");
        for example in examples.lines() {
            let mut command = Command::new(env!("CARGO_BIN_EXE_bn"));
            command.args(&shlex::split(example).unwrap()[1..]);
            command.current_dir(folder.path("docs/examples"));
            if name == "serve" {
                assert!(first_line_of_server(command).contains("http://127.0.0.1:"));
            } else {
                let run = command.output().unwrap();
                let notes = String::from_utf8_lossy(&run.stderr);
                assert!(run.status.success(), "{example}\n{notes}");
            }
        }
    }
}

fn first_line_of_server(mut command: Command) -> String {
    let mut server = command.args(["--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    let read = BufReader::new(server.stdout.take().unwrap()).read_line(&mut line);
    server.kill().unwrap();
    server.wait().unwrap();
    read.unwrap();
    line
}
