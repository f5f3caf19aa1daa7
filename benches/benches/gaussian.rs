//! Every posterior of a Gaussian network with a tenth of its variables observed.

use bn_pearl::{Engine, Evidence, Network, Options, Query};
use criterion::Criterion;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("gaussian");
    let shapes = [
        ("polytree", Engine::Polytree, polytree as fn(_, &mut _) -> _),
        ("grid", Engine::JunctionTree, grid),
    ];
    for (name, engine, edges) in shapes {
        for nodes in [10_000, 100_000] {
            let rng = &mut ChaCha8Rng::seed_from_u64(1);
            let (net, evidence) = problem(&edges(nodes, rng), rng);
            let options = Options { engine, ..Options::default() };
            group.bench_function(format!("{name}/{nodes}"), |bencher| {
                bencher.iter(|| net.query_with(&evidence, &options).unwrap());
            });
        }
    }
}

/// Each node's parents in a random tree whose edges point either way.
fn polytree(nodes: usize, rng: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
    let mut parents = vec![Vec::new(); nodes];
    for v in 1..nodes {
        let other = rng.random_range(0..v);
        if rng.random() { parents[v].push(other) } else { parents[other].push(v) }
    }
    parents
}

/// A grid that is 30 nodes wide.
fn grid(nodes: usize, _: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
    let parents = |v: usize| [(!v.is_multiple_of(30)).then(|| v - 1), v.checked_sub(30)];
    (0..nodes).map(|v| parents(v).into_iter().flatten().collect()).collect()
}

fn problem(parents: &[Vec<usize>], rng: &mut ChaCha8Rng) -> (Network, Evidence) {
    let (mut net, mut evidence) = (Network::builder(), Evidence::new());
    (0..parents.len()).for_each(|v| _ = net.declare_continuous(&format!("x{v}"), 1).unwrap());
    for (v, parents) in parents.iter().enumerate() {
        let weights = Vec::from_iter(parents.iter().map(|_| rng.random_range(-0.7..0.7)));
        net.cpd(v, parents, bn_pearl::Gaussian::scalar(rng.random(), &weights, 1.0).unwrap())
            .unwrap();
        if rng.random_bool(0.1) {
            evidence.observe_value(v, [rng.random()]);
        }
    }
    (net.build().unwrap(), evidence)
}
