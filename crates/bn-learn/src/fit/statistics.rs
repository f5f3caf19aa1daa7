//! Sufficient statistics.

use bn_net::{Cases, Cpd, Gaussian, Network, Regression};
use bn_pearl::{Expected, Moment};

use super::Error;
use super::count::{Tally, count_present};
use super::prior::{Prior, Pseudocounts, is_placeholder, probabilities};
use super::rows::{Block, are_plain, check_design, family};
use super::scatter::{Row, Scatter};
use super::template::{entries, gaussian_like, refill, table_like};

/// All that a fit needs to know of complete rows, in a size that does not depend on their number.
///
/// Statistics of parts of a table [`merge`](Self::merge) into those of the whole. The `serde`
/// feature makes them serialisable. Tied variables pool theirs.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Statistics {
    rows: u64,
    /// By variable, its place among the families.
    places: Vec<usize>,
    families: Vec<Family>,
    /// What the rows' weights add to their number, which may be less than nothing.
    #[cfg_attr(feature = "serde", serde(default))]
    extra_weight: f64,
}

/// The statistics of one distribution. The kind that it does not use is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Family {
    pub(super) counts: Vec<f64>,
    /// One for each combination of the discrete parents' states.
    pub(super) scatters: Vec<Scatter>,
}

/// The sizes of a [`Family`].
#[derive(Clone, Copy)]
struct Shape {
    counts: usize,
    scatters: usize,
    /// Of each scatter: the components of the family's continuous members.
    width: usize,
}

impl Shape {
    fn of(net: &Network, v: usize) -> Result<Self, Error> {
        if let Some(gaussian) = net.gaussian(v) {
            let width = family(net, v).map(|member| net.dimension(member)).sum();
            return Ok(Self { counts: 0, scatters: gaussian.regressions().len(), width });
        }
        let counts = entries(net.name(v), net.cpd(v).states(), net.cpd(v).parent_states())?;
        Ok(Self { counts, scatters: 0, width: 0 })
    }
}

impl Family {
    fn has_shape(&self, shape: Shape) -> bool {
        self.counts.len() == shape.counts
            && self.scatters.len() == shape.scatters
            && self.scatters.iter().all(|scatter| scatter.has_width(shape.width))
    }

    fn can_merge(&self, other: &Self) -> bool {
        let width = self.scatters.first().map_or(0, Scatter::width);
        let shape = Shape { counts: self.counts.len(), scatters: self.scatters.len(), width };
        self.has_shape(shape) && other.has_shape(shape)
    }

    fn merge(&mut self, other: &Self) {
        for (own, theirs) in self.counts.iter_mut().zip(&other.counts) {
            *own += theirs;
        }
        for (own, theirs) in self.scatters.iter_mut().zip(&other.scatters) {
            own.merge(theirs);
        }
    }
}

impl Statistics {
    /// The statistics of no rows.
    pub fn new(template: &Network) -> Result<Self, Error> {
        let mut place_of = vec![None; template.cpds().len()];
        let mut families = Vec::new();
        let mut places = Vec::new();
        for v in 0..template.len() {
            let place = *place_of[template.cpd_index(v)].get_or_insert(families.len());
            if place == families.len() {
                let Shape { counts, scatters, width } = Shape::of(template, v)?;
                let scatters = vec![Scatter::new(width); scatters];
                families.push(Family { counts: vec![0.0; counts], scatters });
            }
            places.push(place);
        }
        Ok(Self { rows: 0, places, families, extra_weight: 0.0 })
    }

    /// How many rows were added or, with weights, about how many cases they stand for.
    pub fn rows(&self) -> u64 {
        whole_cases(self.total_weight())
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.rows as f64 + self.extra_weight
    }

    /// The counts of a discrete variable, laid out like its table.
    pub fn counts(&self, variable: usize) -> Option<&[f64]> {
        let counts = &self.families.get(*self.places.get(variable)?)?.counts;
        (!counts.is_empty()).then_some(counts)
    }

    /// Adds a block. Each family takes the rows in which none of its members is blank.
    pub fn add(&mut self, template: &Network, cases: &Cases<'_>) -> Result<(), Error> {
        self.check(template)?;
        check_design(template, cases)?;
        if !self.add_if_complete(template, cases) {
            cases.check(template)?;
            self.add_present(&Block::new(template, cases), 0..template.len());
        }
        Ok(())
    }

