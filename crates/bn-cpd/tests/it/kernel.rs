use bn_cpd::Wide;
use bn_cpd::kernel::{
    Contractions, Dim, Number, Reduce, Sums, Threads, WideLanes, entries, vectorised,
};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn plain_loop(
    reduce: Reduce,
    dims: &[Dim],
    layouts: &[Vec<Dim>; 3],
    a: &[f64],
    b: &[f64],
) -> Vec<f64> {
    let used: Vec<Dim> =
        dims.iter().copied().filter(|d| layouts.iter().any(|l| l.contains(d))).collect();
    let mut out = vec![0.0_f64; entries(&layouts[2]) as usize];
    let mut states = vec![0; dims.len()];
    for mut code in 0..entries(&used) as u32 {
        for dim in &used {
            (states[dim.variable as usize], code) = (code % dim.states, code / dim.states);
        }
        let [i, j, k] = layouts.each_ref().map(|layout| {
            layout.iter().fold(0, |at, dim| at * dim.states + states[dim.variable as usize])
                as usize
        });
        out[k] = if reduce == Reduce::Sum { out[k] + a[i] * b[j] } else { out[k].max(a[i] * b[j]) };
    }
    out
}

/// Small whole numbers make every order of summation exact, so the results must be equal.
fn check(rng: &mut ChaCha8Rng, limit: f64) {
    let mut dims = Vec::new();
    while entries(&dims) < limit && dims.len() < 14 {
        let states =
            if rng.random_bool(0.7) { rng.random_range(1..5) } else { rng.random_range(5..40) };
        dims.push(Dim { variable: dims.len() as u32, states });
    }
    // Layouts that agree on the order have long runs, and shuffled ones have none.
    let layouts: [Vec<Dim>; 3] = std::array::from_fn(|_| {
        let share = rng.random_range(0.2..1.0);
        let mut layout: Vec<Dim> =
            dims.iter().copied().filter(|_| rng.random_bool(share)).collect();
        if rng.random_bool(0.15) {
            layout.shuffle(rng);
        }
        layout
    });
    let [a, b] = [0, 1].map(|i| {
        let values = (0..entries(&layouts[i]) as usize).map(|_| f64::from(rng.random_range(0..50)));
        values.collect::<Vec<f64>>()
    });
    for reduce in [Reduce::Sum, Reduce::Max] {
        let expected = plain_loop(reduce, &dims, &layouts, &a, &b);
        let mut steps = Contractions::default();
        let step = steps.push(reduce, &layouts[2], &layouts[0], &layouts[1]);
        for threads in [Threads::One, Threads::Pool] {
            let mut out = vec![f64::NAN; expected.len()];
            steps.run(step, &a, &b, &mut out, threads);
            assert!(out == expected, "{reduce:?} {layouts:?}");
        }
        let mut out = vec![Wide::ONE; expected.len()];
        steps.run(step, &Wide::convert(&a), &Wide::convert(&b), &mut out, Threads::One);
        assert!(out == *Wide::convert(&expected), "wide {reduce:?} {layouts:?}");
    }
}

#[test]
fn small_contractions_equal_a_plain_loop() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for round in 0..2000 {
        check(&mut rng, f64::from(1 + round % 500));
    }
}

#[test]
fn contractions_large_enough_for_threads_equal_a_plain_loop() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    (0..12).for_each(|_| check(&mut rng, 1.5e5));
}

#[test]
#[should_panic(expected = "a variable is repeated")]
fn a_layout_that_would_read_out_of_bounds_is_rejected() {
    let dim = Dim { variable: 0, states: 3 };
    Contractions::default().push(Reduce::Sum, &[dim, dim], &[dim], &[]);
}

#[test]
fn listed_sums_equal_a_plain_loop_in_every_lane() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for _ in 0..200 {
        let coefficients: [f64; 20] = rng.random();
        let mut lanes: [[f64; 8]; 20] = rng.random();
        let (mut sums, mut expected) = (Sums::default(), lanes);
        for _ in 0..12 {
            let [scaled, products] = [0, 1].map(|_| {
                let count = if rng.random() { 0 } else { rng.random_range(0..7) };
                Vec::from_iter((0..count).map(|_| [0, 1].map(|_| rng.random_range(0..20_u32))))
            });
            for _ in 0..rng.random_range(1..3) {
                let out = rng.random_range(0..20);
                sums.push(out, &scaled, &products);
                expected[out as usize] = std::array::from_fn(|lane| {
                    let slot = |i: u32| expected[i as usize][lane];
                    let scaled = scaled.iter().map(|&[i, c]| slot(i) * coefficients[c as usize]);
                    scaled.chain(products.iter().map(|&[i, j]| slot(i) * slot(j))).sum()
                });
            }
        }
        let mut alone = lanes.map(|slot| [slot[3]]);
        sums.run(&coefficients, &mut alone);
        vectorised(
            #[inline(always)]
            || sums.run(&coefficients, &mut lanes),
        );
        assert_eq!((lanes, alone), (expected, expected.map(|slot| [slot[3]])));
    }
}

#[test]
fn wide_lanes_give_the_bits_of_wide_numbers() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let number = |rng: &mut ChaCha8Rng| {
        let scales = [0.0, 1.0, 1.0, 1e-3, 1e-150, 1e-290, 1e-315];
        rng.random::<f64>() * scales[rng.random_range(0..scales.len())]
    };
    for _ in 0..300 {
        let coefficients: [f64; 10] = std::array::from_fn(|_| number(rng));
        let inputs = [[0.0; 8]; 10].map(|slot| slot.map(|_| number(rng)));
        let mut sums = Sums::default();
        for _ in 0..25 {
            let [scaled, products] = [0, 1].map(|_| {
                let count = rng.random_range(0..4);
                Vec::from_iter((0..count).map(|_| [0, 1].map(|_| rng.random_range(0..10_u32))))
            });
            sums.push(rng.random_range(0..10), &scaled, &products);
        }
        let mut expected = inputs.map(|slot| slot.map(Wide::from));
        sums.run(&coefficients.map(Wide::from), &mut expected);
        let mut lanes = inputs.map(WideLanes::from);
        vectorised(
            #[inline(always)]
            || sums.run_wide(&coefficients, &mut lanes),
        );
        let total = WideLanes::total(lanes.iter());
        for (lanes, own) in lanes.iter().zip(expected) {
            for lane in 0..8 {
                assert_eq!(lanes.get(lane), own[lane]);
                let sum: Wide = expected.iter().map(|slot| slot[lane]).sum();
                assert!(sum.is_zero() || lanes.ratio(&total)[lane] == own[lane].ratio(sum));
            }
        }
    }
}
