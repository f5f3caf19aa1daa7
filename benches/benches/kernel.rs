//! The kernel beside the core's limits. Throughput is in products, or in bytes for `memory`.

use std::hint::black_box;

use bn_cpd::kernel::{Contractions, Dim, Reduce, Sums, Threads, entries, vectorised};
use criterion::{Bencher, Criterion, Throughput};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Enough independent sums to hide the latency of addition.
const WIDTH: usize = 64;
/// As in a batch.
const LANES: usize = 16;
/// The numbers in a cache line.
const LINE: usize = 8;
/// Numbers that fill 256 MiB, far more than the caches.
const STREAM: u32 = 1 << 25;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("kernel/arithmetic");
    group.throughput(Throughput::Elements(1 << 15));
    group.bench_function("limit", |bencher| bencher.iter(|| in_registers(1 << 15)));
    group.bench_function("dense", |bencher| contract(bencher, [16, 32, 64]));
    // 128 slots stay in the first-level cache, and 4,096 in the second.
    for slots in [128, 4096] {
        group.bench_function(format!("listed/{slots}"), |bencher| listed(bencher, slots, 1 << 15));
    }
    group.finish();

    let mut group = criterion.benchmark_group("kernel/memory");
    group.throughput(Throughput::Bytes(8 * u64::from(STREAM)));
    group.bench_function("limit", |bencher| {
        let values = vec![0.5; STREAM as usize];
        bencher.iter(|| total(black_box(&values)));
    });
    group.bench_function("dense", |bencher| contract(bencher, [1, STREAM / 2048, 2048]));
}

/// Multiplications and additions, unfused as in the kernel, that touch no memory.
fn in_registers(products: usize) -> [f64; WIDTH] {
    let (mut values, factor, term) = black_box(([1.0; WIDTH], 0.5, 0.25));
    vectorised(
        #[inline(always)]
        move || {
            for _ in 0..products / WIDTH {
                values.iter_mut().for_each(|value| *value = *value * factor + term);
            }
            values
        },
    )
}

/// Reads every number once, in order.
fn total(values: &[f64]) -> [f64; WIDTH] {
    vectorised(
        #[inline(always)]
        || {
            let mut totals = [0.0; WIDTH];
            for chunk in values.as_chunks::<WIDTH>().0 {
                totals.iter_mut().zip(chunk).for_each(|(total, value)| *total += value);
            }
            totals
        },
    )
}

/// `out[i, k] = Σ a[j, k] · b[i, j]`, for `i`, `j` and `k` with these numbers of states.
fn contract(bencher: &mut Bencher<'_>, states: [u32; 3]) {
    let [i, j, k] = [0, 1, 2].map(|v| Dim { variable: v, states: states[v as usize] });
    let mut steps = Contractions::default();
    let step = steps.push(Reduce::Sum, &[i, k], &[j, k], &[i, j]);
    let mut tables = [[i, k], [j, k], [i, j]].map(|dims| vec![0.5; entries(&dims) as usize + LINE]);
    let [out, a, b] = tables.each_mut().map(|table| from_next_line(table));
    bencher.iter(|| steps.run(step, a, b, black_box(out), Threads::One));
}

/// A plan starts each table on a cache line, so that no vector lies across two.
fn from_next_line(table: &mut [f64]) -> &mut [f64] {
    let start = table.as_ptr().align_offset(LINE * size_of::<f64>());
    &mut table[start..]
}

/// Sums of four products of random slots in the first half, written to the second half.
fn listed(bencher: &mut Bencher<'_>, slots: u32, products: usize) {
    #[repr(align(64))]
    struct Aligned([[f64; LANES]; 4096]);

    let (mut sums, mut rng, half) = (Sums::default(), ChaCha8Rng::seed_from_u64(0), slots / 2);
    for out in (half..slots).cycle().take(products / LANES / 4) {
        sums.push(out, &[], &[(); 4].map(|()| [(); 2].map(|()| rng.random_range(0..half))));
    }
    let mut memory = Box::new(Aligned([[0.5; LANES]; 4096]));
    bencher.iter(|| {
        vectorised(
            #[inline(always)]
            || sums.run(&[], black_box(&mut memory.0)),
        );
    });
}
