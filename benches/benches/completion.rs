//! Meek completion, with its consistency check and its reasons.

use std::cell::LazyCell;

use bn_benches::graphs::{Shape, pattern};
use criterion::{BenchmarkId, Criterion};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("completion");
    let workloads: [(&str, Shape, &[usize]); 4] = [
        ("sparse", Shape::Sparse, &[1_000, 10_000, 100_000, 1_000_000]),
        ("dense", Shape::Dense, &[200, 1_000]),
        ("chordal", Shape::Chordal, &[1_000, 10_000, 100_000, 1_000_000]),
        ("30-tree", Shape::ThirtyTree, &[1_000]),
    ];
    for (name, shape, sizes) in workloads {
        for &n in sizes {
            // Lazy, so that a filter skips the making of the large graphs too.
            let graph = LazyCell::new(|| pattern(shape, n, 1));
            group.bench_function(BenchmarkId::new(name, n), |bencher| {
                let graph = &*graph;
                bencher.iter(|| bn_structure::complete(graph).expect("the generating DAG fits"));
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
