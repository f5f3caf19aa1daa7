//! Moralisation and triangulation, which run inside every query on a network with loops.

use bn_benches::inputs;
use bn_benches::networks::Shape;
use bn_graph::{Search, triangulate};
use criterion::{Criterion, criterion_group, criterion_main};

const GROWTH: &[usize] = &[1_000, 100_000, 1_000_000];

fn one_pass(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("triangulate");
    let shapes = [
        (Shape::Chain, GROWTH),
        (Shape::Star, GROWTH),
        (Shape::Polytree, GROWTH),
        (Shape::Loopy, &[40, 1_000, 100_000]),
        // The last is hopeless, and shows how soon that is noticed.
        (Shape::Grid, &[100, 400, 90_000]),
    ];
    for (name, net) in inputs::generated(&shapes) {
        group.bench_function(name, |bencher| {
            let (dag, states) = (net.dag(), net.state_counts());
            bencher.iter(|| triangulate(&dag.moral_graph(), states, &Search::default()));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = one_pass
}
criterion_main!(benches);
