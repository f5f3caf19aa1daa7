//! `<noisymax>` nodes.

use bn_net::{Absent, NoisyMax, TableError};

use super::Reader;
use super::node::Node;
use crate::Error;
use crate::assembler::Draft;
use crate::rows::error_kind;
use crate::xml::text::{numbers, spell, words};

impl<'a> Reader<'a> {
    pub(super) fn gate(&mut self, draft: &Draft<'a>, node: &Node<'a>) -> Result<(), Error> {
        let (source, id, counts) =
            (self.xml.source, node.id, self.net.state_counts(&draft.parents));
        let states = self.net.declared().states(draft.child).len();
        let ranks = self.ranks(node, &draft.parents)?;
        let mut listed = Vec::new();
        numbers(source, node.content, &mut listed)?;
        let listed = self.net.rules.table(&spell(id), states, &[ranks.len() + 1], listed).map_err(
            |fault| {
                let TableError::Row { row, fault } = fault else {
                    return self.table_error(node, fault);
                };
                let place = words(node.content).nth(row * states).unwrap_or(id);
                let error = source.error(place, format_args!("this effect on `{id}` {fault}"));
                error.of_kind(error_kind(fault))
            },
        )?;
        let row = |rank: usize| &listed.values()[rank * states..][..states];
        let mut end = 0;
        for (&parent, count) in draft.parents.iter().zip(&counts) {
            let parent = self.net.declared().name(parent);
            end += count;
            if row(end - 1)[..states - 1].iter().any(|&p| p > 0.0) {
                let place = words(node.content).nth((end - 1) * states).unwrap_or(id);
                let message = format!(
                    "the last state of `{parent}` in <strengths> is its inactive one, so its effect on `{id}` must be 0 ... 0 1"
                );
                return Err(source.error(place, message));
            }
        }
        let effects = Vec::from_iter(ranks.into_iter().chain([end]).flat_map(row).copied());
        let gate = NoisyMax::new(states, &counts, Absent::Last, effects)
            .map_err(|fault| self.table_error(node, fault))?;
        self.net.end_gate(draft, gate)
    }

    /// For each state of each parent in turn, the row of the parameters that holds its effect.
    fn ranks(&self, node: &Node<'a>, parents: &[usize]) -> Result<Vec<usize>, Error> {
        let counts = self.net.state_counts(parents);
        let strengths = Vec::from_iter(words(node.strengths.unwrap_or_default()));
        let (id, expected, found) = (node.id, counts.iter().sum::<usize>(), strengths.len());
        if found != expected {
            let message = format!(
                "`{id}` needs {expected} <strengths>, one for each state of each parent, but has {found}"
            );
            return Err(self.xml.source.error(node.strengths.unwrap_or(id), message));
        }
        let (mut ranks, mut start) = (vec![None; expected], 0);
        for (&parent, count) in parents.iter().zip(counts) {
            let parent = self.net.declared().name(parent);
            for (rank, word) in (start..).zip(&strengths[start..start + count]) {
                let state = word.parse::<usize>().ok().filter(|&state| state < count);
                if state.is_none_or(|state| ranks[start + state].replace(rank).is_some()) {
                    let message = format!(
                        "the strengths of `{parent}` must list each of 0 to {} once",
                        count - 1
                    );
                    return Err(self.xml.source.error(word, message));
                }
            }
            start += count;
        }
        Ok(ranks.into_iter().flatten().collect())
    }

    fn table_error(&self, node: &Node<'a>, fault: TableError) -> Error {
        self.xml
            .source
            .error(node.content, bn_net::Error::Table { variable: node.id.into(), fault })
    }
}
