//! Queries for every marginal whose time should grow linearly with their size.

use bn_pearl::{Engine, Evidence, Gaussian, Loopy, Network, NoisyMax, Options};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::networks::{Shape, cases};

/// A query at two sizes.
pub struct Workload {
    /// Its name in a benchmark.
    pub name: &'static str,
    /// In nodes.
    pub sizes: [usize; 2],
    /// The engine and its settings.
    pub options: Options,
    /// The network and findings of a size.
    pub input: fn(usize) -> (Network, Evidence),
}

/// All of them.
pub fn workloads() -> [Workload; 8] {
    let loopy = Loopy { max_iterations: 1, ..Loopy::default() };
    let workload = |name, sizes, engine, input| Workload {
        name,
        sizes,
        options: Options { engine, loopy, ..Options::default() },
        input,
    };
    let (huge, large) = ([100_000, 1_000_000], [10_000, 100_000]);
    [
        workload("chain", huge, Engine::Auto, (|n| with_case(Shape::Chain, n)) as fn(_) -> _),
        workload("star", huge, Engine::Auto, |n| with_case(Shape::Star, n)),
        workload("polytree", huge, Engine::Auto, |n| with_case(Shape::Polytree, n)),
        workload("noisy-or-messages", [100, 10_000], Engine::Polytree, noisy_or),
        workload("noisy-or-tree", [100, 10_000], Engine::JunctionTree, noisy_or),
        workload("loopy-sweep", large, Engine::Loopy, |n| with_case(Shape::Loopy, n)),
        workload("gaussian-polytree", large, Engine::Polytree, |n| gaussian(Shape::Polytree, n)),
        workload("gaussian-loopy", large, Engine::JunctionTree, |n| gaussian(Shape::Loopy, n)),
    ]
}

fn with_case(shape: Shape, nodes: usize) -> (Network, Evidence) {
    let net = shape.network(nodes);
    let case = cases(&net, 1).remove(0);
    (net, case)
}

/// Independent causes, and their common effect, which is observed.
fn noisy_or(causes: usize) -> (Network, Evidence) {
    let (mut net, states, prior) = (Network::builder(), &["off", "on"], 1.0 / causes as f64);
    let cause =
        |i| net.node(&format!("cause{i}"), states, &[], [1.0 - prior, prior]).expect("it is new");
    let parents = Vec::from_iter((0..causes).map(cause));
    let links = Vec::from_iter((0..causes).map(|i| 0.1 + 0.8 * i as f64 / causes as f64));
    let effect = net.declare("effect", states).expect("it is new");
    net.cpd(effect, &parents, NoisyMax::or(0.01, &links).expect("they are probabilities"))
        .expect("it fits");
    (net.build().expect("it is complete"), Evidence::from_iter([(effect, 1)]))
}

/// Scalars on the shape's graph, a tenth of them observed.
fn gaussian(shape: Shape, nodes: usize) -> (Network, Evidence) {
    let (graph, rng) = (shape.network(nodes), &mut ChaCha8Rng::seed_from_u64(1));
    let (mut net, mut evidence) = (Network::builder(), Evidence::new());
    for v in 0..nodes {
        let weights = Vec::from_iter(graph.parents(v).iter().map(|_| rng.random_range(-0.7..0.7)));
        net.declare_continuous(graph.name(v), 1).expect("it is new");
        net.cpd(
            v,
            graph.parents(v),
            Gaussian::scalar(rng.random(), &weights, 1.0).expect("it is sound"),
        )
        .expect("it fits");
        if rng.random_bool(0.1) {
            evidence.observe_value(v, [rng.random()]);
        }
    }
    (net.build().expect("it is complete"), evidence)
}
