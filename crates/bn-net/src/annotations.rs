//! What a network carries for people and their tools. None of it changes a probability.

use std::collections::BTreeMap;

use crate::variables::check_variable;
use crate::{Builder, Error, Network};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Annotations {
    title: Option<String>,
    labels: BTreeMap<usize, String>,
    positions: BTreeMap<usize, [f64; 2]>,
    extras: BTreeMap<Option<usize>, String>,
}

impl Builder {
    /// Gives the network a title. An empty one counts as none.
    pub fn set_title(&mut self, text: impl Into<String>) {
        self.annotations.title = Some(text.into()).filter(|text| !text.is_empty());
    }

    /// Gives `variable` a text to display in place of its name. Labels may repeat. One that is
    /// empty, or is the name itself, counts as none.
    pub fn set_label(&mut self, variable: usize, text: impl Into<String>) -> Result<(), Error> {
        check_variable(self.names(), variable)?;
        let text = text.into();
        if text.is_empty() || text == self.names()[variable] {
            self.annotations.labels.remove(&variable);
        } else {
            self.annotations.labels.insert(variable, text);
        }
        Ok(())
    }

    /// Places the centre of `variable` in a drawing at the finite `[x, y]`, y growing downwards.
    pub fn set_position(&mut self, variable: usize, position: [f64; 2]) -> Result<(), Error> {
        check_variable(self.names(), variable)?;
        if !position.iter().all(|x| x.is_finite()) {
            return Err(Error::Position { variable: self.names()[variable].into() });
        }
        self.annotations.positions.insert(variable, position);
        Ok(())
    }

    /// Attaches JSON text of your own to a variable or, with `None`, to the network.
    pub fn set_extra(
        &mut self,
        variable: Option<usize>,
        json: impl Into<String>,
    ) -> Result<(), Error> {
        variable.map_or(Ok(()), |variable| check_variable(self.names(), variable))?;
        self.annotations.extras.insert(variable, json.into());
        Ok(())
    }
}

impl Network {
    /// The network's title.
    pub fn title(&self) -> Option<&str> {
        self.0.annotations.title.as_deref()
    }

    /// The text to display for `variable`, if it differs from the name.
    pub fn label(&self, variable: usize) -> Option<&str> {
        self.0.annotations.labels.get(&variable).map(String::as_str)
    }

    /// The centre of `variable` in a drawing, as `[x, y]` with y growing downwards.
    pub fn position(&self, variable: usize) -> Option<[f64; 2]> {
        self.0.annotations.positions.get(&variable).copied()
    }

    /// The JSON text attached to a variable or, with `None`, to the network.
    pub fn extra(&self, variable: Option<usize>) -> Option<&str> {
        self.0.annotations.extras.get(&variable).map(String::as_str)
    }
}
