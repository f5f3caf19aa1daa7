//! Sufficient statistics.

use bn_net::{Cases, Cpd, Gaussian, Network, Table};

use super::Error;
use super::count::{Tally, count_present};
use super::rows::{Columns, family};
use super::scatter::Scatter;
use super::template::{entries, refill};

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
}

/// The statistics of one distribution. The kind that it does not use is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Family {
    pub(super) counts: Vec<f64>,
    /// One for each combination of the discrete parents' states.
    pub(super) scatters: Vec<Scatter>,
}

impl Family {
    /// How many counts and scatters a variable has, and the width of each scatter.
    fn shape(net: &Network, v: usize) -> Result<(usize, usize, usize), Error> {
        Ok(match net.gaussian(v) {
            Some(gaussian) => {
                (0, gaussian.regressions().len(), family(net, v).map(|m| net.dimension(m)).sum())
            }
            None => (entries(net.name(v), net.cpd(v).states(), net.cpd(v).parent_states())?, 0, 0),
        })
    }

    fn has_shape(&self, (counts, scatters, width): (usize, usize, usize)) -> bool {
        (self.counts.len(), self.scatters.len()) == (counts, scatters)
            && self.scatters.iter().all(|scatter| scatter.has_width(width))
    }
}

impl Statistics {
    /// The statistics of no rows.
    pub fn new(template: &Network) -> Result<Self, Error> {
        let (mut place_of, mut families) = (vec![None; template.cpds().len()], Vec::new());
        let mut places = Vec::new();
        for v in 0..template.len() {
            let place = *place_of[template.cpd_index(v)].get_or_insert(families.len());
            if place == families.len() {
                let (counts, scatters, width) = Family::shape(template, v)?;
                let scatters = vec![Scatter::new(width); scatters];
                families.push(Family { counts: vec![0.0; counts], scatters });
            }
            places.push(place);
        }
        Ok(Self { rows: 0, places, families })
    }

    /// How many rows were added.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The counts of a discrete variable, laid out like its table.
    pub fn counts(&self, variable: usize) -> Option<&[f64]> {
        let counts = &self.families.get(*self.places.get(variable)?)?.counts;
        (!counts.is_empty()).then_some(counts)
    }

    /// Adds a block. Each family takes the rows in which none of its members is blank.
    pub fn add(&mut self, template: &Network, cases: &Cases<'_>) -> Result<(), Error> {
        self.check(template)?;
        if !self.add_if_complete(template, cases) {
            cases.check(template)?;
            self.add_present(&Columns::new(template, cases), 0..template.len());
        }
        Ok(())
    }

