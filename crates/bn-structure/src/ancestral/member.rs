//! One of the MAGs that a PAG stands for.

use bn_graph::{Edge, Mark, MixedEdge, MixedGraph, Pdag};

use super::{AncestralError, Colliders, mag, refuse_selection};
use crate::extend;

/// A MAG that has every mark of `pag`, and no further collider. So it has the PAG's independences.
///
/// Each `o->` becomes `->`, and the `o-o` edges are directed without a collider or a cycle (Zhang 2008).
pub fn mag_in(pag: &MixedGraph) -> Result<MixedGraph, AncestralError> {
    refuse_selection(pag)?;
    let names = pag.names();
    let invalid = |edge: MixedEdge| AncestralError::Invalid(edge.display(names).to_string());
    let circles = pag.edges().filter(|edge| edge.marks == [Mark::Circle; 2]);
    let circles =
        Vec::from_iter(circles.map(|edge| Edge::Undirected(edge.nodes[0], edge.nodes[1])));
    let mut pattern = circles.clone();
    let arrows = pag.edges().filter(|edge| edge.marks[0] != edge.marks[1]);
    pattern.extend(arrows.map(|edge| Edge::Directed(edge.nodes[0], edge.nodes[1])));
    let directed =
        |edges: &[Edge]| extend(&Pdag::new(names.clone(), edges).expect("a pair has one edge"));
    // Knowledge can put arrows among the circles, which must then agree with them.
    let dag = directed(&pattern).or_else(|_| directed(&circles)).map_err(|conflict| {
        let (a, b) = conflict.edges()[0].ends();
        invalid(MixedEdge { nodes: [a, b], marks: [Mark::Circle; 2] })
    })?;
    let settle = |edge: MixedEdge| match (edge.nodes, edge.marks) {
        (_, [Mark::Arrow, _]) => edge,
        ([a, b], [_, Mark::Circle]) if dag.has_edge(b, a) => MixedEdge::directed(b, a),
        ([a, b], _) => MixedEdge::directed(a, b),
    };
    let edges = Vec::from_iter(pag.edges().map(settle));
    let member = pag.with_edges(&edges, false).expect("a pair has one edge");
    // A graph is its own MAG only if it is ancestral and maximal.
    let own = mag(&member)?;
    if let Some(edge) =
        own.edges().find(|&MixedEdge { nodes: [a, b], .. }| own.end(a, b) != member.end(a, b))
    {
        return Err(invalid(edge));
    }
    for middle in 0..pag.node_count() {
        for a in pag.ends(middle).iter().filter(|end| end.near == Mark::Circle).map(|end| end.other)
        {
            let collides = |&b: &usize| {
                b != a && member.is_collider(a, a, middle, b) && !pag.is_adjacent(a, b)
            };
            if pag.ends(middle).iter().map(|end| end.other).any(|b| collides(&b)) {
                let far = pag.end(middle, a).map_or(Mark::Circle, |end| end.far);
                return Err(invalid(MixedEdge { nodes: [middle, a], marks: [Mark::Circle, far] }));
            }
        }
    }
    Ok(member)
}
