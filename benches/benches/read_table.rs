//! Reading a table of cases into state codes.

use std::io::Cursor;
use std::sync::Arc;

use bn_data::{Block, Chunk, ReadOptions, Reader, Want};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 50_000;
const COLUMNS: usize = 37;
const STATES: [&str; 5] = ["TRUE", "FALSE", "LOW", "NORMAL", "HIGH"];

fn csv(quote: &str) -> Arc<[u8]> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut lines =
        vec![(0..COLUMNS).map(|column| format!("v{column}")).collect::<Vec<_>>().join(",")];
    let mut cell = |_| format!("{quote}{}{quote}", STATES.choose(&mut rng).unwrap());
    lines.extend((0..ROWS).map(|_| (0..COLUMNS).map(&mut cell).collect::<Vec<_>>().join(",")));
    lines.join("\n").into_bytes().into()
}

fn read_table(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("read_table");
    group.throughput(Throughput::Elements(ROWS as u64));
    for (name, file) in [("plain", csv("")), ("quoted", csv("\""))] {
        group.bench_function(name, |bencher| {
            let (mut chunk, mut block) = (Chunk::default(), Block::default());
            bencher.iter(|| {
                let mut reader =
                    Reader::new(Cursor::new(file.clone()), &ReadOptions::default()).unwrap();
                let decoder =
                    reader.decoder(vec![Want::Codes(STATES.map(String::from).into()); COLUMNS]);
                while reader.read_chunk(&mut chunk, 1024).unwrap() {
                    decoder.decode(&chunk, &mut block).unwrap();
                }
            });
        });
    }
    group.finish();
}

criterion_group!(benches, read_table);
criterion_main!(benches);
