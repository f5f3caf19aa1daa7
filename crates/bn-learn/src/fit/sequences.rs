//! Fitting a dynamic network to sequences of steps.
//!
//! The parameters are those of its two slices. A sequence's first step counts for slice 0 and the
//! constants. Each later step, set beside the one before it, counts for slice 1.

use std::ops::Range;

use bn_net::{Cases, Columns, Copies, DynamicNetwork, Network};
use bn_pearl::Smoother;

use super::em::{self, Incomplete};
use super::prior::{Pseudocounts, is_placeholder};
use super::rows::{Block, family};
use super::survey::Survey;
use super::template::refill;
use super::{Error, Fitted, Fitter, Options, Statistics};

/// Takes blocks of whole sequences, then fits: by counts and least squares, or by EM if anything
/// was blank.
///
/// Complete sequences are summed up and dropped. The others are held, at two bytes for each state.
///
/// ```
/// use bn_learn::fit::{Cases, DynamicNetwork, Network, Options, SequenceFitter};
///
/// let mut net = Network::builder();
/// let rain = net.node("Rain@0", &["no", "yes"], &[], [0.5, 0.5])?;
/// let next = net.node("Rain@1", &["no", "yes"], &[rain], [0.5; 4])?;
///
/// let mut fitter = SequenceFitter::new(&DynamicNetwork::new(net.build()?)?)?;
/// fitter.add(&Cases::new(5).with_column(0, vec![0, 0, 0, 1, 1]), &[0, 3])?;
/// let fitted = fitter.fit(&Options::default())?;
/// let transition = fitted.network.two_slices().network().cpd(next).to_table()?;
/// assert_eq!(transition.values()[..2], [0.75, 0.25]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SequenceFitter {
    net: DynamicNetwork,
    /// Over the two slices. A row that it holds has a step in slice 1, and the step before in slice 0.
    pairs: Fitter,
    /// The held rows that begin a sequence.
    starts: Vec<usize>,
    sequences: u64,
    incomplete_rows: u64,
    /// The chance variables of slice 0, and the constants.
    opening: Vec<usize>,
    /// Those of slice 1.
    transition: Vec<usize>,
    /// The Gaussians of slice 0 in every step, for when the first steps are too few.
    every_step: Statistics,
}

/// A dynamic network that was fitted to sequences.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FittedSequences {
    /// The template with new parameters.
    pub network: DynamicNetwork,
    /// How it came about. The variables here are those of the two slices.
    pub two_slices: Fitted,
    /// The variables of the two slices that keep the template's numbers: the terminal ones, and the
    /// Gaussians of the first step if the sequences are too few for a regression.
    pub kept: Vec<usize>,
    /// Those Gaussians that had no numbers to keep, and took their regression over all steps.
    pub widened: Vec<usize>,
}

/// The rows that go into slice 0 and into slice 1.
#[derive(Clone, Copy)]
struct Pair {
    before: Option<usize>,
    now: usize,
}

impl SequenceFitter {
    /// Starts with no sequences.
    pub fn new(template: &DynamicNetwork) -> Result<Self, Error> {
        let two = template.two_slices();
        let mut opening = Vec::new();
        let mut transition = Vec::new();
        for variable in template.step_variables().filter(|&v| !template.is_decision(v)) {
            match template.copies(variable) {
                Copies::Plate { first, later } => {
                    opening.extend(first);
                    transition.push(later);
                }
                copies => opening.push(copies.later()),
            }
        }
        Ok(Self {
            net: template.clone(),
            pairs: Fitter::new(two.network())?,
            starts: Vec::new(),
            sequences: 0,
            incomplete_rows: 0,
            opening,
            transition,
            every_step: Statistics::new(two.network())?,
        })
    }

