//! Everything that CI checks.

use std::path::{Path, PathBuf};

use crate::workspace::{Workspace, cargo, command, run};
use crate::{Result, licences, snapshots};

/// The acceptance suites that must pass.
const SUITES: &[&str] = &[
    "competition",
    "decisions",
    "defaults",
    "equivalence",
    "explain",
    "formats",
    "graph-files",
    "hidden-causes",
    "hybrid",
    "learn",
    "markov",
    "meek",
    "posterior",
    "polytree",
    "predict",
    "queries",
    "tables",
    "time",
];

type Check = fn(&Workspace) -> Result;

const CHECKS: &[(&str, Check)] = &[
    ("format", |_| run(&mut cargo("fmt --all --check"))),
    ("licences", licences::check),
    ("clippy", |_| {
        run(&mut cargo("clippy --workspace --all-targets --all-features -- -D warnings"))
    }),
    ("test", snapshots::check),
    ("features", features),
    ("docs", docs),
    ("python", python),
    ("scripts", scripts),
    ("browser", browser),
    ("module", module),
    ("acceptance", acceptance),
];

/// Runs the checks named, or all of them. One failure does not hide the next.
pub(crate) fn check(names: &[&str]) -> Result {
    let known: Vec<&str> = CHECKS.iter().map(|&(name, _)| name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!("`{name}` is not a check; choose from {}", known.join(", ")).into());
    }
    let workspace = Workspace::load()?;
    let mut failures = String::new();
    for (name, check) in CHECKS.iter().filter(|(name, _)| names.is_empty() || names.contains(name))
    {
        println!("\n== {name}");
        if let Err(error) = check(&workspace) {
            failures += &format!("\n\n{name}: {error}");
        }
    }
    if !failures.is_empty() {
        return Err(format!("some checks failed{failures}").into());
    }
    println!("\nNo check failed.");
    Ok(())
}

/// Tests each crate that has features with all of them off. Crates that are built together share
/// their features, so each gets a command of its own.
fn features(workspace: &Workspace) -> Result {
    for package in &workspace.packages {
        let is_ours = package["source"].is_null();
        let has_features = package["features"].as_object().is_some_and(|all| !all.is_empty());
        if is_ours && has_features {
            let name = package["name"].as_str().ok_or("cargo metadata gave no name")?;
            // Each example in the docs is linked on its own, which is slow, and `test` runs them.
            run(cargo("test --no-default-features --tests --package").arg(name))?;
        }
    }
    Ok(())
}

fn docs(_: &Workspace) -> Result {
    run(cargo("doc --workspace --no-deps --all-features").env("RUSTDOCFLAGS", "-D warnings"))
}

fn python(workspace: &Workspace) -> Result {
    let mut files = workspace.files(&["*.py", "*.pyi"])?;
    if files.is_empty() {
        println!("Skipped: there is no Python in the tree.");
        return Ok(());
    }
    run(command("ruff", "check --no-cache").args(&files))?;
    run(command("ruff", "format --no-cache --check").args(&files))?;
    // mypy refuses a module together with its stub.
    let has_stub = |path: &Path| {
        path.extension() == Some("py".as_ref()) && path.with_extension("pyi").exists()
    };
    files.retain(|path| !has_stub(path) && !path.iter().any(|part| part == "tests"));
    if files.is_empty() {
        return Ok(());
    }
    let mut mypy = command("mypy", "--strict --ignore-missing-imports --cache-dir");
    run(mypy.arg(workspace.target.join("mypy")).args(&files))
}

/// The pages' JavaScript and CSS: their types, lints and format.
fn scripts(_: &Workspace) -> Result {
    run(&mut command("npm", "exec --no -- tsc"))?;
    run(&mut command("npm", "exec --no -- biome ci --error-on-warnings"))
}

/// The command, built for speed.
fn release(workspace: &Workspace) -> Result<PathBuf> {
    run(&mut cargo("build --release --package bn-cli"))?;
    Ok(workspace.target.join(format!("release/bn{}", std::env::consts::EXE_SUFFIX)))
}

fn browser(workspace: &Workspace) -> Result {
    pytest(workspace, "crates/bn-cli/tests")
}

/// Builds the wheel, installs it in the active environment, and tests it.
fn module(workspace: &Workspace) -> Result {
    let wheels = workspace.target.join("wheels");
    let _ = std::fs::remove_dir_all(&wheels);
    run(command("maturin", "build --release --manifest-path crates/bn-py/Cargo.toml --out")
        .arg(&wheels))?;
    let install = "-m pip install --quiet --force-reinstall --no-deps --no-index bnrs --find-links";
    run(command("python3", install).arg(wheels))?;
    pytest(workspace, "crates/bn-py/tests")
}

fn pytest(workspace: &Workspace, folder: &str) -> Result {
    run(command("pytest", "-p no:cacheprovider").arg(folder).env("BN", release(workspace)?))
}

fn acceptance(workspace: &Workspace) -> Result {
    let runner = "../shared/acceptance/run";
    if !Path::new(runner).exists() {
        println!("Skipped: {runner} is not there.");
        return Ok(());
    }
    run(command("python3", runner).arg(release(workspace)?).args(SUITES))
}
