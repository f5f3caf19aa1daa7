//! From a typed table to a learned graph, or to the score of a given one.
//!
//! ```
//! use bn_toolkit::data::table::{Table, Typing};
//! use bn_toolkit::data::{ReadOptions, Reader};
//! use bn_toolkit::search::{Options, Prepared};
//!
//! let file = format!("rain,wet\n{}yes,no\nno,\n", "yes,yes\nno,no\n".repeat(20));
//! let reader = Reader::new(std::io::Cursor::new(file), &ReadOptions::default())?;
//! let prepared = Prepared::new(Table::read(reader, &Typing::default())?)?;
//! assert_eq!(prepared.data().rows(), 42);
//! assert!(prepared.learn(&Options::default())?.graph.has_undirected(0, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod digest;
mod filling;
mod found;
mod hidden;
mod messages;
mod parts;
mod redundant;
mod steps;
mod target;

use bn_data::Reader;
use bn_data::table::{Column, Table, TableError, Type, Typing, Values};
use bn_graph::{CutPoints, Measure};
pub use bn_learn::{Criterion, Method, Options};
use bn_learn::{Data, Names, Pdag};
pub use digest::Digest;
pub use filling::graph_for_filling;
pub use found::{Found, Scored};
pub use hidden::FoundPag;
pub use messages::{Error, Note};
pub use parts::Outline;
pub use target::{Choice, Relearned, Uncut};

use super::declared::Declared;

/// A table made ready for a search: all of its rows, and the columns that say something of their own.
#[derive(Clone, Debug)]
pub struct Prepared {
    data: Data,
    notes: Vec<Note>,
    /// By column: the type that a fit has to be told of.
    measures: Vec<Option<Measure>>,
    /// Whether each row is a step beside the one before it.
    is_lagged: bool,
}

impl Prepared {
    /// Reads and types a table. Given the `nodes` of a graph, it reads only their columns.
    pub fn read(
        reader: Reader,
        types: Vec<(String, Type)>,
        nodes: Option<&Names>,
    ) -> Result<Self, Error> {
        Self::read_for(reader, types, nodes.map(without_edges).as_ref())
    }

    /// [`read`](Self::read) for a `graph`, whose own types hold where `types` has none.
    pub fn read_for(
        reader: Reader,
        types: Vec<(String, Type)>,
        graph: Option<&Pdag>,
    ) -> Result<Self, Error> {
        let Some(graph) = graph else {
            let typing = Typing { types, only: None };
            return Self::of_table(Table::read(reader, &typing)?, &typing.types, true);
        };
        let GraphTable { table, types, unscored } = table_for(reader, types, graph)?;
        let mut prepared = Self::of_table(table, &types, false)?;
        if !unscored.is_empty() {
            prepared.notes.insert(0, Note::Unscored(unscored));
        }
        Ok(prepared)
    }

    /// Leaves out the columns that are wholly blank, ids, or exact functions of others.
    pub fn new(table: Table) -> Result<Self, Error> {
        Self::of_table(table, &[], true)
    }

    /// `types` are those that were asked for. Unless it `may_choose` the columns, all must be scored.
    fn of_table(
        mut table: Table,
        types: &[(String, Type)],
        may_choose: bool,
    ) -> Result<Self, Error> {
        let is_asked_for = |name: &str| {
            let column = bn_net::split_slice(name).map_or(name, |(column, _)| column);
            types.iter().any(|(asked, _)| asked == name || asked == column)
        };
        let mut notes = Vec::from_iter(table.notes().iter().cloned().map(Note::Table));
        if table.rows() == 0 {
            return Err(Error::Empty);
        } else if table.rows() == 1 {
            return Err(Error::OneRow);
        }
        let is_blank = |column: &&Column| column.values.blanks() == table.rows();
        let blank = table.columns().iter().filter(is_blank).map(|column| &column.name);
        let mut left_out =
            Vec::from_iter(blank.map(|name| (name.clone(), Note::Blank(name.clone()))));
        if may_choose {
            left_out.extend(redundant::find(&table, is_asked_for));
        }
        // Among categories alone, a copy is a node like any other: an exact table of its original.
        let has_numbers =
            table.columns().iter().any(|own| matches!(own.values, Values::Continuous(_)));
        for redundant::Copied { name, of } in redundant::copies(&table, is_asked_for) {
            if may_choose && has_numbers && !is_asked_for(&name) {
                left_out.push((name.clone(), Note::Copy { name, of }));
            } else {
                notes.push(Note::Duplicate(of, name));
            }
        }
        leave_out(&mut table, left_out, &mut notes);

        let mut data = data_of(&table)?;
        loop {
            let groups = data.linear_functions();
            let Some(first) = groups.first() else { break };
            if !may_choose {
                let names = first.iter().map(|&v| data.names()[v].to_owned());
                return Err(bn_learn::Error::Collinear(names.collect()).into());
            }
            let functions = redundant::derived(&table, &groups, is_asked_for);
            leave_out(&mut table, functions, &mut notes);
            data = data_of(&table)?;
        }

        let mut measures = Vec::new();
        let is_mixed = data.is_mixed();
        for (v, column) in table.columns().iter().enumerate() {
            let is_needed = is_mixed || is_asked_for(&column.name);
            if data.is_constant(v) {
                notes.push(Note::Constant(column.name.clone()));
            }
            measures.push(measure(&table, column, data.is_constant(v), is_needed));
        }
        Ok(Self { data, notes, measures, is_lagged: false })
    }

