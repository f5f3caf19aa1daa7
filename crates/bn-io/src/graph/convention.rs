//! The ways in which tools put a graph in a matrix.

use std::str::FromStr;

use bn_structure::Mark::{self, Arrow, Circle, Tail};

/// What a matrix's entries mean. Tools disagree, so it is never guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixConvention {
    /// The Bayes Net Toolbox's: `a -> b` is -1 in row `a` with 0 in row `b`; `a -- b` is 1 in both.
    Bnt,
    /// bnlearn's and benchpress's: `a -> b` is 1 in row `a` with 0 in row `b`; `a -- b` is 1 in both.
    Adjacency,
    /// pcalg's `amat.cpdag`: `a -> b` is 0 in row `a` with 1 in row `b`; `a -- b` is 1 in both.
    Pcalg,
    /// causal-learn's: `a -> b` is -1 in row `a` with 1 in row `b`; `a -- b` is -1 in both.
    /// An entry is the mark at its row's node: -1 a tail, 1 an arrowhead and 2 a circle. `a -> b`
    /// beside `a <-> b` is 4 with 5.
    CausalLearn,
    /// pcalg's `amat.pag`, which holds a PAG. An entry is the mark at its column's node: 1 a circle,
    /// 2 an arrowhead and 3 a tail.
    PcalgPag,
}

/// causal-learn's entries for `a -> b` beside `a <-> b`.
pub(super) const CONFOUNDED_ARROW: [i8; 2] = [4, 5];

impl MatrixConvention {
    /// The entries in rows `a` and `b` for an edge with these marks at `a` and `b`, if it has any.
    pub(super) fn entries(self, marks: [Mark; 2]) -> Option<[i8; 2]> {
        let coded = |mark, [tail, circle, arrow]: [i8; 3]| match mark {
            Tail => tail,
            Circle => circle,
            Arrow => arrow,
        };
        let [tail, head] = match self {
            Self::CausalLearn => return Some(marks.map(|mark| coded(mark, [-1, 2, 1]))),
            Self::PcalgPag => return Some([marks[1], marks[0]].map(|mark| coded(mark, [3, 1, 2]))),
            Self::Bnt => [-1, 0],
            Self::Adjacency => [1, 0],
            Self::Pcalg => [0, 1],
        };
        match marks {
            [Tail, Arrow] => Some([tail, head]),
            [Arrow, Tail] => Some([head, tail]),
            [Tail, Tail] => Some([1, 1]),
            _ => None,
        }
    }

    /// The marks of each edge that the entries in rows `a` and `b` stand for.
    pub(super) fn edges(self, entries: [i8; 2]) -> Vec<[Mark; 2]> {
        if self == Self::CausalLearn && entries == CONFOUNDED_ARROW {
            return vec![[Tail, Arrow], [Arrow; 2]];
        } else if self == Self::CausalLearn && [entries[1], entries[0]] == CONFOUNDED_ARROW {
            return vec![[Arrow, Tail], [Arrow; 2]];
        }
        let marks = [Tail, Circle, Arrow];
        let pairs = marks.into_iter().flat_map(|at_a| marks.map(|at_b| [at_a, at_b]));
        pairs.filter(|&pair| self.entries(pair) == Some(entries)).collect()
    }

    pub(super) fn largest_entry(self) -> i8 {
        match self {
            Self::CausalLearn => CONFOUNDED_ARROW[1],
            Self::PcalgPag => 3,
            Self::Bnt | Self::Adjacency | Self::Pcalg => 1,
        }
    }

    /// Its entries, for a message.
    pub(super) fn listed_entries(self) -> &'static str {
        match self {
            Self::CausalLearn => "-1, 0, 1, 2, 4 or 5",
            Self::PcalgPag => "0, 1, 2 or 3",
            Self::Bnt | Self::Adjacency | Self::Pcalg => "-1, 0 or 1",
        }
    }
}

impl FromStr for MatrixConvention {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.to_lowercase() {
            "bnt" => Ok(Self::Bnt),
            "adjacency" => Ok(Self::Adjacency),
            "pcalg" => Ok(Self::Pcalg),
            "pcalg-pag" => Ok(Self::PcalgPag),
            "causal-learn" => Ok(Self::CausalLearn),
            _ => Err("expected adjacency, pcalg, pcalg-pag, causal-learn or bnt"),
        }
    }
}
