//! How large the tables of a whole report would be, known before any is made.

use bn_cpd::Cpd;
use bn_net::{Model, Network};

/// A page of about 100 MB, which a browser can still open.
pub(super) const MOST_CELLS: f64 = 5e6;

/// The numbers of all the tables, and the labels of their rows. A tied table counts each time.
pub(super) fn cells(model: &Model) -> f64 {
    let labelled = |values: usize, labels: usize| values as f64 * (labels + 1) as f64;
    let mut cells = 0.0;
    match model {
        Model::Bayesian(net) => cells += distributions(net),
        Model::Decision(diagram) => {
            cells += distributions(diagram.network());
            for utility in diagram.utilities() {
                cells += labelled(utility.values.len(), utility.parents.len());
            }
        }
        Model::Markov(net) => {
            for factor in net.factors() {
                cells += labelled(factor.values().len(), factor.scope().len());
            }
        }
        // A report is about a window.
        Model::Dynamic(_) => {}
    }
    cells
}

fn distributions(net: &Network) -> f64 {
    let mut cells = 0.0;
    for variable in 0..net.len() {
        let cpd = net.cpd(variable);
        let parents = cpd.parent_states().iter().map(|&states| states as f64);
        cells += match cpd {
            Cpd::Gaussian(_) => cpd.free_parameters() as f64,
            Cpd::NoisyMax(_) => parents.sum::<f64>() * (cpd.states() + 1) as f64,
            _ => (cpd.states() + parents.len()) as f64 * parents.product::<f64>(),
        };
    }
    cells
}
