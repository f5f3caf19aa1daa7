//! Moralisation and triangulation, which run inside every query on a network with loops.

use bn_benches::inputs::{self, GROWTH};
use bn_benches::networks::Shape;
use bn_graph::{Search, triangulate};
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("triangulate");
    let shapes = [
        (Shape::Chain, GROWTH),
        (Shape::Star, GROWTH),
        (Shape::Polytree, GROWTH),
        (Shape::Loopy, &[40, 1_000, 100_000]),
        // The last is hopeless, and shows how soon that is noticed.
        (Shape::Grid, &[100, 400, 90_000]),
    ];
    for (name, net) in inputs::generated(&shapes).chain(inputs::given()) {
        group.bench_function(name, |bencher| {
            let (dag, states) = (net.dag(), net.state_counts());
            bencher.iter(|| triangulate(&dag.moral_graph(), states, &Search::default()));
        });
    }
}
