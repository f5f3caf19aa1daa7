//! Formulas and adjustment sets against the true intervention, in random models of coins.

use bn_structure::{
    Adjustment, Dag, Formula, Identification, Method, MixedEdge, MixedGraph, identify, pag,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const OBSERVED: usize = 5;

/// A state of all the nodes has a bit for each. The latent ones come after the observed.
struct Model {
    diagram: MixedGraph,
    dag: Dag,
    /// By node, and by the bits of its parents: the chance of a 1.
    chances: Vec<Vec<f64>>,
    observed: Vec<f64>,
}

impl Model {
    fn new(seed: u64) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut edges = Vec::new();
        for b in 0..OBSERVED {
            for a in 0..b {
                let chance = if a + 1 == b { 0.8 } else { 0.25 };
                edges.extend(rng.random_bool(chance).then(|| MixedEdge::directed(a, b)));
            }
        }
        for _ in 0..rng.random_range(1..4) {
            let b = rng.random_range(1..OBSERVED);
            edges.push(MixedEdge::bidirected(rng.random_range(0..b), b));
        }
        let diagram =
            MixedGraph::new((0..OBSERVED).map(|v| format!("v{v}")).collect(), &edges).unwrap();
        let dag = diagram.with_latents().unwrap();
        let mut table =
            |v| (0..1 << dag.parents(v).len()).map(|_| rng.random_range(0.05..0.95)).collect();
        let chances = (0..dag.node_count()).map(&mut table).collect();
        let mut model = Self { diagram, dag, chances, observed: Vec::new() };
        model.observed = model.joint(&[]);
        model
    }

    /// By state of the observed nodes: its probability when the `forced` ones are set as it has them.
    fn joint(&self, forced: &[usize]) -> Vec<f64> {
        let mut joint = vec![0.0; 1 << OBSERVED];
        for state in 0..1_usize << self.dag.node_count() {
            let mut probability = 1.0;
            for v in (0..self.dag.node_count()).filter(|v| !forced.contains(v)) {
                let row = self
                    .dag
                    .parents(v)
                    .iter()
                    .fold(0, |row, parent| 2 * row + (state >> parent & 1));
                let chance = self.chances[v][row];
                probability *= if state >> v & 1 == 1 { chance } else { 1.0 - chance };
            }
            joint[state % (1 << OBSERVED)] += probability;
        }
        joint
    }

    fn evaluate(&self, formula: &Formula, state: usize) -> f64 {
        match formula {
            Formula::Probability { of, given } => {
                margin(&self.observed, &[&of[..], given].concat(), state)
                    / margin(&self.observed, given, state)
            }
            Formula::Product(factors) => {
                factors.iter().map(|own| self.evaluate(own, state)).product()
            }
            Formula::Sum { over, body } => {
                let others = (0..1 << OBSERVED).filter(|other| (other ^ state) & !mask(over) == 0);
                others.map(|other| self.evaluate(body, other)).sum()
            }
            Formula::Ratio { numerator, denominator } => {
                self.evaluate(numerator, state) / self.evaluate(denominator, state)
            }
        }
    }

    fn is_effect(&self, formula: &Formula, treatments: &[usize], outcome: usize) -> bool {
        let forced = self.joint(treatments);
        let kept = [treatments, &[outcome]].concat();
        (0..1 << OBSERVED).all(|state| {
            (self.evaluate(formula, state) - margin(&forced, &kept, state)).abs() < 1e-12
        })
    }
}

fn mask(nodes: &[usize]) -> usize {
    nodes.iter().map(|v| 1 << v).sum()
}

fn margin(joint: &[f64], nodes: &[usize], state: usize) -> f64 {
    let nodes = mask(nodes);
    (0..joint.len()).filter(|other| (other ^ state) & nodes == 0).map(|other| joint[other]).sum()
}

