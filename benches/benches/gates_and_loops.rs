//! Work that should grow linearly: a noisy-OR in its parents, and a loopy sweep in the nodes.

use std::cell::LazyCell;

use bn_benches::networks::{Shape, cases};
use bn_pearl::{Engine, Evidence, Loopy, Network, NetworkError, NoisyMax, Options, Query};
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for engine in [Engine::Polytree, Engine::JunctionTree] {
        let options = Options { engine, ..Options::default() };
        growth(
            &mut criterion,
            &format!("noisy_or/{engine}"),
            &[100, 1_000, 10_000],
            &options,
            |n| (noisy_or(n).expect("the gate fits its parents"), Evidence::from_iter([(n, 1)])),
        );
    }
    let loopy = Loopy { max_iterations: 1, ..Loopy::default() };
    let options = Options { engine: Engine::Loopy, loopy, ..Options::default() };
    growth(&mut criterion, "loopy_sweep", &[10_000, 30_000, 100_000], &options, |n| {
        let net = Shape::Loopy.network(n);
        let case = cases(&net, 1).remove(0);
        (net, case)
    });
}

/// Times every marginal at each size. A steady throughput means linear growth.
fn growth(
    criterion: &mut Criterion,
    name: &str,
    sizes: &[usize],
    options: &Options,
    input: impl Fn(usize) -> (Network, Evidence),
) {
    let mut group = criterion.benchmark_group(name);
    for &size in sizes {
        let input = LazyCell::new(|| input(size));
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(size.to_string(), |bencher| {
            let (net, evidence) = &*input;
            bencher.iter(|| net.query_with(evidence, options).expect("the findings are possible"));
        });
    }
}

/// Independent causes, and then their common effect.
fn noisy_or(causes: usize) -> Result<Network, NetworkError> {
    let (mut net, states) = (Network::builder(), &["off", "on"]);
    let prior = 1.0 / causes as f64;
    let cause = |i| net.node(&format!("cause{i}"), states, &[], [1.0 - prior, prior]);
    let parents = (0..causes).map(cause).collect::<Result<Vec<_>, _>>()?;
    let links = Vec::from_iter((0..causes).map(|i| 0.1 + 0.8 * i as f64 / causes as f64));
    let effect = net.declare("effect", states)?;
    net.cpd(effect, &parents, NoisyMax::or(0.01, &links).expect("the links are probabilities"))?;
    net.build()
}
