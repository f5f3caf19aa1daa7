//! Undirected cycles without a chord: the one conflict that the rules cannot reveal.

use bn_graph::Pdag;

use crate::conflict::cycle_edges;
use crate::cycles::{label_from, shortest_path};

/// At most one chordless undirected cycle from each undirected component.
///
/// An acyclic graph that is closed under the rules stands for a DAG exactly when the skeleton of
/// each undirected component is chordal. Maximum cardinality search tests that: the first node
/// whose visited neighbours are not a clique lies on a chordless cycle with two of them.
pub(crate) fn chordless_cycles(graph: &Pdag) -> Vec<Vec<usize>> {
    let n = graph.node_count();
    let component = &label_from(n, 0..n, |v| graph.undirected(v));
    let within = |v: usize| graph.adjacent(v).filter(move |&w| component[w] == component[v]);
    let mut visited_at = vec![None; n];
    let mut weight = vec![0; n];
    let mut clock = 0..;
    let mut cycles = Vec::new();
    for root in (0..n).filter(|&v| component[v] == v) {
        let mut by_weight = vec![vec![root]];
        while let Some(heaviest) = by_weight.last_mut() {
            let Some(v) = heaviest.pop() else {
                by_weight.pop();
                continue;
            };
            if visited_at[v].is_some() {
                continue;
            }
            let mut earlier = within(v).filter(|&w| visited_at[w].is_some());
            if let Some(p) = earlier.clone().max_by_key(|&w| visited_at[w])
                && let Some(q) = earlier.find(|&q| q != p && !graph.is_adjacent(p, q))
            {
                let clear = |&w: &usize| w == q || (w != v && !graph.is_adjacent(v, w));
                let path = shortest_path(p, q, |w| within(w).filter(clear));
                cycles.extend(path.map(|path| [vec![v], path].concat()));
                break;
            }
            visited_at[v] = clock.next();
            for w in within(v).filter(|&w| visited_at[w].is_none()) {
                weight[w] += 1;
                by_weight.resize(by_weight.len().max(weight[w] + 1), Vec::new());
                by_weight[weight[w]].push(w);
            }
        }
    }
    // Next to another conflict the rules are held back, and a cycle may hold a given collider.
    cycles.retain(|cycle| cycle_edges(cycle).all(|(a, b)| graph.has_undirected(a, b)));
    cycles
}
