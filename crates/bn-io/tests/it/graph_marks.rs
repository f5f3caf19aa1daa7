//! Bidirected edges and circle marks.

use bn_io::{
    ErrorKind, GraphFormat, MatrixConvention, MixedGraph, ReadOptions, Source, parse_graph,
    parse_mixed_graph,
};
use bn_structure::{MixedEdge, Names};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn read(text: &str, matrix: Option<MatrixConvention>) -> MixedGraph {
    let options = ReadOptions { matrix, ..Default::default() };
    parse_mixed_graph(&Source::new("g", text), &options).unwrap_or_else(|e| panic!("{e}\n{text}"))
}

/// The edges, whatever the nodes' order.
fn described(graph: &MixedGraph) -> (Vec<String>, bool) {
    let mut lines = Vec::new();
    for edge in graph.edges() {
        let [a, b] = edge.nodes;
        let reversed = MixedEdge { nodes: [b, a], marks: [edge.marks[1], edge.marks[0]] };
        lines.extend([edge, reversed].map(|edge| edge.display(graph.names()).to_string()));
    }
    lines.sort();
    (lines, graph.is_pag())
}

#[test]
fn each_tool_s_spelling_gives_the_same_pag() {
    let expected = described(&read("a o-> b\nb <-> c\nc -> d\na o-o e", None));
    let spellings = [
        "e o-o a o-> b <--> c --> d",
        "d <- c <-> b <-o a o-o e # comment",
        "pag { a @-> b <-> c -> d; a @-@ e }",
        "pag { b <-@ a @-@ e; b <-> c -> d }",
        "Graph Nodes:\na;b;c;d;e\n\nGraph Edges:\n1. a o-> b\n2. b <-> c\n3. c --> d dd nl\n4. a o-o e",
        "digraph { edge [dir=both]; a -> b [arrowtail=odot]; b -> c; c -> d [arrowtail=none]
            a -> e [arrowtail=odot, arrowhead=odot] }",
        r#"{"nodes": ["a", "b", "c", "d", "e"], "directed": [["c", "d"]], "undirected": [],
            "bidirected": [["c", "b"]], "partly_directed": [["a", "b"]], "nondirected": [["a", "e"]]}"#,
    ];
    for text in spellings {
        assert_eq!(described(&read(text, None)), expected, "{text}");
    }
    let matrices = [
        (MatrixConvention::CausalLearn, "0,2,0,0,2\n1,0,1,0,0\n0,1,0,-1,0\n0,0,1,0,0\n2,0,0,0,0"),
        (MatrixConvention::PcalgPag, "0,2,0,0,1\n1,0,2,0,0\n0,2,0,2,0\n0,0,3,0,0\n1,0,0,0,0"),
    ];
    for (convention, rows) in matrices {
        let graph = read(&format!("a,b,c,d,e\n{rows}"), Some(convention));
        assert_eq!(described(&graph), expected, "{convention:?}");
    }
}

#[test]
fn a_name_that_starts_with_o_is_no_circle() {
    for (text, edges) in [
        ("a <-o", "o -> a\n"),
        ("a <-old", "old -> a\n"),
        ("a --o -> b", "a -- o\no -> b\n"),
        ("o o-> oo", "o o-> oo\n"),
    ] {
        assert_eq!(read(text, None).to_string(), edges);
    }
}

#[test]
fn a_graph_survives_every_format_that_takes_it() {
    let formats =
        ["text", "dot", "dagitty", "tetrad", "causal-learn", "pcalg-pag", "adjacency", "edges"];
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let names = Names::from_iter(["o", "2", "b@1", "pag"]);
    for round in 0..300 {
        let is_pag = round % 2 == 0;
        let mut edges = Vec::new();
        for (a, b) in (0..4).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let nodes = if rng.random() { [a, b] } else { [b, a] };
            // Some PAGs have no circle.
            let kinds = if round % 4 == 0 { MixedEdge::KINDS.len() } else { 3 };
            let (kind, marks) = MixedEdge::KINDS[rng.random_range(0..kinds)];
            edges.push(MixedEdge { nodes, marks });
            if !is_pag && kind == "directed" && rng.random() {
                edges.push(MixedEdge::bidirected(a, b));
            }
        }
        let build = if is_pag { MixedGraph::pag } else { MixedGraph::new };
        let graph = build(names.clone(), &edges).unwrap();
        for (at, name) in formats.into_iter().enumerate() {
            let format: GraphFormat = name.parse().unwrap();
            let mut bytes = Vec::new();
            if format.write_mixed(&graph, &mut bytes).is_err() {
                assert!(at >= 4 && bytes.is_empty(), "{name} refused\n{graph}");
                continue;
            }
            let back = read(&String::from_utf8(bytes).unwrap(), name.parse().ok());
            assert_eq!(described(&back), described(&graph), "{name}");
        }
    }
}

#[test]
fn a_plain_reader_names_what_takes_a_mixed_graph() {
    for text in
        ["a <-> b", "a -> b\n[pag]", "mag { a -> b }", "digraph { graph [pag=true]; a -> b }"]
    {
        let error = parse_graph(&Source::new("g", text), &ReadOptions::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::MixedGraph, "{text}");
        assert!(error.message().contains("read_mixed_graph"));
    }
}
