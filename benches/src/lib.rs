//! Seeded inputs for the benchmarks. Run those with `cargo xtask bench`.

pub mod inputs;
pub mod networks;
