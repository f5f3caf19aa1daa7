//! Installs the peers privately, and starts the comparison with them.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::workspace::{Workspace, cargo, command, run};

const REQUIREMENTS: &str = "benches/peers/requirements.txt";
const BNLEARN: &str = "r-bnlearn=5.1";

/// The comparison, built and ready for its arguments.
pub(crate) fn comparison() -> Result<Command> {
    let given = std::env::var_os("BN_PEERS_ENV").map(std::path::absolute).transpose()?;
    let workspace = Workspace::load()?;
    let scratch = workspace.target.join("peers");
    std::fs::create_dir_all(&scratch)?;
    let environment = given.map_or_else(|| install(scratch.join("env")), Ok)?;
    if !environment.join("bin/python").exists() {
        return Err(format!("{} has no bin/python", environment.display()).into());
    }
    run(&mut cargo("build --release -p bn-cli -p bn-benches --features bn-benches/peers --bins"))?;

    let built = |name: &str| workspace.target.join(format!("release/{name}{EXE_SUFFIX}"));
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let own = ["bin", "r/bin"].map(|folder| environment.join(folder));
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited)))?;
    let mut command = Command::new(built("peers"));
    command.env("PATH", path).env("BN_BENCH_SCRATCH", scratch).env("BN_BENCH_COMMAND", built("bn"));
    Ok(command)
}

fn works(program: &str) -> bool {
    command(program, "--version").output().is_ok_and(|done| done.status.success())
}

fn micromamba(prefix: &Path, packages: &str) -> Result {
    let options = "create --yes --quiet --override-channels --channel conda-forge";
    run(command("micromamba", &format!("{options} {packages} --prefix")).arg(prefix))
}

fn install(environment: PathBuf) -> Result<PathBuf> {
    let (python, stamp) = (environment.join("bin/python"), environment.join("installed.txt"));
    let pins = std::fs::read_to_string(REQUIREMENTS)?;
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&pins) {
        eprintln!("Installing the peers in {}", environment.display());
        if python.exists() {
            // Only the packages are out of date.
        } else if works("python3.13") {
            run(command("python3.13", "-m venv").arg(&environment))?;
        } else if works("uv") {
            run(command("uv", "venv --seed --python 3.13").arg(&environment))?;
        } else if works("micromamba") {
            micromamba(&environment, "python=3.13 pip")?;
        } else {
            return Err("the peers need Python 3.13: install python3.13, uv or micromamba".into());
        }
        run(Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r", REQUIREMENTS]))?;
        std::fs::write(stamp, pins)?;
    }
    run(Command::new(python).args(["-m", "pip", "install", "--quiet", "./crates/bn-py"]))?;
    if !environment.join("r/bin/Rscript").exists() {
        if works("micromamba") {
            micromamba(&environment.join("r"), BNLEARN)?;
        } else {
            eprintln!("Without micromamba, bnlearn's rows need an Rscript that has bnlearn.");
        }
    }
    Ok(environment)
}
