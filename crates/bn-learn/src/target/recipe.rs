//! The ways to get from a table to a graph with cut points.

use std::fmt;

use super::structure::Arrows;
use super::{Cutting, Error, Problem, Sample};
use crate::learn::learn_watched;
use crate::watch::Watch;
use crate::{Dag, Options, Pdag};

/// A kind of structure, and a way to treat numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The kind of structure.
    pub structure: Structure,
    /// What becomes of the numbers, if any may be cut.
    pub numbers: Option<Numbers>,
}

/// A kind of structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Structure {
    /// The target is every column's only parent.
    NaiveBayes,
    /// The same, for the columns that forward selection takes (Langley and Sage 1994).
    SelectiveNaiveBayes,
    /// A column may have one more parent (Friedman, Geiger and Goldszmidt 1997).
    TreeAugmented,
    /// The same, for the columns that forward selection takes.
    SelectiveTreeAugmented,
    /// The columns that the score picks are parents of the target.
    Regression,
    /// What the ordinary search finds.
    General,
}

/// A way to treat columns of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbers {
    /// Cut where the target changes, or else at the median.
    FollowTarget,
    /// Cut into so many intervals of about equal frequency.
    EqualFrequency(usize),
    /// Kept, as Gaussian variables.
    Gaussian,
}

/// All that a fit needs besides the rows.
#[derive(Clone, Debug)]
pub struct Design {
    /// A graph over all the columns.
    pub dag: Dag,
    /// By column: its rising cut points, if it is cut. A number on one is in the lower interval.
    pub cuts: Vec<Option<Vec<f64>>>,
}

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NaiveBayes => "naive Bayes",
            Self::SelectiveNaiveBayes => "selective naive Bayes",
            Self::TreeAugmented => "tree-augmented",
            Self::SelectiveTreeAugmented => "selective tree-augmented",
            Self::Regression => "regression",
            Self::General => "general",
        })
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FollowTarget => f.write_str("cut to follow the target"),
            Self::EqualFrequency(bins) => write!(f, "cut into {bins} equal frequencies"),
            Self::Gaussian => f.write_str("kept as Gaussians"),
        }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.numbers {
            Some(numbers) => write!(f, "{}, with numbers {numbers}", self.structure),
            None => self.structure.fmt(f),
        }
    }
}

impl Recipe {
    /// Those that suit a problem, the simplest first.
    pub(super) fn all(problem: &Problem<'_>, sample: &Sample) -> Vec<Self> {
        use Structure::*;
        let equal = Some(Numbers::EqualFrequency(even_bins(sample.cases_with(problem.target))));
        let is_regression = sample.columns[problem.target].is_continuous();
        let treatments = if !(0..sample.names.len()).any(|v| may_cut(problem, sample, v)) {
            vec![None]
        } else if is_regression {
            vec![Some(Numbers::Gaussian), equal]
        } else {
            vec![Some(Numbers::FollowTarget), equal, Some(Numbers::Gaussian)]
        };
        let mut structures = if is_regression {
            vec![Regression]
        } else {
            vec![NaiveBayes, SelectiveNaiveBayes, TreeAugmented, SelectiveTreeAugmented]
        };
        if !sample.is_wide() {
            structures.push(General);
        }
        let mut recipes = Vec::new();
        for structure in structures {
            recipes.extend(treatments.iter().map(|&numbers| Self { structure, numbers }));
        }
        recipes
    }

    /// Learns cut points and a graph from `sample` alone.
    pub(super) fn follow(
        self,
        problem: &Problem<'_>,
        sample: &Sample,
        watch: &Watch<'_>,
    ) -> Result<Design, Error> {
        let cuts = Vec::from_iter((0..sample.names.len()).map(|v| self.cuts(problem, sample, v)));
        let cut = sample.cut(&cuts);
        let dag =
            Arrows::new(&problem.options, &cut)?.learn(self.structure, problem.target, watch)?;
        Ok(Design { dag, cuts })
    }

    fn cuts(self, problem: &Problem<'_>, sample: &Sample, column: usize) -> Option<Vec<f64>> {
        let cutting = match self.numbers {
            _ if !may_cut(problem, sample, column) => sample.cuttings[column],
            Some(Numbers::FollowTarget) => {
                let points = sample.cut_points(column, Cutting::Following(problem.target))?;
                if !points.is_empty() {
                    return Some(points);
                }
                // A column that says nothing alone may still do so beside another.
                Some(Cutting::Even(2))
            }
            Some(Numbers::EqualFrequency(bins)) => Some(Cutting::Even(bins)),
            Some(Numbers::Gaussian) | None => None,
        };
        sample.cut_points(column, cutting.unwrap_or(Cutting::Never))
    }
}

fn may_cut(problem: &Problem<'_>, sample: &Sample, column: usize) -> bool {
    sample.columns[column].is_continuous()
        && column != problem.target
        && sample.cuttings[column].is_none()
}

/// How a fit would take an equivalence class.
#[derive(Clone, Debug)]
pub struct Layout {
    /// One of its DAGs.
    pub dag: Dag,
    /// Each column of numbers that must be cut, and into how many intervals of equal frequency.
    pub intervals: Vec<(usize, usize)>,
}

/// Gives the layout of a class, from each column's number of states (0 for numbers) and the cases.
pub type Planner = fn(&Pdag, &[usize], f64) -> Layout;

/// The ordinary search's graph, with the cut points that it needs to be fitted.
pub(super) fn searched(
    sample: &Sample,
    options: &Options<'_>,
    plan: Planner,
    watch: &Watch<'_>,
) -> Result<Design, Error> {
    let asked = |v: usize| sample.cut_points(v, sample.cuttings[v].unwrap_or(Cutting::Never));
    let mut cuts = Vec::from_iter((0..sample.names.len()).map(asked));
    let cut = sample.cut(&cuts);
    let class = learn_watched(&cut.data()?, options, watch)?.graph;
    let Layout { dag, intervals } = plan(&class, &cut.states, cut.weights.iter().sum());
    for (column, count) in intervals {
        cuts[column] = sample.cut_points(column, Cutting::Even(count));
    }
    Ok(Design { dag, cuts })
}

/// The best width of a histogram's bars shrinks with the cube root of the cases.
fn even_bins(cases: f64) -> usize {
    (cases.cbrt() / 2.0).round().clamp(3.0, 10.0) as usize
}
