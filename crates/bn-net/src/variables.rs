//! The variables' states, and look-ups by name that the builder and the network share.

use bn_graph::Names;

use crate::Error;

/// Each variable's states. Variables with equal lists share one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateLists {
    pub(crate) lists: Vec<Names>,
    pub(crate) list_of: Vec<usize>,
    pub(crate) counts: Vec<usize>,
}

impl StateLists {
    #[inline]
    pub(crate) fn of(&self, variable: usize) -> &Names {
        &self.lists[self.list_of[variable]]
    }

    #[inline]
    pub(crate) fn find(&self, names: &Names, variable: usize, name: &str) -> Result<usize, Error> {
        check_variable(names, variable)?;
        let states = self.of(variable);
        if states.is_empty() {
            return Err(Error::Continuous { variable: names[variable].into() });
        }
        states.index_of(name).ok_or_else(|| Error::unknown_state(&names[variable], name, states))
    }
}

#[inline]
pub(crate) fn find_variable(names: &Names, name: &str) -> Result<usize, Error> {
    names.index_of(name).ok_or_else(|| Error::unknown_variable(name, names))
}

#[inline]
pub(crate) fn check_variable(names: &Names, index: usize) -> Result<(), Error> {
    let count = names.len();
    if index < count { Ok(()) } else { Err(Error::VariableOutOfRange { index, count }) }
}
