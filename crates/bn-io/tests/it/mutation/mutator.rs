//! Makes damaged copies of sound files, and hands them to a parser.

use std::ops::Range;
use std::{env, fs, panic};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The mutants of each sample, unless the variable `BN_MUTANTS` asks for more.
const MUTANTS: usize = 1500;

/// Pieces of the grammars and awkward values, with a space between them.
const PIECES: &str = "\" ' \\ ( ) { } [ ] < > </ /> <!- <!-- <![CDATA[ & &#0; /* // % # , ; : = != | .. @0 @1 -> -- <-> o-> \r \n \t \0 é \u{a0} \u{feff} \u{2028} 0 -1 1e308 1e-320 1e999 NaN 4294967296 99999999999999999999";

/// Any few bytes.
fn span(rng: &mut ChaCha8Rng, bytes: &[u8]) -> Range<usize> {
    let start = rng.random_range(0..=bytes.len());
    start..bytes.len().min(start + rng.random_range(0..12))
}

/// A whole run of the bytes that `belong`, which may be empty.
fn run(rng: &mut ChaCha8Rng, bytes: &[u8], belong: fn(&u8) -> bool) -> Range<usize> {
    let (before, after) = bytes.split_at(rng.random_range(0..=bytes.len()));
    let start = before.len() - before.iter().rev().take_while(|byte| belong(byte)).count();
    start..before.len() + after.iter().take_while(|byte| belong(byte)).count()
}

fn word(rng: &mut ChaCha8Rng, bytes: &[u8]) -> Range<usize> {
    run(rng, bytes, |byte| byte.is_ascii_alphanumeric() || b"_@.".contains(byte))
}

fn line(rng: &mut ChaCha8Rng, bytes: &[u8]) -> Range<usize> {
    run(rng, bytes, |&byte| byte != b'\n')
}

/// Changes to whole words and lines keep the syntax, and so reach the checks behind it.
fn mutate(rng: &mut ChaCha8Rng, seed: &[u8]) -> Vec<u8> {
    let pieces = Vec::from_iter(PIECES.split(' '));
    let mut bytes = seed.to_vec();
    for _ in 0..rng.random_range(1..4) {
        let place = span(rng, &bytes);
        let point = place.start..place.start;
        let piece = pieces.choose(rng).unwrap().as_bytes();
        let (old, new): (Range<usize>, &[u8]) = match rng.random_range(0..14) {
            0 => (place.start..bytes.len(), b""),
            1 => (point, &[rng.random()]),
            2 | 3 => (place, b""),
            4 => (place, &seed[span(rng, seed)]),
            5 => (place, piece),
            6 | 7 => (point, piece),
            8 => (word(rng, &bytes), piece),
            9..=11 => (word(rng, &bytes), &seed[word(rng, seed)]),
            12 => (line(rng, &bytes), &seed[line(rng, seed)]),
            _ => (line(rng, &bytes), b""),
        };
        bytes.splice(old, new.iter().copied());
    }
    bytes
}

/// Fails if `target` panics on a mutant of any of the `seeds`.
pub(crate) fn survives(target: fn(&[u8]) -> bool, seeds: Vec<Vec<u8>>) {
    let mutants = env::var("BN_MUTANTS").map_or(MUTANTS, |number| number.parse().unwrap());
    for seed in seeds {
        let mut rng = ChaCha8Rng::seed_from_u64(5);
        let mut accepted = 0;
        for _ in 0..mutants {
            let mutant = mutate(&mut rng, &seed);
            let outcome = panic::catch_unwind(|| target(&mutant));
            accepted +=
                usize::from(outcome.unwrap_or_else(|_| panic!("on {}", mutant.escape_ascii())));
        }
        // Otherwise the mutants might all stop at the first line.
        assert!(accepted > 0, "no mutant of {} was accepted", seed.escape_ascii());
    }
}

/// The samples in a folder of the tested crate's `fixtures`, which also seed the fuzzer.
pub(crate) fn samples(folder: &str) -> Vec<Vec<u8>> {
    let folder = format!("{}/tests/it/fixtures/{folder}", env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.is_file()).map(|path| fs::read(path).unwrap()).collect()
}