    /// `graph`, with the types and cut points of the columns that it has.
    pub fn with_types(&self, mut graph: Pdag) -> Pdag {
        for (name, measure) in self.data.names().iter().zip(&self.measures) {
            if let (Some(node), Some(measure)) = (graph.names().index_of(name), measure) {
                graph.set_measure(node, measure.clone());
            }
        }
        graph
    }

    /// The rows and columns that are used.
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// What was left out, merged or noticed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The score of the best DAG that `graph` stands for. Its nodes are matched to columns by name.
    pub fn score(&self, graph: &Pdag, criterion: Criterion) -> Result<Scored, Error> {
        let dag = bn_structure::extend(graph).map_err(|conflict| Error::NoDag(conflict.into()))?;
        let names = self.data.names();
        if let Some(node) = graph.names().iter().find(|node| names.index_of(node).is_none()) {
            return Err(Error::NoValues(node.into()));
        }
        Ok(Scored::new(
            bn_learn::score_class(&self.data, graph, &dag, criterion)?,
            criterion,
            &self.data,
        ))
    }
}

/// The columns of a graph's nodes.
pub(crate) struct GraphTable {
    pub(crate) table: Table,
    /// Those that the user or the graph asked for.
    types: Vec<(String, Type)>,
    /// The columns that are no nodes.
    unscored: Vec<String>,
}

pub(crate) fn table_for(
    mut reader: Reader,
    types: Vec<(String, Type)>,
    graph: &Pdag,
) -> Result<GraphTable, Error> {
    let nodes = graph.names();
    reader.spell_like(nodes.iter());
    let header = reader.header();
    if let Some(node) = nodes.iter().find(|&node| !header.iter().any(|name| name == node)) {
        return Err(TableError::NoColumn(node.into()).into());
    }
    let design = reader.design().map_err(TableError::from)?;
    let mut unscored = Vec::new();
    for (at, name) in header.iter().enumerate() {
        let is_variable = !name.is_empty() && design.columns().all(|column| column != at);
        if is_variable && nodes.index_of(name).is_none() {
            unscored.push(name.clone());
        }
    }
    let declared = Declared::new(types, graph, |node| Some(&nodes[node]));
    let only = Some(nodes.iter().map(String::from).collect());
    let mut table = Table::read(reader, &Typing { types: declared.types.clone(), only })?;
    declared.cut(&mut table, str::to_owned)?;
    Ok(GraphTable { table, types: declared.types, unscored })
}

fn without_edges(nodes: &Names) -> Pdag {
    Pdag::new(nodes.clone(), &[]).expect("no edge can be faulty")
}

fn leave_out(table: &mut Table, columns: Vec<(String, Note)>, notes: &mut Vec<Note>) {
    let names: Names = columns.iter().map(|(name, _)| name).collect();
    table.retain_columns(|column| names.index_of(&column.name).is_none());
    notes.retain(|note| match note {
        Note::Table(bn_data::Note::RowNumbers(name)) => names.index_of(name).is_none(),
        _ => true,
    });
    notes.extend(columns.into_iter().map(|(_, note)| note));
}

pub(crate) fn learning_column(values: &Values) -> bn_learn::Column {
    match values {
        Values::Discrete { codes, .. } => bn_learn::Column::Discrete(codes.clone()),
        Values::Continuous(numbers) => bn_learn::Column::Continuous(numbers.clone()),
    }
}

fn data_of(table: &Table) -> Result<Data, Error> {
    let mut columns = Vec::new();
    let mut forced = Vec::new();
    for Column { name, values } in table.columns() {
        columns.push(learning_column(values));
        let is_forced = table.forced(name).unwrap_or_default();
        forced.push(Vec::from_iter((0..is_forced.len()).filter(|&row| is_forced[row])));
    }
    let mut data = Data::new(table.columns().iter().map(|column| &column.name).collect(), columns)?;
    if forced.iter().any(|rows| !rows.is_empty()) {
        data = data.with_experiments(forced)?;
    }
    if let Some(weights) = table.weights() {
        data = data.with_weights(weights.to_vec())?;
    }
    Ok(data)
}

/// What a graph should say of a column. Unless it `is_needed`, a type that any of the table's rows
/// would show again goes unsaid.
fn measure(table: &Table, column: &Column, is_constant: bool, is_needed: bool) -> Option<Measure> {
    if let Some(points) = table.cuts(&column.name) {
        return CutPoints::new(points.to_vec()).map(Measure::Cut);
    }
    match &column.values {
        Values::Discrete { .. } => is_needed.then_some(Measure::Discrete),
        // It has one state, and no variance to fit.
        Values::Continuous(_) if is_constant => Some(Measure::Discrete),
        Values::Continuous(numbers) => {
            let are_whole = numbers.iter().all(|x| x.is_nan() || x.fract() == 0.0);
            (is_needed || are_whole).then_some(Measure::Continuous)
        }
    }
}
