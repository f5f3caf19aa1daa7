//! Influence diagrams against rolling back the whole decision tree.

use bn_pearl::{
    Builder, Cases, Error, Evidence, InfluenceDiagram, InformationValue, Network, Options,
    Parameter, Query, Recommender, Regression, Strategy, Thresholds, Utility,
};
use rand::RngExt;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use crate::random::{Shape, rng};

/// A random network, some of whose variables become decisions that observe their parents.
fn diagram(rng: &mut ChaCha8Rng) -> InfluenceDiagram {
    let nodes = rng.random_range(2..=7);
    let net = Shape { nodes, max_states: 3, skew: 1, ..Shape::small(rng, false) }.network(rng);
    let mut builder = net.to_declarations();
    let decisions = (0..nodes).sample(rng, nodes.div_ceil(3));
    for v in 0..nodes {
        if decisions.contains(&v) {
            builder.set_decision(v, net.parents(v)).unwrap();
        } else {
            builder.cpd(v, net.parents(v), net.cpd(v).clone()).unwrap();
        }
    }
    for at in 0..rng.random_range(0..=6) {
        let count = rng.random_range(0..=3);
        let parents = (0..nodes).sample(rng, count);
        let size: usize = parents.iter().map(|&v| net.state_counts()[v]).product();
        let values = Vec::from_iter((0..size).map(|_| rng.random_range(-10.0..10.0)));
        let mut utility = Utility::new(format!("u{at}"), &parents, values);
        utility.weight = [1.0, -0.5][at % 2];
        builder.utility(utility).unwrap();
    }
    builder.build_diagram().unwrap()
}

fn findings(diagram: &InfluenceDiagram, rng: &mut ChaCha8Rng) -> Evidence {
    let mut evidence = Evidence::new();
    for (v, &states) in diagram.state_counts().iter().enumerate() {
        match rng.random_range(0..16) {
            0 => evidence.observe(v, rng.random_range(0..states)),
            1 => evidence.intervene(v, rng.random_range(0..states)),
            2 if !diagram.is_decision(v) => {
                evidence.add_likelihood(v, Vec::from_iter((0..states).map(|_| rng.random())));
            }
            _ => {}
        }
    }
    evidence
}

/// One state of every variable.
struct World {
    states: Vec<usize>,
    /// With the findings, and each decision taken for granted.
    weight: f64,
    utility: f64,
}

fn row(sizes: &[usize], scope: &[usize], states: &[usize]) -> usize {
    scope.iter().fold(0, |row, &v| row * sizes[v] + states[v])
}

fn worlds(diagram: &InfluenceDiagram, evidence: &Evidence) -> Vec<World> {
    let net = diagram.network();
    let sizes = net.state_counts();
    let tables = Vec::from_iter((0..net.len()).map(|v| net.cpd(v).to_table().unwrap()));
    let mut worlds = Vec::new();
    for mut number in 0..sizes.iter().product() {
        let mut states = Vec::new();
        for size in sizes {
            states.push(number % size);
            number /= size;
        }
        if evidence.iter().any(|(v, state)| states[v] != state) {
            continue;
        }
        let mut weight: f64 = evidence.likelihoods().map(|(v, own)| own[states[v]]).product();
        for v in (0..net.len()).filter(|&v| !diagram.is_decision(v) && !evidence.is_intervened(v)) {
            weight *=
                tables[v].values()[row(sizes, net.parents(v), &states) * sizes[v] + states[v]];
        }
        let value = |own: &Utility| own.weight * own.values[row(sizes, &own.parents, &states)];
        let utility = diagram.utilities().iter().map(value).sum();
        worlds.push(World { states, weight, utility });
    }
    worlds
}

