//! One number of a diagram, and the diagram with that number changed.

use crate::api::analysis::{covaried, parameter_rows, parameters};
use crate::{Error, InfluenceDiagram, NetworkError, ParameterRow};

/// One number of an influence diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A probability in a table or a gate. The rest of its row varies in proportion. A variable
    /// that shares its table varies alone.
    Probability {
        /// Whose it is.
        variable: usize,
        /// The distribution that it is part of.
        row: ParameterRow,
        /// The state whose probability it is.
        state: usize,
    },
    /// A utility's value, before its weight.
    Utility {
        /// The place among the diagram's utilities.
        utility: usize,
        /// The place among its values.
        entry: usize,
    },
}

/// A parameter, with its value and its place in its table.
pub(super) struct Dial {
    pub(super) parameter: Parameter,
    pub(super) value: f64,
    entry: usize,
}

impl Dial {
    /// The probabilities of a variable. One that is 1 has no rest of the row to vary.
    pub(super) fn of_variable(diagram: &InfluenceDiagram, variable: usize) -> Vec<Self> {
        let net = diagram.network();
        let states = net.state_counts()[variable];
        let rows = parameters(net.cpd(variable)).chunks(states).zip(parameter_rows(net, variable));
        let mut dials = Vec::new();
        for (at, (values, row)) in rows.enumerate() {
            for (state, &value) in values.iter().enumerate().filter(|(_, value)| **value < 1.0) {
                let parameter = Parameter::Probability { variable, row, state };
                dials.push(Self { parameter, value, entry: at * states + state });
            }
        }
        dials
    }

    pub(super) fn of_utility(diagram: &InfluenceDiagram, utility: usize) -> Vec<Self> {
        let dial = |(entry, &value)| Self {
            parameter: Parameter::Utility { utility, entry },
            value,
            entry,
        };
        diagram.utilities()[utility].values.iter().enumerate().map(dial).collect()
    }

    /// The diagram with this parameter at `value`.
    pub(super) fn turned(
        &self,
        diagram: &InfluenceDiagram,
        value: f64,
    ) -> Result<InfluenceDiagram, Error> {
        let net = diagram.network();
        let mut copy = net.to_declarations();
        for own in 0..net.len() {
            match (diagram.observed(own), self.parameter) {
                (Some(observed), _) => copy.set_decision(own, observed)?,
                (None, Parameter::Probability { variable, .. }) if variable == own => {
                    let cpd = covaried(net.cpd(own), self.entry, value);
                    let fail =
                        |fault| NetworkError::Table { variable: net.name(own).into(), fault };
                    copy.cpd(own, net.parents(own), cpd.map_err(fail)?)?;
                }
                (None, _) => copy.cpd(own, net.parents(own), net.cpd(own).clone())?,
            }
        }
        for (at, mut own) in diagram.utilities().iter().cloned().enumerate() {
            if self.parameter == (Parameter::Utility { utility: at, entry: self.entry }) {
                own.values[self.entry] = value;
            }
            copy.utility(own)?;
        }
        Ok(copy.build_diagram()?)
    }
}