    /// Takes whole sequences. `starts` has the rows that begin one, as row 0 always does. A variable
    /// without a column is blank throughout, and a row that is wholly blank is still a step.
    pub fn add(&mut self, cases: &Cases<'_>, starts: &[usize]) -> Result<(), Error> {
        cases.check_observed()?;
        cases.check(&self.net)?;
        if !starts.is_sorted() || starts.last().is_some_and(|&last| last > cases.len()) {
            return Err(Error::Setting("the starts of the sequences must be rows, in order"));
        }
        let columns = cases.by_variable(self.net.len());
        let mut firsts = Vec::new();
        let mut transitions = Vec::new();
        let mut held = Vec::new();
        let mut first = 0;
        for &end in starts.iter().chain([&cases.len()]) {
            if end == first {
                continue;
            }
            self.sequences += 1;
            let blanks = self.count_incomplete(&columns, first..end)?;
            self.incomplete_rows += blanks as u64;
            let later = (first + 1..end).map(|now| Pair { before: Some(now - 1), now });
            // A slice before the first step is never observed.
            if blanks == 0 && self.net.first_step() == 0 {
                firsts.push(Pair { before: Some(first), now: first });
                transitions.extend(later);
            } else {
                self.starts.push(self.pairs.incomplete.len() + held.len());
                held.push(Pair { before: None, now: first });
                held.extend(later);
            }
            first = end;
        }

        let two = self.net.two_slices().network();
        let [firsts, transitions, held] =
            [firsts, transitions, held].map(|pairs| self.side_by_side(&columns, &pairs));
        let complete = &mut self.pairs.complete;
        complete.add_present(&Block::new(two, &firsts), self.opening.iter().copied());
        complete.add_present(&Block::new(two, &transitions), self.transition.iter().copied());
        for pairs in [&transitions, &held] {
            let gaussians = self.opening.iter().copied().filter(|&copy| two.is_continuous(copy));
            self.every_step.add_present(&Block::new(two, pairs), gaussians);
        }
        self.pairs.incomplete.push(two, &held);
        Ok(())
    }

    /// How many steps of a sequence have a blank. It refuses what no parameters could explain.
    fn count_incomplete(&self, columns: &Columns<'_>, rows: Range<usize>) -> Result<usize, Error> {
        let mut has_blank = vec![false; rows.len()];
        for variable in 0..self.net.len() {
            let name = || self.net.name(variable).to_owned();
            let cells = rows
                .clone()
                .map(|row| (columns.state(variable, row), columns.value(variable, row)));
            let mut present = cells.clone().filter(|&cell| cell != (None, None));
            match self.net.copies(variable) {
                Copies::Terminal(_) if present.next().is_some() => {
                    return Err(bn_pearl::Error::Terminal { variable: name() }.into());
                }
                Copies::Terminal(_) => continue,
                Copies::Constant(_) => {
                    let first = present.next();
                    if present.any(|cell| Some(cell) != first) {
                        return Err(Error::VaryingConstant(name()));
                    }
                }
                Copies::Plate { .. } => {}
            }
            for (row, _) in cells.enumerate().filter(|(_, cell)| *cell == (None, None)) {
                if self.net.is_decision(variable) {
                    let step = self.rows() + (rows.start + row + 1) as u64;
                    return Err(Error::Undecided { decision: name(), step });
                }
                has_blank[row] = true;
            }
        }
        Ok(has_blank.into_iter().filter(|&has| has).count())
    }

