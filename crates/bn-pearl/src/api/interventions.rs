//! Tables in which some cells are interventions.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::plan::difference;
use crate::{Batch, Cases, Error, Gaussian, Model, Network, Options, Posteriors};

/// Each has a plan and working memory of its own.
const MOST_BATCHES: usize = 16;

/// A forced Gaussian gets this variance, so that its density hardly depends on its value.
const FLAT: f64 = 1e60;

/// A [`Batch`] that takes the cells which [`Cases::with_forced`] marks for interventions.
///
/// The cases that force the same variables share a plan for the network without those variables'
/// parents, in which forcing is the same as observing.
///
/// ```
/// use bn_pearl::{Cases, InterventionBatch, Network, Options, Posteriors};
///
/// let mut net = Network::builder();
/// let flu = net.node("Flu", &["no", "yes"], &[], [0.9, 0.1])?;
/// let fever = net.node("Fever", &["no", "yes"], &[flu], [1.0, 0.0, 0.25, 0.75])?;
///
/// let cases = Cases::new(2).with_column(fever, vec![1, 1]).with_forced(fever, vec![false, true]);
/// let mut posteriors = Posteriors::default();
/// InterventionBatch::new(&net.build()?, &Options::default())?.run(&cases, &mut posteriors)?;
/// assert_eq!(Vec::from_iter(posteriors.probabilities(flu, 1).unwrap().iter()), [1.0, 0.1]);
/// # Ok::<(), bn_pearl::Error>(())
/// ```
#[derive(Debug)]
pub struct InterventionBatch {
    net: Network,
    options: Options,
    /// By the variables that are forced.
    batches: HashMap<Vec<usize>, Batch>,
    expected: u64,
    answers: Posteriors,
}

impl InterventionBatch {
    /// Starts a stream. It gives marginals and moments, and neither families nor a joint.
    pub fn new(net: &Network, options: &Options) -> Result<Self, Error> {
        if options.families || options.joint {
            return Err(Error::Setting("a table of interventions gives only marginals"));
        }
        let batches = HashMap::from_iter([(Vec::new(), Batch::new(net, options)?)]);
        let answers = Posteriors::default();
        Ok(Self { net: net.clone(), options: options.clone(), batches, expected: 0, answers })
    }

    /// Says about how many cases the whole stream has.
    pub fn expect(&mut self, cases: u64) {
        self.expected = cases;
    }

    /// Answers the next table. `posteriors` is overwritten, and its memory reused.
    ///
    /// # Errors
    /// If a query would refuse a case's interventions. [`refused`](Self::refused) then says which.
    pub fn run(&mut self, cases: &Cases<'_>, posteriors: &mut Posteriors) -> Result<(), Error> {
        self.check(cases)?;
        let columns = cases.by_variable(self.net.len());
        if let Some((_, error)) = self.refused(cases) {
            return Err(error);
        }
        for (index, (forced, members)) in groups(cases).into_iter().enumerate() {
            self.answer(&forced, cases, &members)?;
            if index == 0 {
                posteriors.reset_like(cases.len(), &self.answers)?;
            }
            for (from, &case) in members.iter().enumerate() {
                posteriors.copy_case(case, &self.answers, from);
            }
            // The stand-in distributions are no part of the findings' probability.
            let stand_ins: f64 = forced.iter().map(|&v| self.log_peak(v)).sum();
            for (from, &case) in members.iter().enumerate() {
                let mut total = self.answers.log_likelihoods().get(from);
                for value in forced.iter().filter_map(|&v| columns.value(v, case)) {
                    total += value.iter().map(|x| x * x / (2.0 * FLAT)).sum::<f64>();
                }
                if total.is_finite() {
                    posteriors.set_log_likelihood(case, difference(total, stand_ins));
                }
            }
        }
        Ok(())
    }

    fn check(&self, cases: &Cases<'_>) -> Result<(), Error> {
        cases.check(&self.net)?;
        let columns = cases.by_variable(self.net.len());
        for (variable, marks) in cases.forced() {
            let is_filled = |case| {
                columns.state(variable, case).is_some() || columns.value(variable, case).is_some()
            };
            let fits = variable < self.net.len() && marks.len() == cases.len();
            if !fits || !(0..cases.len()).all(|case| !marks[case] || is_filled(case)) {
                return Err(Error::Setting(
                    "each mark of an intervention needs a cell with a finding",
                ));
            }
        }
        Ok(())
    }

