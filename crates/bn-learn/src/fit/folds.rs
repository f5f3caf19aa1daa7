//! Cross-validation, in two passes over the same rows.

use bn_net::{Cases, Network};
use bn_pearl::{Batch, Posteriors};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::rows::{Block, check_design, select};
use super::{Error, Fitter, Options};

/// The first pass: deals the rows into folds whose sizes differ by at most one.
#[derive(Clone, Debug)]
pub struct Folds {
    dealer: Dealer,
    folds: Vec<Fitter>,
    seed: u64,
}

/// Gives each run of as many rows as there are folds one row to each, in a random order.
#[derive(Clone, Debug)]
struct Dealer {
    rng: Xoshiro256PlusPlus,
    order: Vec<usize>,
    dealt: usize,
}

impl Dealer {
    fn new(folds: usize, seed: u64) -> Self {
        Self { rng: SeedableRng::seed_from_u64(seed), order: (0..folds).collect(), dealt: 0 }
    }

    fn deal(&mut self, net: &Network, cases: &Cases<'_>) -> Vec<Cases<'static>> {
        let mut hands = vec![Hand::default(); self.order.len()];
        for row in Block::new(net, cases).rows() {
            // A row that stands for several cases is dealt as they would be, so that they spread
            // over the folds. Past this many, whole rounds are dealt at once.
            const MANY: f64 = 1e4;
            let mut left = cases.weight(row);
            if left > MANY {
                let each = (left / hands.len() as f64).floor();
                hands.iter_mut().for_each(|hand| hand.take(row, each));
                left -= each * hands.len() as f64;
            }
            while left > 0.0 {
                let share = if left < 2.0 { left } else { 1.0 };
                hands[self.next_fold()].take(row, share);
                left -= share;
            }
        }
        let pick = |Hand { rows, weights }| match cases.weights() {
            Some(_) => select(cases, &rows).with_weights(weights),
            None => select(cases, &rows),
        };
        hands.into_iter().map(pick).collect()
    }

    fn next_fold(&mut self) -> usize {
        if self.dealt == 0 {
            self.order.shuffle(&mut self.rng);
        }
        let fold = self.order[self.dealt];
        self.dealt = (self.dealt + 1) % self.order.len();
        fold
    }
}

/// The rows that go to one fold, and how much of each.
#[derive(Clone, Default)]
struct Hand {
    rows: Vec<usize>,
    weights: Vec<f64>,
}

impl Hand {
    fn take(&mut self, row: usize, weight: f64) {
        if self.rows.last() == Some(&row) {
            self.weights[self.rows.len() - 1] += weight;
        } else {
            self.rows.push(row);
            self.weights.push(weight);
        }
    }
}

impl Folds {
    /// Starts from 2 to 1,000 empty folds.
    pub fn new(template: &Network, folds: usize, seed: u64) -> Result<Self, Error> {
        if !(2..=1000).contains(&folds) {
            return Err(Error::Setting("the number of folds must be from 2 to 1,000"));
        }
        let empty = Fitter::new(template)?;
        Ok(Self { dealer: Dealer::new(folds, seed), folds: vec![empty; folds], seed })
    }

    /// Takes a block.
    pub fn add(&mut self, cases: &Cases<'_>) -> Result<(), Error> {
        cases.check(&self.folds[0].template)?;
        check_design(&self.folds[0].template, cases)?;
        if cases.forced().len() > 0 {
            return Err(Error::Setting(
                "cross-validation scores observed rows, and takes no experiments",
            ));
        }
        let hands = self.dealer.deal(&self.folds[0].template, cases);
        for (fold, hand) in self.folds.iter_mut().zip(hands) {
            fold.add(&hand)?;
        }
        Ok(())
    }