    /// Adds the statistics of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.places != other.places
            || self.families.len() != other.families.len()
            || !self.families.iter().zip(&other.families).all(|(own, theirs)| own.can_merge(theirs))
        {
            return Err(Error::OtherNetwork);
        }
        self.rows = self.rows.saturating_add(other.rows);
        self.extra_weight += other.extra_weight;
        for (own, theirs) in self.families.iter_mut().zip(&other.families) {
            own.merge(theirs);
        }
        Ok(())
    }

    /// The likeliest network, once `pseudocount` is added to every cell. A row of a table with no
    /// counts at all is uniform.
    pub fn fit(&self, template: &Network, pseudocount: f64) -> Result<Network, Error> {
        self.check(template)?;
        let prior = Pseudocounts::new(template, Prior::Flat, pseudocount)?;
        let (net, _pooled) = self.maximise(template, &prior)?;
        Ok(net)
    }

    /// The log-likelihood of the rows, if they were complete, under a network of the same shape.
    pub fn log_likelihood(&self, net: &Network) -> Result<f64, Error> {
        self.check(net)?;
        let mut total = 0.0;
        let mut is_counted = vec![false; self.families.len()];
        for (v, &place) in self.places.iter().enumerate() {
            // Tied variables share a family.
            if is_counted[place] {
                continue;
            }
            is_counted[place] = true;
            let Family { counts, scatters } = &self.families[place];
            if let Some(gaussian) = net.gaussian(v) {
                let each = scatters.iter().enumerate().filter(|(_, each)| each.count > 0.0);
                total += each.map(|(i, each)| each.log_likelihood(gaussian, i)).sum::<f64>();
            } else {
                let table = probabilities(net, v)?;
                let cells = counts.iter().zip(&table).filter(|(count, _)| **count > 0.0);
                total += cells.map(|(count, p)| count * p.ln()).sum::<f64>();
            }
        }
        Ok(total)
    }

    /// Statistics may come from a file, so nothing about them is taken on trust.
    pub(super) fn check(&self, net: &Network) -> Result<(), Error> {
        if self.places.len() != net.len() || self.families.len() != net.cpds().len() {
            return Err(Error::OtherNetwork);
        }
        let mut place_of = vec![None; net.cpds().len()];
        for (v, &place) in self.places.iter().enumerate() {
            let shape = Shape::of(net, v).map_err(|_| Error::OtherNetwork)?;
            let has_shape = self.families.get(place).is_some_and(|family| family.has_shape(shape));
            let tied_place = *place_of[net.cpd_index(v)].get_or_insert(place);
            if !has_shape || place != tied_place {
                return Err(Error::OtherNetwork);
            }
        }
        Ok(())
    }

    pub(super) fn family_mut(&mut self, v: usize) -> &mut Family {
        &mut self.families[self.places[v]]
    }

    /// Adds expected counts, laid out like the table of `v`.
    pub(super) fn add_counts(&mut self, v: usize, counts: &[f64]) {
        for (total, count) in self.family_mut(v).counts.iter_mut().zip(counts) {
            *total += count;
        }
    }

    /// Adds a term of a Gaussian family's expected moments.
    pub(super) fn add_term(&mut self, term: Expected<'_>) {
        let scatter = &mut self.family_mut(term.variable).scatters[term.regression];
        match term.moment {
            Moment::Mean(point) => scatter.add(point, term.weight),
            Moment::Spread(row) => scatter.spread(&mut Row::from_slice(row), term.weight),
        }
    }

    /// The quick way, which checks as it counts. It adds nothing if a cell is blank or faulty.
    pub(super) fn add_if_complete(&mut self, net: &Network, cases: &Cases<'_>) -> bool {
        let discrete = cases.columns().map(|(v, _)| v);
        let mut variables = discrete.chain(cases.value_columns().map(|(v, _)| v));
        if cases.columns().len() + cases.value_columns().len() != net.len()
            || variables.any(|v| v >= net.len())
            || !are_plain(cases)
            || u32::try_from(cases.len()).is_err()
        {
            return false;
        }
        let columns = Block::new(net, cases);
        let is_whole = |v: usize| {
            if net.is_discrete(v) {
                return columns.states[v].len() == cases.len();
            }
            let values = columns.values[v];
            values.len() == net.dimension(v) * cases.len() && values.iter().all(|x| x.is_finite())
        };
        if !(0..net.len()).all(is_whole) {
            return false;
        }
        let Some(tally) = Tally::new(&columns) else { return false };
        tally.distribute(net, |v, cell, count| self.family_mut(v).counts[cell] += count);
        self.add_present(&columns, net.continuous().iter().copied().chain(tally.left_out));
        true
    }

    pub(super) fn add_present(&mut self, columns: &Block, variables: impl Iterator<Item = usize>) {
        self.rows += columns.len as u64;
        self.extra_weight += columns.total_weight() - columns.len as f64;
        let net = columns.net;
        let mut point = Vec::new();
        for v in variables {
            let Family { counts, scatters } = self.family_mut(v);
            let Some(width) = scatters.first().map(Scatter::width) else {
                count_present(columns, v, counts);
                continue;
            };
            let members = Vec::from_iter(family(net, v).filter(|&m| net.is_continuous(m)));
            let weights = columns.weights_for(v);
            for row in 0..columns.len {
                let weight = weights.as_ref().map_or(1.0, |weights| weights[row]);
                point.clear();
                point.extend(members.iter().filter_map(|&m| columns.value(m, row)).flatten());
                if point.len() == width
                    && weight > 0.0
                    && let Some(combination) = columns.parent_combination(v, row)
                {
                    scatters[combination].add(&point, weight);
                }
            }
        }
    }

    /// The likeliest network, and the variables that needed a pooled regression.
    pub(super) fn maximise(
        &self,
        template: &Network,
        prior: &Pseudocounts,
    ) -> Result<(Network, Vec<usize>), Error> {
        let mut pooled = Vec::new();
        let net = refill(template, |v| self.estimate(template, v, prior, &mut pooled))?;
        Ok((net, pooled))
    }

    /// The likeliest distribution of `v`. It is added to `pooled` if it needed a pooled regression.
    pub(super) fn estimate(
        &self,
        net: &Network,
        v: usize,
        prior: &Pseudocounts,
        pooled: &mut Vec<usize>,
    ) -> Result<Cpd, Error> {
        if let Some(fixed) = prior.fixed(net, v) {
            return Ok(fixed.clone());
        }
        let Family { counts, scatters } = &self.families[self.places[v]];
        let Some(gaussian) = net.gaussian(v) else { return estimate_table(net, v, counts, prior) };
        let keeps_template = prior.keeps_template && !is_placeholder(gaussian);
        let mut overall = None;
        let mut regressions = Vec::new();
        for (scatter, given) in scatters.iter().zip(gaussian.regressions()) {
            let has_enough = scatter.count > scatter.width() as f64;
            if has_enough && let Some(own) = regress_stratum(scatter, gaussian, scatters) {
                regressions.push(own);
            } else if keeps_template && !has_enough {
                regressions.push(given.clone());
            } else {
                if overall.is_none() {
                    overall = Some(regress_together(net, v, gaussian, scatters)?);
                    pooled.push(v);
                }
                regressions.extend(overall.clone());
            }
        }
        gaussian_like(net, v, gaussian, regressions)
    }
}