    /// The first case whose interventions a query would refuse, and why. A faulty table has none.
    pub fn refused(&self, cases: &Cases<'_>) -> Option<(usize, Error)> {
        let net = &self.net;
        if net.guessed_edges().len() == 0 && !(0..net.len()).any(|v| net.is_arbitrary(v)) {
            return None;
        }
        self.check(cases).ok()?;
        let targets = self.options.targets.clone().unwrap_or_else(|| (0..net.len()).collect());
        let apart = HashSet::from_iter(cases.apart().map(|(case, _)| case));
        // A refusal depends on which variables are seen and forced, and not on their states.
        let mut checked = HashSet::default();
        for case in (0..cases.len()).filter(|&case| cases.forced().any(|(_, marks)| marks[case])) {
            let states = cases.columns().map(|(_, states)| states[case] == Cases::BLANK);
            let values =
                cases.value_columns().map(|(v, values)| values[case * net.dimension(v)].is_nan());
            let marks = cases.forced().map(|(_, marks)| marks[case]);
            if (apart.contains(&case)
                || checked.insert(Vec::from_iter(states.chain(values).chain(marks))))
                && let Err(error) =
                    net.check_interventions(&cases.evidence_with_forced(case), &targets)
            {
                return Some((case, error.into()));
            }
        }
        None
    }

    /// Leaves the answers to some cases, which force the same variables, in `self.answers`.
    fn answer(
        &mut self,
        forced: &[usize],
        cases: &Cases<'_>,
        members: &[usize],
    ) -> Result<(), Error> {
        if !self.batches.contains_key(forced) {
            if self.batches.len() == MOST_BATCHES {
                self.batches.clear();
            }
            let batch = Batch::new(self.mutilated(forced)?, &self.options)?;
            self.batches.insert(forced.to_vec(), batch);
        }
        let batch = self.batches.get_mut(forced).expect("it has just been made");
        batch.expect(self.expected / cases.len().max(1) as u64 * members.len() as u64);
        batch.run(&select(&self.net, cases, members), &mut self.answers)
    }

    fn mutilated(&self, forced: &[usize]) -> Result<Model, Error> {
        let net = &self.net;
        let mut copy = Network::builder();
        for variable in 0..net.len() {
            copy.declare_like(net.name(variable), net, variable)?;
        }
        for variable in 0..net.len() {
            if !forced.contains(&variable) {
                copy.cpd(variable, net.parents(variable), net.cpd(variable).clone())?;
            } else if net.is_discrete(variable) {
                copy.weights(variable, &[], vec![1.0; net.state_counts()[variable]])?;
            } else {
                copy.cpd(variable, &[], flat(net.dimension(variable)))?;
            }
        }
        Ok(copy.build()?.into())
    }

    /// The logarithm of the greatest probability or density that a forced variable has there.
    fn log_peak(&self, variable: usize) -> f64 {
        match self.net.dimension(variable) {
            0 => -(self.net.state_counts()[variable] as f64).ln(),
            dimension => flat(dimension).log_peak(0),
        }
    }
}

fn flat(dimension: usize) -> Gaussian {
    let mut covariance = vec![0.0; dimension * dimension];
    for variance in covariance.iter_mut().step_by(dimension + 1) {
        *variance = FLAT;
    }
    let regression =
        crate::Regression { intercept: vec![0.0; dimension], weights: Vec::new(), covariance };
    Gaussian::new(&[], &[], vec![regression]).expect("the covariance is diagonal")
}

/// The cases that force each set of variables. An empty table has one empty group.
fn groups(cases: &Cases<'_>) -> BTreeMap<Vec<usize>, Vec<usize>> {
    let mut groups = BTreeMap::from([(Vec::new(), Vec::from_iter(0..cases.len()))]);
    for (variable, marks) in cases.forced() {
        for (forced, members) in std::mem::take(&mut groups) {
            let (with, without): (Vec<_>, Vec<_>) = members.iter().partition(|&&case| marks[case]);
            if !with.is_empty() {
                groups.insert([&forced[..], &[variable]].concat(), with);
            }
            if !without.is_empty() || members.is_empty() {
                groups.insert(forced, without);
            }
        }
    }
    groups
}

/// Some of the cases, with their interventions as plain findings.
fn select(net: &Network, cases: &Cases<'_>, members: &[usize]) -> Cases<'static> {
    let mut part = Cases::new(members.len());
    for (variable, states) in cases.columns() {
        let own = Vec::from_iter(members.iter().map(|&case| states[case]));
        if own.iter().any(|&state| state != Cases::BLANK) {
            part = part.with_column(variable, own);
        }
    }
    for (variable, values) in cases.value_columns() {
        let dimension = net.dimension(variable);
        let own = members.iter().flat_map(|&case| &values[case * dimension..][..dimension]);
        part = part.with_values(variable, Vec::from_iter(own.copied()));
    }
    for (case, evidence) in cases.apart() {
        if let Ok(place) = members.binary_search(&case) {
            part = part.with_apart(place, evidence.clone());
        }
    }
    part
}
