//! Development tasks, run as `cargo xtask TASK`.

mod ci;
mod licences;
mod peers;
mod snapshots;
mod workspace;

use std::path::Path;
use std::process::ExitCode;

use workspace::{Workspace, cargo, run};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask TASK

Tasks:
  snapshots      Regenerate the insta snapshots and remove orphaned ones
  bench [FILTER] [--networks FOLDER] [-- CRITERION OPTIONS]
                 Run the benchmarks whose names match the regular expression FILTER,
                 on generated inputs and on the .bif and .bif.gz files in FOLDER
  bench --peers [FILTER] [--networks FOLDER] [--more] [--report] [--write]
                 Time us beside other tools, and print the table of all results so far.
                 --more adds FOLDER's non-standard networks and generated ones, --report
                 measures nothing, --write updates docs/performance.*.
                 Set BN_PEERS_ENV to use an environment that already has the peers
  ci [CHECK]...  Run everything that CI checks, or only the checks named";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let result = match args.as_slice() {
        ["help" | "--help" | "-h"] | [_, "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        ["snapshots"] => Workspace::load().and_then(|workspace| snapshots::regenerate(&workspace)),
        ["bench", args @ ..] => bench(args),
        ["ci", checks @ ..] => ci::check(checks),
        [] => Err(format!("name a task\n\n{USAGE}").into()),
        _ => Err(format!("`{}` is not a task\n\n{USAGE}", args.join(" ")).into()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn bench(args: &[&str]) -> Result {
    let with_peers = args.contains(&"--peers");
    let (mut networks, mut passed) = (None, Vec::new());
    let mut args = args.iter().copied();
    while let Some(arg) = args.next() {
        match arg {
            "--networks" => {
                let folder = Path::new(args.next().ok_or("--networks needs a folder")?);
                if !folder.is_dir() {
                    return Err(format!("{} is not a folder", folder.display()).into());
                }
                // Benchmarks run in another folder.
                networks = Some(("BN_BENCH_NETWORKS", std::path::absolute(folder)?));
            }
            "--peers" => {}
            "--more" | "--report" | "--write" if with_peers => passed.push(arg),
            "--" if !with_peers => passed.extend(args.by_ref()),
            _ if arg.starts_with('-') => {
                return Err(format!("unknown option {arg}\n\n{USAGE}").into());
            }
            filter => passed.push(filter),
        }
    }
    let mut command = match with_peers {
        true => peers::comparison()?,
        false => cargo("bench --package bn-benches --features criterion --"),
    };
    run(command.args(passed).envs(networks))
}
