//! How often each edge is learned from resampled rows (Friedman, Goldszmidt and Wyner 1999).

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use bn_cpd::kernel::Threads;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::constraints::Constraints;
use crate::learn::learn_watched;
use crate::watch::Watch;
use crate::{Dag, Data, Error, Knowledge, Options, Pdag, score};

/// What the bootstrap found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bootstrap {
    /// Every pair that some sample joined, the most frequent first.
    pub strengths: Vec<Strength>,
    /// The edges in more than half of the samples, each in its commoner direction unless that would
    /// close a cycle with stronger ones.
    pub consensus: Dag,
    /// The consensus's equivalence class, narrowed by the knowledge.
    pub graph: Pdag,
    /// The consensus's score on all the rows.
    pub score: f64,
    /// How many samples were learned from, which is fewer than asked for if it was stopped.
    pub samples: usize,
}

/// How firmly the samples support an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strength {
    /// The edge's tail in its commoner direction.
    pub from: usize,
    /// Its head.
    pub to: usize,
    /// The share of the samples in which the two are adjacent.
    pub frequency: f64,
    /// The share of those in which it points this way, an undirected edge counting as half.
    pub direction: f64,
}

/// Learns from `samples` resamplings of the rows. Order search makes no restarts unless told to.
pub fn bootstrap(data: &Data, options: &Options<'_>, samples: usize) -> Result<Bootstrap, Error> {
    let constraints =
        Constraints::new(data.names(), options.knowledge.unwrap_or(&Knowledge::default()))?;
    let graphs = on_resamplings(data, options, samples, |data, options, watch| {
        Ok(Vec::from_iter(learn_watched(data, options, watch)?.graph.edges()))
    })?;
    let samples = graphs.len();
    // By ascending pair: in halves, how often it pointed each way.
    let mut votes: BTreeMap<(usize, usize), [f64; 2]> = BTreeMap::new();
    for edges in graphs {
        for edge in edges {
            let ((a, b), share) = (edge.ends(), if edge.is_directed() { 1.0 } else { 0.5 });
            let votes = votes.entry((a.min(b), a.max(b))).or_default();
            votes[usize::from(a > b)] += share;
            votes[usize::from(a < b)] += 1.0 - share;
        }
    }
    let mut strengths = Vec::from_iter(votes.into_iter().map(|((a, b), [up, down])| {
        let (from, to) = if up >= down { (a, b) } else { (b, a) };
        Strength {
            from,
            to,
            frequency: (up + down) / samples as f64,
            direction: up.max(down) / (up + down),
        }
    }));
    strengths.sort_by(|a, b| {
        b.frequency.total_cmp(&a.frequency).then(b.direction.total_cmp(&a.direction))
    });
    let consensus = consensus(&strengths, &constraints);
    let graph = constraints.narrowed_class_of(&consensus, |a, b| data.tells_apart(a, b));
    let score = score(data, &consensus, options.criterion)?;
    Ok(Bootstrap { strengths, consensus, graph, score, samples })
}

/// What `learn` gives on each resampling, as far as the time allows.
pub(crate) fn on_resamplings<T: Send>(
    data: &Data,
    options: &Options<'_>,
    samples: usize,
    learn: impl Fn(&Data, &Options<'_>, &Watch<'_>) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    if !(1..=1_000_000).contains(&samples) {
        return Err(Error::Setting("the bootstrap takes between 1 and a million samples"));
    }
    let watch = Watch::new(options.time_limit, options.watcher);
    let done = AtomicUsize::new(0);
    let each = Options { restarts: options.restarts.or(Some(0)), ..options.clone() };
    let mut results = Vec::from_iter((0..samples).map(|_| None));
    Threads::Pool.for_each((0_u64..).zip(&mut results), |(sample, result)| {
        // One sample is always finished, so that there is an answer.
        if sample == 0 || watch.report("samples", done.load(Ordering::Relaxed), Some(samples)) {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(
                options.seed.wrapping_mul(1 << 32 | 1).wrapping_add(sample),
            );
            let resampled = data.with_table(data.table.resampled(&mut rng));
            *result = Some(learn(&resampled, &each, &Watch::new(options.time_limit, None)));
            done.fetch_add(1, Ordering::Relaxed);
        }
    });
    results.into_iter().flatten().collect()
}

fn consensus(strengths: &[Strength], constraints: &Constraints) -> Dag {
    let mut parents = constraints.required.clone();
    let mut frequent = Vec::from_iter(strengths.iter().filter(|edge| edge.frequency > 0.5));
    // Firm directions go first. An edge without one then avoids making a collider, if it can.
    frequent.sort_by(|a, b| b.direction.total_cmp(&a.direction));
    let is_frequent = |a: usize, b: usize| {
        frequent.iter().any(|edge| [(a, b), (b, a)].contains(&(edge.from, edge.to)))
    };
    let mut waiting = frequent.clone();
    while !waiting.is_empty() {
        let collides =
            |from: usize, to: usize| parents[to].iter().any(|&other| !is_frequent(other, from));
        let is_settled = |edge: &&Strength| {
            edge.direction > 0.5 || collides(edge.from, edge.to) || collides(edge.to, edge.from)
        };
        let edge = waiting.remove(waiting.iter().position(is_settled).unwrap_or(0));
        let mut ways = [(edge.from, edge.to), (edge.to, edge.from)];
        if edge.direction <= 0.5 && collides(edge.from, edge.to) {
            ways.reverse();
        }
        let is_open = |&(from, to): &(usize, usize)| {
            let mut seen = vec![false; parents.len()];
            let mut stack = vec![from];
            while let Some(v) = stack.pop() {
                stack.extend(
                    parents[v]
                        .iter()
                        .filter(|&&parent| !std::mem::replace(&mut seen[parent], true)),
                );
            }
            constraints.may_have(from, to) && !seen[to]
        };
        if let Some((from, to)) =
            ways.into_iter().find(is_open).filter(|(from, to)| !parents[*to].contains(from))
        {
            parents[to].push(from);
        }
    }
    let edges = parents
        .iter()
        .enumerate()
        .flat_map(|(child, own)| own.iter().map(move |&parent| (parent, child)));
    Dag::new(constraints.names.clone(), &Vec::from_iter(edges)).expect("no edge closed a cycle")
}
