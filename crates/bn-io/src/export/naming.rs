//! The names and labels that a file gives to the nodes: the variables, and then the utilities.

use bn_net::{Names, split_slice};

use super::spelling::Spelling;
use super::{Change, Export};

impl<'n> Export<'n> {
    fn own_name(&self, node: usize) -> &'n str {
        let name = self.utility(node).map_or_else(|| self.net.name(node), |utility| &utility.name);
        match split_slice(name) {
            Some((without_slice, _)) if self.dynamic.is_some() => without_slice,
            _ => name,
        }
    }

    fn own_label(&self, node: usize) -> Option<&'n str> {
        let label = self
            .utility(node)
            .map_or_else(|| self.net.label(node), |utility| utility.label.as_deref());
        label.filter(|&label| label != self.own_name(node))
    }

    /// Fits every name and label to a format. The copies of a node in two slices get one name.
    pub(super) fn respell(&mut self, spelling: &Spelling) {
        let mut changes = Vec::new();
        let mut distinct = Names::new();
        let indices = Vec::from_iter(self.nodes().map(|node| distinct.intern(self.own_name(node))));
        let spelt = spelling.variables.apply(&distinct, |from, to| {
            changes.push(Change::RenamedVariable { from: from.into(), to: to.into() });
        });
        self.names = indices.into_iter().map(|index| spelt[index].to_owned()).collect();
        for v in 0..self.net.len() {
            let variable = self.own_name(v);
            self.states.push(spelling.states.apply(self.net.states(v), |from, to| {
                changes.push(Change::RenamedState {
                    variable: variable.into(),
                    from: from.into(),
                    to: to.into(),
                });
            }));
        }
        if let Some(title) = self.net.title() {
            let mended = spelling.labels.mend(title);
            if mended != title {
                changes.push(Change::Relabelled { variable: None });
            }
            self.title = Some(mended);
        }
        for node in self.nodes() {
            let name = self.own_name(node);
            let label = if let Some(label) = self.own_label(node) {
                let mended = spelling.labels.mend(label);
                if mended != label {
                    changes.push(Change::Relabelled { variable: Some(name.into()) });
                }
                Some(mended)
            } else if name != self.names[node] {
                // A name that had to change lives on as the label.
                Some(spelling.labels.mend(name))
            } else {
                None
            };
            self.labels.push(label);
        }
        self.changes.extend(changes);
    }
}

/// Makes names for the nodes that a format needs besides the model's own.
pub(super) struct FreshNames(Names);

impl FreshNames {
    pub(super) fn besides(taken: &[String]) -> Self {
        Self(taken.iter().cloned().collect())
    }

    pub(super) fn like(&mut self, mut name: String) -> String {
        while self.0.index_of(&name).is_some() {
            name.push('_');
        }
        self.0.intern(&name);
        name
    }
}