/// The expected utility by the decision tree. `extra` is observed just before its decision.
fn roll_back(
    diagram: &InfluenceDiagram,
    evidence: &Evidence,
    extra: Option<(usize, usize)>,
) -> f64 {
    fn fold(diagram: &InfluenceDiagram, worlds: &[&World], levels: &[usize]) -> [f64; 2] {
        let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        let Some((&variable, later)) = levels.split_first() else {
            return worlds.iter().map(|w| [w.weight, w.weight * w.utility]).fold([0.0; 2], add);
        };
        let mut branches = Vec::new();
        for state in 0..diagram.state_counts()[variable] {
            let mut own = worlds.to_vec();
            own.retain(|world| world.states[variable] == state);
            if !own.is_empty() {
                branches.push(fold(diagram, &own, later));
            }
        }
        if diagram.is_decision(variable) {
            branches.into_iter().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap()
        } else {
            branches.into_iter().fold([0.0; 2], add)
        }
    }
    let mut levels = Vec::new();
    for decision in Strategy::order_of(diagram) {
        levels.extend(diagram.observed(decision).unwrap());
        levels.extend(extra.filter(|extra| extra.1 == decision).map(|extra| extra.0));
        levels.push(decision);
    }
    let [weight, sum] = fold(diagram, &Vec::from_iter(&worlds(diagram, evidence)), &levels);
    sum / weight
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-8 * (1.0 + expected.abs()), "{found} for {expected}");
}

/// Random strategies, but for those whose findings are rightly refused.
fn strategies(count: u64, options: Options) -> impl Iterator<Item = Strategy> {
    (0..count).filter_map(move |seed| {
        let rng = &mut rng(seed);
        let diagram = diagram(rng);
        match Strategy::best(&diagram, &findings(&diagram, rng), &options) {
            Err(Error::Premature { .. } | Error::Impossible { .. }) => None,
            result => Some(result.unwrap()),
        }
    })
}

/// The mean of `measure` when every policy is followed, but that of `free`.
fn mean(
    strategy: &Strategy,
    worlds: &[World],
    free: usize,
    measure: impl Fn(&World) -> f64,
) -> f64 {
    let sizes = strategy.diagram().state_counts();
    let mut weight = 0.0;
    let mut sum = 0.0;
    for world in worlds {
        let mut strays = strategy.policies().iter().filter(|own| {
            own.choices()[row(sizes, own.observed(), &world.states)] != world.states[own.decision()]
        });
        if strays.clone().count() == 0 {
            weight += world.weight;
        }
        if strays.all(|own| own.decision() == free) {
            sum += world.weight * measure(world);
        }
    }
    sum / weight
}

/// Checks every figure of a strategy against the worlds that follow it.
fn check_outlook(strategy: &Strategy) {
    const NONE: usize = usize::MAX;
    let sizes = strategy.diagram().state_counts();
    let worlds = &worlds(strategy.diagram(), strategy.evidence());
    let outlook = strategy.outlook(&Options::default()).unwrap();
    let expected = strategy.expected_utility();
    assert_close(expected, mean(strategy, worlds, NONE, |world| world.utility));
    assert_close(outlook.shares.iter().sum(), expected);
    let variance = mean(strategy, worlds, NONE, |world| (world.utility - expected).powi(2));
    assert_close(outlook.standard_deviation.powi(2), variance);
    for (policy, figures) in strategy.policies().iter().zip(&outlook.policies) {
        let decision = policy.decision();
        for (at, &probability) in figures.probabilities().iter().enumerate() {
            let is_in =
                |world: &World| f64::from(row(sizes, policy.observed(), &world.states) == at);
            assert_close(probability, mean(strategy, worlds, NONE, is_in));
            for option in (0..sizes[decision]).filter(|_| probability > 0.0) {
                let taken =
                    |w: &World| is_in(w) * f64::from(w.states[decision] == option) * w.utility;
                let totals = figures.expected_utilities(at).unwrap();
                assert_close(totals[option], mean(strategy, worlds, decision, taken) / probability);
                assert!(totals[option] < totals[policy.choices()[at]] + 1e-9);
            }
        }
    }
}

#[test]
fn strategies_match_the_decision_tree() {
    let mut count = 0;
    for strategy in strategies(400, Options::default()) {
        let expected = roll_back(strategy.diagram(), strategy.evidence(), None);
        assert_close(strategy.expected_utility(), expected);
        check_outlook(&strategy);
        count += 1;
    }
    assert!(count > 200);
}

