//! Damaged scenarios, ranges and addresses never cause a panic. This crate is above all their parsers.

#[path = "../../../../bn-io/tests/it/mutation/mutator.rs"]
mod mutator;
mod targets;

use mutator::{samples, survives};

#[test]
fn scenarios() {
    survives(targets::scenario, samples("scenario"));
    survives(targets::scenario_table, samples("scenario-table"));
}

#[test]
fn ranges() {
    survives(targets::ranges, samples("ranges"));
}

#[test]
fn addresses() {
    survives(targets::address, samples("address"));
}
