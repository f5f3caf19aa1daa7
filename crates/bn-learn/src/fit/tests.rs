use bn_net::{Dag, Gaussian, Names, NoisyMax, Regression, Sampler};
use bn_pearl::Query;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::rows::{family, select};
use super::*;

const PLAIN: Options = Options {
    pseudocount: 0.0,
    prior: Prior::Flat,
    tolerance: 0.0,
    max_iterations: 12,
    seed: 0,
    memory: 1 << 30,
    patience: std::time::Duration::from_secs(100),
    interrupt: super::Interrupt::NEVER,
};

fn random_network(rng: &mut ChaCha8Rng, n: usize) -> Network {
    let mut net = Network::builder();
    for v in 0..n {
        let states = &["a", "b", "c"][..rng.random_range(1..=3)];
        let parents = Vec::from_iter((0..v).rev().filter(|_| rng.random_range(0..v.max(4)) < 2));
        let size = parents.iter().map(|&p| net.states(p).len()).product::<usize>() * states.len();
        net.declare(&format!("v{v}"), states).unwrap();
        let weights = Vec::from_iter((0..size).map(|_| rng.random_range(0.1..1.0f64).powi(3)));
        net.weights(v, &parents, weights).unwrap();
    }
    net.build().unwrap()
}

/// Rows drawn from `net`, with each cell of `v` blanked at the rate `blanks(v)`.
fn draw(net: &Network, rows: usize, blanks: impl Fn(usize) -> f64) -> Cases<'static> {
    let (whole, mut rng) =
        (Sampler::new(net, 1).cases(0..rows as u64), ChaCha8Rng::seed_from_u64(2));
    let mut cases = Cases::new(rows);
    for (v, states) in whole.columns() {
        let cell = |&state| if rng.random_bool(blanks(v)) { Cases::BLANK } else { state };
        cases = cases.with_column(v, Vec::from_iter(states.iter().map(cell)));
    }
    for (v, mut values) in whole.value_columns().map(|(v, values)| (v, values.to_vec())) {
        let blanked = values.chunks_mut(net.dimension(v)).filter(|_| rng.random_bool(blanks(v)));
        for value in blanked {
            value.fill(f64::NAN);
        }
        cases = cases.with_values(v, values);
    }
    cases
}

fn fit(net: &Network, cases: &Cases, options: &Options) -> Result<Fitted, Error> {
    let mut fitter = Fitter::new(net)?;
    fitter.add(cases)?;
    fitter.fit(options)
}

fn table(net: &Network, v: usize) -> Vec<f64> {
    net.cpd(v).to_table().unwrap().values().to_vec()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], within: f64) {
    assert_eq!(found.len(), expected.len());
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within);
    assert!(is_close, "{found:?} is not {expected:?}");
}

/// Checks that the objective never fell, and the log-likelihood against one query for each row.
#[track_caller]
fn assert_sound(fitted: &Fitted, cases: &Cases) {
    assert!(fitted.objective.is_sorted_by(|a, b| *b >= a - 1e-8), "{:?}", fitted.objective);
    let each = |row| fitted.network.query(&cases.evidence(row)).unwrap().log_likelihood();
    assert_close(&[fitted.log_likelihood], &[(0..cases.len()).map(each).sum()], 1e-6);
}

#[test]
fn counts_equal_a_plain_tally_however_the_rows_are_split() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (rows, blanks) in [(1, 0.0), (70, 0.0), (2501, 0.0), (20_003, 0.0), (900, 0.2)] {
        let net = random_network(&mut rng, 25);
        let cases = draw(&net, rows, |_| blanks);
        let of = |cases: &Cases| {
            let mut statistics = Statistics::new(&net).unwrap();
            statistics.add(&net, cases).unwrap();
            statistics
        };
        let whole = of(&cases);
        let columns = Block::new(&net, &cases);
        for v in 0..net.len() {
            let mut expected = vec![0.0; table(&net, v).len()];
            for row in (0..rows).filter(|&row| family(&net, v).all(|m| !columns.is_blank(m, row))) {
                let step = |cell, m| cell * net.states(m).len() + columns.states[m][row] as usize;
                expected[family(&net, v).fold(0, step)] += 1.0;
            }
            assert_eq!(whole.counts(v).unwrap(), expected);
        }
        let (some, rest): (Vec<_>, Vec<_>) = (0..rows).partition(|row| row % 3 == 0);
        let mut merged = of(&select(&cases, &some));
        merged.merge(&of(&select(&cases, &rest))).unwrap();
        assert_eq!(merged, whole);
        let other = random_network(&mut rng, 25);
        assert!(matches!(whole.fit(&other, 1.0), Err(Error::OtherNetwork)));
        assert!(merged.merge(&Statistics::new(&other).unwrap()).is_err());
    }
}

