//! BIC on columns of both kinds, and on weighted counts.
//!
//! Additive effects need few parameters, and interactions need many. Under either model a family's
//! score is the difference of two sets', so all the DAGs of a class score the same. That no longer
//! holds where each family takes the better of the two.

mod strata;
mod table;

use std::sync::OnceLock;

use strata::Strata;
pub(crate) use table::MixedTable;
use table::{Fit, LEAST_SHARE, Ridge};

use super::cache::Cache;
use super::families::{Set, with};
use super::{Addition, MOST_POINTS, POINTS_PER_NAT, Points, Score, points};

/// How a family is modelled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Model {
    /// The degenerate Gaussian score, as it was published.
    Degenerate,
    /// The conditional Gaussian score, as it was published: a table, and a Gaussian for each cell.
    Conditional,
    /// A table under BDeu's prior, which is worth so many rows.
    Dirichlet(f64),
    /// The degenerate Gaussian score, guarded against rare states.
    Additive,
    /// That, or the conditional Gaussian score guarded against small cells, whichever is higher.
    Either,
}

/// The share of the penalty that [`Model::Either`] charges for a parameter of a table or its Gaussians.
/// Those are a true likelihood, which the additive one only approximates, and an edge brings many.
const CONDITIONAL_CHARGE: f64 = 0.4;

/// The share of its charge that a candidate's additive effect must win back for a closer look.
const PROMISING: f64 = 0.4;

/// How many columns get that look anyway, as those that the child depends on most.
const PARTNERS: usize = 8;

/// Rows, for each continuous member, by which a cell's covariance is drawn to the pooled one. It
/// keeps a cell of a few equal rows from fitting perfectly.
const PRIOR_ROWS: f64 = 2.0;

pub(crate) struct Mixed<'d> {
    table: &'d MixedTable,
    model: Model,
    /// BIC's charge for a parameter.
    charge: f64,
    /// The fits of the sets that have been met.
    additive: Cache<Set, Option<Fit>>,
    conditional: Cache<Set, Option<Fit>>,
    /// By column: those that it depends on most, two at a time.
    partners: Vec<OnceLock<Vec<usize>>>,
}

/// What a family gains over its child alone, under each model that suits it.
struct Fits {
    additive: Option<Fit>,
    conditional: Option<Fit>,
}

impl<'d> Mixed<'d> {
    pub(crate) fn new(table: &'d MixedTable, model: Model, penalty: f64) -> Self {
        let is_table = table.embedded.is_none() && !matches!(model, Model::Dirichlet(_));
        Self {
            table,
            model: if is_table { Model::Conditional } else { model },
            charge: 0.5 * penalty * table.cases.max(1.0).ln(),
            additive: Cache::default(),
            conditional: Cache::default(),
            partners: vec![OnceLock::new(); table.states.len()],
        }
    }

    fn ridge(&self) -> &Ridge {
        if self.model == Model::Degenerate {
            &self.table.least_ridge
        } else {
            &self.table.rarity_ridge
        }
    }

    fn additive_fit(&self, variables: Set) -> Option<Fit> {
        self.additive.get(variables, |set| {
            // With no rows to spare, the fit would be perfect.
            let has_room = set.len() <= 1 || self.table.width(set) + 2.0 <= self.table.cases;
            let mut fit = has_room.then(|| self.table.additive(set, self.ridge()))?;
            if self.model != Model::Degenerate {
                // Half of the charge guards against a chance edge, however many parameters it has.
                let pairs = set.len() * set.len().saturating_sub(1) / 2;
                fit.parameters = 0.5 * (fit.parameters + pairs as f64);
            }
            Some(fit)
        })
    }

    fn conditional_fit(&self, variables: Set) -> Option<Fit> {
        self.conditional.get(variables, |set| {
            let table = self.table;
            let members = table.members(set);
            let cells = table.cells(&members.discrete);
            let numbers = members.continuous.len() as f64;
            let prior_rows = if self.model == Model::Either { PRIOR_ROWS * numbers } else { 0.0 };
            if cells * self.charge.max(1.0) >= MOST_POINTS / POINTS_PER_NAT
                || cells * prior_rows > table.cases
            {
                return None;
            }
            let strata = Strata::new(&table.rows, &table.states, &members.discrete);
            if let Model::Dirichlet(prior_rows) = self.model {
                let term = |size: &f64| {
                    libm::lgamma(prior_rows / cells + size) - libm::lgamma(prior_rows / cells)
                };
                let log_likelihood = strata.sizes(&table.rows).iter().map(term).sum();
                return Some(Fit { log_likelihood, parameters: 0.0 });
            }
            table.conditional(&members, &strata, prior_rows)
        })
    }

    fn fits(&self, child: usize, parents: &[usize]) -> Fits {
        let difference = |fit: fn(&Self, Set) -> Option<Fit>| {
            Some(fit(self, with(parents, child))? - fit(self, Set::from_slice(parents))?)
        };
        let is_discrete = |&v: &usize| self.table.states[v] > 0;
        // A category has a table only under categories, and a number's regression is split only by them.
        let has_cells = match is_discrete(&child) {
            true => parents.iter().all(is_discrete),
            false => parents.iter().any(is_discrete),
        };
        let (is_additive, is_conditional) = match self.model {
            Model::Degenerate | Model::Additive => (true, false),
            Model::Conditional | Model::Dirichlet(_) => (false, true),
            Model::Either => (true, has_cells),
        };
        Fits {
            additive: if is_additive { difference(Self::additive_fit) } else { None },
            conditional: if is_conditional { difference(Self::conditional_fit) } else { None },
        }
    }

