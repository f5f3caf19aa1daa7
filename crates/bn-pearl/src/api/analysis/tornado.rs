//! One posterior probability at both ends of each parameter's range.
//!
//! P(state, findings) and P(findings) are both linear in one row of one table or gate, so their
//! derivatives give the posterior anywhere in the range (Coupé and van der Gaag 2002). A row that
//! several variables share enters to a higher power, and each of its ends takes a query.

use super::about;
use super::parameters::{covaried, is_ranked, parameter_rows, parameters, row_values};
use super::sensitivity::{Gradients, along_row};
use crate::api::query_unexplained;
use crate::plan::difference;
use crate::{Error, Evidence, Model, Network, NetworkError, Options, ParameterRow, Query};

/// How far a probability is moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// Each way by this share of the probability or, above one half, of its complement. So a yes
    /// and its no have the same range.
    Relative(f64),
    /// Each way by this much.
    Absolute(f64),
    /// To these two values, the lower first.
    Between(f64, f64),
}

/// One probability in a table or a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Whose it is. Variables that are tied share it.
    pub variable: usize,
    /// The distribution that it is part of.
    pub row: ParameterRow,
    /// The state whose probability it is.
    pub state: usize,
}

/// Which probabilities are moved, and how far. The most specific spread holds.
///
/// A probability of 0 or 1 states a rule, and moves only if it is among the `entries`. Of two
/// probabilities that make up a row, only the smaller is moved, since the other follows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spreads {
    /// That of every probability.
    pub all: Option<Spread>,
    /// Those of all the probabilities of some variables.
    pub variables: Vec<(usize, Spread)>,
    /// Those of single probabilities.
    pub entries: Vec<(Entry, Spread)>,
}

/// A posterior probability as each parameter moves by itself, with the rest of its row in proportion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tornado {
    /// The posterior with every parameter as it is.
    pub probability: f64,
    /// The widest first. A parameter without effect has none, unless it was named by itself.
    pub swings: Vec<Swing>,
}

/// What one parameter's range does to the posterior.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Swing {
    /// The parameter.
    pub entry: Entry,
    /// Its value.
    pub value: f64,
    /// The low and the high end of its range.
    pub range: [f64; 2],
    /// The posterior at each end, or none if the findings are impossible there.
    pub posteriors: [Option<f64>; 2],
    /// The length of the shortest interval that holds those and the present posterior.
    pub width: f64,
}

impl Spread {
    fn ends(self, value: f64) -> [f64; 2] {
        let reach = match self {
            Self::Relative(share) => share * value.min(1.0 - value),
            Self::Absolute(reach) => reach,
            Self::Between(low, high) => return [low, high],
        };
        [(value - reach).max(0.0), (value + reach).min(1.0)]
    }

    /// Whether it moves a probability, and its own numbers make sense for one.
    pub fn is_valid(self) -> bool {
        match self {
            Self::Relative(share) => share > 0.0 && share.is_finite(),
            Self::Absolute(reach) => reach > 0.0 && reach <= 1.0,
            Self::Between(low, high) => 0.0 <= low && low < high && high <= 1.0,
        }
    }
}

impl Entry {
    /// Each probability in a variable's table or gate, in order. Other kinds of node have none.
    pub fn all(net: &Network, variable: usize) -> impl Iterator<Item = Self> {
        let states = net.state_counts()[variable];
        let rows = parameters(net.cpd(variable)).len() / states.max(1);
        let of_row = move |row| (0..states).map(move |state| Self { variable, row, state });
        parameter_rows(net, variable).take(rows).flat_map(of_row)
    }
}

