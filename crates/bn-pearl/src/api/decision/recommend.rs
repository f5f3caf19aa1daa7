//! The best option for each of many cases.

use foldhash::HashMap;

use crate::decision::policy::best_option;
use crate::decision::recall::{Rollback, Timeline};
use crate::decision::{self, Graph, Term};
use crate::limits::Limits;
use crate::{Batch, Cases, Error, Evidence, InfluenceDiagram, Options, Posteriors, Strategy};

/// Recommends an option of one decision for each case of a stream of tables.
///
/// An option is worth the expected utility of the best strategy that takes it, given the case's
/// findings. Cases that have the same variables observed share one policy over those variables.
pub struct Recommender {
    diagram: InfluenceDiagram,
    decision: usize,
    options: Options,
    timeline: Timeline,
    /// The decision's place in the timeline.
    at: usize,
    likelihoods: Batch,
    /// By the variables that are observed. It is `None` where they cannot share.
    shared: HashMap<Vec<usize>, Option<[Term; 2]>>,
}

/// What a [`Recommender`] found for one table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recommendations {
    /// By case: the log-likelihood of its findings, or −∞ if they are impossible.
    pub log_likelihoods: Vec<f64>,
    /// By case: the first of the best options, or none if the case is impossible.
    pub choices: Vec<Option<usize>>,
    /// By option and then by case. An impossible case has NaN.
    pub expected_utilities: Vec<Vec<f64>>,
}

/// Fewer cases than this are answered sooner one by one.
const FEWEST_SHARING: usize = 16;
/// The bytes that a shared policy may take to find, which is a few milliseconds' work.
const SHARED_MEMORY: u64 = 16 << 20;
/// The most shared policies that are kept from one table to the next.
const MOST_KEPT: usize = 64;

impl Recommender {
    /// Starts a stream. A case's state for any other decision is the option that was taken.
    pub fn new(
        diagram: &InfluenceDiagram,
        decision: usize,
        options: &Options,
    ) -> Result<Self, Error> {
        let timeline = Timeline::new(diagram);
        let options = Options { targets: Some(Vec::new()), ..options.clone() };
        Ok(Self {
            diagram: diagram.clone(),
            decision,
            at: timeline.place_of_open(diagram, &Evidence::new(), decision)?,
            timeline,
            likelihoods: Batch::new(diagram.network(), &options)?,
            options,
            shared: HashMap::default(),
        })
    }

    /// Answers the next table.
    ///
    /// # Errors
    /// If a case has a finding that depends on a decision which it leaves open.
    /// [`premature_cases`](Self::premature_cases) then says which.
    pub fn run(&mut self, cases: &Cases<'_>) -> Result<Recommendations, Error> {
        cases.check_observed()?;
        let log_likelihoods = self.log_likelihoods(cases)?;
        let options = self.diagram.state_counts()[self.decision];
        let mut worths = vec![f64::NAN; cases.len() * options];
        let mut alone = Vec::new();
        for (observed, members) in patterns(cases, &log_likelihoods) {
            let example = cases.evidence(members[0]);
            self.timeline.place_of_open(&self.diagram, &example, self.decision)?;
            decision::check_timing(&self.diagram, &example)?;
            if members.len() >= FEWEST_SHARING && !self.shared.contains_key(&observed) {
                if self.shared.len() == MOST_KEPT {
                    self.shared.clear();
                }
                self.shared.insert(observed.clone(), self.share(&observed)?);
            }
            match self.shared.get(&observed) {
                Some(Some(terms)) => self.look_up(terms, cases, &members, &mut worths),
                _ => alone.extend(members),
            }
        }
        self.solve_each(cases, &alone, &mut worths)?;
        let rows = worths.chunks_exact(options);
        let column = |option: usize| rows.clone().map(|row| row[option]).collect();
        Ok(Recommendations {
            log_likelihoods,
            choices: rows
                .clone()
                .map(|row| (!row[0].is_nan()).then(|| best_option(row, 0)))
                .collect(),
            expected_utilities: (0..options).map(column).collect(),
        })
    }

    /// The cases that have a finding which depends on a decision that they leave open, in order,
    /// each with its [`Error::Premature`].
    pub fn premature_cases(&mut self, cases: &Cases<'_>) -> Result<Vec<(usize, Error)>, Error> {
        cases.check_observed()?;
        let log_likelihoods = self.log_likelihoods(cases)?;
        let mut found = Vec::new();
        for (_, members) in patterns(cases, &log_likelihoods) {
            if let Err(cause) = decision::check_timing(&self.diagram, &cases.evidence(members[0])) {
                found.extend(members.into_iter().map(|case| (case, cause.clone())));
            }
        }
        found.sort_unstable_by_key(|&(case, _)| case);
        Ok(found)
    }

    fn log_likelihoods(&mut self, cases: &Cases<'_>) -> Result<Vec<f64>, Error> {
        let mut posteriors = Posteriors::default();
        self.likelihoods.run(cases, &mut posteriors)?;
        let mut logs = Vec::from_iter(posteriors.log_likelihoods().iter());
        // The network has each decision uniform, but an option that was taken is certain.
        for (decision, states) in
            cases.columns().filter(|column| self.diagram.is_decision(column.0))
        {
            let log_options = (self.diagram.state_counts()[decision] as f64).ln();
            for (log, &state) in logs.iter_mut().zip(states) {
                if state != Cases::BLANK {
                    *log += log_options;
                }
            }
        }
        Ok(logs)
    }

