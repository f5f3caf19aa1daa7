//! Damaged copies of sound files never make a parser panic.

mod targets;

use std::{fs, panic};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const MUTANTS: usize = 1500;

/// Pieces of the grammars and awkward values, with a space between them.
const PIECES: &str = "\" ' \\ ( ) { } [ ] < > </ /> <!- <!-- <![CDATA[ & &#0; /* // % # , ; = | -> -- \r \n \t \0 é \u{a0} \u{feff} \u{2028} 0 -1 1e999 NaN 4294967296 99999999999999999999";

fn mutate(rng: &mut ChaCha8Rng, seed: &[u8]) -> Vec<u8> {
    let (mut bytes, pieces) = (seed.to_vec(), Vec::from_iter(PIECES.split(' ')));
    for _ in 0..rng.random_range(1..4) {
        let mut span = |length: usize| {
            let start = rng.random_range(0..=length);
            start..length.min(start + rng.random_range(0..12))
        };
        let (place, other) = (span(bytes.len()), span(seed.len()));
        let piece = pieces.choose(rng).unwrap().bytes();
        match rng.random_range(0..8) {
            0 => bytes.truncate(place.start),
            1 => bytes.insert(place.start, rng.random()),
            2 | 3 => drop(bytes.drain(place)),
            4 => drop(bytes.splice(place, seed[other].iter().copied())),
            5 => drop(bytes.splice(place, piece)),
            _ => drop(bytes.splice(place.start..place.start, piece)),
        }
    }
    bytes
}

fn survives(target: fn(&[u8]) -> bool, seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    for seed in seeds {
        let (mut rng, mut accepted) = (ChaCha8Rng::seed_from_u64(5), 0);
        for _ in 0..MUTANTS {
            let mutant = mutate(&mut rng, seed.as_ref());
            let outcome = panic::catch_unwind(|| target(&mutant));
            accepted +=
                usize::from(outcome.unwrap_or_else(|_| panic!("on {}", mutant.escape_ascii())));
        }
        // Otherwise the mutants might all stop at the first line.
        assert!(accepted > 0, "no mutant of {} was accepted", seed.as_ref().escape_ascii());
    }
}

/// The samples in a folder of `fixtures`, which also seed the fuzzer.
fn samples(folder: &str) -> Vec<Vec<u8>> {
    let folder = format!("{}/tests/it/fixtures/{folder}", env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.is_file()).map(|path| fs::read(path).unwrap()).collect()
}

#[test]
fn networks() {
    survives(targets::network, samples(""));
}

#[test]
fn graphs_and_knowledge() {
    survives(targets::graph, samples("graph"));
}

#[test]
fn findings() {
    survives(targets::findings, samples("findings"));
}

#[test]
fn tables() {
    survives(targets::table, samples("table"));
}