impl Spreads {
    fn check(&self, net: &Network) -> Result<(), Error> {
        let of_variables = self.variables.iter().map(|&(_, spread)| spread);
        let of_entries = self.entries.iter().map(|&(_, spread)| spread);
        if !self.all.into_iter().chain(of_variables).chain(of_entries).all(Spread::is_valid) {
            return Err(Error::Setting("a range must have some width, and lie within 0 and 1"));
        }
        if let Some(&(variable, _)) = self.variables.iter().find(|own| own.0 >= net.len()) {
            return Err(Error::Target(variable));
        }
        for (entry, _) in &self.entries {
            let values = row_values(net, entry.variable, entry.row).unwrap_or_default();
            if entry.state >= values.len() {
                return Err(Error::Setting("a range is given for a parameter that does not exist"));
            } else if values[entry.state] == 1.0 && values.len() != 2 {
                return Err(Error::Setting(
                    "a probability of 1 leaves no proportions for the rest of its row; give the range to the state that would gain",
                ));
            }
        }
        Ok(())
    }

    /// The probabilities of `owner`'s distribution that are to move.
    fn moves(&self, net: &Network, owner: usize) -> Vec<Move> {
        let is_shared = |variable| net.cpd_index(variable) == net.cpd_index(owner);
        let of_variable = self.variables.iter().rfind(|own| is_shared(own.0));
        let general = of_variable.map(|own| own.1).or(self.all);
        let mut moves: Vec<Move> = Vec::new();
        for &(entry, spread) in self.entries.iter().filter(|own| is_shared(own.0.variable)) {
            let row = parameter_rows(net, entry.variable).position(|row| row == entry.row);
            let row = row.expect("the entry has been checked");
            moves.retain(|earlier| (earlier.row, earlier.entry.state) != (row, entry.state));
            moves.push(Move { entry, row, spread, is_named: true });
        }
        let Some(spread) = general else { return moves };
        let named = moves.len();
        let rows = parameters(net.cpd(owner)).chunks(net.state_counts()[owner]);
        for (index, (values, row)) in rows.zip(parameter_rows(net, owner)).enumerate() {
            let is_pair = values.iter().filter(|&&value| value > 0.0).count() == 2;
            for state in (0..values.len()).filter(|&state| is_ranked(values, state)) {
                let is_covered = moves[..named].iter().any(|own| {
                    let is_twin = is_pair && values[own.entry.state] > 0.0;
                    own.row == index && (own.entry.state == state || is_twin)
                });
                if !is_covered {
                    let entry = Entry { variable: owner, row, state };
                    moves.push(Move { entry, row: index, spread, is_named: false });
                }
            }
        }
        moves
    }
}

struct Move {
    entry: Entry,
    /// The place of its row in its distribution.
    row: usize,
    spread: Spread,
    is_named: bool,
}

pub(crate) fn tornado(
    model: &Model,
    evidence: &Evidence,
    target: usize,
    state: usize,
    spreads: &Spreads,
    options: &Options,
) -> Result<Tornado, Error> {
    let gradients = Gradients::new(model, evidence, target, state, options)?;
    let net = &gradients.net;
    spreads.check(net)?;
    let mut sharers = vec![Vec::new(); net.cpds().len()];
    for variable in net.discrete() {
        sharers[net.cpd_index(variable)].push(variable);
    }
    sharers.retain(|variables| !variables.is_empty());
    sharers.sort_unstable();
    let study = Study { gradients: &gradients, evidence, target, state, options };
    let mut groups = Vec::new();
    let mut queries = 0;
    for variables in &sharers {
        let mut moves = spreads.moves(net, variables[0]);
        let is_tied = variables.len() > 1;
        if gradients.slopes[net.cpd_index(variables[0])].is_empty() {
            moves.retain(|own| own.is_named);
        }
        if is_tied {
            queries += 2 * moves.len();
        }
        groups.push((moves, is_tied));
    }
    study.afford(queries)?;
    let mut swings = Vec::new();
    for (moves, is_tied) in groups {
        for own in moves {
            let swing = study.swing(&own, is_tied)?;
            if swing.width > 0.0 || own.is_named {
                swings.push(swing);
            }
        }
    }
    swings.sort_by(|a, b| b.width.total_cmp(&a.width));
    Ok(Tornado { probability: gradients.probability, swings })
}