#[test]
fn ties_pool_their_counts_and_annotations_survive() {
    let mut net = Network::builder();
    let states = &["no", "yes"];
    let a = net.node("a", states, &[], [0.5, 0.5]).unwrap();
    let [b, c] = ["b", "c"].map(|name| net.declare(name, states).unwrap());
    net.cpd(b, &[a], NoisyMax::or(0.1, &[0.5]).unwrap()).unwrap();
    net.tie(c, &[b], b).unwrap();
    net.set_label(a, "First").unwrap();
    net.set_position(c, [1.0, 2.0]).unwrap();
    let net = net.build().unwrap();
    let cases = Cases::new(2).with_column(a, vec![0, 0]).with_column(b, vec![0, 0]);
    let fitted = fit(&net, &cases.clone().with_column(c, vec![0, 1]), &PLAIN).unwrap().network;
    assert_eq!(table(&fitted, c), [0.75, 0.25, 0.5, 0.5]);
    assert_eq!(fitted.cpd_index(b), fitted.cpd_index(c));
    assert_eq!((fitted.label(a), fitted.position(c)), (Some("First"), Some([1.0, 2.0])));

    let hidden = fit(&net, &cases, &Options::default()).unwrap();
    assert_sound(&hidden, &cases);
    // `a` is never `yes` in the data.
    assert!(hidden.network.query(&net.evidence([("a", "yes")]).unwrap()).is_ok());
    assert!(fit(&net, &cases.with_column(c, vec![0, 65_536]), &PLAIN).is_err());
    assert!(matches!(fit(&net, &Cases::new(0), &PLAIN), Err(Error::NoRows)));
}

#[test]
fn the_objective_of_em_never_falls() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for turn in 0..8 {
        let net = random_network(&mut rng, 7);
        let cases = draw(&net, 150, |v| if v == 0 && turn > 3 { 1.0 } else { 0.25 });
        let options = Options { pseudocount: f64::from(turn % 2) * 0.5, ..PLAIN };
        let fitted = fit(&net, &cases, &options).unwrap();
        assert!(fitted.objective.last() > fitted.objective.first());
        assert_sound(&fitted, &cases);
    }
}

#[test]
fn em_finds_a_hidden_class() {
    let mut net = Network::builder();
    net.node("class", &["a", "b"], &[], [0.3, 0.7]).unwrap();
    for name in ["w", "x", "y", "z"] {
        net.node(name, &["no", "yes"], &[0], [0.9, 0.1, 0.15, 0.85]).unwrap();
    }
    let net = net.build().unwrap();
    let cases = draw(&net, 2000, |v| f64::from(v == 0));
    let net = template(net.dag(), |v| net.states(v).clone()).unwrap();
    for seed in 0..10 {
        let fitted = fit(&net, &cases, &Options { seed, ..Options::default() }).unwrap();
        assert!(fitted.converged);
        assert_close(&[(table(&fitted.network, 0)[0] - 0.5).abs()], &[0.2], 0.04);
    }
}

/// A switch, a scalar, a vector that depends on both, and a scalar that depends on the vector.
fn mixed() -> Network {
    let mut net = Network::builder();
    let switch = net.node("switch", &["off", "on", "never"], &[], [0.4, 0.6, 0.0]).unwrap();
    let x = net.gaussian("x", 1.0, &[], 2.0).unwrap();
    let [pair, y] = [("pair", 2), ("y", 1)].map(|(id, n)| net.declare_continuous(id, n).unwrap());
    let regression = |w| Regression {
        intercept: vec![w, 3.0],
        weights: vec![0.5, w],
        covariance: vec![1.0, 0.5, 0.5, 2.0],
    };
    let gaussian = Gaussian::new(&[1], &[3], [-1.0, 2.0, 0.0].map(regression)).unwrap();
    net.cpd(pair, &[x, switch], gaussian).unwrap();
    let sum = Gaussian::new(&[2], &[], [Regression::scalar(0.0, &[1.0, -1.0], 0.5)]).unwrap();
    net.cpd(y, &[pair], sum).unwrap();
    net.build().unwrap()
}

