//! Seeded networks and findings.

use bn_pearl::{Absent, Cpd, Deterministic, Discrete, Evidence, Network, NoisyMax, Table};
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) struct Shape {
    pub(crate) nodes: usize,
    pub(crate) max_states: usize,
    pub(crate) max_parents: usize,
    /// Parents come from this many earlier nodes.
    pub(crate) reach: usize,
    pub(crate) polytree: bool,
    /// The share of entries that are zero.
    pub(crate) zeros: f64,
    /// Entries are uniform numbers to this power.
    pub(crate) skew: i32,
}

pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

impl Shape {
    /// Small enough to enumerate.
    pub(crate) fn small(rng: &mut ChaCha8Rng, polytree: bool) -> Self {
        Self {
            nodes: rng.random_range(1..=8),
            max_states: 4,
            max_parents: rng.random_range(1..=4),
            reach: 8,
            polytree,
            zeros: [0.0, 0.2, 0.7][rng.random_range(0..3)],
            skew: [1, 1, 300][rng.random_range(0..3)],
        }
    }

    pub(crate) fn network(&self, rng: &mut ChaCha8Rng) -> Network {
        let mut net = Network::builder();
        let mut states = Vec::new();
        for v in 0..self.nodes {
            let count =
                if rng.random_bool(0.05) { 1 } else { rng.random_range(2..=self.max_states) };
            states.push(count);
            net.declare(&format!("v{v}"), &Vec::from_iter((0..count).map(|s| format!("s{s}"))))
                .unwrap();
        }
        let mut order = Vec::from_iter(0..self.nodes);
        order.shuffle(rng);
        let mut component = Vec::from_iter(0..self.nodes);
        for (i, &child) in order.iter().enumerate() {
            let count = rng.random_range(0..=self.max_parents);
            let mut parents =
                order[i.saturating_sub(self.reach)..i].iter().copied().sample(rng, count);
            parents.shuffle(rng);
            parents.retain(|&parent| {
                let root = std::iter::successors(Some(parent), |&v| {
                    Some(component[v]).filter(|&up| up != v)
                });
                let root = root.last().unwrap();
                component[root] = child;
                !self.polytree || root != child
            });
            let shape = Vec::from_iter(parents.iter().map(|&parent| states[parent]));
            net.cpd(child, &parents, self.cpd(states[child], &shape, rng)).unwrap();
        }
        net.build().unwrap()
    }

    fn cpd(&self, states: usize, shape: &[usize], rng: &mut ChaCha8Rng) -> Cpd {
        let rows = shape.iter().product();
        match rng.random_range(0..10) {
            0 | 1 => {
                // The reference multiplies a gate's effects in `f64`.
                let effects = Self { skew: self.skew.min(40), ..*self }.table(
                    states,
                    &[1 + shape.iter().sum::<usize>()],
                    rng,
                );
                let absent = if rng.random() { Absent::First } else { Absent::Last };
                NoisyMax::new(states, shape, absent, effects.values()).unwrap().into()
            }
            2 if self.zeros > 0.0 => {
                let outcomes = Vec::from_iter((0..rows).map(|_| rng.random_range(0..states)));
                Deterministic::new(states, shape, outcomes).unwrap().into()
            }
            3 => Cpd::custom(Opaque(self.table(states, shape, rng))),
            _ => self.table(states, shape, rng).into(),
        }
    }

    fn table(&self, states: usize, shape: &[usize], rng: &mut ChaCha8Rng) -> Table {
        let mut weights: Vec<f64> = Vec::new();
        // Repeated rows make tables that ignore a parent once another is observed.
        let repeats = [0.0, 0.6][rng.random_range(0..2)];
        for row in 0..shape.iter().product() {
            if row > 0 && rng.random_bool(repeats) {
                weights.extend_from_within(weights.len() - states..);
                continue;
            }
            let sure = rng.random_range(0..states);
            weights.extend((0..states).map(|state| match state == sure {
                true => rng.random_range(0.1..1.0),
                false if rng.random_bool(self.zeros) => 0.0,
                false => rng.random_range(0.1..1.0_f64).powi(self.skew),
            }));
        }
        Table::from_weights(states, shape, weights).unwrap()
    }
}

/// A distribution that has only the methods that it must.
#[derive(Debug)]
struct Opaque(Table);

impl Discrete for Opaque {
    fn states(&self) -> usize {
        self.0.states()
    }

    fn parent_states(&self) -> &[usize] {
        self.0.parent_states()
    }

    fn distribution(&self, parents: &[usize], out: &mut [f64]) {
        self.0.distribution(parents, out);
    }
}

/// Findings of every kind, which may well be impossible.
pub(crate) fn arbitrary_evidence(net: &Network, rng: &mut ChaCha8Rng) -> Evidence {
    let share = rng.random_range(0.0..0.8);
    let finding =
        |v| rng.random_bool(share).then(|| (v, rng.random_range(0..net.state_counts()[v])));
    let mut evidence: Evidence = (0..net.len()).filter_map(finding).collect();
    for (v, &states) in net.state_counts().iter().enumerate() {
        if rng.random_bool(0.07) {
            evidence.intervene(v, rng.random_range(0..states));
        }
        while rng.random_bool(0.1) {
            let mut weights =
                Vec::from_iter((0..states).map(|_| f64::from(rng.random_range(0..5))));
            weights[rng.random_range(0..states)] = 0.7;
            evidence.add_likelihood(v, weights);
        }
    }
    evidence
}

/// A share of one forward sample.
pub(crate) fn sampled_evidence(net: &Network, share: f64, rng: &mut ChaCha8Rng) -> Evidence {
    let sample = bn_net::Sampler::new(net, rng.random()).cases(0..1).evidence(0);
    sample.iter().filter(|_| rng.random_bool(share)).collect()
}