    /// A family's score beyond that of its child alone, in nats, additive and conditional.
    fn scores(&self, child: usize, parents: &[usize]) -> [Option<f64>; 2] {
        let Fits { additive, conditional } = self.fits(child, parents);
        let share = if self.model == Model::Either { CONDITIONAL_CHARGE } else { 1.0 };
        [
            additive.map(|fit| fit.score(self.charge)),
            conditional.map(|fit| fit.score(share * self.charge)),
        ]
    }

    fn best(&self, child: usize, parents: &[usize]) -> Option<f64> {
        self.scores(child, parents).into_iter().flatten().reduce(f64::max)
    }

    /// How many nats a family's interactions gain over its additive effects, when their parameters
    /// are charged alike, and how many the additive effects gain.
    pub(crate) fn evidence_of_interaction(
        &self,
        child: usize,
        parents: &[usize],
    ) -> Option<(f64, f64)> {
        let Fits { additive, conditional } = self.fits(child, parents);
        let (additive, conditional) = (additive?, conditional?);
        let parameters = self.table.width(&[child]) * self.table.width(parents);
        let extra = conditional - Fit { parameters, ..additive };
        (extra.parameters > 0.0)
            .then(|| (extra.score(CONDITIONAL_CHARGE * self.charge), additive.log_likelihood))
    }

    /// Those of `candidates` whose additive effect wins back much of its charge, and the child's
    /// partners. An interaction seldom hides from both.
    fn promising(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<usize> {
        let table = self.table;
        let all = parents.iter().chain([&child]).chain(candidates).copied();
        let mut residuals = table.residuals(all, self.ridge());
        let given = table.width(parents) as usize;
        let own = table.spans[child].len();
        for _ in 0..given {
            residuals.advance();
        }
        let before = residuals.variances().to_vec();
        for _ in 0..own {
            residuals.advance();
        }
        let mut partners: &[usize] = &[];
        if matches!(self.model, Model::Either | Model::Conditional) {
            partners = self.partners[child].get_or_init(|| self.find_partners(child));
        }
        let mut promising = Vec::new();
        let mut place = given + own;
        for &candidate in candidates {
            let span = place..place + table.spans[candidate].len();
            place = span.end;
            // Taking its indicators one by one is near enough for a first look.
            let share = |at: usize| (residuals.variances()[at] / before[at]).max(LEAST_SHARE);
            let gain = -0.5 * table.cases * span.clone().map(share).product::<f64>().ln();
            let cost = self.charge * (own * span.len()) as f64;
            if gain > PROMISING * cost || partners.contains(&candidate) {
                promising.push(candidate);
            }
        }
        promising
    }

    fn find_partners(&self, child: usize) -> Vec<usize> {
        let mut gains = Vec::new();
        for other in (0..self.partners.len()).filter(|&other| other != child) {
            let both_ways = [self.best(child, &[other]), self.best(other, &[child])];
            let gain = both_ways.into_iter().flatten().fold(0.0, f64::max);
            gains.extend((gain > 0.0).then_some((gain, other)));
        }
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        gains.iter().take(PARTNERS).map(|&(_, partner)| partner).collect()
    }
}

impl Score for Mixed<'_> {
    fn of_set(&self, variables: &[usize]) -> Option<Points> {
        let fit = match self.model {
            Model::Degenerate | Model::Additive => self.additive_fit(Set::from_slice(variables)),
            _ => self.conditional_fit(Set::from_slice(variables)),
        };
        Some(points(fit?.score(self.charge)))
    }

    fn of_size(&self, child: usize, _parents: usize) -> Points {
        if matches!(self.model, Model::Dirichlet(_)) {
            return 0;
        }
        // A Gaussian has a variance besides its mean.
        let is_gaussian = self.table.states[child] == 0;
        let parameters = self.table.width(&[child]) * if is_gaussian { 2.0 } else { 1.0 };
        points(Fit { log_likelihood: self.table.alone[child], parameters }.score(self.charge))
    }

    fn is_equivalent(&self) -> bool {
        self.model != Model::Either
    }

    fn of_family(&self, child: usize, parents: &[usize]) -> Option<Points> {
        let gain = if self.is_equivalent() {
            self.of_set(&with(parents, child))? - self.of_set(parents)?
        } else {
            points(self.best(child, parents)?)
        };
        Some(gain + self.of_size(child, parents.len()))
    }

    fn gains(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<Addition> {
        let Some(before) = self.best(child, parents) else { return Vec::new() };
        let promising = match self.table.embedded {
            Some(_) => self.promising(child, parents, candidates),
            None => candidates.to_vec(),
        };
        let addition = |parent: usize| {
            let gain = self.best(child, &with(parents, parent))? - before;
            Some(Addition { parent: parent as u32, gain: gain as f32 })
        };
        promising.into_iter().filter_map(addition).collect()
    }

    fn interacts(&self, child: usize, parents: &[usize]) -> bool {
        let [additive, conditional] = self.scores(child, parents);
        conditional > additive
    }

    fn gain_cost(&self, _child: usize, _parents: &[usize]) -> f64 {
        /// About one candidate in ten is promising, and takes two sets.
        const SETS: f64 = 0.2;
        SETS * self.set_cost()
    }

    fn set_cost(&self) -> f64 {
        let reads_rows = !matches!(self.model, Model::Degenerate | Model::Additive);
        3000.0 + if reads_rows { 10.0 * self.table.rows.len() as f64 } else { 0.0 }
    }
}
