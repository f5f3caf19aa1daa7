//! How often each estimator's 95% interval covers the true effect. It fails outside 93 to 97.

use std::process::ExitCode;

use bn_benches::coverage::scenarios;

/// With this many, chance moves a coverage by about 0.3.
const TABLES: u64 = 5000;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    println!("| Estimator | Simulation | 500 rows | 5,000 rows |\n|---|---|---|---|");
    for scenario in scenarios() {
        let [few, many] = [500, 5000].map(|rows| scenario.coverage(rows, TABLES));
        println!("| {} | {} | {few:.1} | {many:.1} |", scenario.method.name(), scenario.name);
        if [few, many].iter().any(|coverage| !(93.0..=97.0).contains(coverage)) {
            status = ExitCode::FAILURE;
        }
    }
    status
}
