//! Runs us and the peers on the same inputs. Start it with `cargo xtask bench --peers`.

mod chart;
mod measure;
mod model;
mod peer;
mod published;
mod report;
mod rows;
mod sampled;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;

use regex_lite::Regex;

use report::Results;

// The allocator that the command uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A path that xtask passes in the environment.
fn setting(name: &str) -> Result<PathBuf> {
    let value = std::env::var_os(name).ok_or("start this with `cargo xtask bench --peers`")?;
    Ok(value.into())
}

/// A file in the folder that holds the inputs and the results.
fn scratch(name: &str) -> Result<PathBuf> {
    Ok(setting("BN_BENCH_SCRATCH")?.join(name))
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result {
    let (options, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    let has = |option: &str| options.iter().any(|given| given == option);
    let filter = Regex::new(&filters.join("|"))?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;

    let mut rows = rows::all(has("--more"));
    let mut results = Results::load()?;
    rows.retain(|row| !has("--report") && filter.is_match(&row.name()));
    if rows.is_empty() && !has("--report") {
        return Err("no row matches; rows on published networks need --networks FOLDER".into());
    }
    // An input's rows run together. They share the peers' runs, and then its memory is freed.
    rows.sort_by_key(|row| row.input.clone());
    let mut failed = Vec::new();
    for row in rows {
        let name = row.name();
        eprintln!("{name}");
        let outcome = (row.measure)().inspect_err(|error| {
            eprintln!("  failed: {error}");
            failed.push(name.clone());
        });
        results.record(name, outcome.ok())?;
    }

    let lines = results.lines(&rows::all(true));
    print!("{}", report::text(&lines));
    if has("--write") {
        let lines = results.with_published()?.lines(&rows::all(true));
        published::write(&lines)?;
        summary::write(&lines)?;
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("no result for {failed:?}").into()) }
}
