//! Choices and limits for reading.

use encoding_rs::Encoding;

use crate::MatrixConvention;

/// How to read a file.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Divide each row of a table by its sum, however far from 1 that is.
    pub normalize: bool,
    /// The encoding of a file that has no byte-order mark. `None` means UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Read a graph file as a matrix with this convention.
    pub matrix: Option<MatrixConvention>,
    /// The most bytes in a file, after decompression. The default is 1 GiB.
    pub max_bytes: u64,
    /// The most entries in all of a network's tables. The default, 2²⁷, takes 1 GiB.
    pub max_entries: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            normalize: false,
            encoding: None,
            matrix: None,
            max_bytes: 1 << 30,
            max_entries: 1 << 27,
        }
    }
}