/// The nearest whole number of cases, but not none if there are any.
pub(super) fn whole_cases(weight: f64) -> u64 {
    (weight.round() as u64).max(u64::from(weight > 0.0))
}

fn estimate_table(
    net: &Network,
    v: usize,
    counts: &[f64],
    prior: &Pseudocounts,
) -> Result<Cpd, Error> {
    let states = net.state_counts()[v];
    let mut weights: Vec<f64> = counts.iter().zip(prior.of(net, v)).map(|(a, b)| a + b).collect();
    let is_empty = |row: &[f64]| row.iter().all(|&weight| weight == 0.0);
    if weights.chunks(states).any(is_empty) {
        let fallback =
            if prior.keeps_template { probabilities(net, v)? } else { vec![1.0; weights.len()] };
        for (row, fallback) in weights.chunks_mut(states).zip(fallback.chunks(states)) {
            if is_empty(row) {
                row.copy_from_slice(fallback);
            }
        }
    }
    table_like(net, v, weights)
}

/// The regression in one combination of the discrete parents, among `all` of them.
///
/// A number may be constant there, as cigarettes are among those who do not smoke. Such a parent gets
/// no weight. Such a child keeps its mean, with a small share of the variance that it has overall.
fn regress_stratum(own: &Scatter, gaussian: &Gaussian, all: &[Scatter]) -> Option<Regression> {
    /// A standard deviation of a hundredth of the overall one.
    const SHARE: f64 = 1e-4;
    if !own.is_finite() {
        return None;
    }
    let n = gaussian.dimension();
    if let Ok(regression) = own.regress(n) {
        return Some(regression);
    }
    let overall = Scatter::merged(all);
    if n > 1 || all.len() == 1 || !overall.is_finite() {
        return None;
    }
    let variance = overall.keeping(&[own.width() - 1]).regress(1).ok()?.covariance[0];
    Some(own.regress_degenerate(SHARE * variance))
}

/// One regression for every combination of the discrete parents, or the reason why there is none.
fn regress_together(
    net: &Network,
    v: usize,
    gaussian: &Gaussian,
    scatters: &[Scatter],
) -> Result<Regression, Error> {
    let variable = net.name(v).to_owned();
    let width = scatters[0].width();
    let all = Scatter::merged(scatters);
    if !all.is_finite() {
        return Err(Error::Overflow(variable));
    } else if all.count <= width as f64 {
        return Err(Error::FewRows { variable, needed: width + 1, found: all.count as u64 });
    }
    all.regress(gaussian.dimension()).map_err(|component| {
        let mut owners = family(net, v).flat_map(|m| std::iter::repeat_n(m, net.dimension(m)));
        match owners.nth(component) {
            Some(parent) if parent != v => {
                Error::CollinearParent { variable, cause: net.name(parent).into() }
            }
            _ => Error::NoVariance(variable),
        }
    })
}
