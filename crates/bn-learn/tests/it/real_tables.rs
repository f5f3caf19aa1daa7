//! Mixed columns, blanks, weights and experiments.

use bn_learn::{BLANK, Column, Criterion, Dag, Data, Method, Names, Options, Pdag, learn, score};
use bn_net::standard_normal;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const METHODS: [Method; 5] = [Method::Auto, Method::Pc, Method::Ges, Method::Tabu, Method::Order];

fn noise(rng: &mut ChaCha8Rng) -> f64 {
    standard_normal(rng.random(), 0)
}

fn names(list: &str) -> Names {
    list.split(' ').collect()
}

fn edges(graph: &Pdag) -> Vec<String> {
    let names = graph.names();
    let mut edges = Vec::new();
    edges.extend(graph.directed_edges().map(|(a, b)| format!("{}>{}", &names[a], &names[b])));
    for (a, b) in graph.undirected_edges() {
        let (a, b) = (&names[a], &names[b]);
        edges.push(format!("{}-{}", a.min(b), a.max(b)));
    }
    edges.sort();
    edges
}

fn found(data: &Data, method: Method) -> Vec<String> {
    edges(&learn(data, &Options { method, ..Options::default() }).unwrap().graph)
}

/// `age` and `sex` cause `ill`, which causes `cost`. The effects add up.
fn clinic(rows: usize, seed: u64) -> (Names, Vec<Column>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (mut age, mut sex, mut ill, mut cost) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for row in 0..rows {
        age.push(noise(rng));
        sex.push(rng.random_range(0..2_u8));
        ill.push(u8::from(age[row] + 1.5 * f64::from(sex[row]) + noise(rng) > 0.75));
        cost.push(1.5 * f64::from(ill[row]) + noise(rng));
    }
    let columns = [
        Column::Continuous(age),
        Column::Discrete(sex),
        Column::Discrete(ill),
        Column::Continuous(cost),
    ];
    (names("age sex ill cost"), columns.to_vec())
}

const CLINIC: [&str; 3] = ["age>ill", "ill>cost", "sex>ill"];

#[test]
fn every_method_finds_an_arrow_from_a_number_to_a_category() {
    let (names, columns) = clinic(2000, 1);
    let data = Data::new(names, columns).unwrap();
    for method in METHODS {
        assert_eq!(found(&data, method), CLINIC, "{method}");
    }
    assert_eq!(learn(&data, &Options::default()).unwrap().interactions, [0; 0]);
}

#[test]
fn a_slope_that_changes_with_a_category_is_found_and_reported() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let group = Vec::from_iter((0..2000).map(|_| rng.random_range(0..3_u8)));
    let dose = Vec::from_iter((0..2000).map(|_| noise(rng)));
    let effect = |(&group, dose): (&u8, &f64)| {
        0.5 * f64::from(group) + [1.0, -1.0, 0.0][usize::from(group)] * dose + noise(rng)
    };
    let response = group.iter().zip(&dose).map(effect).collect();
    let columns =
        vec![Column::Discrete(group), Column::Continuous(dose), Column::Continuous(response)];
    let data = Data::new(names("group dose response"), columns).unwrap();
    let learned = learn(&data, &Options::default()).unwrap();
    assert_eq!(edges(&learned.graph), ["dose>response", "group>response"]);
    assert_eq!(learned.interactions, [2]);

    // No DAG on the three scores higher.
    assert!(learned.is_optimal);
    for code in 0..27 {
        let pairs = [(0, 1), (0, 2), (1, 2)].into_iter().zip([code % 3, code / 3 % 3, code / 9]);
        let arrows = pairs
            .filter(|&(_, way)| way > 0)
            .map(|((a, b), way)| if way == 1 { (a, b) } else { (b, a) });
        if let Ok(dag) = Dag::new(data.names().clone(), &Vec::from_iter(arrows)) {
            assert!(score(&data, &dag, Criterion::default()).unwrap() <= learned.score);
        }
    }
}