struct Study<'a> {
    gradients: &'a Gradients,
    evidence: &'a Evidence,
    target: usize,
    state: usize,
    options: &'a Options,
}

impl Study<'_> {
    fn afford(&self, queries: usize) -> Result<(), Error> {
        /// About what it takes to copy a variable into a new network, and to plan for it.
        const SECONDS_PER_VARIABLE: f64 = 2e-6;
        const SECONDS_PER_ENTRY: f64 = 2e-9;
        if queries == 0 {
            return Ok(());
        }
        let net = &self.gradients.net;
        let entries = net.estimate(self.evidence, &about(&[self.target], self.options))?.entries;
        let each = SECONDS_PER_VARIABLE * net.len() as f64 + SECONDS_PER_ENTRY * entries;
        if each * queries as f64 > self.options.patience.as_secs_f64() {
            return Err(Error::Setting(
                "each tied parameter takes two queries, and these would outlast the patience; raise it, or give ranges to fewer variables",
            ));
        }
        Ok(())
    }

    fn swing(&self, own: &Move, is_tied: bool) -> Result<Swing, Error> {
        let Gradients { net, probability, .. } = self.gradients;
        let Entry { variable, state, .. } = own.entry;
        let value = parameters(net.cpd(variable))[own.row * net.state_counts()[variable] + state];
        let range = own.spread.ends(value);
        let mut posteriors = [None; 2];
        for (posterior, end) in posteriors.iter_mut().zip(range) {
            let quick = if is_tied { None } else { self.by_derivatives(own, end) };
            *posterior = if quick.is_some() { quick } else { self.by_query(own, end)? };
        }
        let reached = posteriors.iter().flatten().copied();
        let highest = reached.clone().fold(*probability, f64::max);
        let width = difference(highest, reached.fold(*probability, f64::min));
        Ok(Swing { entry: own.entry, value, range, posteriors, width })
    }

    /// The posterior with the parameter at `end`, unless the derivatives cannot give its digits.
    fn by_derivatives(&self, own: &Move, end: f64) -> Option<f64> {
        /// What is left of the findings' probability is a difference, which below this has lost
        /// four digits or more.
        const LEAST_LIKELIHOOD: f64 = 1e-4;
        let Gradients { net, probability, slopes, likelihood_slopes } = self.gradients;
        let Entry { variable, state, .. } = own.entry;
        let states = net.state_counts()[variable];
        let row = own.row * states..(own.row + 1) * states;
        let values = &parameters(net.cpd(variable))[row.clone()];
        let index = net.cpd_index(variable);
        let slope = along_row(values, slopes[index].get(row.clone())?, state)?;
        let likelihood_slope = along_row(values, &likelihood_slopes[index][row], state)?;
        let step = end - values[state];
        let likelihood = 1.0 + likelihood_slope * step;
        let posterior = difference(*probability, -slope * step / likelihood);
        (likelihood >= LEAST_LIKELIHOOD).then_some(posterior.clamp(0.0, 1.0))
    }

    fn by_query(&self, own: &Move, end: f64) -> Result<Option<f64>, Error> {
        let net = &self.gradients.net;
        let Entry { variable, state, .. } = own.entry;
        let moved =
            covaried(net.cpd(variable), own.row * net.state_counts()[variable] + state, end)
                .map_err(|fault| NetworkError::Table {
                    variable: net.name(variable).into(),
                    fault,
                })?;
        let mut copy = net.to_declarations();
        for other in 0..net.len() {
            let is_moved = net.cpd_index(other) == net.cpd_index(variable);
            let cpd = if is_moved { &moved } else { net.cpd(other) };
            copy.cpd(other, net.parents(other), cpd.clone())?;
        }
        let options = about(&[self.target], self.options);
        let beliefs = query_unexplained(&copy.build()?.into(), self.evidence, &options)?;
        Ok(beliefs.and_then(|beliefs| Some(beliefs.marginal(self.target)?[self.state])))
    }
}
