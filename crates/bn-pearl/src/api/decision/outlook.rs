//! What follows from a strategy.

use crate::decision::expectation::{self, Expectation};
use crate::decision::{self, Graph, Term, policy};
use crate::{Error, Options, Policy, Strategy, plan};

/// What to expect from following a [`Strategy`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outlook {
    /// For each of the diagram's utilities, its weighted mean. They add up to the expected utility.
    pub shares: Vec<f64>,
    /// Of the total utility.
    pub standard_deviation: f64,
    /// One for each of the strategy's policies.
    pub policies: Vec<PolicyOutlook>,
}

/// How likely each row of a [`Policy`] is, and what each option is then worth.
#[derive(Clone, Debug)]
pub struct PolicyOutlook {
    probabilities: Vec<f64>,
    /// By row and option. A row that cannot occur is NaN.
    totals: Vec<f64>,
}

impl PolicyOutlook {
    /// The probability of meeting each row, given the findings.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// For each option, the mean of the total utility if it is taken in this row and the strategy is
    /// followed afterwards. A row that the strategy avoids is reached by as few departures from it
    /// as possible. There is none for a row that cannot occur.
    pub fn expected_utilities(&self, row: usize) -> Option<&[f64]> {
        let totals = self.totals.chunks_exact(self.options()).nth(row)?;
        (!totals[0].is_nan()).then_some(totals)
    }

    /// For each option, the mean of the total utility if it is taken whatever has been observed.
    pub fn overall(&self) -> Vec<f64> {
        let mut overall = vec![0.0; self.options()];
        for (row, probability) in self.probabilities.iter().enumerate() {
            let totals = self.expected_utilities(row).unwrap_or_default();
            for (sum, total) in overall.iter_mut().zip(totals) {
                *sum += probability * total;
            }
        }
        overall
    }

    fn options(&self) -> usize {
        self.totals.len() / self.probabilities.len()
    }

    /// Fills in the rows that have no totals yet, from the mean of the total in each row.
    fn fill(&mut self, policy: &Policy, means: &[f64]) {
        let options = policy.options();
        for (row, totals) in self.totals.chunks_exact_mut(options).enumerate() {
            if let Some(values) = policy.values(row)
                && totals[0].is_nan()
                && !means[row].is_nan()
            {
                // The utilities that the decision cannot affect are the same for every option.
                let chosen = values[policy.choices[row]];
                for (total, value) in totals.iter_mut().zip(values) {
                    *total = plan::difference(means[row], chosen - value);
                }
            }
        }
    }
}

impl Strategy {
    /// Each utility's share, the spread of the total, and the figures for each row of each policy.
    pub fn outlook(&self, options: &Options) -> Result<Outlook, Error> {
        /// The weight of a departure from the strategy. It is lost in rounding beside 1, and a dozen
        /// of them do not underflow.
        const SLIP: f64 = 1e-20;
        let request = decision::request(&self.diagram, &self.evidence, options)?;
        let mut graph = Graph::new(&self.diagram, &request)?;
        for policy in self.policies() {
            graph.set_parents(policy.decision, &policy.observed);
        }
        let terms = graph.terms.clone();
        let rows = Vec::from_iter(self.policies().iter().map(Policy::observed));
        let mut scopes = rows.clone();
        scopes.extend(terms.iter().map(|term| &term.variables[..]));
        let nodes = graph.requisite(scopes.concat(), |_| false, |_| false).nodes;
        let all = Vec::from_iter(&terms);

        self.follow(&mut graph, 0.0);
        let found = expectation::given_each(&graph, &graph.tables(&nodes), &all, &scopes)?;
        let (by_row, by_term) = found.split_at(rows.len());
        let shares =
            Vec::from_iter(terms.iter().zip(by_term).map(|(term, found)| mean(term, found)));
        let deviations = Vec::from_iter(terms.iter().zip(&shares).map(|(term, share)| Term {
            variables: term.variables.clone(),
            values: term.values.iter().map(|value| value - share).collect(),
        }));
        let deviations = Vec::from_iter(&deviations);
        let standard_deviation =
            expectation::root_mean_square(&graph, &graph.tables(&nodes), &deviations)?;

        let mut policies = Vec::new();
        let mut avoids_rows = false;
        for (policy, found) in self.policies().iter().zip(by_row) {
            let totals = vec![f64::NAN; policy.values.len()];
            let mut outlook = PolicyOutlook { probabilities: probabilities(found), totals };
            outlook.fill(policy, &found.means);
            avoids_rows |= (0..policy.choices.len())
                .any(|row| found.means[row].is_nan() && policy.values(row).is_some());
            policies.push(outlook);
        }
        drop(found);
        if avoids_rows {
            self.follow(&mut graph, SLIP);
            let found = expectation::given_each(&graph, &graph.tables(&nodes), &all, &rows)?;
            for (at, policy) in self.policies().iter().enumerate() {
                policies[at].fill(policy, &found[at].means);
            }
        }
        Ok(Outlook { shares, standard_deviation, policies })
    }

    fn follow(&self, graph: &mut Graph<'_>, slip: f64) {
        for policy in self.policies() {
            graph
                .set_table(policy.decision, policy::table(&policy.choices, policy.options(), slip));
        }
    }
}

fn probabilities(found: &Expectation) -> Vec<f64> {
    let total: f64 = found.weights.iter().sum();
    found.weights.iter().map(|weight| weight / total).collect()
}

fn mean(term: &Term, found: &Expectation) -> f64 {
    probabilities(found).iter().zip(&term.values).fold(0.0, |sum, (p, value)| sum + p * value)
}