#[test]
fn rare_states_that_meet_by_chance_make_no_edge() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let mut columns = vec![Column::Continuous((0..1500).map(|_| noise(rng)).collect())];
    for _ in 0..40 {
        columns
            .push(Column::Discrete((0..1500).map(|_| u8::from(rng.random_bool(0.004))).collect()));
    }
    let names = (0..columns.len()).map(|v| format!("v{v}")).collect();
    assert_eq!(found(&Data::new(names, columns).unwrap(), Method::Auto), [""; 0]);
}

#[test]
fn blanks_that_depend_on_other_columns_leave_the_graph_alone() {
    let (names, mut columns) = clinic(3000, 4);
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let [Column::Continuous(age), Column::Discrete(sex), _, Column::Continuous(cost)] =
        &mut columns[..]
    else {
        unreachable!()
    };
    // The complete rows alone would make age and sex depend on each other.
    for row in 0..cost.len() {
        if cost[row] > 1.0 && rng.random_bool(0.7) {
            age[row] = f64::NAN;
        } else if rng.random_bool(0.2) {
            sex[row] = BLANK;
        }
    }
    let data = Data::new(names, columns).unwrap();
    let learned = learn(&data, &Options::default()).unwrap();
    assert_eq!(edges(&learned.graph), CLINIC);
    assert!(!learned.is_optimal);
    assert_eq!(data.rows(), 3000);
}

#[test]
fn a_column_that_is_mostly_blank_keeps_its_edge() {
    let (names, mut columns) = clinic(3000, 5);
    let Column::Continuous(cost) = &mut columns[3] else { unreachable!() };
    cost[200..].fill(f64::NAN);
    assert_eq!(found(&Data::new(names, columns).unwrap(), Method::Auto), CLINIC);
}

#[test]
fn the_score_with_blanks_is_near_that_of_the_known_cells() {
    let rng = &mut ChaCha8Rng::seed_from_u64(6);
    let cause = Vec::from_iter((0..4000).map(|_| rng.random_range(0..2_u8)));
    let mut effect =
        Vec::from_iter(cause.iter().map(|&state| state ^ u8::from(rng.random_bool(0.2))));
    effect[3000..].fill(BLANK);
    let dag = Dag::from_names(&[("a", "b")]).unwrap();
    let unpenalised = Criterion::Bic { penalty: Some(0.0) };
    let of = |list, columns: &[&[u8]], dag: &Dag| {
        let data = Data::discrete(names(list), columns.iter().map(|own| own.to_vec()).collect());
        score(&data.unwrap(), dag, unpenalised).unwrap()
    };
    let alone = Dag::new(names("a"), &[]).unwrap();
    let exact = of("a", &[&cause], &alone) + of("a b", &[&cause[..3000], &effect[..3000]], &dag)
        - of("a", &[&cause[..3000]], &alone);
    assert!((of("a b", &[&cause, &effect], &dag) - exact).abs() < 2.0);
}

#[test]
fn weighing_rows_equals_repeating_them() {
    let (all_names, columns) = clinic(300, 7);
    for kept in [&[0, 1, 2, 3][..], &[1, 2], &[0, 3]] {
        let names: Names = kept.iter().map(|&v| &all_names[v]).collect();
        let twice = |column: &Column| match column {
            Column::Discrete(states) => Column::Discrete(states.repeat(2)),
            Column::Continuous(numbers) => Column::Continuous(numbers.repeat(2)),
        };
        let once = Data::new(names.clone(), kept.iter().map(|&v| columns[v].clone()).collect());
        let whole = Vec::from_iter((0..300).map(|row| f64::from(1 + row % 3)));
        let repeated = once.unwrap().with_weights(whole.clone()).unwrap();
        // The same weights in fractions, which cannot be repeats.
        let parts = whole.iter().map(|w| w * 0.25).chain(whole.iter().map(|w| w * 0.75));
        let split = Data::new(names, kept.iter().map(|&v| twice(&columns[v])).collect());
        let weighted = split.unwrap().with_weights(parts.collect()).unwrap();
        assert_eq!((repeated.rows(), weighted.rows()), (600, 600));
        let mut criteria = vec![Criterion::default(), Criterion::BicCg { penalty: None }];
        criteria.extend(repeated.is_discrete().then_some(Criterion::Bdeu { prior_rows: 2.0 }));
        for (method, criterion) in METHODS.into_iter().zip(criteria.into_iter().cycle()) {
            let options = Options { method, criterion, ..Options::default() };
            let [a, b] = [&repeated, &weighted].map(|data| learn(data, &options).unwrap());
            assert_eq!(edges(&a.graph), edges(&b.graph));
            assert!(
                (a.score - b.score).abs() < 1e-6,
                "{kept:?} {criterion}: {} {}",
                a.score,
                b.score
            );
        }
    }
}

