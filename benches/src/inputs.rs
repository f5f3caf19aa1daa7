//! The networks that a benchmark runs on: generated ones, then those in the folder it was given.

use std::cell::LazyCell;
use std::path::PathBuf;

use bn_io::{ReadOptions, format_extension, read_network};
use bn_net::Network;

use crate::networks::Shape;

/// A network that is built or read on first use, so that a filter skips that work too.
pub type Lazy = LazyCell<Network, Box<dyn FnOnce() -> Network>>;

/// Sizes that show whether time grows linearly.
pub const GROWTH: &[usize] = &[1_000, 100_000, 1_000_000];

/// Each shape at each of its sizes, with a name such as `chain/1000`.
pub fn generated(shapes: &[(Shape, &[usize])]) -> impl Iterator<Item = (String, Lazy)> {
    shapes.iter().flat_map(|&(shape, sizes)| {
        sizes.iter().map(move |&n| {
            (format!("{}/{n}", shape.name()), Lazy::new(Box::new(move || shape.network(n))))
        })
    })
}

/// The networks in [`files`].
pub fn given() -> impl Iterator<Item = (String, Lazy)> {
    files().into_iter().map(|(name, path)| {
        let read = || read_network(path, &ReadOptions::default()).unwrap_or_else(|e| panic!("{e}"));
        (name, Lazy::new(Box::new(read)))
    })
}

/// The BIF files in the folder of `cargo xtask bench --networks`, with names such as `file/a.bif`.
///
/// # Panics
/// If a folder was given, but cannot be read or holds no such file.
pub fn files() -> Vec<(String, PathBuf)> {
    let Some(folder) = std::env::var_os("BN_BENCH_NETWORKS") else { return Vec::new() };
    let entries = std::fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut files: Vec<_> = entries
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", folder.display()))
        .iter()
        .map(|entry| (format!("file/{}", entry.file_name().display()), entry.path()))
        .filter(|(_, path)| format_extension(path).is_some_and(|extension| extension == "bif"))
        .collect();
    assert!(!files.is_empty(), "{} holds no .bif or .bif.gz file", folder.display());
    files.sort();
    files
}
