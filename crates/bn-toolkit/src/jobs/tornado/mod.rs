//! A posterior probability at both ends of each parameter's range, as numbers and as a diagram.
//!
//! ```
//! use bn_toolkit::tornado::{Ranges, tornado};
//! use bn_toolkit::{Evidence, Network, pearl::Options};
//!
//! let mut net = Network::builder();
//! let rain = net.node("Rain", &["no", "yes"], &[], [0.75, 0.25])?;
//! let mut ranges = Ranges::default();
//! ranges.add("P(Rain=yes)=0.1..0.5")?;
//! let report = tornado(net.build()?, &Evidence::new(), rain, 1, &ranges, &Options::default())?;
//! assert!((report.tornado.swings[0].width - 0.4).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ranges;

use bn_draw::{Bar, Labelled};
use bn_net::{Evidence, Model, Network};
use bn_pearl::{Entry, Options, Query, Spread, Spreads, Strategy, Swing, Tornado};
use serde::ser::{Serialize, SerializeMap, Serializer};

pub use self::ranges::Ranges;
use crate::guess;
use crate::numbers::NumberFormat;
use crate::report::{all_findings, conditions, probability_name};
use crate::text::shown;

/// Why there is no tornado.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(
        "`{0}` is no range; give a share such as 20%, an amount up to 1 such as 0.05, or two probabilities such as 0.1..0.3"
    )]
    Range(String),
    #[error("there is no parameter `{name}`; {hint}")]
    Parameter { name: String, hint: String },
    #[error("`{0}` has no probabilities to vary")]
    NoParameters(String),
    #[error(transparent)]
    Network(#[from] bn_net::Error),
    #[error(transparent)]
    Inference(#[from] bn_pearl::Error),
}

/// It serialises as `probability` and `swings`, the widest first. Each has its `parameter` and
/// `value`, the `low` and `high` ends of its range, the posterior `at_low` and `at_high`, and `width`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TornadoReport {
    network: Network,
    evidence: Evidence,
    target: usize,
    state: usize,
    spreads: Spreads,
    /// The engine's own result.
    pub tornado: Tornado,
}

/// P(`target` = `state` | findings) over the `ranges`. A Markov network is refused, and an influence
/// diagram's best strategy is held fixed.
pub fn tornado(
    model: impl Into<Model>,
    evidence: &Evidence,
    target: usize,
    state: usize,
    ranges: &Ranges,
    options: &Options,
) -> Result<TornadoReport, Error> {
    let network = match model.into() {
        Model::Bayesian(net) => net,
        Model::Decision(diagram) => Strategy::best(&diagram, evidence, options)?.network()?,
        Model::Dynamic(_) => return Err(bn_pearl::Error::NoWindow.into()),
        Model::Markov(_) => {
            let question = "vary conditional probabilities".to_owned();
            return Err(bn_pearl::Error::Undirected { question }.into());
        }
    };
    let spreads = ranges.spreads(&network)?;
    let tornado = network
        .tornado(evidence, target, state, &spreads, options)
        .map_err(guess::explained(&network, evidence))?;
    Ok(TornadoReport { network, evidence: evidence.clone(), target, state, spreads, tornado })
}

impl TornadoReport {
    /// A parameter's name, as [`Ranges::add`] takes it.
    pub fn name(&self, swing: &Swing) -> String {
        let Entry { variable, row, state } = swing.entry;
        probability_name(&self.network, variable, row, state)
    }

    /// The one format of the posteriors of the `top` swings, in which their ends can be told apart.
    pub fn format(&self, top: usize) -> NumberFormat {
        let swings = self.tornado.swings.iter().take(top);
        // Most swings are far narrower than the first.
        let gap = self.tornado.swings.first().map_or(0.0, |widest| widest.width / 10.0);
        let ends = swings.flat_map(|swing| swing.posteriors).flatten();
        NumberFormat::showing(ends.chain([self.tornado.probability]), gap)
    }

    /// The diagram of the `top` widest swings, with the author's labels.
    pub fn figure(&self, top: usize) -> bn_draw::Tornado {
        let net = &self.network;
        let swings = &self.tornado.swings[..top.min(self.tornado.swings.len())];
        let format = self.format(top);
        let labelled = |value: f64| Labelled { value, text: format.text(value) };
        let range_format = NumberFormat::of(swings.iter().flat_map(|swing| swing.range));
        let equation =
            |v: usize, state: usize| format!("{} = {}", shown(net, v), &net.states(v)[state]);
        let mut bars = Vec::new();
        for swing in swings {
            let Entry { variable, row, state } = swing.entry;
            let given = conditions(net, variable, row, equation);
            bars.push(Bar {
                name: equation(variable, state),
                detail: if given.is_empty() { given } else { format!("given {given}") },
                range: swing.range.map(|end| range_format.text(end)),
                ends: swing.posteriors.map(|posterior| posterior.map(labelled)),
            });
        }
        bn_draw::Tornado {
            title: format!("Sensitivity of {}", equation(self.target, self.state)),
            subtitle: self.subtitle(swings),
            x_label: if self.evidence.is_empty() { "probability" } else { "posterior probability" }
                .into(),
            base: labelled(self.tornado.probability),
            bars,
        }
    }

    fn subtitle(&self, shown: &[Swing]) -> String {
        let mut text = String::new();
        if !self.evidence.is_empty() {
            text += &format!("Given {}. ", all_findings(&self.network, &self.evidence).join(", "));
        }
        let Spreads { all, variables, entries } = &self.spreads;
        let is_uniform = variables.is_empty() && entries.is_empty();
        text += &match all {
            _ if self.tornado.swings.is_empty() => {
                "No parameter moves it over these ranges.".into()
            }
            Some(Spread::Relative(share)) if is_uniform => {
                let percent = (share * 1e8).round() / 1e6;
                format!(
                    "Each probability moves alone, by {percent}% of itself or of its complement, whichever is less."
                )
            }
            Some(Spread::Absolute(reach)) if is_uniform => {
                format!("Each probability moves alone, by {reach}.")
            }
            _ => "Each probability moves alone, over its range.".into(),
        };
        if shown.len() < self.tornado.swings.len() {
            text +=
                &format!(" These are the widest {} of {}.", shown.len(), self.tornado.swings.len());
        }
        if shown.iter().any(|swing| swing.posteriors.contains(&None)) {
            text += " An end at which the findings are impossible has no bar.";
        }
        text
    }
}

impl Serialize for TornadoReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Named {
            parameter: String,
            value: f64,
            low: f64,
            high: f64,
            at_low: Option<f64>,
            at_high: Option<f64>,
            width: f64,
        }
        let swings = self.tornado.swings.iter().map(|swing| {
            let Swing { value, range: [low, high], posteriors: [at_low, at_high], width, .. } =
                *swing;
            Named { parameter: self.name(swing), value, low, high, at_low, at_high, width }
        });
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("probability", &self.tornado.probability)?;
        map.serialize_entry("swings", &Vec::from_iter(swings))?;
        map.end()
    }
}
