//! Parsing BIF that is already in memory, in bytes per second.

use bn_benches::inputs;
use bn_benches::networks::{Shape, bif_text};
use bn_io::{ReadOptions, Source, parse_network};
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("read_bif");
    let options = ReadOptions::default();
    // Throughput needs each text's length beforehand, so a filter cannot skip making these.
    let shapes: [(_, &[_]); 2] =
        [(Shape::Chain, &[1_000, 100_000]), (Shape::Loopy, &[1_000, 10_000])];
    let generated = inputs::generated(&shapes)
        .map(|(name, net)| (name, Source::new("generated.bif", bif_text(&net))));
    let given = inputs::files().into_iter().map(|(name, path)| {
        (name, Source::open(path, &options).unwrap_or_else(|error| panic!("{error}")))
    });
    for (name, source) in generated.chain(given) {
        group.throughput(Throughput::Bytes(source.text().len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                parse_network(&source, &options).unwrap_or_else(|error| panic!("{error}"))
            });
        });
    }
}