fn adjusting(set: &[usize], treatments: &[usize], outcome: usize) -> Formula {
    let given = [set, treatments].concat();
    let terms = [(vec![outcome], given), (set.to_vec(), Vec::new())];
    let body = Formula::Product(terms.map(|(of, given)| Formula::Probability { of, given }).into());
    Formula::Sum { over: set.to_vec(), body: body.into() }
}

fn treatments(seed: u64) -> &'static [usize] {
    [&[0][..], &[1], &[2], &[0, 2]][seed as usize % 4]
}

#[test]
fn an_identified_formula_equals_the_true_intervention() {
    let (mut front_doors, mut general, mut by_pag) = (0, 0, 0);
    for seed in 0..300 {
        let model = Model::new(seed);
        let class = pag(&model.diagram).unwrap().into_graph();
        for graph in [&model.diagram, &class] {
            if let Identification::Identified(found) =
                identify(graph, treatments(seed), &[4]).unwrap()
            {
                assert!(
                    model.is_effect(&found.formula, treatments(seed), 4),
                    "seed {seed}: {found:?}"
                );
                front_doors += usize::from(matches!(found.method, Method::FrontDoor { .. }));
                general += usize::from(found.method == Method::General);
                by_pag += usize::from(graph.is_pag());
            }
        }
    }
    assert!(front_doors > 5 && general > 5 && by_pag > 5, "{front_doors} {general} {by_pag}");
}

#[test]
fn a_set_is_valid_exactly_when_adjusting_for_it_gives_the_effect() {
    for seed in 0..80 {
        let model = Model::new(seed);
        let treatments = treatments(seed);
        let asked = Adjustment::new(&model.diagram, treatments, &[4]).unwrap();
        let mut valid = Vec::new();
        for bits in (0..1 << 4).filter(|bits| bits & mask(treatments) == 0) {
            let set = Vec::from_iter((0..4).filter(|v| bits >> v & 1 == 1));
            let is_valid = model.is_effect(&adjusting(&set, treatments, 4), treatments, 4);
            assert_eq!(asked.check(&set).is_ok(), is_valid, "seed {seed}: {set:?}");
            valid.extend(is_valid.then_some(bits));
        }
        assert_eq!(asked.best_set().is_ok(), !valid.is_empty(), "seed {seed}");
        let is_minimal =
            |bits: &usize| valid.iter().all(|other| other == bits || other & !bits != 0);
        let mut minimal = Vec::from_iter(asked.minimal_sets(100).iter().map(|set| mask(set)));
        minimal.sort_unstable();
        assert_eq!(
            minimal,
            Vec::from_iter(valid.iter().copied().filter(is_minimal)),
            "seed {seed}"
        );
    }
}

#[test]
fn an_instrument_is_found_exactly_when_some_set_makes_one() {
    let (treatment, outcome) = (3, 4);
    let mut found = 0;
    for seed in 0..300 {
        let Model { diagram, dag, .. } = Model::new(seed);
        let edges = Vec::from_iter(dag.edges().filter(|&edge| edge != (treatment, outcome)));
        let cut = Dag::new(dag.names().clone(), &edges).unwrap();
        let is_instrument = |node: usize, given: &[usize]| {
            cut.open_path(node, treatment, given).is_some()
                && cut.open_path(node, outcome, given).is_none()
        };
        let exists = (0..treatment).any(|node| {
            (0..1 << treatment).filter(|set| set >> node & 1 == 0).any(|set| {
                is_instrument(node, &Vec::from_iter((0..treatment).filter(|v| set >> v & 1 == 1)))
            })
        });
        let instruments =
            Adjustment::new(&diagram, &[treatment], &[outcome]).unwrap().instruments();
        assert!(instruments.iter().all(|own| is_instrument(own.node, &own.given)), "seed {seed}");
        if dag.has_edge(treatment, outcome) {
            assert_eq!(!instruments.is_empty(), exists, "seed {seed}");
        }
        found += instruments.len();
    }
    assert!(found > 30);
}