#[test]
fn regressions_are_recovered_with_and_without_blanks() {
    let net = mixed();
    for blanks in [0.0, 0.2] {
        let cases = draw(&net, 3000, |v| if v == 0 { 0.0 } else { blanks });
        let fitted = fit(&net, &cases, &Options { pseudocount: 1.0, ..PLAIN }).unwrap();
        assert_sound(&fitted, &cases);
        assert_eq!(fitted.pooled, [2]);
        for (v, i) in [(1, 0), (2, 0), (2, 1), (3, 0)] {
            let numbers = |net: &Network| {
                let each = net.gaussian(v).unwrap().regressions()[i].clone();
                [each.intercept, each.weights, each.covariance].concat()
            };
            assert_close(&numbers(&fitted.network), &numbers(&net), 0.2);
        }
    }
    let cases = draw(&net, 300, |_| 0.2);
    assert_sound(&fit(&net, &cases, &PLAIN).unwrap(), &cases);
}

#[test]
fn em_finds_a_mixture_from_a_graph_alone() {
    let mut net = Network::builder();
    let class = net.node("class", &["a", "b", "c"], &[], [0.2, 0.3, 0.5]).unwrap();
    for (name, means) in [("x", [-6.0, 0.0, 7.0]), ("y", [100.0, 108.0, 100.0])] {
        let v = net.declare_continuous(name, 1).unwrap();
        let regressions = means.map(|mean| Regression::scalar(mean, &[], 1.0));
        net.cpd(v, &[class], Gaussian::new(&[], &[3], regressions).unwrap()).unwrap();
    }
    let net = net.build().unwrap();
    let cases = draw(&net, 600, |v| if v == class { 1.0 } else { 0.05 });
    let blank = template(net.dag(), |v| net.states(v).clone()).unwrap();
    for seed in 0..5 {
        let fitted = fit(&blank, &cases, &Options { seed, ..Options::default() }).unwrap();
        assert_sound(&fitted, &cases);
        let mut shares = table(&fitted.network, class);
        shares.sort_by(f64::total_cmp);
        assert_close(&shares, &[0.2, 0.3, 0.5], 0.06);
    }
}

#[test]
fn em_finds_a_hidden_factor() {
    let mut net = Network::builder();
    net.gaussian("factor", 0.0, &[], 1.0).unwrap();
    for (name, weight) in [("x", 2.0), ("y", -1.0), ("z", 1.0)] {
        net.gaussian(name, 50.0, &[(0, weight)], 1.0).unwrap();
    }
    let net = net.build().unwrap();
    let cases = draw(&net, 300, |v| f64::from(v == 0));
    let blank = template(net.dag(), |_| Names::new()).unwrap();
    let fitted = fit(&blank, &cases, &Options::default()).unwrap();
    assert_sound(&fitted, &cases);
    let truth = |row| net.query(&cases.evidence(row)).unwrap().log_likelihood();
    assert!(fitted.log_likelihood > (0..300).map(truth).sum());
}

#[test]
fn least_squares_survive_an_offset_and_name_what_is_degenerate() {
    let dag = Dag::new(["x", "y"].into_iter().collect(), &[(0, 1)]).unwrap();
    let net = template(&dag, |_| Names::new()).unwrap();
    let of = |x: [f64; 4], y: [f64; 4]| {
        let far = |values: [f64; 4]| values.map(|value| value + 1e9).to_vec();
        fit(&net, &Cases::new(4).with_values(0, far(x)).with_values(1, far(y)), &PLAIN)
    };
    let fitted = of([0.0, 1.0, 2.0, 3.0], [1.0, 1.0, 3.0, 7.0]).unwrap().network;
    let line = &fitted.gaussian(1).unwrap().regressions()[0];
    assert_close(&[line.weights[0], line.covariance[0]], &[2.0, 1.0], 1e-6);
    let constant = of([0.1; 4], [1.0, 1.0, 3.0, 7.0]);
    assert!(matches!(constant, Err(Error::NoVariance(name)) if name == "x"));
    let exact = of([0.0, 1.0, 2.0, 3.0], [0.0, 2.0, 4.0, 6.0]);
    assert!(matches!(exact, Err(Error::NoVariance(name)) if name == "y"));
}

