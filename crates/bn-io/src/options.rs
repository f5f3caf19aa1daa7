//! Choices and limits for reading.

use encoding_rs::Encoding;

use crate::MatrixConvention;

/// How to read a file.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Divide each row of a table by its sum, however far from 1 that is.
    pub normalize: bool,
    /// The encoding of a file that has no byte-order mark. `None` means the one that an XML file
    /// declares, or else UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Read a graph file as a matrix with this convention.
    pub matrix: Option<MatrixConvention>,
    /// The order of the tables in a UAI or XDSL file. `None` means the standard one, except that
    /// a file with signs of aGrUM, which writes the other, is refused.
    pub parent_order: Option<ParentOrder>,
    /// The most bytes in a file, after decompression. The default is 1 GiB.
    pub max_bytes: u64,
    /// The most entries in all of a network's tables. The default, 2²⁷, takes 1 GiB.
    pub max_entries: usize,
    /// The most variables in a network. The default is 2²⁴.
    pub max_variables: usize,
    /// The most states of one variable. The default is 2²⁰.
    pub max_states: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            normalize: false,
            encoding: None,
            matrix: None,
            parent_order: None,
            max_bytes: 1 << 30,
            max_entries: 1 << 27,
            max_variables: 1 << 24,
            max_states: 1 << 20,
        }
    }
}

/// Which parent changes fastest from one row of a table to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParentOrder {
    /// The last parent, as the formats specify.
    Standard,
    /// The first parent, as aGrUM writes UAI and XDSL.
    Reversed,
}

impl std::str::FromStr for ParentOrder {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "standard" => Ok(Self::Standard),
            "reversed" => Ok(Self::Reversed),
            _ => Err("expected standard or reversed"),
        }
    }
}
