//! Checks and regenerates insta's snapshot files, through insta's environment variables.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use crate::Result;
use crate::workspace::{Workspace, cargo, run};

const ACCEPT: &str = "cargo xtask snapshots";

/// Rewrites the snapshots that differ, adds the missing ones and removes orphans.
pub(crate) fn regenerate(workspace: &Workspace) -> Result {
    // A failed test may have stopped before its snapshots, which would then look like orphans.
    let orphans = test_and_find_orphans(workspace, "always")
        .map_err(|error| format!("{error}\nNo snapshot was removed."))?;
    for orphan in orphans {
        fs::remove_file(&orphan)?;
        println!("removed {}", orphan.display());
    }
    println!("The snapshots are up to date. Review them with `git status` and `git diff`.");
    Ok(())
}

/// Runs the tests, and fails on a changed, missing or orphaned snapshot. Changes no file.
pub(crate) fn check(workspace: &Workspace) -> Result {
    let orphans = test_and_find_orphans(workspace, "no").map_err(|error| {
        format!("{error}\nIf a snapshot's diff above is intended, accept it with `{ACCEPT}`.")
    })?;
    for orphan in &orphans {
        println!("--- {}\n+++ /dev/null", orphan.display());
        for line in String::from_utf8_lossy(&fs::read(orphan)?).lines() {
            println!("-{line}");
        }
    }
    if orphans.is_empty() {
        return Ok(());
    }
    Err(format!("no test uses the snapshots above. Remove them with `{ACCEPT}`.").into())
}

/// `update` is insta's name for what to do with a snapshot that differs.
fn test_and_find_orphans(workspace: &Workspace, update: &str) -> Result<Vec<PathBuf>> {
    let references = workspace.target.join("snapshot-references.txt");
    fs::create_dir_all(&workspace.target)?;
    fs::write(&references, "")?;
    run(cargo("test --workspace --no-fail-fast")
        .env("INSTA_UPDATE", update)
        .env("INSTA_FORCE_PASS", "0")
        .env("INSTA_OUTPUT", "diff")
        .env("INSTA_SNAPSHOT_REFERENCES_FILE", &references))?;
    let used: HashSet<PathBuf> =
        fs::read_to_string(&references)?.lines().flat_map(fs::canonicalize).collect();
    let mut snapshots = workspace.files(&["*.snap"])?;
    snapshots.retain(|path| !fs::canonicalize(path).is_ok_and(|path| used.contains(&path)));
    Ok(snapshots)
}
