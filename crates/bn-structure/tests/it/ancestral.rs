//! MAGs and PAGs against their definitions.

use std::collections::HashSet;

use bn_structure::{Mark, MixedEdge, MixedGraph, Names, PagRule, Role, mag, mag_in, pag};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A diagram over so many observed nodes, with a latent one among them and some bidirected edges.
fn diagram(observed: usize, seed: u64) -> MixedGraph {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let names: Names = (0..=observed).map(|v| format!("v{v}")).collect();
    let (directed, bidirected) = (rng.random_range(0.2..0.5), rng.random_range(0.0..0.2));
    let mut edges = Vec::new();
    for b in 0..=observed {
        for a in 0..b {
            edges.extend(rng.random_bool(directed).then(|| MixedEdge::directed(a, b)));
            edges.extend(rng.random_bool(bidirected).then(|| MixedEdge::bidirected(a, b)));
        }
    }
    let mut graph = MixedGraph::new(names, &edges).unwrap();
    graph.add_role(rng.random_range(0..observed), Role::Latent);
    graph
}

/// Whether each pair of the `observed` nodes is separated by each set of the others. `None` for a cycle.
fn independences(graph: &MixedGraph, observed: &Names) -> Option<Vec<bool>> {
    let dag = graph.with_latents().ok()?;
    let nodes = Vec::from_iter(observed.iter().map(|name| graph.names().index_of(name).unwrap()));
    let mut separated = Vec::new();
    for (at, &b) in nodes.iter().enumerate() {
        for &a in &nodes[..at] {
            let others = Vec::from_iter(nodes.iter().copied().filter(|&v| v != a && v != b));
            for subset in 0..1 << others.len() {
                let given = Vec::from_iter(
                    (0..others.len()).filter(|i| subset >> i & 1 == 1).map(|i| others[i]),
                );
                separated.push(dag.open_path(a, b, &given).is_none());
            }
        }
    }
    Some(separated)
}

fn is_ancestral(graph: &MixedGraph) -> bool {
    let points_back = |v: usize| {
        let descendants = graph.descendants(&[v]);
        graph.ends(v).iter().any(|end| end.near == Mark::Arrow && descendants[end.other])
    };
    !(0..graph.node_count()).any(points_back)
}

fn colliders(graph: &MixedGraph) -> Vec<[usize; 3]> {
    let mut colliders = Vec::new();
    for v in 0..graph.node_count() {
        let into = graph.ends(v).iter().filter(|end| end.near == Mark::Arrow).map(|end| end.other);
        for a in into.clone() {
            colliders.extend(
                into.clone().filter(|&b| b < a && !graph.is_adjacent(a, b)).map(|b| [a, v, b]),
            );
        }
    }
    colliders
}

#[test]
fn a_mag_has_its_diagram_s_independences_and_ancestors() {
    for seed in 0..150 {
        let diagram = diagram(6, seed);
        let mag = mag(&diagram).unwrap();
        let names = mag.names();
        let separated = independences(&diagram, names).unwrap();
        assert_eq!(independences(&mag, names).unwrap(), separated, "seed {seed}");
        assert!(is_ancestral(&mag));
        let mut pairs = separated.chunks(1 << (names.len() - 2));
        for b in 0..names.len() {
            let in_diagram = diagram.ancestors(&[diagram.names().index_of(&names[b]).unwrap()]);
            let ancestors = mag.ancestors(&[b]);
            for a in 0..b {
                assert_eq!(mag.is_adjacent(a, b), !pairs.next().unwrap().contains(&true));
                assert_eq!(ancestors[a], in_diagram[diagram.names().index_of(&names[a]).unwrap()]);
            }
        }
    }
}

