//! Seeded inputs for the benchmarks. Run those with `cargo xtask bench`.

pub mod coverage;
pub mod diagrams;
pub mod graphs;
pub mod growth;
pub mod inputs;
pub mod networks;
