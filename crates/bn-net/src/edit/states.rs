//! Adding, removing and renaming a variable's states.

use bn_cpd::{Absent, Cpd, Discrete, NoisyMax, RowFault};

use super::reshape::Reshaping;
use super::structure::distinct;
use super::{Definition, Editor, Node, refusal};
use crate::{Error, Intervals};

impl Editor {
    /// Gives a state another name.
    pub fn rename_state(
        &mut self,
        node: &str,
        state: &str,
        name: &str,
    ) -> Result<&mut Self, Error> {
        self.change(self.in_every_slice(node)?, |_, own| {
            let mut states = Vec::from_iter(own.states.iter());
            states[own.state(state)?] = name;
            own.states = distinct(&own.name, &states)?;
            Ok(())
        })
    }

    /// Adds a last state, as yet with probability zero. The children's rows for it are copies of
    /// those for the state that it is `like`, by default the one before it.
    pub fn add_state(
        &mut self,
        node: &str,
        state: &str,
        like: Option<&str>,
    ) -> Result<&mut Self, Error> {
        let own = self.node(self.in_every_slice(node)?[0]);
        own.check_discrete()?;
        let count = own.states.len();
        let like = like.map_or(Ok(count - 1), |like| own.state(like))?;
        let names = Vec::from_iter(own.states.iter().chain([state]).map(String::from));
        let sources = Vec::from_iter((0..count).chain([like]));
        self.restate(node, &names, &sources, |row| [row, &[0.0]].concat())
    }

    /// Removes a state, and the children's rows for it. Its probability goes `into` another state
    /// or, by default, to all the others in proportion.
    ///
    /// A gate must be [expanded](Self::expand) first, unless the state goes into the next grade, or
    /// is the strongest and goes to all.
    pub fn remove_state(
        &mut self,
        node: &str,
        state: &str,
        into: Option<&str>,
    ) -> Result<&mut Self, Error> {
        let own = self.node(self.in_every_slice(node)?[0]);
        let gone = own.state(state)?;
        let heir = into.map(|into| own.state(into)).transpose()?;
        if heir == Some(gone) {
            return Err(refusal(format!("`{state}` cannot go into itself")));
        }
        for place in self.in_every_slice(node)? {
            if let Definition::Chance(Cpd::NoisyMax(gate)) = &self.node(place).definition
                && !stays_a_gate(gate, gone, heir)
            {
                return Err(refusal(format!(
                    "`{node}` is a gate, and would be none without `{state}`; expand it first, or let that state go into the next grade"
                )));
            }
        }
        let sources = Vec::from_iter((0..own.states.len()).filter(|&other| other != gone));
        let names = Vec::from_iter(sources.iter().map(|&other| own.states[other].to_owned()));
        let without = |row: &[f64]| {
            let mut row = row.to_vec();
            if let Some(heir) = heir {
                row[heir] += row[gone];
            }
            let freed = row.remove(gone);
            let left: f64 = row.iter().sum();
            if heir.is_none() && freed > 0.0 && left > 0.0 {
                for probability in &mut row {
                    *probability /= left;
                }
            }
            row
        };
        self.restate(node, &names, &sources, without).map_err(|error| match error {
            Error::Row { label, fault: RowFault::Zero, .. } => refusal(format!(
                "the row {label} is certain of `{state}`; say which state it is to go into"
            )),
            other => other,
        })
    }

    /// Says which intervals the states stand for, or with `None` that they stand for none.
    pub fn set_intervals(
        &mut self,
        node: &str,
        intervals: Option<&Intervals>,
    ) -> Result<&mut Self, Error> {
        self.change(self.in_every_slice(node)?, |_, own| {
            own.check_discrete()?;
            let states = own.states.len();
            if let Some(intervals) =
                intervals.map(Intervals::count).filter(|&count| count != states)
            {
                return Err(Error::IntervalCount { variable: own.name.clone(), states, intervals });
            }
            own.notes.intervals = intervals.cloned();
            Ok(())
        })
    }

    /// Gives a variable the states `names`. `own_row` makes each of its rows from the old one, and
    /// `sources` has the old state whose rows each state gets in the children.
    fn restate(
        &mut self,
        node: &str,
        names: &[String],
        sources: &[usize],
        own_row: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Result<&mut Self, Error> {
        let copies = self.in_every_slice(node)?;
        let states = distinct(node, names)?;
        let mut changes = self.families_of(&copies);
        for (place, own) in &mut changes {
            // A transition is both the variable and its child.
            if copies.contains(place) {
                self.restate_own(own, names, &own_row)?;
                own.states = states.clone();
            }
            let mut shape = self.shape(own);
            for &parent in &copies {
                if own.parents.contains(&parent) {
                    let axis = self.axis(own, parent);
                    Reshaping::new_states(shape.clone(), axis, sources).apply(own)?;
                    shape[axis] = sources.len();
                }
            }
        }
        Ok(self.keep(changes))
    }

    fn restate_own(
        &self,
        own: &mut Node,
        names: &[String],
        own_row: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Result<(), Error> {
        if own.notes.intervals.is_some() {
            return Err(refusal(format!(
                "the states of `{}` stand for intervals; clear those first, and set them again afterwards",
                own.name
            )));
        }
        if !matches!(own.definition, Definition::Decision) {
            let mut table = self.table_of(own)?;
            table.values = table.rows().flat_map(own_row).collect();
            table.columns = names.into();
            own.definition = own.with_numbers(&table)?;
        }
        Ok(())
    }
}

/// Whether taking a state from each cause's rows is the same as taking it from the gate's table.
fn stays_a_gate(gate: &NoisyMax, gone: usize, heir: Option<usize>) -> bool {
    let states = gate.states();
    let strongest = if gate.absent() == Absent::First { states - 1 } else { 0 };
    let is_impossible = gate.effects().chunks(states).all(|row| row[gone] == 0.0);
    let keeps_order = match heir {
        Some(heir) => heir.abs_diff(gone) == 1,
        None => gone == strongest || states <= 2,
    };
    is_impossible || keeps_order
}
