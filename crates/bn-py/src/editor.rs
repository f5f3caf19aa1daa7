//! A model that is being changed, and the labelled tables of any model.

use bn_toolkit::edit::{self, Merge};
use bn_toolkit::net::{Closed, Intervals, LabelledTable};
use bn_toolkit::show;
use pyo3::prelude::*;

use crate::fault::{Fault, Result};
use crate::network::Network;
use crate::work::run;

#[pyclass(module = "bnrs._core")]
pub(crate) struct Editor(edit::Editor);

/// The kind, each key with its states, the columns, and the rows back to back.
type Table = (&'static str, Vec<(String, Vec<String>)>, Vec<String>, Vec<f64>);

fn exported(table: LabelledTable) -> Table {
    let keys = table.keys.into_iter();
    let keys = keys.map(|key| (key.name, key.states.iter().map(Into::into).collect()));
    (table.kind.name(), keys.collect(), table.columns, table.values)
}

/// Each table that `names` ask for, with the name of its node.
#[pyfunction]
pub(crate) fn tables(network: &Network, names: Vec<String>) -> Result<Vec<(String, Table)>> {
    let report = show::tables(&network.model, &names)?;
    Ok(report.tables.into_iter().map(|node| (node.name, exported(node.table))).collect())
}

/// A state, weights for the states, or a value. With none, the parent's probabilities decide.
#[derive(FromPyObject)]
struct Keeping(Option<String>, Option<Vec<f64>>, Option<Vec<f64>>);

impl Editor {
    fn merge(&self, py: Python<'_>, parent: &str, keeping: Keeping) -> Result<Merge> {
        match keeping {
            Keeping(Some(state), None, None) => Ok(Merge::State(state)),
            Keeping(None, Some(weights), None) => Ok(Merge::Weights(weights)),
            Keeping(None, None, Some(value)) => Ok(Merge::Value(value)),
            Keeping(None, None, None) => run(py, |_| Ok(edit::by_probability(&self.0, parent)?)),
            _ => Err(Fault::value("give `keep` or `weights`, not both")),
        }
    }
}

/// Python's own class chains the calls, so the editor that an edit returns is dropped.
fn done<T>(result: std::result::Result<T, bn_toolkit::net::Error>) -> Result<()> {
    result?;
    Ok(())
}

#[pymethods]
impl Editor {
    #[new]
    fn new(network: Option<&Network>) -> Result<Self> {
        Ok(Self(network.map(|network| network.model.edit()).transpose()?.unwrap_or_default()))
    }

    fn build(&self) -> Result<Network> {
        Ok(Network::new(self.0.build_model()?))
    }

    fn table(&self, node: &str) -> Result<Table> {
        Ok(exported(self.0.table(node)?))
    }

    fn states(&self, node: &str) -> Result<Vec<String>> {
        Ok(self.0.states(node)?.iter().map(Into::into).collect())
    }

    fn set_table(&mut self, node: &str, values: Vec<f64>) -> Result<()> {
        done(self.0.set_table(node, values))
    }

    fn set_row(&mut self, node: &str, given: Vec<(String, String)>, row: Vec<f64>) -> Result<()> {
        let given = Vec::from_iter(given.iter().map(|(parent, state)| (&parent[..], &state[..])));
        done(self.0.set_row(node, &given, &row))
    }

    fn expand(&mut self, node: &str) -> Result<()> {
        done(self.0.expand(node))
    }

    fn set_weight(&mut self, utility: &str, weight: f64) -> Result<()> {
        done(self.0.set_weight(utility, weight))
    }

    fn add_node(&mut self, name: &str, states: Vec<String>) -> Result<()> {
        done(self.0.add_node(name, &states))
    }

    fn add_gaussian(&mut self, name: &str, mean: f64, variance: f64) -> Result<()> {
        done(self.0.add_gaussian(name, mean, variance))
    }

    fn add_decision(&mut self, name: &str, options: Vec<String>) -> Result<()> {
        done(self.0.add_decision(name, &options))
    }

    fn add_utility(&mut self, name: &str) -> Result<()> {
        done(self.0.add_utility(name))
    }

    fn remove_node(&mut self, py: Python<'_>, node: &str, keeping: Keeping) -> Result<()> {
        let merge = self.merge(py, node, keeping)?;
        done(self.0.remove_node(node, &merge))
    }

    fn add_edge(&mut self, parent: &str, child: &str) -> Result<()> {
        done(self.0.add_edge(parent, child))
    }

    fn remove_edge(
        &mut self,
        py: Python<'_>,
        parent: &str,
        child: &str,
        keeping: Keeping,
    ) -> Result<()> {
        let merge = self.merge(py, parent, keeping)?;
        done(self.0.remove_edge(parent, child, &merge))
    }

    fn add_state(&mut self, node: &str, state: &str, like: Option<&str>) -> Result<()> {
        done(self.0.add_state(node, state, like))
    }

    fn remove_state(&mut self, node: &str, state: &str, into: Option<&str>) -> Result<()> {
        done(self.0.remove_state(node, state, into))
    }

    fn set_intervals(&mut self, node: &str, bounds: Option<Vec<f64>>) -> Result<()> {
        let intervals = bounds.map(|bounds| Intervals::new(bounds, Closed::Low));
        done(self.0.set_intervals(node, intervals.transpose().map_err(Fault::value)?.as_ref()))
    }

    fn rename(&mut self, node: &str, name: &str) -> Result<()> {
        done(self.0.rename(node, name))
    }

    fn rename_state(&mut self, node: &str, state: &str, name: &str) -> Result<()> {
        done(self.0.rename_state(node, state, name))
    }

    fn set_label(&mut self, node: &str, text: &str) -> Result<()> {
        done(self.0.set_label(node, text))
    }

    fn set_position(&mut self, node: &str, x: f64, y: f64) -> Result<()> {
        done(self.0.set_position(node, [x, y]))
    }

    fn set_title(&mut self, text: &str) {
        self.0.set_title(text);
    }
}
