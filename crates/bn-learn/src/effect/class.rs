//! Splits the DAGs that a graph stands for into groups that agree on an effect.
//!
//! Only an undirected edge that starts a possibly causal path matters, so each is tried both ways
//! until none is left (Guo and Perković 2021). The effects are those of IDA, without its repeats.

use bn_structure::{Completion, ObstacleKind};

use super::Refusal;

/// Each group costs an estimate, and a clique at the treatment doubles their number with each node.
const MOST_GROUPS: usize = 2048;

/// Some of a graph's DAGs, in which the effect is the same.
#[derive(Clone, Debug)]
pub struct Possibility {
    /// The directions of the treatment's edges that pick them out.
    pub arrows: Vec<(usize, usize)>,
    /// The graph with those arrows, and all that follows from them.
    pub graph: Completion,
}

/// Groups that hold each of the graph's DAGs once.
pub fn possibilities(
    graph: &Completion,
    treatment: usize,
    outcome: usize,
) -> Result<Vec<Possibility>, Refusal> {
    let mut groups = Vec::new();
    let mut pending = vec![Possibility { arrows: Vec::new(), graph: graph.clone() }];
    while let Some(group) = pending.pop() {
        if groups.len() >= MOST_GROUPS {
            return Err(Refusal::TooLarge);
        }
        let Some(neighbour) = undecided_neighbour(&group.graph, treatment, outcome) else {
            groups.push(group);
            continue;
        };
        for (from, to) in [(neighbour, treatment), (treatment, neighbour)] {
            let mut narrowed = group.clone();
            narrowed.graph.orient(from, to).expect("an undirected edge may go either way");
            narrowed.arrows.push((from, to));
            pending.push(narrowed);
        }
    }
    Ok(groups)
}

fn undecided_neighbour(graph: &Completion, treatment: usize, outcome: usize) -> Option<usize> {
    if graph.graph().has_undirected(treatment, outcome) {
        return Some(outcome);
    }
    match graph.adjustment(treatment, outcome).ok()?.best_set().err()?.kind() {
        ObstacleKind::Undecided(path) => Some(path[1]),
        _ => None,
    }
}
