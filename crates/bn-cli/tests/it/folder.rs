//! A folder to run the command in.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// It holds a copy of `docs/examples`. In a command, `NET` is the espresso network there.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let examples = folder.path("docs/examples");
        fs::create_dir_all(&examples).unwrap();
        for file in fs::read_dir(Path::new(ROOT).join("docs/examples")).unwrap().flatten() {
            fs::copy(file.path(), examples.join(file.file_name())).unwrap();
        }
        folder
    }

    pub(crate) fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bn"));
        command.args(line.replace("NET", "docs/examples/espresso.bif").split(' '));
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command
    }

    /// The exit status, standard output and standard error. `input` is also the file `in.csv`.
    pub(crate) fn run(&self, line: &str, input: &str) -> (i32, String, String) {
        let path = self.path("in.csv");
        fs::write(&path, input).unwrap();
        let run = self.command(line).stdin(File::open(path).unwrap()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (run.status.code().unwrap(), text(run.stdout), text(run.stderr))
    }

    /// The standard output of a command that must succeed.
    pub(crate) fn output(&self, line: &str, input: &str) -> String {
        let (status, out, notes) = self.run(line, input);
        assert_eq!(status, 0, "{notes}");
        out
    }

    pub(crate) fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(&format!("{line} --json"), "")).unwrap()
    }

    /// What the commands print, one after another, and how they end.
    pub(crate) fn transcript(&self, lines: &[&str]) -> String {
        let run = |line: &&str| {
            let (status, out, notes) = self.run(line, "");
            format!("$ bn {line}\n{out}{notes}[{status}]\n\n")
        };
        lines.iter().map(run).collect()
    }
}

/// The last bits of a sum may differ between processors.
pub(crate) fn rounded(csv: &str) -> String {
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(number) if cell.len() > 8 => format!("{number:.6}"),
        _ => cell.to_owned(),
    };
    csv.lines().map(|row| Vec::from_iter(row.split(',').map(cell)).join(",") + "\n").collect()
}
