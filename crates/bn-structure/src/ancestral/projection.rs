//! From a diagram to a graph over its observed nodes.

use bn_graph::{Mark, MixedEdge, MixedGraph, Role};

use super::{AncestralError, refuse_selection};

/// The diagram without its latent nodes (Verma 1993). `a -> b` if a directed path leads there through
/// latent nodes alone, and `a <-> b` if such paths lead to both from a hidden cause.
pub fn latent_projection(diagram: &MixedGraph) -> Result<MixedGraph, AncestralError> {
    if diagram.is_pag() {
        return Err(AncestralError::NotDiagram);
    }
    refuse_selection(diagram)?;
    let dag = diagram.directed_part()?;
    let roles = diagram.roles();
    let observed = Vec::from_iter((0..dag.node_count()).filter(|&v| !roles.has(v, Role::Latent)));
    // By node: its own place among the observed ones or, if it is latent, those that it reaches.
    let mut fronts = vec![Vec::new(); dag.node_count()];
    for (place, &node) in observed.iter().enumerate() {
        fronts[node].push(place);
    }
    let mut edges = Vec::new();
    let mut confound = |first: &[usize], second: &[usize]| {
        for &a in first {
            edges.extend(second.iter().filter(|&&b| b != a).map(|&b| MixedEdge::bidirected(a, b)));
        }
    };
    for &node in dag.topological_order().iter().rev().filter(|&&v| roles.has(v, Role::Latent)) {
        let mut front =
            Vec::from_iter(dag.children(node).iter().flat_map(|&child| &fronts[child]).copied());
        front.sort_unstable();
        front.dedup();
        // A latent parent confounds all of these, and more.
        if !dag.parents(node).iter().any(|&parent| roles.has(parent, Role::Latent)) {
            confound(&front, &front);
        }
        fronts[node] = front;
    }
    for edge in diagram.edges().filter(|edge| edge.marks == [Mark::Arrow; 2]) {
        confound(&fronts[edge.nodes[0]], &fronts[edge.nodes[1]]);
    }
    for (place, &node) in observed.iter().enumerate() {
        let reached = dag.children(node).iter().flat_map(|&child| &fronts[child]);
        edges.extend(reached.map(|&other| MixedEdge::directed(place, other)));
    }

    let names = observed.iter().map(|&node| &diagram.names()[node]).collect();
    let mut projection =
        MixedGraph::new(names, &edges).expect("an acyclic graph has no contradiction");
    for (place, &node) in observed.iter().enumerate() {
        for role in Role::ALL.into_iter().filter(|&role| roles.has(node, role)) {
            projection.add_role(place, role);
        }
        if let Some(measure) = roles.measure(node) {
            projection.set_measure(place, measure.clone());
        }
    }
    Ok(projection)
}

/// A diagram's maximal ancestral graph (Richardson and Spirtes 2002), over its observed nodes.
///
/// Two nodes are adjacent if no set separates them. That is when an *inducing path* joins them: each
/// node on it is a collider, and an ancestor of one of the two. The edge points from an ancestor to
/// its descendant, and is otherwise bidirected.
pub fn mag(diagram: &MixedGraph) -> Result<MixedGraph, AncestralError> {
    let graph = latent_projection(diagram)?;
    let mut edges = Vec::from_iter(graph.edges().filter(|edge| edge.marks[0] == Mark::Tail));
    let mut is_seen = vec![false; graph.node_count()];
    for start in 0..graph.node_count() {
        if is_seen[start] || graph.spouses(start).next().is_none() {
            continue;
        }
        let district = members(&district_within(&graph, start, |_| true));
        district.iter().for_each(|&node| is_seen[node] = true);
        add_induced_edges(&graph, &district, &mut edges);
    }
    Ok(graph.with_edges(&edges, false).expect("ancestry has no contradiction"))
}

/// The inner nodes of an inducing path are joined by bidirected edges, so they share a *district*.
fn add_induced_edges(graph: &MixedGraph, district: &[usize], edges: &mut Vec<MixedEdge>) {
    let ancestors = Vec::from_iter(district.iter().map(|&node| graph.ancestors(&[node])));
    for (at, &b) in district.iter().enumerate() {
        let of_b = &ancestors[at];
        for collider in members(&district_within(graph, b, |node| of_b[node])) {
            let causes = graph.parents(collider).chain([collider]).filter(|&a| a != b);
            edges.extend(causes.map(|a| MixedEdge::directed(a, b)));
        }
        for (&a, of_a) in district[..at].iter().zip(&ancestors) {
            let is_inner = |node: usize| of_a[node] || of_b[node];
            let can_leave = |node: usize| graph.spouses(node).any(is_inner);
            if !of_a[b]
                && !of_b[a]
                && can_leave(a)
                && can_leave(b)
                && district_within(graph, a, is_inner)[b]
            {
                edges.push(MixedEdge::bidirected(a, b));
            }
        }
    }
}

/// By node: whether bidirected edges lead to it from `start`, through nodes that are `allowed`.
fn district_within(graph: &MixedGraph, start: usize, allowed: impl Fn(usize) -> bool) -> Vec<bool> {
    graph.reach(&[start], |_, end| {
        (end.near, end.far) == (Mark::Arrow, Mark::Arrow) && allowed(end.other)
    })
}

fn members(is_member: &[bool]) -> Vec<usize> {
    (0..is_member.len()).filter(|&node| is_member[node]).collect()
}
