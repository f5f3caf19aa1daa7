//! The value of observing every variable at once, when a single decision is open.
//!
//! Each utility becomes a variable that is true with a chance in proportion to it (Cooper 1988).
//! With that observed and an option forced, one propagation gives the option's worth under every
//! state of every variable.

use crate::conditioning::combinations;
use crate::{Error, Evidence, InfluenceDiagram, Network, Options, Query, plan};

pub(super) struct SoleDecision<'a> {
    pub(super) diagram: &'a InfluenceDiagram,
    pub(super) evidence: &'a Evidence,
    pub(super) decision: usize,
    /// What it knows besides the findings.
    pub(super) observed: Vec<usize>,
}

/// A variable that stands for a utility.
struct Reward {
    variable: usize,
    /// The utility's greatest value less its least.
    range: f64,
}

impl SoleDecision<'_> {
    /// How many propagations [`gains`](Self::gains) takes.
    pub(super) fn propagations(&self) -> f64 {
        let sizes = self.diagram.state_counts();
        let rewards = self.diagram.utilities().len().max(1);
        combinations(sizes, &self.observed) * (sizes[self.decision] * rewards) as f64
    }

    /// The gain from each of `candidates`, none of which the decision can affect.
    pub(super) fn gains(&self, candidates: &[usize], options: &Options) -> Result<Vec<f64>, Error> {
        let (net, rewards) = self.with_rewards()?;
        let sizes = self.diagram.state_counts();
        let untargeted = Options { targets: None, ..options.clone() };
        let log_total = net.log_likelihood(self.evidence, &untargeted)?;
        let options = Options { targets: Some(candidates.into()), ..untargeted };
        let states: usize = candidates.iter().map(|&candidate| sizes[candidate]).sum();

        let mut gains = vec![0.0; candidates.len()];
        for mut row in 0..combinations(sizes, &self.observed) as usize {
            let mut known = self.evidence.clone();
            for &variable in &self.observed {
                known.observe(variable, row % sizes[variable]);
                row /= sizes[variable];
            }
            // By option, and by each state of each candidate: its share of the expected utility.
            let mut worths = vec![vec![0.0; states]; sizes[self.decision]];
            for (option, worth) in worths.iter_mut().enumerate() {
                known.intervene(self.decision, option);
                for reward in &rewards {
                    known.observe(reward.variable, 1);
                    let beliefs = net.query_with(&known, &options);
                    known.withdraw(reward.variable);
                    let beliefs = match beliefs {
                        Err(Error::Impossible { .. }) => continue,
                        other => other?,
                    };
                    let scale = reward.range * (beliefs.log_likelihood() - log_total).exp();
                    let marginals = candidates.iter().filter_map(|&own| beliefs.marginal(own));
                    for (share, probability) in worth.iter_mut().zip(marginals.flatten()) {
                        *share += scale * probability;
                    }
                }
            }
            let mut start = 0;
            for (gain, &candidate) in gains.iter_mut().zip(candidates) {
                let own = start..start + sizes[candidate];
                start = own.end;
                let blind = worths.iter().map(|worth| worth[own.clone()].iter().sum());
                let informed = own.clone().map(|at| largest(worths.iter().map(|worth| worth[at])));
                *gain += plan::difference(informed.sum(), largest(blind)).max(0.0);
            }
        }
        Ok(gains)
    }

    /// The diagram's network, with a variable for each utility that is not constant.
    fn with_rewards(&self) -> Result<(Network, Vec<Reward>), Error> {
        let mut net = self.diagram.network().to_builder();
        let mut rewards = Vec::new();
        for utility in self.diagram.utilities() {
            let values = utility.values.iter().map(|value| value * utility.weight);
            let least = values.clone().fold(f64::INFINITY, f64::min);
            let range = largest(values.clone().map(|value| value - least));
            if !range.is_finite() {
                return Err(Error::Overflow);
            } else if range > 0.0 {
                let chances = values.map(|value| (value - least) / range);
                let rows = Vec::from_iter(chances.flat_map(|chance| [1.0 - chance, chance]));
                let variable = net.node(&utility.name, &["no", "yes"], &utility.parents, rows)?;
                rewards.push(Reward { variable, range });
            }
        }
        Ok((net.build()?, rewards))
    }
}

/// The numbers are not negative.
fn largest(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.fold(0.0, f64::max)
}