#[test]
fn limited_memory_reads_only_parents_and_gains_nothing() {
    for strategy in strategies(200, Options { limited_memory: true, ..Options::default() }) {
        let diagram = strategy.diagram();
        for policy in strategy.policies() {
            assert!(
                policy.observed().iter().all(|&v| diagram.dag().has_edge(v, policy.decision()))
            );
        }
        assert!(strategy.expected_utility() < roll_back(diagram, strategy.evidence(), None) + 1e-9);
        check_outlook(&strategy);
    }
}

#[test]
fn information_is_worth_what_the_tree_gains() {
    for strategy in strategies(150, Options::default()) {
        let (diagram, evidence) = (strategy.diagram(), strategy.evidence());
        for decision in strategy.policies().iter().map(|policy| policy.decision()) {
            let value = InformationValue::before(diagram, evidence, decision, &Options::default());
            for (variable, gain) in value.unwrap().gains {
                let informed = roll_back(diagram, evidence, Some((variable, decision)));
                assert_close(gain, informed - strategy.expected_utility());
            }
        }
    }
}

#[test]
fn recommendations_match_forcing_each_option() {
    for seed in 0..80 {
        let rng = &mut rng(seed);
        let diagram = diagram(rng);
        let order = Strategy::order_of(&diagram);
        let at = rng.random_range(0..order.len());
        let mut is_free = diagram.network().dag().descendants(&order[at..]);
        order[at..].iter().for_each(|&later| is_free[later] = true);
        let mut cases = Cases::new(24);
        for (v, &states) in diagram.state_counts().iter().enumerate() {
            if !is_free[v] && (diagram.is_decision(v) || rng.random_bool(0.6)) {
                let mut column =
                    Vec::from_iter((0..24).map(|_| rng.random_range(0..states as u32)));
                if !diagram.is_decision(v) {
                    column[v] = Cases::BLANK;
                }
                cases = cases.with_column(v, column);
            }
        }
        let mut recommender = Recommender::new(&diagram, order[at], &Options::default()).unwrap();
        for (option, column) in
            recommender.run(&cases).unwrap().expected_utilities.iter().enumerate()
        {
            for (case, &found) in column.iter().enumerate().step_by(3) {
                let mut evidence = cases.evidence(case);
                evidence.intervene(order[at], option);
                let expected = roll_back(&diagram, &evidence, None);
                if !(found.is_nan() && expected.is_nan()) {
                    assert_close(found, expected);
                }
            }
        }
    }
}

const TWO: &[&str] = &["no", "yes"];

/// The pig breeder's problem of Lauritzen and Nilsson (2001).
fn pigs(months: usize, ill_at_first: f64) -> InfluenceDiagram {
    let mut net = Network::builder();
    let mut ill = net.node("ill1", TWO, &[], [1.0 - ill_at_first, ill_at_first]).unwrap();
    for month in 1..months {
        let test = net.node(&format!("test{month}"), TWO, &[ill], [0.9, 0.1, 0.2, 0.8]).unwrap();
        let treat = net.decision(&format!("treat{month}"), TWO, &[test]).unwrap();
        net.utility(Utility::new(format!("cost{month}"), &[treat], [0.0, -100.0])).unwrap();
        let course = [0.8, 0.2, 0.9, 0.1, 0.1, 0.9, 0.5, 0.5];
        ill = net.node(&format!("ill{}", month + 1), TWO, &[ill, treat], course).unwrap();
    }
    net.utility(Utility::new("sale", &[ill], [1000.0, 300.0])).unwrap();
    net.build_diagram().unwrap()
}

fn best(net: Builder, evidence: &Evidence) -> Strategy {
    Strategy::best(&net.build_diagram().unwrap(), evidence, &Options::default()).unwrap()
}