    /// Two tables whose sum is each option's worth, over those of `observed` that matter: the
    /// utilities that the decision can affect, and the rest.
    fn share(&self, observed: &[usize]) -> Result<Option<[Term; 2]>, Error> {
        let Self { diagram, at, .. } = self;
        let is_observed = |variable: usize| observed.contains(&variable);
        let mut decisions = self.timeline.order.iter().enumerate();
        let is_next = decisions.all(|(place, &other)| is_observed(other) == (place < *at));
        let is_discrete = observed.iter().all(|&variable| diagram.is_discrete(variable));
        if !is_next || !is_discrete || self.options.limited_memory {
            return Ok(None);
        }
        // The decision knows the case and nothing else. What it lacks, later ones still see.
        let mut timeline = self.timeline.clone();
        for (variable, from) in timeline.known_from.iter_mut().enumerate() {
            *from = if is_observed(variable) { 0 } else { (*from).max(at + 1) };
        }
        let memory = self.options.memory.min(SHARED_MEMORY);
        let options = Options { memory, patience: Default::default(), ..self.options.clone() };
        let solve = || {
            let request = decision::request(diagram, &Evidence::new(), &options)?;
            let graph = Graph::new(diagram, &request)?;
            let mut rollback = Rollback::new(&graph, &timeline);
            let (variables, found) = rollback.weigh_at(*at)?;
            Ok([Term { variables, values: found.means }, rollback.rest(is_observed)?])
        };
        match solve() {
            Err(Error::LongPolicy { .. } | Error::TooLarge { .. }) => Ok(None),
            result => result.map(Some),
        }
    }

    fn look_up(&self, terms: &[Term; 2], cases: &Cases<'_>, members: &[usize], out: &mut [f64]) {
        let sizes = self.diagram.state_counts();
        let options = sizes[self.decision];
        let columns = cases.by_variable(sizes.len());
        let [affected, rest] = terms;
        for &case in members {
            // The decision is blank, and comes last in the table that has it.
            let step = |row, &v: &usize| row * sizes[v] + columns.state(v, case).unwrap_or(0);
            let values = &affected.values[affected.variables.iter().fold(0, step)..];
            let rest = rest.values[rest.variables.iter().fold(0, step)];
            for (worth, value) in out[case * options..][..options].iter_mut().zip(values) {
                *worth = value + rest;
            }
        }
    }

    /// Finds the best strategy under each option, once for each distinct case among `members`.
    fn solve_each(
        &self,
        cases: &Cases<'_>,
        members: &[usize],
        out: &mut [f64],
    ) -> Result<(), Error> {
        let options = self.diagram.state_counts()[self.decision];
        let mut alike = HashMap::<Vec<u64>, Vec<usize>>::default();
        for &case in members {
            let mut key =
                Vec::from_iter(cases.columns().map(|(_, states)| u64::from(states[case])));
            for (variable, values) in cases.value_columns() {
                let dimension = self.diagram.dimension(variable);
                key.extend(values[case * dimension..][..dimension].iter().map(|x| x.to_bits()));
            }
            alike.entry(key).or_default().push(case);
        }
        let mut groups = Vec::from_iter(alike.into_values());
        groups.sort_unstable();
        let solve = |case: usize| {
            let mut evidence = cases.evidence(case);
            let worth = |option| {
                evidence.intervene(self.decision, option);
                Ok(Strategy::best(&self.diagram, &evidence, &self.options)?.expected_utility())
            };
            (0..options).map(worth).collect::<Result<Vec<_>, Error>>()
        };
        let mut found = vec![Ok(Vec::new()); groups.len()];
        let threads = Limits::new(&self.options).threads;
        threads.for_each(groups.iter().zip(&mut found), |(group, found)| *found = solve(group[0]));
        for (group, worths) in groups.iter().zip(found) {
            let worths = worths?;
            for &case in group {
                out[case * options..][..options].copy_from_slice(&worths);
            }
        }
        Ok(())
    }
}

/// The possible cases, grouped by the variables that they observe, in order of first appearance.
fn patterns(cases: &Cases<'_>, log_likelihoods: &[f64]) -> Vec<(Vec<usize>, Vec<usize>)> {
    let mut places = HashMap::<Vec<usize>, usize>::default();
    let mut groups: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
    let mut observed = Vec::new();
    for case in (0..cases.len()).filter(|&case| log_likelihoods[case].is_finite()) {
        observed.clear();
        for (variable, states) in cases.columns() {
            if states[case] != Cases::BLANK {
                observed.push(variable);
            }
        }
        for (variable, values) in cases.value_columns() {
            if !values[case * (values.len() / cases.len())].is_nan() {
                observed.push(variable);
            }
        }
        if let Some(&place) = places.get(&observed) {
            groups[place].1.push(case);
        } else {
            places.insert(observed.clone(), groups.len());
            groups.push((observed.clone(), vec![case]));
        }
    }
    groups
}
