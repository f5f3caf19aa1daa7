//! Why a query has no answer.

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A variable or state is not in the network.
    #[error(transparent)]
    Network(#[from] bn_net::Error),
    /// A target's index is not in the network.
    #[error("there is no variable {0} to ask about")]
    Target(usize),
    /// The findings have probability zero.
    #[error("{}", impossible(.findings))]
    Impossible {
        /// A minimal set of observed variables whose findings cannot hold together.
        variables: Vec<usize>,
        /// Those findings, as `VARIABLE=STATE`.
        findings: Vec<String>,
    },
    /// The polytree engine was given a network with a loop.
    #[error(
        "the polytree engine cannot take the loop through {}; use the junction-tree engine",
        list(.names)
    )]
    Loop {
        /// Each is adjacent to the next, and the last to the first.
        variables: Vec<usize>,
        /// Their names.
        names: Vec<String>,
    },
    /// The answer would take more memory than allowed. None of it was allocated.
    #[error(
        "exact inference would take at least {} of memory, and the limit is {}",
        bytes(*.needed), bytes(*.limit as f64)
    )]
    TooLarge {
        /// In bytes.
        needed: f64,
        /// In bytes.
        limit: u64,
    },
}

fn impossible(findings: &[String]) -> String {
    match findings {
        [one] => format!("the finding {one} is impossible: the network gives it probability 0"),
        _ => format!("the findings {} cannot hold together; withdraw one of them", list(findings)),
    }
}

fn list(items: &[String]) -> String {
    const SHOWN: usize = 30;
    match items {
        _ if items.len() > SHOWN + 1 => {
            format!("{} and {} more", items[..SHOWN].join(", "), items.len() - SHOWN)
        }
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn bytes(count: f64) -> String {
    const UNITS: [&str; 6] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = (count.max(1.0).log2() / 10.0) as usize;
    match UNITS.get(power) {
        Some(unit) => {
            format!("{} {unit}", (count / 1024_f64.powi(power as i32) * 10.0).round() / 10.0)
        }
        None => format!("{:.1e} bytes", count.min(f64::MAX)),
    }
}
