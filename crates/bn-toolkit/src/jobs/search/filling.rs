//! A graph for filling a table's blanks.

use bn_data::Reader;
use bn_data::table::{Table, Type, Typing, Values};
use bn_graph::{Edge, Measure};
use bn_learn::target::{Sample, search_without_cuts};
use bn_learn::{Names, Options, Pdag};

use super::{Error, Note, Prepared, learning_column};

/// A DAG in which no number has a discrete child. A fit then cuts none, so that a blank among
/// numbers is filled with a number. A column that a search leaves out is a node without edges.
pub fn graph_for_filling(
    reader: Reader,
    types: Vec<(String, Type)>,
    options: &Options<'_>,
) -> Result<(Pdag, Vec<Note>), Error> {
    let typing = Typing { types, only: None };
    let mut table = Table::read(reader, &typing)?;
    let prepared = Prepared::of_table(table.clone(), &typing.types, true)?;
    let rows = table.rows();
    table.retain_columns(|column| column.values.blanks() < rows);
    let names: Names = table.columns().iter().map(|column| &column.name).collect();

    let searched = prepared.data().names();
    let node = |name: &str| names.index_of(name).expect("a search has some of the columns");
    let columns = searched.iter().map(|name| learning_column(&table.columns()[node(name)].values));
    let sample = Sample::new(searched.clone(), columns.collect(), table.weights())?;
    let dag = search_without_cuts(&sample, options)?;
    let edges = dag.edges().map(|(a, b)| Edge::Directed(node(&searched[a]), node(&searched[b])));
    let mut graph = Pdag::new(names.clone(), &Vec::from_iter(edges)).expect("they are a DAG's");
    for (node, column) in table.columns().iter().enumerate() {
        let measure = match column.values {
            Values::Discrete { .. } => Measure::Discrete,
            Values::Continuous(_) => Measure::Continuous,
        };
        graph.set_measure(node, measure);
    }
    let mut notes = prepared.notes.clone();
    notes.retain(|note| matches!(note, Note::Table(_) | Note::Blank(_)));
    Ok((prepared.with_types(graph), notes))
}
