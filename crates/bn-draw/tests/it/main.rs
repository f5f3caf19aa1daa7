//! Layouts of seeded graphs, and what is written.

mod chart;

use bn_draw::{Belief, Error, Finding, Format, Layout, Link, LinkKind, Node, Picture};
use quick_xml::events::Event;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn link(from: usize, to: usize, kind: LinkKind) -> Link {
    Link { from, to, kind, strength: None, influence: None }
}

/// Half are acyclic, and a third have positions, some of them equal or missing.
fn random(seed: u64) -> Picture {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (n, unit) = (rng.random_range(0..30), [1e-3, 1.0, 80.0, 1e6][rng.random_range(0..4)]);
    let nodes = Vec::from_iter((0..n).map(|v| {
        Node {
            name: format!("{v}{}", "W".repeat(rng.random_range(0..20))),
            position: (seed.is_multiple_of(3) && rng.random_bool(0.9))
                .then(|| [0; 2].map(|_| unit * f64::from(rng.random_range(-4..4)))),
            belief: match rng.random_range(0..6) {
                0 => Belief::None,
                states => Belief::States(vec![("state".into(), 0.5); states]),
            },
            ..Node::default()
        }
    }));
    let pairs = (0..rng.random_range(0..=2 * n)).map(|_| [0; 2].map(|_| rng.random_range(0..n)));
    let links = pairs.filter(|[a, b]| a != b).map(|[a, b]| match seed % 2 {
        0 => link(a.min(b), a.max(b), LinkKind::Given),
        _ => link(a, b, if a % 3 == 0 { LinkKind::Undirected } else { LinkKind::Given }),
    });
    Picture { nodes, links: links.collect(), ..Picture::default() }
}

#[test]
fn no_nodes_overlap_and_arrows_point_one_way() {
    for seed in 0..150 {
        let picture = random(seed);
        let layout = Layout::new(&picture).unwrap();
        let frames = Vec::from_iter(layout.frames());
        let is_before =
            |a: usize, b: usize, i: usize| frames[a][i] + frames[a][i + 2] < frames[b][i];
        for (a, b) in (0..frames.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            assert!((0..2).any(|i| is_before(a, b, i) || is_before(b, a, i)), "seed {seed}");
        }
        assert!(frames.iter().flatten().all(|&x| x > 0.0));
        assert!(!layout.svg(&picture).contains("NaN"));
        if seed % 2 == 0 && seed % 3 != 0 {
            assert!(
                (0..2).any(|i| picture.links.iter().all(|link| is_before(link.from, link.to, i)))
            );
        }
    }
}

#[test]
fn own_positions_keep_their_arrangement() {
    let nodes = [[30.0, 20.0], [0.0, 0.0], [10.0, 40.0]].map(|at| Node {
        name: "x".into(),
        position: Some(at),
        ..Node::default()
    });
    let picture = Picture {
        nodes: nodes.into(),
        links: vec![link(0, 1, LinkKind::Given)],
        ..Picture::default()
    };
    let frames = Vec::from_iter(Layout::new(&picture).unwrap().frames());
    let offset = |v: usize, i: usize| frames[v][i] - frames[1][i];
    assert!(
        (offset(0, 0) / offset(2, 0) - 3.0).abs() + (offset(2, 1) / offset(0, 1) - 2.0).abs()
            < 1e-9
    );
}

fn awkward() -> Picture {
    let states = vec![("<b>&amp;".into(), 1e-9), ("\"\\N\u{1}".into(), 1.0 - 1e-9)];
    let nodes = [
        ("<script>", Belief::States(states), Some(Finding::Weighted)),
        (
            "雨",
            Belief::Continuous(vec![
                bn_draw::Density {
                    mean: 12.5,
                    deviation: 0.03,
                    curve: Some(bn_draw::Curve {
                        low: 12.4,
                        high: 12.6,
                        heights: vec![1.0, 4.0, 2.0],
                    }),
                },
                bn_draw::Density { mean: 2.0, deviation: 0.0, curve: None },
            ]),
            None,
        ),
        ("a\"b", Belief::None, None),
    ];
    let nodes = nodes.map(|(name, belief, finding)| Node {
        name: name.into(),
        belief,
        finding,
        ..Node::default()
    });
    let compelled = LinkKind::Compelled { rule: "R1".into(), reason: "<script> -> 雨".into() };
    let links = vec![
        Link { strength: Some(0.9), ..link(0, 1, compelled) },
        link(1, 2, LinkKind::Undirected),
    ];
    Picture { title: "</title><script>".into(), nodes: nodes.into(), links }
}

#[test]
fn names_stay_text() {
    let svg = awkward().render(Format::Svg).unwrap();
    let mut reader = quick_xml::Reader::from_str(&svg);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                let known = ["svg", "style", "g", "title", "rect", "text", "tspan", "path"];
                assert!(known.iter().any(|name| tag.name().as_ref() == *name));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(awkward().render(Format::Html).unwrap().matches("<script").count(), 1);
    insta::assert_snapshot!(svg + &awkward().render(Format::Dot).unwrap());
}

#[test]
fn a_neighbourhood_keeps_its_links_and_bad_ones_are_refused() {
    let links = (1..6).map(|v| link(v - 1, v, LinkKind::Given)).collect();
    let mut picture = Picture { nodes: vec![Node::default(); 6], links, ..Picture::default() };
    assert_eq!(picture.keep_around(&[4], 2), Ok(vec![2, 3, 4, 5]));
    assert_eq!(picture.links, [0, 1, 2].map(|v| link(v, v + 1, LinkKind::Given)));
    picture.links[1].to = 9;
    assert_eq!(picture.render(Format::Svg), Err(Error::Link(1)));
}

#[test]
fn only_a_temporal_link_may_be_a_loop_and_it_moves_no_node() {
    for seed in 0..20 {
        let mut picture = random(seed);
        let frames = |picture: &Picture| Vec::from_iter(Layout::new(picture).unwrap().frames());
        let before = frames(&picture);
        for node in 0..picture.nodes.len() {
            picture.links.insert(0, link(node, node, LinkKind::Temporal));
        }
        assert_eq!(frames(&picture), before);
        let svg = picture.render(Format::Svg).unwrap();
        assert_eq!(svg.matches("class=\"temporal\" transform").count(), picture.nodes.len());
    }
}

#[test]
fn a_rare_state_keeps_its_digits() {
    let rare =
        [(3.2e-4, "0.032%", "99.97%"), (2e-5, "0.0020%", "99.998%"), (4.56e-8, "4.6e-6%", "≈100%")];
    for (probability, small, large) in rare {
        let states = vec![("rare".into(), probability), ("usual".into(), 1.0 - probability)];
        let node = Node { name: "x".into(), belief: Belief::States(states), ..Node::default() };
        let svg = Picture { nodes: vec![node], ..Picture::default() }.render(Format::Svg).unwrap();
        assert!(
            svg.contains(&format!(">{small}<")) && svg.contains(&format!(">{large}<")),
            "{svg}"
        );
    }
}

#[test]
fn the_key_explains_the_rules_and_marks_that_are_used() {
    let key = awkward().key();
    assert!(key.contains(">R1<") && key.contains("new collider") && key.contains("◐"));
    assert!(!key.contains("R2") && !key.contains("●"));
}