#[test]
fn leaving_one_out_equals_a_fit_without_each_row() {
    let discrete = random_network(&mut ChaCha8Rng::seed_from_u64(5), 6);
    for (net, blanks) in [(discrete, 0.1), (mixed(), 0.0)] {
        let (cases, options) = (draw(&net, 30, |_| blanks), Options { pseudocount: 0.7, ..PLAIN });
        let target = net.state_counts().iter().position(|&states| states > 1).unwrap();
        let mut total = 0.0;
        let mut right = 0;
        let mut known = 0;
        for row in 0..30 {
            let rest = select(&cases, &Vec::from_iter((0..30).filter(|&other| other != row)));
            let fitted = fit(&net, &rest, &options).unwrap().network;
            let of = |evidence: &_| fitted.query(evidence).unwrap().log_likelihood();
            let mut evidence = cases.evidence(row);
            total += of(&evidence);
            let Some(truth) = evidence.get(target) else { continue };
            let each = Vec::from_iter((0..net.states(target).len()).map(|state| {
                evidence.observe(target, state);
                of(&evidence)
            }));
            known += 1;
            right += u64::from(each.iter().all(|&other| other <= each[truth]));
        }
        let mut folds = Folds::new(&net, 30, 0).unwrap();
        folds.add(&cases).unwrap();
        let mut validator = folds.fit(&options, &[target]).unwrap();
        validator.add(&cases).unwrap();
        assert_close(&[validator.result().log_likelihood], &[total], 1e-6);
        assert_eq!(validator.result().accuracy, [(target, right, known)]);
    }
}

#[cfg(feature = "serde")]
#[test]
fn statistics_travel_as_text() {
    let net = mixed();
    let mut statistics = Statistics::new(&net).unwrap();
    statistics.add(&net, &draw(&net, 50, |_| 0.0)).unwrap();
    let text = serde_json::to_string(&statistics).unwrap();
    assert_eq!(serde_json::from_str::<Statistics>(&text).unwrap(), statistics);
}

/// An expert's model of a machine that rarely fails, with three alarms.
fn machine() -> Network {
    let mut net = Network::builder();
    net.node("health", &["ok", "failed"], &[], [0.8, 0.2]).unwrap();
    for name in ["a", "b", "c"] {
        net.node(name, &["quiet", "alarm"], &[0], [0.9, 0.1, 0.2, 0.8]).unwrap();
    }
    net.build().unwrap()
}

#[test]
fn the_templates_numbers_are_the_prior() {
    let net = machine();
    let cases = (1..4).fold(Cases::new(8).with_column(0, vec![0; 8]), |cases, v| {
        cases.with_column(v, vec![0, 0, 0, 0, 1, 1, 1, 1])
    });
    for (prior, expected) in [
        (Prior::Template, [0.58, 0.42, 0.2, 0.8]),
        (Prior::TemplateRows(32.0), [0.82, 0.18, 0.2, 0.8]),
        (Prior::TemplateRows(0.0), [0.5, 0.5, 0.2, 0.8]),
        (Prior::Flat, [0.5; 4]),
    ] {
        let fitted = fit(&net, &cases, &Options { prior, ..Options::default() }).unwrap();
        assert_close(&table(&fitted.network, 1), &expected, 1e-12);
    }
}

#[test]
fn hidden_states_keep_their_meaning() {
    let net = machine();
    let cases = draw(&net, 500, |v| f64::from(v == 0));
    for (seed, prior) in (0..10).zip([Prior::Template, Prior::Flat].into_iter().cycle()) {
        let fitted = fit(&net, &cases, &Options { seed, prior, ..Options::default() }).unwrap();
        assert_sound(&fitted, &cases);
        assert_close(&table(&fitted.network, 1), &[0.9, 0.1, 0.2, 0.8], 0.15);
        assert!(fitted.network.is_hidden(0) && !fitted.network.is_hidden(1));
    }
}

