//! The network in which an experiment's rows were drawn.

use bn_net::{Cases, Gaussian, Network, Regression};

use super::Error;
use super::rows::{Block, Held};
use super::scatter::Scatter;

/// `net`, in which the `forced` variables have no parents. Such a variable is uniform, or is spread
/// as its values in `held` are. That matters only where its cell is blank.
pub(super) fn mutilated(net: &Network, forced: &[usize], held: &Held) -> Result<Network, Error> {
    let mut cut_off = net.to_declarations();
    for v in 0..net.len() {
        if !forced.contains(&v) {
            cut_off.cpd(v, net.parents(v), net.cpd(v).clone())?;
        } else if net.is_discrete(v) {
            cut_off.weights(v, &[], vec![1.0; net.state_counts()[v]])?;
        } else {
            let gaussian = Gaussian::new(&[], &[], [spread(net, v, held)]);
            let fault = |fault| bn_net::Error::Gaussian { variable: net.name(v).into(), fault };
            cut_off.cpd(v, &[], gaussian.map_err(fault)?)?;
        }
    }
    Ok(cut_off.build()?)
}

/// The mean and covariance of the values that `v` has, or else those of a standard normal.
fn spread(net: &Network, v: usize, held: &Held) -> Regression {
    let n = net.dimension(v);
    let own = held.scatter(net, v);
    own.regress(n)
        .unwrap_or_else(|_| Regression { intercept: own.mean().to_vec(), ..standard_normal(n) })
}

pub(super) fn standard_normal(n: usize) -> Regression {
    let covariance = (0..n * n).map(|cell| f64::from(cell % (n + 1) == 0)).collect();
    Regression { intercept: vec![0.0; n], weights: Vec::new(), covariance }
}

/// What the cells of the `forced` variables add to the log-likelihood of `cases` under a
/// [`mutilated`] network. It is no part of the fit.
pub(super) fn forced_log_likelihood(net: &Network, forced: &[usize], cases: &Cases<'_>) -> f64 {
    let columns = Block::new(net, cases);
    let mut total = 0.0;
    for &v in forced {
        for row in (0..cases.len()).filter(|&row| !columns.is_blank(v, row)) {
            total += match net.gaussian(v).zip(columns.value(v, row)) {
                Some((gaussian, value)) => gaussian.log_density(0, &[], value),
                None => -(net.state_counts()[v] as f64).ln(),
            };
        }
    }
    total
}

impl Held {
    /// The moments of the values that a continuous variable has.
    pub(super) fn scatter(&self, net: &Network, v: usize) -> Scatter {
        let mut own = Scatter::new(net.dimension(v));
        for cases in self.blocks() {
            Block::new(net, &cases).add_values(v, &mut own);
        }
        own
    }
}
