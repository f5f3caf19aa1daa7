//! The bootstrap's frequencies, as `bn learn` writes them beside a graph.

use bn_structure::Names;
use serde::Deserialize;

use crate::Source;

#[derive(Deserialize)]
struct File {
    bootstrap: Bootstrap,
}

#[derive(Deserialize)]
struct Bootstrap {
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    from: String,
    to: String,
    frequency: f64,
}

/// The share of bootstrap samples that joined each pair of `names`, from the JSON or the comments
/// of a learned graph. Any other file has none.
pub fn parse_strengths(source: &Source, names: &Names) -> Vec<([usize; 2], f64)> {
    if let Ok(File { bootstrap }) = serde_json::from_str(source.text()) {
        let known = |edge: &Edge| {
            Some(([names.index_of(&edge.from)?, names.index_of(&edge.to)?], edge.frequency))
        };
        return bootstrap.edges.iter().filter_map(known).collect();
    }
    let is_heading = |line: &str| {
        let has = |second| line.split_whitespace().eq(["#", "frequency", second, "edge"]);
        has("direction") || has("agreement")
    };
    let row = |line: &str| {
        let (frequency, rest) = line.strip_prefix('#')?.trim_start().split_once(' ')?;
        let edge = rest.trim_start().split_once(' ')?.1.trim_start();
        // The names are not quoted, so any arrow may be part of one.
        let splits = [" -> ", " -- ", " <-> ", " o-> ", " o-o "]
            .into_iter()
            .flat_map(|link| edge.match_indices(link));
        let mut ends = splits.take(16).filter_map(|(at, link)| {
            Some([names.index_of(&edge[..at])?, names.index_of(&edge[at + link.len()..])?])
        });
        Some((ends.next()?, frequency.parse().ok().filter(|share| (0.0..=1.0).contains(share))?))
    };
    source.lines().skip_while(|line| !is_heading(line)).filter_map(row).collect()
}
