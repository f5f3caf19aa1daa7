//! The best strategy.

use crate::decision::limited::{self, Found};
use crate::decision::recall::{Rollback, Timeline};
use crate::decision::{self, Graph};
use crate::{Deterministic, Error, Evidence, InfluenceDiagram, Network, NetworkError};
use crate::{Options, Policy};

/// A policy for each open decision of an influence diagram, given some findings.
///
/// A decision with a finding, observed or forced, has been made. The others know every finding.
///
/// ```
/// use bn_pearl::{Evidence, Network, Options, Strategy, Utility};
///
/// let mut net = Network::builder();
/// let rain = net.node("Rain", &["no", "yes"], &[], [0.7, 0.3])?;
/// let sky = net.node("Sky", &["clear", "grey"], &[rain], [0.8, 0.2, 0.1, 0.9])?;
/// let coat = net.decision("Coat", &["leave", "take"], &[sky])?;
/// net.utility(Utility::new("Comfort", &[rain, coat], [10.0, 6.0, -20.0, 4.0]))?;
///
/// let strategy = Strategy::best(&net.build_diagram()?, &Evidence::new(), &Options::default())?;
/// assert_eq!(strategy.policy(coat).unwrap().choices(), [0, 1]);
/// assert!((strategy.expected_utility() - 6.92).abs() < 1e-12);
/// # Ok::<(), bn_pearl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Strategy {
    pub(super) diagram: InfluenceDiagram,
    pub(super) evidence: Evidence,
    order: Vec<usize>,
    policies: Vec<Policy>,
    expected_utility: f64,
    has_limited_memory: bool,
    is_proved_best: bool,
}

impl Strategy {
    /// The strategy with the greatest expected utility. Each decision remembers all that earlier
    /// ones saw and did, unless [`Options::limited_memory`] is set.
    ///
    /// # Errors
    /// If the findings are impossible or depend on an open decision, or a policy is too long.
    pub fn best(
        diagram: &InfluenceDiagram,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Self, Error> {
        let request = decision::request(diagram, evidence, options)?;
        let graph = Graph::new(diagram, &request)?;
        let timeline = Timeline::new(diagram);
        let Found { policies, expected_utility, is_proved_best } = if options.limited_memory {
            limited::solve(&graph, &timeline, None)?
        } else {
            let mut rollback = Rollback::new(&graph, &timeline);
            let policies = rollback.solve_from(0)?;
            Found { policies, expected_utility: rollback.expected_utility()?, is_proved_best: true }
        };
        Ok(Self {
            diagram: diagram.clone(),
            evidence: evidence.clone(),
            order: timeline.order,
            policies,
            expected_utility,
            has_limited_memory: options.limited_memory,
            is_proved_best,
        })
    }

    /// The [`order`](Self::order) of any strategy for `diagram`.
    pub fn order_of(diagram: &InfluenceDiagram) -> Vec<usize> {
        Timeline::new(diagram).order
    }

    /// The diagram that it is for.
    pub fn diagram(&self) -> &InfluenceDiagram {
        &self.diagram
    }

    /// The findings that it is for.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// The mean of the total utility, given the findings.
    pub fn expected_utility(&self) -> f64 {
        self.expected_utility
    }

    /// Every decision, in the order in which they are made. Where no path of arrows orders two, the
    /// one that was declared first goes first.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The policies of the open decisions, in that order.
    pub fn policies(&self) -> &[Policy] {
        &self.policies
    }

    /// The policy of `decision`, if it is open.
    pub fn policy(&self, decision: usize) -> Option<&Policy> {
        self.policies.iter().find(|policy| policy.decision == decision)
    }

    /// Whether each decision sees only its own parents and the findings.
    pub fn has_limited_memory(&self) -> bool {
        self.has_limited_memory
    }

    /// Whether no strategy is better. Otherwise, which takes limited memory, it is only known that
    /// no change to a single policy would be.
    pub fn is_proved_best(&self) -> bool {
        self.is_proved_best
    }

    /// The Bayesian network in which the decisions follow this strategy, and those already made are
    /// certain. Its variables are the diagram's, and it answers any question about them.
    pub fn network(&self) -> Result<Network, Error> {
        let chance = self.diagram.network();
        let sizes = chance.state_counts();
        let mut net = chance.to_declarations();
        let mut follow = |decision: usize, observed: &[usize], choices: &[usize]| {
            let parent_states = Vec::from_iter(observed.iter().map(|&v| sizes[v]));
            let function =
                Deterministic::new(sizes[decision], &parent_states, choices).map_err(|fault| {
                    NetworkError::Table { variable: chance.name(decision).into(), fault }
                })?;
            net.cpd(decision, observed, function)
        };
        for policy in &self.policies {
            follow(policy.decision, &policy.observed, &policy.choices)?;
        }
        for &decision in &self.order {
            if let Some(option) = self.evidence.get(decision) {
                follow(decision, &[], &[option])?;
            }
        }
        let mut owners = vec![None; chance.cpds().len()];
        for variable in (0..chance.len()).filter(|&v| !self.diagram.is_decision(v)) {
            let parents = chance.parents(variable);
            match owners[chance.cpd_index(variable)].replace(variable) {
                Some(owner) => net.tie(variable, parents, owner)?,
                None => net.cpd(variable, parents, chance.cpd(variable).clone())?,
            }
        }
        Ok(net.build()?)
    }
}