    /// Adds the statistics of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let alike = |(a, b): (&Family, &Family)| {
            let width = a.scatters.first().map_or(0, Scatter::width);
            [a, b].iter().all(|each| each.has_shape((a.counts.len(), a.scatters.len(), width)))
        };
        if (&self.places, self.families.len()) != (&other.places, other.families.len())
            || !self.families.iter().zip(&other.families).all(alike)
        {
            return Err(Error::OtherNetwork);
        }
        self.rows = self.rows.saturating_add(other.rows);
        for (to, from) in self.families.iter_mut().zip(&other.families) {
            to.counts.iter_mut().zip(&from.counts).for_each(|(to, from)| *to += from);
            to.scatters.iter_mut().zip(&from.scatters).for_each(|(to, from)| to.merge(from));
        }
        Ok(())
    }

    /// The likeliest network, once `pseudocount` is added to every cell. A row of a table with no
    /// counts at all is uniform.
    pub fn fit(&self, template: &Network, pseudocount: f64) -> Result<Network, Error> {
        check_pseudocount(pseudocount)?;
        self.check(template)?;
        Ok(self.maximise(template, pseudocount)?.0)
    }

    /// The log-likelihood of the rows, if they were complete, under a network of the same shape.
    pub fn log_likelihood(&self, net: &Network) -> Result<f64, Error> {
        self.check(net)?;
        let (mut total, mut is_new) = (0.0, vec![true; self.families.len()]);
        for v in (0..net.len()).filter(|&v| std::mem::take(&mut is_new[self.places[v]])) {
            let Family { counts, scatters } = &self.families[self.places[v]];
            if let Some(gaussian) = net.gaussian(v) {
                let each = scatters.iter().enumerate().filter(|(_, each)| each.count > 0.0);
                total += each.map(|(i, each)| each.log_likelihood(gaussian, i)).sum::<f64>();
            } else {
                let table = net.cpd(v).to_table().map_err(|fault| table_error(net, v, fault))?;
                let cells = counts.iter().zip(table.values()).filter(|(count, _)| **count > 0.0);
                total += cells.map(|(count, p)| count * p.ln()).sum::<f64>();
            }
        }
        Ok(total)
    }

    /// Statistics may come from a file, so nothing about them is taken on trust.
    fn check(&self, net: &Network) -> Result<(), Error> {
        let mut place_of = vec![None; net.cpds().len()];
        let mut fits = |(v, &place): (usize, &usize)| {
            let both = self.families.get(place).zip(Family::shape(net, v).ok());
            both.is_some_and(|(family, shape)| family.has_shape(shape))
                && *place_of[net.cpd_index(v)].get_or_insert(place) == place
        };
        let is_sound = (self.places.len(), self.families.len()) == (net.len(), net.cpds().len())
            && self.places.iter().enumerate().all(&mut fits);
        if is_sound { Ok(()) } else { Err(Error::OtherNetwork) }
    }

    pub(super) fn family_mut(&mut self, v: usize) -> &mut Family {
        &mut self.families[self.places[v]]
    }

    /// The quick way, which checks as it counts. It adds nothing if a cell is blank or faulty.
    pub(super) fn add_if_complete(&mut self, net: &Network, cases: &Cases<'_>) -> bool {
        let columns = Columns::new(net, cases);
        let is_whole = |v: usize| match net.dimension(v) {
            0 => columns.states[v].len() == cases.len(),
            n => {
                let values = columns.values[v];
                values.len() == n * cases.len() && values.iter().all(|x| x.is_finite())
            }
        };
        let is_plain = cases.columns().len() + cases.value_columns().len() == net.len()
            && u32::try_from(cases.len()).is_ok()
            && (0..net.len()).all(is_whole);
        let Some(tally) = is_plain.then(|| Tally::new(&columns)).flatten() else { return false };
        tally.distribute(net, |v, cell, count| self.family_mut(v).counts[cell] += count);
        let continuous = (0..net.len()).filter(|&v| net.state_counts()[v] == 0);
        self.add_present(&columns, continuous.chain(tally.left_out));
        true
    }

    fn add_present(&mut self, columns: &Columns, variables: impl Iterator<Item = usize>) {
        self.rows += columns.len as u64;
        let (net, mut point) = (columns.net, Vec::new());
        for v in variables {
            let Family { counts, scatters } = self.family_mut(v);
            let Some(width) = scatters.first().map(Scatter::width) else {
                count_present(columns, v, counts);
                continue;
            };
            let members = Vec::from_iter(family(net, v).filter(|&m| net.dimension(m) > 0));
            for row in 0..columns.len {
                point.clear();
                point.extend(members.iter().filter_map(|&m| columns.value(m, row)).flatten());
                if let Some(switch) = columns.switch(v, row).filter(|_| point.len() == width) {
                    scatters[switch].add(&point, 1.0);
                }
            }
        }
    }

    /// The likeliest network, and the variables that needed a pooled regression.
    pub(super) fn maximise(
        &self,
        template: &Network,
        pseudocount: f64,
    ) -> Result<(Network, Vec<usize>), Error> {
        let mut pooled = Vec::new();
        let net = refill(template, |v| self.estimate(template, v, pseudocount, &mut pooled))?;
        Ok((net, pooled))
    }

    pub(super) fn estimate(
        &self,
        net: &Network,
        v: usize,
        pseudocount: f64,
        pooled: &mut Vec<usize>,
    ) -> Result<Cpd, Error> {
        let Family { counts, scatters } = &self.families[self.places[v]];
        let Some(gaussian) = net.gaussian(v) else {
            let mut weights = Vec::from_iter(counts.iter().map(|count| count + pseudocount));
            let states = net.state_counts()[v];
            let empty = weights.chunks_mut(states).filter(|row| row.iter().all(|&x| x == 0.0));
            empty.for_each(|row| row.fill(1.0));
            let table = Table::from_weights(states, net.cpd(v).parent_states(), weights);
            return Ok(table.map_err(|fault| table_error(net, v, fault))?.into());
        };
        let (variable, width) = (net.name(v).to_owned(), scatters[0].width());
        let mut all = Scatter::new(width);
        scatters.iter().for_each(|scatter| all.merge(scatter));
        if !all.is_finite() {
            return Err(Error::Overflow(variable));
        } else if all.count <= width as f64 {
            return Err(Error::FewRows { variable, needed: width + 1, found: all.count as u64 });
        }
        let overall = all.regress(gaussian.dimension()).map_err(|component| {
            let mut owners = family(net, v).flat_map(|m| std::iter::repeat_n(m, net.dimension(m)));
            match owners.nth(component).filter(|&owner| owner != v) {
                Some(p) => Error::CollinearParent { variable, cause: net.name(p).into() },
                None => Error::NoVariance(variable),
            }
        })?;
        let own = Vec::from_iter(scatters.iter().map(|scatter| {
            scatter.regress(gaussian.dimension()).ok().filter(|_| scatter.count > width as f64)
        }));
        pooled.extend(own.contains(&None).then_some(v));
        let all = Vec::from_iter(own.into_iter().map(|own| own.unwrap_or_else(|| overall.clone())));
        let fitted = Gaussian::new(gaussian.parent_dimensions(), gaussian.parent_states(), all);
        let fail = |fault| bn_net::Error::Gaussian { variable: net.name(v).into(), fault };
        Ok(fitted.map_err(fail)?.into())
    }
}

fn table_error(net: &Network, v: usize, fault: bn_net::TableError) -> Error {
    bn_net::Error::Table { variable: net.name(v).into(), fault }.into()
}

pub(super) fn check_pseudocount(pseudocount: f64) -> Result<(), Error> {
    let fault = Error::Setting("the pseudocount must be a number from 0 to 1e100");
    if (0.0..=1e100).contains(&pseudocount) { Ok(()) } else { Err(fault) }
}