/// Lists every MAG with the same independences, and puts a circle wherever they differ.
fn common_marks(own: &MixedGraph) -> MixedGraph {
    const MARKS: [[Mark; 2]; 3] =
        [[Mark::Tail, Mark::Arrow], [Mark::Arrow, Mark::Tail], [Mark::Arrow; 2]];
    let shared = colliders(own);
    let is_collider =
        |node, other| shared.iter().any(|&[a, v, b]| v == node && (a == other || b == other));
    let mut candidates = vec![Vec::new()];
    for MixedEdge { nodes: [a, b], .. } in own.edges() {
        let keeps_colliders = |marks: &[Mark; 2]| {
            (marks[0] == Mark::Arrow || !is_collider(a, b))
                && (marks[1] == Mark::Arrow || !is_collider(b, a))
        };
        let mut longer = Vec::new();
        for marks in MARKS.into_iter().filter(keeps_colliders) {
            let edge = [MixedEdge { nodes: [a, b], marks }];
            longer.extend(candidates.iter().map(|edges| [edges, &edge[..]].concat()));
        }
        candidates = longer;
    }
    let separated = independences(own, own.names());
    let mut common = Vec::from_iter(own.edges());
    for edges in candidates {
        let other = own.with_edges(&edges, false).unwrap();
        if colliders(&other) == shared
            && is_ancestral(&other)
            && independences(&other, own.names()) == separated
        {
            for (common, other) in common.iter_mut().zip(&edges) {
                common.marks = [0, 1].map(|side| {
                    if common.marks[side] == other.marks[side] {
                        other.marks[side]
                    } else {
                        Mark::Circle
                    }
                });
            }
        }
    }
    own.with_edges(&common, true).unwrap()
}

#[test]
fn a_pag_has_the_marks_common_to_all_equivalent_mags() {
    let mut rules = HashSet::new();
    let small = (0..3000).map(|seed| (5 + seed as usize % 2, seed));
    // Hardly any small graph needs R8.
    for (observed, seed) in small.chain([(8, 11103)]) {
        let diagram = diagram(observed, seed);
        let own = mag(&diagram).unwrap();
        if observed < 8 && own.edges().count() > 8 {
            continue;
        }
        // Listing the MAGs is slow, so most graphs are tried only if they need a rare rule.
        let found = pag(&diagram).unwrap();
        let known = rules.len();
        rules.extend(found.steps().iter().map(|step| (step.rule, seed / 1000)));
        if rules.len() > known || seed < 40 {
            assert_eq!(found.graph(), &common_marks(&own), "seed {seed}");
        }
    }
    let rare =
        [PagRule::R3, PagRule::R4, PagRule::R4Collider, PagRule::R8, PagRule::R9, PagRule::R10];
    for rule in rare {
        assert!(rules.iter().any(|&(seen, _)| seen == rule), "{rule:?} was never tried");
    }
}

#[test]
fn a_pag_s_member_has_that_pag() {
    for seed in 0..400 {
        let found = pag(&diagram(4 + seed as usize % 9, seed)).unwrap().into_graph();
        assert_eq!(pag(&mag_in(&found).unwrap()).unwrap().graph(), &found, "seed {seed}");
    }
}

#[test]
fn marks_that_no_mag_has_are_refused() {
    let names: Names = ["a", "b", "c", "d"].into_iter().collect();
    let ring =
        [0, 1, 2, 3].map(|v| MixedEdge { nodes: [v, (v + 1) % 4], marks: [Mark::Circle; 2] });
    let almost_cycle =
        [MixedEdge::directed(0, 1), MixedEdge::directed(1, 2), MixedEdge::bidirected(0, 2)];
    for edges in [&ring[..], &almost_cycle] {
        let refusal = mag_in(&MixedGraph::pag(names.clone(), edges).unwrap()).unwrap_err();
        assert!(refusal.to_string().contains("no causal diagram has this PAG"), "{refusal}");
    }
    let mut selected = MixedGraph::new(names, &almost_cycle).unwrap();
    selected.add_role(3, Role::Selected);
    assert!(pag(&selected).unwrap_err().to_string().contains("selection bias"));
}