    /// A case of the two slices for each pair of rows.
    fn side_by_side(&self, columns: &Columns<'_>, pairs: &[Pair]) -> Cases<'static> {
        let two = self.net.two_slices();
        let mut cases = Cases::new(pairs.len());
        for copy in 0..two.len() {
            let original = self.net.original(copy);
            let variable = original.variable;
            let is_earlier = original.slice == Some(0);
            let rows =
                pairs.iter().map(|pair| if is_earlier { pair.before } else { Some(pair.now) });
            if !columns.states[variable].is_empty() {
                let states = columns.states[variable];
                let picked = rows.map(|row| row.map_or(Cases::BLANK, |row| states[row]));
                cases = cases.with_column(copy, Vec::from_iter(picked));
            } else if !columns.values[variable].is_empty() {
                let blank = vec![f64::NAN; two.dimension(copy)];
                let picked = rows.flat_map(|row| {
                    row.and_then(|row| columns.value(variable, row)).unwrap_or(&blank)
                });
                cases = cases.with_values(copy, Vec::from_iter(picked.copied()));
            }
        }
        cases
    }

    /// How many steps it has taken.
    pub fn rows(&self) -> u64 {
        self.pairs.rows()
    }

    /// How many sequences it has taken.
    pub fn sequences(&self) -> u64 {
        self.sequences
    }

    /// Fits the parameters.
    pub fn fit(&self, options: &Options) -> Result<FittedSequences, Error> {
        self.fit_watched(options, |_, _| {})
    }

    /// Fits the parameters, and tells `watch` of each iteration of EM and its log-likelihood.
    pub fn fit_watched(
        &self,
        options: &Options,
        mut watch: impl FnMut(usize, f64),
    ) -> Result<FittedSequences, Error> {
        self.run(options, &mut watch)
    }

    fn run(
        &self,
        options: &Options,
        watch: &mut dyn FnMut(usize, f64),
    ) -> Result<FittedSequences, Error> {
        let two = &self.pairs.template;
        let mut prior = super::prior(two, self.rows(), options)?;
        let mut kept = Vec::new();
        let mut widened = Vec::new();
        for copy in (0..two.len()).filter(|&copy| self.lacks_data(copy)) {
            let is_in_slice = self.net.original(copy).slice.is_some();
            let mut cpd = two.cpd(copy).clone();
            if is_in_slice
                && two.gaussian(copy).is_some_and(is_placeholder)
                && let Ok(estimate) = self.every_step.estimate(two, copy, &prior, &mut Vec::new())
            {
                cpd = estimate;
                widened.push(copy);
            } else if !self.net.two_slices().is_decision(copy) {
                kept.push(copy);
            }
            prior.fix(two, copy, cpd);
        }
        let fitted = if self.starts.is_empty() {
            super::fit_complete(two, &self.pairs.complete, &prior)?
        } else {
            let steps = Steps { fitter: self, prior: &prior };
            em::run(&Survey::new(&self.pairs)?, steps, options, &prior, watch)?
        };
        if fitted.log_likelihood == f64::NEG_INFINITY {
            return Err(Error::ImpossibleSequence);
        }
        let is_hidden = |&copy: &usize| {
            let variable = self.net.original(copy).variable;
            !self.net.is_terminal(variable)
                && self.pairs.is_hidden(self.net.copies(variable).later())
        };
        let hidden = (0..two.len()).filter(is_hidden);
        let network = super::start::with_hidden(&fitted.network, two, hidden)?;
        Ok(FittedSequences {
            network: self.net.with_distributions(&network)?,
            two_slices: Fitted { network, incomplete_rows: self.incomplete_rows, ..fitted },
            kept,
            widened,
        })
    }

    /// Whether the sequences say too little to estimate the distribution of `copy`.
    fn lacks_data(&self, copy: usize) -> bool {
        let two = &self.pairs.template;
        let shares_with = |copies: &[usize]| {
            copies.iter().any(|&other| two.cpd_index(other) == two.cpd_index(copy))
        };
        if shares_with(&self.transition) {
            return false;
        }
        // A regression needs more cases than its family has numbers, and a sequence gives one.
        let width: usize = family(two, copy).map(|member| two.dimension(member)).sum();
        !shares_with(&self.opening) || self.sequences <= width as u64
    }

    /// Runs of held rows that are whole sequences, and long enough to repay a call.
    fn batches(&self) -> impl Iterator<Item = (Range<usize>, Vec<usize>)> {
        const FEWEST_ROWS: usize = 1 << 14;
        let mut rest = &self.starts[..];
        std::iter::from_fn(move || {
            let first = *rest.first()?;
            let count = rest.partition_point(|&start| start < first + FEWEST_ROWS);
            let starts = rest[..count].iter().map(|start| start - first).collect();
            rest = &rest[count..];
            let end = rest.first().copied().unwrap_or(self.pairs.incomplete.len());
            Some((first..end, starts))
        })
    }
}

/// The held sequences, as EM sees them.
struct Steps<'a> {
    fitter: &'a SequenceFitter,
    prior: &'a Pseudocounts,
}

impl Incomplete for Steps<'_> {
    fn adjust_start(&self, start: Network) -> Result<Network, Error> {
        refill(&start, |copy| {
            let fixed = self.prior.fixed(&self.fitter.pairs.template, copy);
            Ok(fixed.unwrap_or(start.cpd(copy)).clone())
        })
    }

    fn expect(
        &mut self,
        net: &Network,
        options: &Options,
        expected: &mut Statistics,
    ) -> Result<f64, Error> {
        let SequenceFitter { net: template, pairs, opening, transition, .. } = self.fitter;
        let mut smoother = Smoother::new(&template.with_distributions(net)?, &options.inference())?;
        let mut log_likelihood = 0.0;
        for (rows, starts) in self.fitter.batches() {
            let copies = template.step_variables().map(|v| (template.copies(v).later(), v));
            let steps = pairs.incomplete.renamed_block(rows, copies);
            let found = smoother.expect(&steps, &starts, |term| expected.add_term(term))?;
            log_likelihood += found.log_likelihood;
            for &copy in opening.iter().chain(transition) {
                expected.add_counts(copy, &found.counts[copy]);
            }
        }
        Ok(log_likelihood)
    }
}
