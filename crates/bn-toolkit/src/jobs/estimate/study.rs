//! The table that an effect is estimated from, and the names of its states.

use bn_data::Reader;
use bn_data::table::{Table, Type, Values};
use bn_graph::{MixedGraph, Names};
use bn_learn::effect::{Contrast, Observations, Question, Refusal};

use super::{Asked, Error};
use crate::check::observed_nodes;
use crate::search::{self, learning_column, table_for};

/// A column for each of a graph's nodes. That of a node which was not measured is blank.
#[derive(Clone, Debug)]
pub struct Study {
    pub(super) observations: Observations,
    /// By node. A continuous one has none.
    pub(super) states: Vec<Vec<String>>,
    notes: Vec<bn_data::Note>,
}

impl Study {
    /// Reads the columns of the graph's observed nodes. Its own types hold where `types` has none.
    pub fn read(
        reader: Reader,
        types: Vec<(String, Type)>,
        graph: &MixedGraph,
    ) -> Result<Self, search::Error> {
        Self::new(&table_for(reader, types, &observed_nodes(graph))?.table, graph.names())
    }

    /// Matches the columns to `nodes` by name.
    pub fn new(table: &Table, nodes: &Names) -> Result<Self, search::Error> {
        if table.rows() == 0 {
            return Err(search::Error::Empty);
        }
        let blank = bn_learn::Column::Discrete(vec![bn_learn::BLANK; table.rows()]);
        let mut columns = vec![blank; nodes.len()];
        let mut states = vec![Vec::new(); nodes.len()];
        for column in table.columns() {
            let Some(node) = nodes.index_of(&column.name) else { continue };
            columns[node] = learning_column(&column.values);
            if let Values::Discrete { states: own, .. } = &column.values {
                states[node].clone_from(own);
            }
        }
        let weights = table.weights().map(<[f64]>::to_vec);
        let observations = Observations::new(nodes.clone(), columns, weights)?;
        Ok(Self { observations, states, notes: table.notes().to_vec() })
    }

    /// What was noticed in reading.
    pub fn notes(&self) -> &[bn_data::Note] {
        &self.notes
    }

    pub(super) fn name(&self, node: usize) -> &str {
        &self.observations.names()[node]
    }

    /// The question in numbers, and in words.
    pub(super) fn question(
        &self,
        treatment: usize,
        outcome: usize,
        asked: &Asked,
    ) -> Result<(Question, String), Error> {
        let contrast = self.contrast(treatment, asked)?;
        let change = match contrast {
            Contrast::PerUnit => format!("one unit more of {}", self.name(treatment)),
            Contrast::States { from, to } => {
                format!("{} against {}", self.setting(treatment, to), self.setting(treatment, from))
            }
        };
        let states = &self.states[outcome];
        let event = self.state(outcome, asked.event.as_deref())?;
        let numbers = states.iter().map(|state| state.parse().ok().filter(|x: &f64| x.is_finite()));
        let (scores, quantity) = match numbers.collect::<Option<Vec<f64>>>() {
            Some(numbers) if event.is_none() && !(1..=2).contains(&states.len()) => {
                (numbers, format!("the mean of {}", self.name(outcome)))
            }
            _ => {
                let event = event.unwrap_or(states.len() - 1);
                let scores = (0..states.len()).map(|state| f64::from(state == event)).collect();
                (scores, format!("P({})", self.setting(outcome, event as u8)))
            }
        };
        Ok((Question { treatment, outcome, contrast, scores }, format!("{change}, on {quantity}")))
    }

    /// By default, the last state against the first.
    fn contrast(&self, treatment: usize, asked: &Asked) -> Result<Contrast, Error> {
        let control = self.state(treatment, asked.control.as_deref())?;
        let treated = self.state(treatment, asked.treated.as_deref())?;
        let Some(last) = self.states[treatment].len().checked_sub(1) else {
            return Ok(Contrast::PerUnit);
        };
        let from = control.unwrap_or(if treated == Some(0) { last } else { 0 });
        let to = treated.unwrap_or(if from == last { 0 } else { last });
        if from == to {
            return Err(Error::OneState(self.setting(treatment, from as u8)));
        }
        Ok(Contrast::States { from: from as u8, to: to as u8 })
    }

    fn state(&self, node: usize, name: Option<&str>) -> Result<Option<usize>, Error> {
        let Some(name) = name else { return Ok(None) };
        let states = &self.states[node];
        let column = self.name(node).to_owned();
        let exact =
            states.iter().position(|state| bn_data::composed(state) == bn_data::composed(name));
        // Python writes `True` where a table of booleans has `true`.
        let is_truth = name == "True" || name == "False";
        let truth = states.iter().position(|state| is_truth && state.eq_ignore_ascii_case(name));
        match exact.or(truth) {
            Some(state) => Ok(Some(state)),
            None if states.is_empty() => Err(Error::Continuous(column)),
            None => Err(Error::NoState { column, state: name.into(), states: states.clone() }),
        }
    }

    fn setting(&self, node: usize, state: u8) -> String {
        format!("{} = {}", self.name(node), self.states[node][usize::from(state)])
    }

    /// A refusal, with the names of its states and what may help.
    pub(super) fn explain(&self, refusal: &Refusal, treatment: usize) -> String {
        match refusal {
            Refusal::NoOverlap { state, .. } => {
                format!("{refusal} with {}", self.setting(treatment, *state))
            }
            Refusal::SparseCell { states, .. } => {
                let settings = states.iter().map(|&(node, state)| self.setting(node, state));
                format!("{refusal} ({})", Vec::from_iter(settings).join(", "))
            }
            Refusal::Continuous(_) => {
                format!("{refusal}; cut it into bins or, for a front door, assume linear effects")
            }
            _ => refusal.to_string(),
        }
    }
}