#[test]
fn limited_memory_escapes_a_local_optimum() {
    let options = Options { limited_memory: true, ..Options::default() };
    let short = Strategy::best(&pigs(4, 0.1), &Evidence::new(), &options).unwrap();
    assert_close(short.expected_utility(), 726.8121);
    assert!(short.is_proved_best());
    let long = Strategy::best(&pigs(12, 0.1), &Evidence::new(), &options).unwrap();
    assert!((long.expected_utility() - 651.431).abs() < 1e-3, "{}", long.expected_utility());
    assert!(!long.is_proved_best());
}

#[test]
fn a_policy_too_long_is_refused() {
    let refusal = Strategy::best(&pigs(80, 0.1), &Evidence::new(), &Options::default());
    assert!(matches!(refusal, Err(Error::LongPolicy { observations: 157, .. })));
}

#[test]
fn the_choice_changes_at_a_threshold_and_not_before() {
    let mut switches = 0;
    for strategy in strategies(60, Options::default()) {
        let (diagram, evidence) = (strategy.diagram(), strategy.evidence());
        let Ok(found) = Thresholds::find(diagram, evidence, &Options::default()) else {
            assert!(strategy.policies().is_empty());
            continue;
        };
        for threshold in found.thresholds {
            let Parameter::Utility { utility, entry } = threshold.parameter else { continue };
            for (switch, side) in [(threshold.below, -1.0), (threshold.above, 1.0)] {
                let Some(switch) = switch else { continue };
                let lead = |value: f64| {
                    let mut net = diagram.to_builder();
                    let own = &diagram.utilities()[utility];
                    let mut change = vec![0.0; own.values.len()];
                    change[entry] = own.weight * (value - threshold.value);
                    net.utility(Utility::new("change", &own.parents, change)).unwrap();
                    let strategy = best(net, evidence);
                    let values = strategy.policies()[0].values(switch.row).unwrap();
                    values[switch.option] - values[found.policy.choices()[switch.row]]
                };
                assert!(lead(switch.value).abs() < 1e-7 * (1.0 + switch.value.abs()));
                assert!(lead(switch.value + side * 1e-3 * (1.0 + switch.value.abs())) > 0.0);
                assert!(lead(switch.value.midpoint(threshold.value)) < 1e-7);
                switches += 1;
            }
        }
    }
    assert!(switches > 100);
}

#[test]
fn a_threshold_allows_for_later_decisions_adapting() {
    let found = Thresholds::find(&pigs(3, 0.1), &Evidence::new(), &Options::default()).unwrap();
    let is_prior =
        |parameter| matches!(parameter, Parameter::Probability { variable: 0, state: 1, .. });
    let prior = found.thresholds.iter().find(|own| is_prior(own.parameter)).unwrap();
    let switch = prior.above.or(prior.below).unwrap();
    let there =
        Strategy::best(&pigs(3, switch.value), &Evidence::new(), &Options::default()).unwrap();
    let values = there.policies()[0].values(switch.row).unwrap();
    assert_close(values[0], values[1]);
}

#[test]
fn thousands_of_stages_each_read_their_own_state() {
    const STAGES: usize = 4000;
    let mut net = Network::builder();
    let mut state = net.node("s0", TWO, &[], [0.5, 0.5]).unwrap();
    for t in 0..STAGES {
        let guess = net.decision(&format!("d{t}"), TWO, &[state]).unwrap();
        net.utility(Utility::new(format!("u{t}"), &[state, guess], [1.0, -9.0, -9.0, 3.0]))
            .unwrap();
        let rows = [0.5, 0.5, 0.6, 0.4, 0.6, 0.4, 0.5, 0.5];
        state = net.node(&format!("s{}", t + 1), TWO, &[state, guess], rows).unwrap();
    }
    let strategy = best(net, &Evidence::new());
    assert_close(strategy.expected_utility(), 2.0 * STAGES as f64);
    assert!(strategy.policies().iter().all(|policy| policy.observed().len() == 1));
    let outlook = strategy.outlook(&Options::default()).unwrap();
    assert_close(outlook.standard_deviation.powi(2), STAGES as f64);
}

