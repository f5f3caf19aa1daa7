#![no_main]

#[path = "../../../bn-serve/tests/it/mutation/targets.rs"]
mod targets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    targets::scenario(bytes);
    targets::scenario_table(bytes);
    targets::ranges(bytes);
    targets::address(bytes);
});
