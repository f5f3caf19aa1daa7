//! Queries that should take linear time. A steady throughput shows that they do.

use std::cell::LazyCell;

use bn_benches::growth::workloads;
use bn_pearl::Query;
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for workload in workloads() {
        let mut group = criterion.benchmark_group(format!("growth/{}", workload.name));
        for size in workload.sizes {
            let input = LazyCell::new(|| (workload.input)(size));
            group.throughput(Throughput::Elements(size as u64));
            group.bench_function(size.to_string(), |bencher| {
                let (net, evidence) = &*input;
                bencher.iter(|| {
                    net.query_with(evidence, &workload.options).expect("it has an answer")
                });
            });
        }
    }
}
