//! Where the workspace's files are, and how commands run in it.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::Result;

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) target: PathBuf,
    /// Every package that the workspace can build, as `cargo metadata` describes it.
    pub(crate) packages: Vec<Value>,
}

impl Workspace {
    /// Finds the workspace, and makes its root the current folder.
    pub(crate) fn load() -> Result<Self> {
        let text = output(&mut cargo("metadata --format-version 1 --all-features"))?;
        let metadata: Value = serde_json::from_str(&text)?;
        let folder = |key: &str| {
            metadata[key].as_str().map(PathBuf::from).ok_or(format!("cargo metadata gave no {key}"))
        };
        let (root, target) = (folder("workspace_root")?, folder("target_directory")?);
        let packages = metadata["packages"].as_array().ok_or("cargo metadata gave no packages")?;
        std::env::set_current_dir(&root)?;
        Ok(Self { root, target, packages: packages.clone() })
    }

    /// The files that match one of `patterns` and that git does not ignore, relative to the root.
    pub(crate) fn files(&self, patterns: &[&str]) -> Result<Vec<PathBuf>> {
        let mut list = command("git", "ls-files -z --cached --others --exclude-standard --");
        let names = output(list.args(patterns).current_dir(&self.root))?;
        Ok(names.split_terminator('\0').map(PathBuf::from).filter(|path| path.exists()).collect())
    }
}

/// `program` with the space-separated `args`.
pub(crate) fn command(program: &str, args: &str) -> Command {
    let mut command = Command::new(program);
    command.args(args.split_whitespace());
    command
}

pub(crate) fn cargo(args: &str) -> Command {
    let mut command = command(&std::env::var("CARGO").unwrap_or("cargo".into()), args);
    // `cargo run` describes xtask in these. Build scripts that watch them would rerun needlessly.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Runs `command`, which prints as it goes.
pub(crate) fn run(command: &mut Command) -> Result {
    output(command.stdout(Stdio::inherit())).map(drop)
}

fn output(command: &mut Command) -> Result<String> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let output = (command.stderr(Stdio::inherit()).output())
        .map_err(|error| format!("cannot start `{line}`: {error}"))?;
    if !output.status.success() {
        return Err(format!("`{line}` failed ({})", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
