//! The commands that take bidirected edges and PAGs.

use bn_toolkit::structure::{AnyGraph, MixedEdge, MixedGraph, Names};
use bn_toolkit::{ancestral, separation};

use crate::folder::Folder;

const FILES: [(&str, &str); 8] = [
    ("dag.txt", "a -> b <- u -> c <- d\nc -> e\nu [latent]\n"),
    ("diagram.txt", "a -> b <-> c <- d\nc -> e\n"),
    ("bow.txt", "z -> x -> y\nx <-> y\n"),
    ("class.txt", "a -- b -- c\n"),
    ("other.txt", "a o-> b <-> c <-> d\nc o-> e\n"),
    ("selected.txt", "a -> s <- b\ns [selected]\n"),
    ("square.txt", "a o-o b o-o c o-o d o-o a\n"),
    ("half.txt", "a -- b <-> c\n"),
];

#[test]
fn graphs_with_hidden_causes() {
    insta::assert_snapshot!(Folder::with(&FILES).transcript(&[
        "pag dag.txt --explain",
        "pag diagram.txt -o pag.json",
        "info pag.json",
        "info bow.txt --json",
        "pag class.txt --latent b",
        "pag pag.json --latent c",
        "convert pag.json - --to dagitty",
        "convert bow.txt - --to causal-learn",
        "convert bow.txt bow.csv",
        "compare pag.json dag.txt",
        "compare other.txt pag.json",
        "dsep pag.json a d",
        "dsep pag.json a d --given b,e",
        "dsep diagram.txt a,b d,e",
        "dsep bow.txt z y --given x",
        "dsep bow.txt z,x x",
        "blanket pag.json a",
        "blanket dag.txt a",
        "pag selected.txt",
        "dsep square.txt a c",
        "blanket half.txt a",
        "count bow.txt",
        "complete pag.json",
    ]));
}

#[test]
fn a_pag_without_circles_stays_one_in_json() {
    let folder = Folder::with(&[("ring.txt", "a <-> b <-> c <-> d <-> a\n")]);
    folder.output("pag ring.txt -o pag.json", "");
    assert_eq!(folder.json("info ring.txt")["pag"], false);
    assert_eq!(folder.json("info pag.json")["pag"], true);
}

#[test]
fn pictures_show_every_mark() {
    let folder = Folder::with(&FILES);
    let svg = folder.output("draw other.txt", "");
    // Two in the graph, and one in the key.
    assert_eq!(svg.matches("<circle").count(), 3);
    folder.output("draw other.txt -o picture.dot", "");
    assert_eq!(folder.json("compare picture.dot other.txt")["as_drawn"]["shd"], 0);

    let svg = folder.output("draw bow.txt", "");
    // The links come first, and the key has tips of its own.
    let (svg, _) = svg.split_once("class=\"node\"").unwrap();
    let mut tips =
        Vec::from_iter(svg.split("class=\"tip\" d=\"").skip(1).map(|rest| rest.split('L').next()));
    let count = tips.len();
    tips.sort_unstable();
    tips.dedup();
    assert_eq!(tips.len(), count, "an arrow and a bidirected edge overlap");
}

#[test]
fn learning_with_hidden_causes() {
    let folder = Folder::new();
    folder.output("sample NET -n 2000 -o shots.csv", "");
    let learned = folder.json("learn shots.csv --hidden-causes --bootstrap 3");
    assert_eq!((&learned["pag"], &learned["bootstrap"]["samples"]), (&true.into(), &3.into()));
    folder.output("learn shots.csv --hidden-causes --bootstrap 3 -o pag.txt", "");
    assert!(folder.output("draw pag.txt", "").contains("bootstrap strength"));
    for options in ["--target x", "--folds 2", "--fit net.bif", "-o pag.csv"] {
        let (status, ..) = folder.run(&format!("learn shots.csv --hidden-causes {options}"), "");
        assert_eq!(status, 2, "{options}");
    }
}

#[test]
fn a_pag_has_its_diagram_s_separations_and_blankets() {
    let names = Names::from_iter(["a", "b", "c", "d", "e"]);
    let pairs = Vec::from_iter((0..5).flat_map(|b| (0..b).map(move |a| (a, b))));
    let named = |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&v| names[v].to_owned()));
    // Each pair has three bits, of which one value in four gives an arrow, and one a hidden cause.
    for code in (0..1_usize << 30).step_by(7_654_321) {
        let mut edges = Vec::new();
        for (at, &(a, b)) in pairs.iter().enumerate() {
            let bits = code >> (3 * at) & 7;
            edges.extend((bits < 2).then(|| MixedEdge::directed(a, b)));
            edges.extend((bits == 1 || bits == 2).then(|| MixedEdge::bidirected(a, b)));
        }
        let diagram = AnyGraph::Mixed(MixedGraph::new(names.clone(), &edges).unwrap());
        let pag = AnyGraph::Mixed(ancestral::pag(&diagram).unwrap().into_graph());
        assert_eq!(ancestral::compare(&pag, &diagram).unwrap().classes.shd, 0);
        for &(x, y) in &pairs {
            let given = Vec::from_iter((0..5).filter(|&v| v != x && v != y && code >> v & 1 == 1));
            let [of_diagram, of_pag] = [&diagram, &pag].map(|graph| {
                let answer =
                    separation::dsep(graph, &named(&[x]), &named(&[y]), &named(&given)).unwrap();
                assert_eq!(answer.report.path.map_or(0, |path| path.len() - 1), answer.links.len());
                (answer.report.separated, separation::blanket(graph, &names[x]).unwrap().blanket)
            });
            assert_eq!(of_diagram, of_pag, "{edges:?}");
        }
    }
}