#[test]
fn an_experiment_directs_the_edges_of_a_chain() {
    let rng = &mut ChaCha8Rng::seed_from_u64(8);
    let (mut a, mut b, mut c) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..1500 {
        a.push(noise(rng));
        b.push(if row < 500 { 3.0 * noise(rng) } else { a[row] + noise(rng) });
        c.push(b[row] + noise(rng));
    }
    let watched = [&a, &b, &c].map(|column| column[500..].to_vec());
    assert_eq!(
        found(&Data::gaussian(names("a b c"), watched.to_vec()).unwrap(), Method::Auto),
        ["a-b", "b-c"]
    );
    let data = Data::gaussian(names("a b c"), vec![a, b, c]).unwrap();
    let data = data.with_experiments(vec![Vec::new(), (0..500).collect(), Vec::new()]).unwrap();
    for method in [Method::Auto, Method::Ges, Method::Tabu, Method::Order] {
        assert_eq!(found(&data, method), ["a>b", "b>c"], "{method}");
    }
}

#[test]
fn the_order_of_the_columns_changes_nothing() {
    let rng = &mut ChaCha8Rng::seed_from_u64(9);
    let mut columns: Vec<Vec<u8>> = Vec::new();
    for v in 0..20 {
        let parents = [(); 2].map(|()| rng.random_range(0..v.max(1)));
        let draw = |row: usize| match v > 0 && rng.random_bool(0.7) {
            true => columns[parents[rng.random_range(0..2)]][row],
            false => rng.random_range(0..3),
        };
        let column = (0..300).map(draw).collect();
        columns.push(column);
    }
    let labels = Vec::from_iter((0..20).map(|v| format!("v{v}")));
    let forward = Data::discrete(labels.iter().collect(), columns.clone()).unwrap();
    let backward =
        Data::discrete(labels.iter().rev().collect(), columns.into_iter().rev().collect());
    for method in METHODS {
        assert_eq!(found(&forward, method), found(backward.as_ref().unwrap(), method), "{method}");
    }
}

#[test]
fn more_columns_than_rows_stay_sparse() {
    let rng = &mut ChaCha8Rng::seed_from_u64(10);
    let mut columns = Vec::new();
    for _ in 0..50 {
        let cause = Vec::from_iter((0..30).map(|_| noise(rng)));
        columns.push(cause.iter().map(|x| 2.0 * x + noise(rng)).collect());
        columns.push(cause);
    }
    let names = (0..100).map(|v| format!("v{v}")).collect();
    let count = found(&Data::gaussian(names, columns).unwrap(), Method::Auto).len();
    assert!((48..=55).contains(&count), "{count}");
}

#[test]
fn a_blank_in_a_heavy_row_makes_no_edge() {
    // Three independent coins, a tenth of whose cells are blank, as counts of a billion cases.
    let share = |state: u8| if state == BLANK { 0.1 } else { 0.45 };
    let mut columns = vec![Vec::new(); 3];
    let mut weights = Vec::new();
    for code in 0..27 {
        let row = [code % 3, code / 3 % 3, code / 9].map(|digit| [0, 1, BLANK][digit]);
        columns.iter_mut().zip(row).for_each(|(column, state)| column.push(state));
        weights.push(1e9 * row.map(share).iter().product::<f64>());
    }
    let data = Data::discrete(names("a b c"), columns).unwrap().with_weights(weights).unwrap();
    assert_eq!(found(&data, Method::Auto), [""; 0]);
}