#[test]
fn a_vast_loss_does_not_swamp_a_small_gain() {
    let mut net = Network::builder();
    let ruin = net.node("ruin", TWO, &[], [1.0, 1e-40]).unwrap();
    let bet = net.decision("bet", TWO, &[]).unwrap();
    net.utility(Utility::new("u", &[ruin, bet], [1.0, 1.001, -1e30, -1e30])).unwrap();
    let strategy = best(net, &Evidence::new());
    assert_eq!(strategy.policies()[0].choices(), [1]);
    assert!((strategy.expected_utility() - (1.001 - 1e-10)).abs() < 1e-14);
}

#[test]
fn a_far_gaussian_reading_leaves_every_row_its_answer() {
    let mut net = Network::builder();
    let site = net.node("site", TWO, &[], [0.5, 0.5]).unwrap();
    let fault = net.node("fault", TWO, &[], [0.2, 0.8]).unwrap();
    let gauge = net.declare_continuous("gauge", 1).unwrap();
    let normal =
        |mean| Regression { intercept: vec![mean], weights: vec![], covariance: vec![1.0] };
    let regressions = [0.0, 0.0, 100.0, 100.0].map(normal);
    let gaussian = bn_pearl::Gaussian::new(&[], &[2, 2], regressions).unwrap();
    net.cpd(gauge, &[site, fault], gaussian).unwrap();
    let mend = net.decision("mend", TWO, &[site]).unwrap();
    net.utility(Utility::new("u", &[fault, mend], [0.0, -1.0, -10.0, -1.0])).unwrap();
    let mut evidence = Evidence::new();
    evidence.observe_value(gauge, [0.0]);
    let strategy = best(net, &evidence);
    assert_eq!(strategy.policies()[0].choices(), [1, 1]);
    assert_close(strategy.policies()[0].values(1).unwrap()[0], -8.0);
    let beliefs = strategy.diagram().query(&evidence).unwrap();
    assert_close(beliefs.marginal(mend).unwrap()[1], 1.0);
}

#[test]
fn the_values_of_all_variables_at_once_equal_each_one_alone() {
    const VARIABLES: usize = 30;
    let mut informative = 0;
    for seed in 0..6 {
        let rng = &mut rng(seed);
        let mut net = Network::builder();
        for v in 0..VARIABLES {
            let parents = Vec::from_iter(v.saturating_sub(2)..v);
            let weights = (0..2 << parents.len()).map(|_| rng.random_range(0.1..1.0_f64).powi(3));
            net.declare(&format!("v{v}"), &["a", "b"]).unwrap();
            net.weights(v, &parents, Vec::from_iter(weights)).unwrap();
        }
        let made = net.decision("made", &["a", "b"], &[3]).unwrap();
        let open = net.decision("open", &["a", "b", "c"], &[made, 20]).unwrap();
        let result = net.declare("result", &["a", "b"]).unwrap();
        let weights = Vec::from_iter((0..12).map(|_| rng.random_range(0.1..1.0)));
        net.weights(result, &[open, 22], weights).unwrap();
        let values = Vec::from_iter((0..4).map(|_| rng.random_range(-50.0..50.0)));
        net.utility(Utility::new("prize", &[result, made], values)).unwrap();
        // It costs to guess v18 wrongly, so what tells of v18 is worth knowing.
        let mut loss = Utility::new("loss", &[open, 18], [0.0, 90.0, 80.0, 0.0, 30.0, 30.0]);
        loss.weight = -2.0;
        net.utility(loss).unwrap();
        let diagram = net.build_diagram().unwrap();
        let evidence = diagram.evidence([("v3", "a"), ("made", "b"), ("v16", "b")]).unwrap();
        let gains = |targets| {
            let options = Options { targets, ..Options::default() };
            InformationValue::before(&diagram, &evidence, open, &options).unwrap().gains
        };
        let all = gains(None);
        assert_eq!(all.len(), VARIABLES - 3);
        informative += all.iter().filter(|own| own.1 > 1e-3).count();
        for (variable, gain) in all {
            assert!((gains(Some(vec![variable]))[0].1 - gain).abs() < 1e-9, "seed {seed}");
        }
    }
    assert!(informative > 5);
}
