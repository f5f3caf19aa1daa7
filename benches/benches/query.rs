//! One case at a time, from the network to every marginal, by each engine.

use std::cell::LazyCell;

use bn_benches::inputs::{self, GROWTH, Lazy};
use bn_benches::networks::{Shape, cases};
use bn_pearl::{Engine, Options, Query};
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let trees = [(Shape::Chain, GROWTH), (Shape::Star, GROWTH), (Shape::Polytree, GROWTH)];
    let loops: [(_, &[_]); 2] = [(Shape::Loopy, &[40, 1_000, 100_000]), (Shape::Grid, &[100, 225])];
    query(&mut criterion, Engine::Polytree, inputs::generated(&trees));
    query(
        &mut criterion,
        Engine::JunctionTree,
        inputs::generated(&trees).chain(inputs::generated(&loops)),
    );
    query(&mut criterion, Engine::Auto, inputs::given());
}

fn query(
    criterion: &mut Criterion,
    engine: Engine,
    networks: impl Iterator<Item = (String, Lazy)>,
) {
    let mut group = criterion.benchmark_group(format!("query/{engine}"));
    let options = Options { engine, ..Options::default() };
    for (name, net) in networks {
        // A case's cost depends on what it observes, though less so in a large network.
        let cases = LazyCell::new(|| cases(&net, (1_000_000 / net.len().max(1)).clamp(1, 100)));
        let mut turn = 0;
        group.bench_function(name, |bencher| {
            let (net, cases) = (&*net, &*cases);
            bencher.iter(|| {
                turn = (turn + 1) % cases.len();
                net.query_with(&cases[turn], &options).expect("a sampled case has an answer")
            });
        });
    }
}