#[test]
fn rows_that_contradict_a_zero_still_count() {
    let mut net = Network::builder();
    net.node("a", &["no", "yes"], &[], [1.0, 0.0]).unwrap();
    net.node("b", &["no", "yes"], &[0], [0.5; 4]).unwrap();
    let cases = Cases::new(2).with_column(0, vec![1, 0]).with_column(1, vec![Cases::BLANK, 0]);
    let fitted = fit(&net.build().unwrap(), &cases, &Options::default()).unwrap();
    assert_close(&table(&fitted.network, 0), &[0.75, 0.25], 1e-12);
}

#[test]
fn a_regression_without_rows_keeps_its_numbers() {
    let net = mixed();
    let fitted = fit(&net, &draw(&net, 200, |_| 0.0), &Options::default()).unwrap();
    let never = |net: &Network| net.gaussian(2).unwrap().regressions()[2].clone();
    assert_eq!((never(&fitted.network), fitted.pooled.len()), (never(&net), 0));
}

#[test]
fn a_widely_spread_parent_costs_no_precision() {
    let dag = Dag::new(["x", "y"].into_iter().collect(), &[(0, 1)]).unwrap();
    let net = template(&dag, |_| Names::new()).unwrap();
    for spread in [1.0, 1e6, 1e9] {
        // The noise is uncorrelated with x, and has variance 1.
        let x = Vec::from_iter((0..4000).map(|i| spread * f64::from(i / 2) / 1024.0));
        let y = Vec::from_iter(x.iter().zip([1.0, -1.0].iter().cycle()).map(|(x, e)| 3.0 * x + e));
        let cases = Cases::new(4000).with_values(0, x).with_values(1, y);
        let fitted = fit(&net, &cases, &PLAIN).unwrap().network;
        let line = &fitted.gaussian(1).unwrap().regressions()[0];
        assert_close(&[line.weights[0], line.covariance[0]], &[3.0, 1.0], 1e-6);
    }
}

#[test]
fn interventions_are_not_counted_as_observations() {
    let mut forced = bn_net::Evidence::new();
    forced.intervene(0, 1);
    let refusal = fit(&machine(), &Cases::from(&[forced][..]), &PLAIN);
    assert!(matches!(refusal, Err(Error::Network(bn_net::Error::NotObserved { case: 0 }))));
}

#[cfg(feature = "serde")]
#[test]
fn the_first_stored_form_of_statistics_still_opens() {
    let stored = r#"{"count":4.0,"mean":[1.5,3.0],"products":[5.0,0.0,10.0,24.0]}"#;
    let scatter: scatter::Scatter = serde_json::from_str(stored).unwrap();
    assert_eq!(scatter.regress(1).unwrap(), Regression::scalar(0.0, &[2.0], 1.0));
}

#[test]
fn parts_that_stay_apart_fit_as_their_whole_does() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let net = random_network(&mut rng, 7);
    // The first variable is hidden, and the second part is empty.
    let cases = draw(&net, 300, |v| if v == 0 { 1.0 } else { 0.2 });
    let parts = [0..110, 110..110, 110..300].map(|rows| {
        let mut fitter = Fitter::new(&net).unwrap();
        fitter.add(&select(&cases, &Vec::from_iter(rows))).unwrap();
        fitter
    });
    let ask = |question: &Question| {
        parts.iter().enumerate().map(|(at, part)| part.answer(at, question, &PLAIN).ok()).collect()
    };
    let apart = fit_parts(&net, &PLAIN, ask).unwrap();
    let whole = fit(&net, &cases, &PLAIN).unwrap();
    assert_eq!((apart.rows, apart.incomplete_rows), (whole.rows, whole.incomplete_rows));
    assert!((apart.log_likelihood - whole.log_likelihood).abs() < 1e-8);
    for v in 0..net.len() {
        for (own, theirs) in table(&apart.network, v).iter().zip(table(&whole.network, v)) {
            assert!((own - theirs).abs() < 1e-9);
        }
    }
    assert!(matches!(fit_parts(&net, &PLAIN, |_| None), Err(Error::Unanswered)));
}
