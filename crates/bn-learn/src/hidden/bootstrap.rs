//! How often each edge of a PAG turns up when the rows are resampled.

use std::collections::BTreeMap;

use bn_structure::MixedEdge;

use super::{LearnedPag, learn_pag, learn_pag_watched};
use crate::bootstrap::on_resamplings;
use crate::{Data, Error, Options};

/// A PAG, and how firm its edges are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PagBootstrap {
    /// That of the whole table, since a vote on each mark need not give a valid PAG.
    pub learned: LearnedPag,
    /// Every pair that some sample joined, the most frequent first.
    pub strengths: Vec<PagStrength>,
    /// How many samples were finished.
    pub samples: usize,
}

/// How the samples joined two nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PagStrength {
    /// Their commonest edge.
    pub edge: MixedEdge,
    /// The share of the samples in which they are adjacent.
    pub frequency: f64,
    /// The share of those that have this very edge.
    pub agreement: f64,
}

/// Learns a PAG from the table, and from `samples` resamplings of its rows.
pub fn bootstrap_pag(
    data: &Data,
    options: &Options<'_>,
    samples: usize,
) -> Result<PagBootstrap, Error> {
    let learned = learn_pag(data, options)?;
    let graphs = on_resamplings(data, options, samples, |data, options, watch| {
        Ok(Vec::from_iter(learn_pag_watched(data, options, watch)?.graph.edges()))
    })?;
    let mut votes: BTreeMap<_, BTreeMap<MixedEdge, usize>> = BTreeMap::new();
    for &edge in graphs.iter().flatten() {
        let [a, b] = edge.nodes;
        *votes.entry((a.min(b), a.max(b))).or_default().entry(edge).or_default() += 1;
    }
    let mut strengths = Vec::new();
    for counts in votes.into_values() {
        let total: usize = counts.values().sum();
        if let Some((edge, count)) = counts.into_iter().max_by_key(|&(_, count)| count) {
            let frequency = total as f64 / graphs.len() as f64;
            strengths.push(PagStrength { edge, frequency, agreement: count as f64 / total as f64 });
        }
    }
    strengths.sort_by(|a, b| {
        b.frequency.total_cmp(&a.frequency).then(b.agreement.total_cmp(&a.agreement))
    });
    Ok(PagBootstrap { learned, strengths, samples: graphs.len() })
}
