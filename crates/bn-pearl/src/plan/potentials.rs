//! The network and the likelihood findings as plain tables.

use std::borrow::Cow;

use bn_cpd::{Discrete, NoisyMax, TableError};
use smallvec::{SmallVec, smallvec};

use crate::request::{Goal, Request, Role};
use crate::{Cpd, Error, NetworkError, Table};

/// A table over some variables, the last of which changes fastest.
pub(super) struct Potential<'n> {
    pub(super) scope: SmallVec<[u32; 4]>,
    pub(super) values: Cow<'n, [f64]>,
    pub(super) has_zeros: bool,
    /// Whether it is the distribution of its last variable given the others.
    pub(super) defines: bool,
    /// The variable that it belongs to, if its derivative is wanted.
    pub(super) owner: Option<u32>,
}

pub(super) struct Model<'n> {
    /// Parents first, and without the barren.
    pub(super) potentials: Vec<Potential<'n>>,
    /// The state counts of the variables that gates add after the network's own.
    pub(super) auxiliary: Vec<usize>,
}

impl<'n> Model<'n> {
    pub(super) fn new(request: &'n Request<'_>) -> Result<Self, Error> {
        let (net, relevant) = (request.net, request.relevant());
        let mut model = Self { potentials: Vec::with_capacity(net.len()), auxiliary: Vec::new() };
        let mut expanded = 0.0;
        for &variable in net.dag().topological_order().iter().filter(|&&v| relevant[v]) {
            let scope =
                request.parents(variable).iter().chain([&variable]).map(|&v| v as u32).collect();
            let start = model.potentials.len();
            match net.cpd(variable) {
                // Its one remaining state gets probability 1.
                _ if matches!(request.roles[variable], Role::Intervened(_)) => {
                    model.define(scope, vec![1.0; net.state_counts()[variable]]);
                }
                Cpd::Table(table) => {
                    let (values, has_zeros) = (table.values().into(), table.has_zeros());
                    model.potentials.push(Potential {
                        scope,
                        values,
                        has_zeros,
                        defines: true,
                        owner: None,
                    });
                }
                Cpd::NoisyMax(gate) if decomposes(request, variable, gate) => {
                    model.decompose(gate, &scope, net.len());
                }
                cpd => {
                    expanded += 8.0 * cpd.table_entries();
                    request.afford(expanded)?;
                    let table = cpd.to_table().map_err(|fault| match fault {
                        TableError::TooLarge => Error::TooLarge {
                            needed: expanded,
                            limit: 8 * Table::MAX_EXPANDED as u64,
                        },
                        fault => NetworkError::Table { variable: net.name(variable).into(), fault }
                            .into(),
                    })?;
                    model.define(scope, table.values().to_vec());
                }
            }
            if request.goal == Goal::Parameters && request.targets.binary_search(&variable).is_ok()
            {
                model.potentials[start..].iter_mut().for_each(|p| p.owner = Some(variable as u32));
            }
        }
        for (variable, weights) in &request.likelihoods {
            let (scope, has_zeros) = (smallvec![*variable as u32], weights.contains(&0.0));
            model.potentials.push(Potential {
                scope,
                values: weights.into(),
                has_zeros,
                defines: false,
                owner: (request.goal == Goal::Likelihoods).then_some(*variable as u32),
            });
        }
        Ok(model)
    }

    fn define(&mut self, scope: SmallVec<[u32; 4]>, values: Vec<f64>) {
        let has_zeros = values.contains(&0.0);
        self.potentials.push(Potential {
            scope,
            values: values.into(),
            has_zeros,
            defines: true,
            owner: None,
        });
    }

    /// Makes a gate a chain, each link the strongest grade so far (Heckerman 1993). Unlike the
    /// multiplicative factorisation it has no negative entries, so nothing cancels.
    fn decompose(&mut self, gate: &NoisyMax, family: &[u32], variables: usize) {
        let (states, last) = (gate.states(), family.len() - 1);
        let first = (variables + self.auxiliary.len()) as u32;
        self.auxiliary.extend(std::iter::repeat_n(states, last));
        let link = |i: usize| if i == last { family[last] } else { first + i as u32 };
        self.define(smallvec![link(0)], gate.leak().to_vec());
        for (i, cause) in gate.causes().enumerate() {
            let mut values = vec![0.0; states * cause.len()];
            for before in 0..states {
                for (at, &p) in cause.iter().enumerate() {
                    values[link_entry(gate, cause.len(), before, at)] += p;
                }
            }
            self.define(smallvec![link(i), family[i], link(i + 1)], values);
        }
    }
}

/// The entry of a link's table that the effect `at` of a cause adds to, after the grade `before`.
pub(crate) fn link_entry(gate: &NoisyMax, effects: usize, before: usize, at: usize) -> usize {
    let grade = at % gate.states();
    before * effects + at - grade + gate.stronger(before, grade)
}

fn decomposes(request: &Request<'_>, variable: usize, gate: &NoisyMax) -> bool {
    // The links are summed out, which brings the parents together anyway if they are maximised.
    let small = if request.goal == Goal::MostProbable { 65_536.0 } else { 64.0 };
    let least = |effects: &[f64]| effects.iter().copied().filter(|&p| p > 0.0).fold(1.0, f64::min);
    let could_underflow =
        || gate.causes().map(least).product::<f64>() * least(gate.leak()) < f64::MIN_POSITIVE;
    let is_read_whole = request.families && request.targets.binary_search(&variable).is_ok();
    request.goal == Goal::Parameters
        || !is_read_whole
            && (request.net.cpd(variable).table_entries() > small || could_underflow())
}
