use bn_cpd::Wide;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// e^log, for any log.
fn exp(log: f64) -> Wide {
    std::iter::repeat_n(Wide::from((log / 16.0).exp()), 16).product()
}

#[test]
fn arithmetic_equals_that_of_logarithms() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20_000 {
        let x: f64 = rng.random_range(-5000.0..5000.0);
        let y = x + rng.random_range(-1.0..1.0) * [3.0, 40.0, 700.0][rng.random_range(0..3)];
        let sum = x.max(y) + (-(x - y).abs()).exp().ln_1p();
        assert!(((exp(x) * exp(y)).ln() - (x + y)).abs() < 1e-10);
        assert!(((exp(x) + exp(y)).ln() - sum).abs() < 1e-10);
        assert!((exp(x).ratio(exp(y)).ln() - (x - y)).abs() < 1e-10);
        assert_eq!(exp(x) < exp(y), x < y);
        assert_eq!([exp(x) + Wide::ZERO, Wide::ZERO + exp(x)], [exp(x); 2]);
        assert!((exp(x) * Wide::ZERO).is_zero() && Wide::ZERO < exp(x));
    }
}

#[test]
fn the_ends_of_the_f64_range_survive() {
    for value in [0.0, 5e-324, f64::MIN_POSITIVE, 1.0, f64::MAX] {
        assert_eq!(Wide::from(value).ratio(Wide::ONE), value);
    }
    assert_eq!(Wide::ZERO.ln(), f64::NEG_INFINITY);
}
