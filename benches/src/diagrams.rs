//! Influence diagrams of known shapes.

use bn_net::{Builder, Error, InfluenceDiagram, Network, Utility};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The pig breeder's problem of Lauritzen and Nilsson (2001). The pig's health is never seen, so
/// with full memory each decision reads every earlier test and treatment.
pub fn pigs(months: usize) -> Result<InfluenceDiagram, Error> {
    let two = &["no", "yes"];
    let mut net = Network::builder();
    let mut ill = net.node("ill1", two, &[], [0.9, 0.1])?;
    for month in 1..months {
        let test = net.node(&format!("test{month}"), two, &[ill], [0.9, 0.1, 0.2, 0.8])?;
        let treat = net.decision(&format!("treat{month}"), two, &[test])?;
        net.utility(Utility::new(format!("cost{month}"), &[treat], [0.0, -100.0]))?;
        let course = [0.8, 0.2, 0.9, 0.1, 0.1, 0.9, 0.5, 0.5];
        ill = net.node(&format!("ill{}", month + 1), two, &[ill, treat], course)?;
    }
    net.utility(Utility::new("sale", &[ill], [1000.0, 300.0]))?;
    net.build_diagram()
}

/// Stages that each see one of 20 states, and have 4 options.
pub fn stages(count: usize) -> Result<InfluenceDiagram, Error> {
    let mut maker = Maker::new();
    let mut parents = Vec::new();
    for _ in 0..count {
        let state = maker.chance(20, &parents)?;
        parents = vec![state, maker.decision(4, &[state])?];
        maker.utility(&parents)?;
    }
    maker.net.build_diagram()
}

/// Ternary variables that each have 3 parents among the last 8. Four evenly spaced decisions each
/// see the variable before them, and every third variable has a utility.
pub fn banded(count: usize) -> Result<InfluenceDiagram, Error> {
    let mut maker = Maker::new();
    for variable in 0..count {
        let recent = variable.saturating_sub(8)..variable;
        if variable > 0 && variable % count.div_ceil(5) == 0 {
            maker.decision(3, &[variable - 1])?;
            maker.utility(&[variable])?;
            continue;
        }
        let parents = recent.clone().sample(&mut maker.rng, 3);
        maker.chance(3, &parents)?;
        if variable % 3 == 2 {
            let other = maker.rng.random_range(recent);
            maker.utility(&[other, variable])?;
        }
    }
    maker.net.build_diagram()
}

/// Adds nodes with random numbers.
struct Maker {
    net: Builder,
    rng: ChaCha8Rng,
    utilities: usize,
}

impl Maker {
    fn new() -> Self {
        Self { net: Network::builder(), rng: ChaCha8Rng::seed_from_u64(0), utilities: 0 }
    }

    fn declare(&mut self, states: usize) -> Result<usize, Error> {
        let name = format!("v{}", self.net.len());
        self.net.declare(&name, &Vec::from_iter((0..states).map(|state| format!("s{state}"))))
    }

    fn numbers(&mut self, scope: &[usize]) -> Vec<f64> {
        let size = scope.iter().map(|&variable| self.net.state_counts()[variable]).product();
        (0..size).map(|_: usize| self.rng.random_range(0.01..1.0)).collect()
    }

    fn chance(&mut self, states: usize, parents: &[usize]) -> Result<usize, Error> {
        let variable = self.declare(states)?;
        let weights = self.numbers(&[parents, &[variable]].concat());
        self.net.weights(variable, parents, weights)?;
        Ok(variable)
    }

    fn decision(&mut self, options: usize, observed: &[usize]) -> Result<usize, Error> {
        let variable = self.declare(options)?;
        self.net.set_decision(variable, observed)?;
        Ok(variable)
    }

    fn utility(&mut self, parents: &[usize]) -> Result<(), Error> {
        let values = Vec::from_iter(self.numbers(parents).iter().map(|x| 100.0 * x - 30.0));
        self.utilities += 1;
        self.net.utility(Utility::new(format!("u{}", self.utilities), parents, values))
    }
}
