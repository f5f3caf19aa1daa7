//! Choosing a graph, and its cut points, for predicting one column.
//!
//! Each [`Recipe`] is a kind of structure with a way to treat numbers. Each is learned and fitted
//! afresh without each fold, and scored on it. The best is then learned from all the rows. Its arrows
//! serve prediction, and are not causal.
//!
//! ```
//! use bn_learn::target::{Problem, Sample};
//! use bn_learn::{Column, Options};
//!
//! let heat = Vec::from_iter((0..500).map(|row| f64::from(row % 100)));
//! let boils = heat.iter().map(|&heat| u8::from(heat > 69.5)).collect();
//! let names = ["heat", "boils"].into_iter().collect();
//! let sample = Sample::new(names, vec![Column::Continuous(heat), Column::Discrete(boils)], None)?;
//!
//! let chosen = Problem::new(1, Options::default()).choose(&sample)?;
//! assert_eq!(chosen.design.cuts[0], Some(vec![69.0]));
//! assert!(chosen.estimate.unwrap().accuracy.unwrap() > 0.95);
//! # Ok::<(), bn_learn::target::Error>(())
//! ```

mod counts;
mod loss;
mod recipe;
mod sample;
mod structure;
#[cfg(test)]
mod tests;

pub use loss::Performance;
pub use recipe::{Design, Layout, Numbers, Planner, Recipe, Structure};
pub use sample::{Cutting, Sample};

use bn_cpd::kernel::Threads;

use crate::watch::Watch;
use crate::{Dag, Options, fit};
use loss::Loss;

/// Each fold's network then sees most of the rows, and a choice takes few fits.
const FOLDS: usize = 5;
/// With fewer cases of the target, the folds could not tell one recipe from another.
const FEWEST_CASES: usize = 10;

/// What to predict, and how to search.
#[derive(Clone)]
pub struct Problem<'a> {
    /// The column to predict.
    pub target: usize,
    /// The knowledge binds every structure, and the seed deals the folds. The method and the score
    /// are those of the general structure.
    pub options: Options<'a>,
}

/// The best recipe, and what it made of all the rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chosen {
    /// The recipe.
    pub recipe: Recipe,
    /// The graph and the cut points.
    pub design: Design,
    /// How many folds there were. With too few rows there are none, and the simplest recipe is taken.
    pub folds: usize,
    /// Each recipe that could be fitted, with the figures that the choice went by. Those of the
    /// winner are optimistic, because it won by them.
    pub tried: Vec<(Recipe, Performance)>,
    /// What to expect of new rows: each fold is scored by the recipe that did best on the others.
    pub estimate: Option<Performance>,
    /// Whether the time limit or the watcher left some recipes untried.
    pub was_stopped: bool,
}

/// Why no graph could be chosen.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Search(#[from] crate::Error),
    #[error(transparent)]
    Fit(#[from] fit::Error),
    #[error("the target `{0}` has fewer than two distinct values, so there is nothing to predict")]
    ConstantTarget(String),
    #[error(
        "the number of folds must be from 2 to 1,000, and at most the cases that can be scored"
    )]
    Folds,
    #[error("stopped before every fold was scored")]
    Stopped,
}

/// A recipe, with its loss on each fold.
struct Trial {
    recipe: Recipe,
    losses: Vec<Loss>,
}

impl Trial {
    fn loss_without(&self, left_out: Option<usize>) -> Loss {
        let folds = (0..self.losses.len()).filter(|&fold| Some(fold) != left_out);
        folds.map(|fold| self.losses[fold]).sum()
    }
}

/// The trials from best to worst on all folds but one. A tie goes to the earlier, simpler recipe.
fn ranked(trials: &[Trial], left_out: Option<usize>) -> Vec<&Trial> {
    let mut ranked = Vec::from_iter(trials);
    ranked.sort_by_cached_key(|trial| trial.loss_without(left_out).rank());
    ranked
}

impl<'a> Problem<'a> {
    /// The problem of predicting the column `target`.
    pub fn new(target: usize, options: Options<'a>) -> Self {
        Self { target, options }
    }

    /// Chooses a recipe by log loss or, for a continuous target, by squared error.
    pub fn choose(&self, sample: &Sample) -> Result<Chosen, Error> {
        self.check(sample)?;
        self.choose_watched(sample, &Watch::new(self.options.time_limit, self.options.watcher))
    }

    /// Makes the whole choice again without each of so many folds, and scores it on that fold.
    pub fn cross_validate(&self, sample: &Sample, folds: usize) -> Result<Performance, Error> {
        self.check(sample)?;
        score_folds(sample, Some(self.target), folds, &self.options, |training, watch| {
            Ok(self.choose_watched(training, watch)?.design)
        })
    }