    /// Fits a network without each fold. Each of the discrete `targets` will be predicted from
    /// the rest of its row.
    pub fn fit(&self, options: &Options, targets: &[usize]) -> Result<Validator, Error> {
        let template = &self.folds[0].template;
        let folds = self.folds.len();
        let rows = self.folds.iter().map(Fitter::rows).sum();
        if rows < folds as u64 {
            return Err(Error::FewerRowsThanFolds { folds, rows });
        } else if targets.iter().any(|&v| v >= template.len() || !template.is_discrete(v)) {
            return Err(Error::Setting("only a discrete variable has an accuracy"));
        }
        let mut judges = Vec::new();
        for left_out in 0..folds {
            let mut rest = Fitter::new(template)?;
            for (i, fold) in self.folds.iter().enumerate() {
                if i != left_out {
                    rest.merge(fold)?;
                }
            }
            let net = rest.fit(options)?.network;
            let batch = |targets: Option<Vec<usize>>| {
                let asked = bn_pearl::Options { targets, ..options.inference() };
                Batch::new(&net, &asked)
            };
            let predictors = targets.iter().map(|&v| batch(Some(vec![v])));
            let predictors = predictors.collect::<Result<_, _>>()?;
            judges.push(Judge { likelihood: batch(Some(Vec::new()))?, predictors, net });
        }
        let accuracy = targets.iter().map(|&v| (v, 0, 0)).collect();
        let result = Validation { rows: 0, log_likelihood: 0.0, accuracy };
        Ok(Validator {
            dealer: Dealer::new(folds, self.seed),
            judges,
            result,
            cases: 0.0,
            tallies: vec![Tally::default(); targets.len()],
        })
    }
}

/// The second pass: scores each row by the network that was fitted without it.
pub struct Validator {
    dealer: Dealer,
    judges: Vec<Judge>,
    result: Validation,
    /// The counts before they are rounded, as weights may be fractions.
    cases: f64,
    /// By target.
    tallies: Vec<Tally>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    right: f64,
    known: f64,
}

struct Judge {
    net: Network,
    likelihood: Batch,
    /// By target.
    predictors: Vec<Batch>,
}

/// How well rows were foreseen by networks that had not seen them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// How many rows were scored.
    pub rows: u64,
    /// Their total log-likelihood. Without a pseudocount it may be −∞.
    pub log_likelihood: f64,
    /// Each target, how often its likeliest state was the true one, and how many rows had a true one.
    pub accuracy: Vec<(usize, u64, u64)>,
}

impl Validator {
    /// Takes a block. The rows must come in the same order as in the first pass.
    pub fn add(&mut self, cases: &Cases<'_>) -> Result<(), Error> {
        cases.check(&self.judges[0].net)?;
        check_design(&self.judges[0].net, cases)?;
        let hands = self.dealer.deal(&self.judges[0].net, cases);
        let mut posteriors = Posteriors::default();
        for (judge, hand) in self.judges.iter_mut().zip(&hands).filter(|(_, h)| !h.is_empty()) {
            judge.likelihood.run(hand, &mut posteriors)?;
            for (row, log_likelihood) in posteriors.log_likelihoods().iter().enumerate() {
                self.cases += hand.weight(row);
                self.result.log_likelihood += hand.weight(row) * log_likelihood;
            }
            for (at, predictor) in judge.predictors.iter_mut().enumerate() {
                let (target, ..) = self.result.accuracy[at];
                let Some((_, truth)) = hand.columns().find(|&(v, _)| v == target) else { continue };
                let guesses = predict(predictor, hand, target, &mut posteriors)?;
                let Tally { right, known } = &mut self.tallies[at];
                for (row, (&state, guess)) in truth.iter().zip(guesses).enumerate() {
                    *known += hand.weight(row) * f64::from(state != Cases::BLANK);
                    *right += hand.weight(row) * f64::from(guess == Some(state));
                }
                self.result.accuracy[at] = (target, right.round() as u64, known.round() as u64);
            }
        }
        self.result.rows = self.cases.round() as u64;
        Ok(())
    }

    /// The scores so far.
    pub fn result(&self) -> &Validation {
        &self.result
    }
}

/// Each row's likeliest state of `target` given its other cells, unless those are impossible.
fn predict(
    predictor: &mut Batch,
    cases: &Cases<'_>,
    target: usize,
    posteriors: &mut Posteriors,
) -> Result<Vec<Option<u32>>, Error> {
    let mut others = cases.clone();
    others.retain(|variable| variable != target);
    predictor.run(&others, posteriors)?;
    let likeliest = |case: usize| {
        let mut best = None;
        let mut largest = 0.0;
        for (state, probability) in (0..).zip(posteriors.marginal(case, target)?) {
            if probability > largest {
                best = Some(state);
                largest = probability;
            }
        }
        best
    };
    Ok((0..cases.len()).map(likeliest).collect())
}
