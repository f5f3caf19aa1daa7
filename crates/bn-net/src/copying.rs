//! Building a model from the parts of another.

use crate::{Builder, Error, InfluenceDiagram, Network, Variables};

impl Network {
    /// A builder that has all of this network, so that more can be added.
    pub fn to_builder(&self) -> Builder {
        let mut builder = self.to_declarations();
        builder.copy_definitions(self, |_| None).expect("the network is valid");
        builder
    }
}

impl InfluenceDiagram {
    /// A builder that has all of this diagram, so that more can be added.
    pub fn to_builder(&self) -> Builder {
        let mut builder = self.network().to_declarations();
        let observed = |variable| self.observed(variable);
        builder.copy_definitions(self.network(), observed).expect("the diagram is valid");
        for utility in self.utilities() {
            builder.utility(utility.clone()).expect("the diagram is valid");
        }
        builder
    }
}

impl Builder {
    /// Adds a variable with the states or the dimension of another model's `variable`, and all that
    /// is noted about it. Returns its index.
    pub fn declare_like(
        &mut self,
        name: &str,
        model: &Variables,
        variable: usize,
    ) -> Result<usize, Error> {
        model.check_variable(variable)?;
        let own = if model.is_discrete(variable) {
            self.declare(name, &Vec::from_iter(model.states(variable).iter()))?
        } else {
            self.declare_continuous(name, model.dimension(variable))?
        };
        if let Some(intervals) = model.intervals(variable) {
            self.set_intervals(own, intervals.clone())?;
        }
        if let Some(label) = model.label(variable) {
            self.set_label(own, label)?;
        }
        if let Some(position) = model.position(variable) {
            self.set_position(own, position)?;
        }
        if let Some(json) = model.extra(Some(variable)) {
            self.set_extra(Some(own), json)?;
        }
        Ok(own)
    }

    /// Takes what is noted about a model as a whole.
    pub(crate) fn copy_heading(&mut self, model: &Variables) {
        self.set_title(model.title().unwrap_or_default());
        if let Some(json) = model.extra(None) {
            self.set_extra(None, json).expect("no variable is named");
        }
    }

    /// Defines the variables of `network` as it does, but for those that `observed` calls decisions.
    pub(crate) fn copy_definitions<'a>(
        &mut self,
        network: &Network,
        observed: impl Fn(usize) -> Option<&'a [usize]>,
    ) -> Result<(), Error> {
        let mut owners = vec![None; network.cpds().len()];
        for variable in 0..network.len() {
            let parents = network.parents(variable);
            if let Some(observed) = observed(variable) {
                self.set_decision(variable, observed)?;
            } else if let Some(owner) = owners[network.cpd_index(variable)].replace(variable) {
                self.tie(variable, parents, owner)?;
            } else {
                self.cpd(variable, parents, network.cpd(variable).clone())?;
            }
        }
        Ok(())
    }
}