    fn check(&self, sample: &Sample) -> Result<(), Error> {
        let Some(column) = sample.columns.get(self.target) else {
            return Err(crate::Error::Setting("the target must be one of the columns").into());
        };
        if column.is_constant() {
            return Err(Error::ConstantTarget(sample.names[self.target].into()));
        }
        Ok(())
    }

    fn choose_watched(&self, sample: &Sample, watch: &Watch<'_>) -> Result<Chosen, Error> {
        let mut recipes = Recipe::all(self, sample);
        let trials = self.try_recipes(&recipes, sample, watch);
        let was_stopped = watch.has_stopped();
        let mut estimate = None;
        if !trials.is_empty() {
            recipes = ranked(&trials, None).iter().map(|trial| trial.recipe).collect();
            let unseen = (0..FOLDS).map(|fold| ranked(&trials, Some(fold))[0].losses[fold]);
            estimate = Some(unseen.sum::<Loss>().performance());
        }
        let (recipe, design) = self.first_that_fits(&recipes, sample)?;
        let tried = trials.iter().map(|own| (own.recipe, own.loss_without(None).performance()));
        let folds = if trials.is_empty() { 0 } else { FOLDS };
        Ok(Chosen { recipe, design, folds, tried: tried.collect(), estimate, was_stopped })
    }

    /// A recipe drops out if some fold cannot fit it, as when a Gaussian has no variance there.
    fn try_recipes(&self, recipes: &[Recipe], sample: &Sample, watch: &Watch<'_>) -> Vec<Trial> {
        let deal = sample.deal(Some(self.target), FOLDS, self.options.seed);
        if deal.len() < FEWEST_CASES {
            return Vec::new();
        }
        let splits = Vec::from_iter((0..FOLDS).map(|fold| deal.split(sample, fold)));
        let mut trials = Vec::new();
        for (done, &recipe) in recipes.iter().enumerate() {
            let mut losses = vec![None; FOLDS];
            Threads::Pool.for_each(splits.iter().zip(&mut losses), |(split, loss)| {
                let design = recipe.follow(self, &split.training, watch);
                *loss = design.and_then(|own| Loss::of(&own, split, Some(self.target))).ok();
            });
            if let Some(losses) = losses.into_iter().collect() {
                trials.push(Trial { recipe, losses });
            }
            if !watch.report("structures", done + 1, Some(recipes.len())) {
                break;
            }
        }
        trials
    }

    /// Fails with the first recipe's error if none fits.
    fn first_that_fits(
        &self,
        recipes: &[Recipe],
        sample: &Sample,
    ) -> Result<(Recipe, Design), Error> {
        // The time limit has had its effect on the choice, and the winner must be learned whole.
        let watch = Watch::new(None, self.options.watcher);
        let mut first_error = None;
        for &recipe in recipes {
            let fitted = recipe.follow(self, sample, &watch).and_then(|design| {
                loss::fitted(&design, sample)?;
                Ok(design)
            });
            match fitted {
                Ok(design) => return Ok((recipe, design)),
                Err(error) => first_error.get_or_insert(error),
            };
        }
        Err(first_error.expect("there is always a recipe"))
    }
}

/// Runs the ordinary search again without each of so many folds, cuts the numbers that `plan` says,
/// and scores the fold's whole rows. The log loss is minus their mean log-likelihood.
pub fn cross_validate_search(
    sample: &Sample,
    options: &Options<'_>,
    folds: usize,
    plan: Planner,
) -> Result<Performance, Error> {
    score_folds(sample, None, folds, options, |rows, watch| {
        recipe::searched(rows, options, plan, watch)
    })
}

/// The general structure with Gaussian numbers, which needs no target: a quick search over the
/// graphs that can be fitted as they are.
pub fn search_without_cuts(sample: &Sample, options: &Options<'_>) -> Result<Dag, crate::Error> {
    let watch = Watch::new(options.time_limit, options.watcher);
    structure::Arrows::new(options, sample)?.search(|_| true, &watch)
}

fn score_folds(
    sample: &Sample,
    target: Option<usize>,
    folds: usize,
    options: &Options<'_>,
    learn: impl Fn(&Sample, &Watch<'_>) -> Result<Design, Error>,
) -> Result<Performance, Error> {
    let deal = sample.deal(target, folds, options.seed);
    if !(2..=1000).contains(&folds) || deal.len() < folds {
        return Err(Error::Folds);
    }
    let mut losses = Vec::new();
    for fold in 0..folds {
        // Each fold has the time that the whole table has.
        let watch = Watch::new(options.time_limit, options.watcher);
        let split = deal.split(sample, fold);
        losses.push(Loss::of(&learn(&split.training, &watch)?, &split, target)?);
        if !Watch::new(None, options.watcher).report("folds", fold + 1, Some(folds)) {
            return Err(Error::Stopped);
        }
    }
    Ok(losses.into_iter().sum::<Loss>().performance())
}
