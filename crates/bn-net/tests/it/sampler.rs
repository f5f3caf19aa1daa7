//! Samples against the joint distribution.

use bn_net::{Cpd, Network, Sampler, Table};

/// Variables of every width that is searched differently, with zeros first, last and between.
fn network() -> Network {
    let mut net = Network::builder();
    let counts = [2, 3, 1, 4, 6, 12];
    for (v, &count) in counts.iter().enumerate() {
        let states: Vec<String> = (0..count).map(|state| format!("s{state}")).collect();
        let states: Vec<&str> = states.iter().map(String::as_str).collect();
        let parents: Vec<usize> = (v.saturating_sub(2)..v).rev().collect();
        let shape: Vec<usize> = parents.iter().map(|&parent| counts[parent]).collect();
        let weight = |i: usize| if count < 3 { 1 + i } else { i * 3 % 5 } as f64;
        let weights = Vec::from_iter((0..count * shape.iter().product::<usize>()).map(weight));
        let table = Table::from_weights(count, &shape, weights).unwrap();
        net.node(&format!("x{v}"), &states, &parents, table.values()).unwrap();
    }
    net.build().unwrap()
}

#[test]
fn counts_follow_the_joint_distribution() {
    const ROWS: usize = 400_000;
    let net = network();
    let counts = net.state_counts();
    let cases = Sampler::new(&net, 1).cases(0..ROWS as u64);
    let mut seen = vec![0.0; counts.iter().product()];
    for case in 0..ROWS {
        seen[cases.columns().fold(0, |i, (v, states)| i * counts[v] + states[case] as usize)] +=
            1.0;
    }
    let (mut chi_squared, mut cells) = (0.0, 0.0_f64);
    for (entry, seen) in seen.into_iter().enumerate() {
        let state = |v: usize| entry / counts[v + 1..].iter().product::<usize>() % counts[v];
        let factor = |v: usize| {
            let Cpd::Table(table) = net.cpd(v) else { panic!("not a table") };
            table.values()
                [net.parents(v).iter().chain([&v]).fold(0, |i, &m| i * counts[m] + state(m))]
        };
        let expected = ROWS as f64 * (0..net.len()).map(factor).product::<f64>();
        if expected == 0.0 {
            assert_eq!(seen, 0.0);
        } else {
            chi_squared += (seen - expected).powi(2) / expected;
            cells += 1.0;
        }
    }
    assert!((chi_squared - cells).abs() < 4.0 * (2.0 * cells).sqrt(), "{chi_squared} on {cells}");
}

#[test]
fn rows_depend_on_the_seed_and_not_on_the_cuts() {
    let sampler = Sampler::new(&network(), 1);
    let whole = sampler.cases(0..3000);
    for rows in [0..1, 511..1100, 1234..3000, 7..7] {
        for ((_, part), (_, all)) in sampler.cases(rows.clone()).columns().zip(whole.columns()) {
            assert_eq!(part, &all[rows.start as usize..rows.end as usize]);
        }
    }
    assert_ne!(Sampler::new(&network(), 2).cases(0..3000), whole);
}
