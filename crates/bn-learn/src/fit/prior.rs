//! What is believed of the tables before the data.

use bn_net::{Cpd, Gaussian, Network};

use super::Error;

/// How the template's own numbers enter a fit. EM starts from them in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Prior {
    /// They are the prior. Each row of a table counts as one pseudocount for each of its states.
    #[default]
    Template,
    /// They are the prior. Each row of a table counts as this many cases.
    TemplateRows(f64),
    /// They are not: the pseudocount is added to every cell.
    Flat,
}

/// A [`Prior`] as imaginary cases.
pub(super) struct Pseudocounts {
    /// By distribution, laid out like its table. A Gaussian's is empty.
    cells: Vec<Vec<f64>>,
    /// Whether a row without cases keeps the template's numbers.
    pub(super) keeps_template: bool,
    /// By distribution: what it is whatever the data, if it is not to be estimated.
    fixed: Vec<Option<Cpd>>,
}

impl Pseudocounts {
    pub(super) fn new(template: &Network, prior: Prior, pseudocount: f64) -> Result<Self, Error> {
        /// Sums of larger numbers could overflow.
        const MOST: f64 = 1e100;
        if !(0.0..=MOST).contains(&pseudocount) {
            return Err(Error::Setting("the pseudocount must be a number from 0 to 1e100"));
        }
        if matches!(prior, Prior::TemplateRows(cases) if !(0.0..=MOST).contains(&cases)) {
            return Err(Error::Setting("the prior's rows must count as 0 to 1e100 cases"));
        }
        let mut cells = vec![Vec::new(); template.cpds().len()];
        for v in (0..template.len()).filter(|&v| template.gaussian(v).is_none()) {
            let own = &mut cells[template.cpd_index(v)];
            if !own.is_empty() {
                continue;
            }
            *own = probabilities(template, v)?;
            let states = template.state_counts()[v];
            for row in own.chunks_mut(states) {
                let cases = match prior {
                    Prior::TemplateRows(cases) => cases,
                    // Set outright, since a product of fractions would be off by rounding.
                    _ if prior == Prior::Flat || is_uniform(row) => {
                        row.fill(pseudocount);
                        continue;
                    }
                    _ => pseudocount * states as f64,
                };
                for probability in row.iter_mut() {
                    *probability *= cases;
                }
            }
        }
        let fixed = vec![None; cells.len()];
        Ok(Self { cells, keeps_template: prior != Prior::Flat, fixed })
    }

    /// Makes `cpd` the distribution of `v`, whatever the data.
    pub(super) fn fix(&mut self, template: &Network, v: usize, cpd: Cpd) {
        self.cells[template.cpd_index(v)].clear();
        self.fixed[template.cpd_index(v)] = Some(cpd);
    }

    pub(super) fn fixed(&self, template: &Network, v: usize) -> Option<&Cpd> {
        self.fixed[template.cpd_index(v)].as_ref()
    }

    /// The imaginary count of each cell of the table of `v`.
    pub(super) fn of(&self, template: &Network, v: usize) -> &[f64] {
        &self.cells[template.cpd_index(v)]
    }

    /// The log-likelihood of the imaginary cases under a network of the template's shape.
    pub(super) fn log_likelihood(&self, template: &Network, net: &Network) -> Result<f64, Error> {
        let mut total = 0.0;
        let mut is_counted = vec![false; self.cells.len()];
        for v in (0..net.len()).filter(|&v| net.gaussian(v).is_none()) {
            if std::mem::replace(&mut is_counted[template.cpd_index(v)], true) {
                continue;
            }
            for (&count, probability) in self.of(template, v).iter().zip(probabilities(net, v)?) {
                if count > 0.0 {
                    total += count * probability.ln();
                }
            }
        }
        Ok(total)
    }
}

/// The table of a discrete variable, whatever the kind of its distribution.
pub(super) fn probabilities(net: &Network, v: usize) -> Result<Vec<f64>, Error> {
    match net.cpd(v).to_table() {
        Ok(table) => Ok(table.values().to_vec()),
        Err(fault) => Err(bn_net::Error::Table { variable: net.name(v).into(), fault }.into()),
    }
}

pub(super) fn is_uniform(probabilities: &[f64]) -> bool {
    probabilities.iter().all(|&probability| probability == probabilities[0])
}

/// Whether a Gaussian is the standard normal noise that stands in for unknown numbers.
pub(super) fn is_placeholder(gaussian: &Gaussian) -> bool {
    let n = gaussian.dimension();
    gaussian.regressions().iter().all(|each| {
        let is_identity = |(cell, &x): (usize, &f64)| x == f64::from(cell % (n + 1) == 0);
        each.intercept.iter().chain(&each.weights).all(|&x| x == 0.0)
            && each.covariance.iter().enumerate().all(is_identity)
    })
}
