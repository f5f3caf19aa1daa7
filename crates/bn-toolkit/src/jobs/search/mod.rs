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
//! assert_eq!(prepared.notes()[0].to_string(), "left out 1 row with blanks, and used the other 41");
//! assert!(prepared.learn(&Options::default())?.graph.has_undirected(0, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod found;
mod messages;
mod steps;

use std::collections::HashMap;

use bn_data::Reader;
use bn_data::table::{Column, Table, TableError, Type, Typing, Values};
pub use bn_learn::{Criterion, Method, Options};
use bn_learn::{Data, Names, Pdag};
pub use found::{Found, Scored};
pub use messages::{Error, Note};

/// A table made ready for a search: complete rows, with columns of one type.
#[derive(Clone, Debug)]
pub struct Prepared {
    data: Data,
    notes: Vec<Note>,
    /// Whether each row is a step beside the one before it.
    is_lagged: bool,
}

impl Prepared {
    /// Reads and types a table. Given the `nodes` of a graph, it reads only their columns.
    pub fn read(
        mut reader: Reader,
        types: Vec<(String, Type)>,
        nodes: Option<&Names>,
    ) -> Result<Self, Error> {
        reader.spell_like(nodes.into_iter().flat_map(Names::iter));
        let header: Names = reader.header().iter().filter(|name| !name.is_empty()).collect();
        let lacking = |all: &Names, some: &Names| {
            Vec::from_iter(
                some.iter().filter(|name| all.index_of(name).is_none()).map(String::from),
            )
        };
        if let Some(node) = nodes.and_then(|nodes| lacking(&header, nodes).into_iter().next()) {
            return Err(TableError::NoColumn(node).into());
        }
        let only = nodes.map(|nodes| nodes.iter().map(String::from).collect());
        let mut prepared = Self::new(Table::read(reader, &Typing { types, only })?)?;
        let others = nodes.map(|nodes| lacking(nodes, &header)).filter(|all| !all.is_empty());
        prepared.notes.splice(..0, others.map(Note::Unscored));
        Ok(prepared)
    }

    /// Leaves out wholly blank columns, and then rows with blanks.
    pub fn new(mut table: Table) -> Result<Self, Error> {
        let mut notes = Vec::from_iter(table.notes().iter().cloned().map(Note::Table));
        let all = table.rows();
        if all == 0 {
            return Err(Error::Empty);
        }
        let mut blankest = (0, String::new());
        table.retain_columns(|Column { name, values }| {
            let blanks = values.blanks();
            if blanks == all {
                notes.push(Note::Blank(name.clone()));
            } else if blanks > blankest.0 {
                blankest = (blanks, name.clone());
            }
            blanks < all
        });
        let is_discrete = is_discrete(table.columns())?;
        table.drop_incomplete_rows();
        let (used, (blanks, column)) = (table.rows(), blankest);
        match (all, used) {
            (1, _) => return Err(Error::OneRow),
            (_, ..2) => return Err(Error::Incomplete { rows: all, used, column, blanks }),
            _ if used < all => notes.push(Note::Incomplete { rows: all, used, column, blanks }),
            _ => {}
        }

        let names: Names = table.columns().iter().map(|column| &column.name).collect();
        let columns = table.into_columns().into_iter().map(|column| column.values);
        // A column of the other type is constant.
        let data = if is_discrete {
            let columns = Vec::from_iter(columns.map(|values| match values {
                Values::Discrete { codes, .. } => codes,
                Values::Continuous(_) => vec![0; used],
            }));
            let note = |[a, b]: [usize; 2]| Note::Duplicate(names[a].into(), names[b].into());
            notes.extend(duplicates(&columns).into_iter().map(note));
            Data::discrete(names, columns)?
        } else {
            let columns = columns.map(|values| match values {
                Values::Continuous(numbers) => numbers,
                Values::Discrete { .. } => vec![0.0; used],
            });
            Data::gaussian(names, columns.collect())?
        };
        let constant = data.names().iter().enumerate().filter(|&(v, _)| data.is_constant(v));
        notes.extend(constant.map(|(_, name)| Note::Constant(name.into())));
        Ok(Self { data, notes, is_lagged: false })
    }

    /// The rows and columns that are used.
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// What was left out, merged or noticed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The score of any DAG that `graph` stands for. Its nodes are matched to columns by name.
    pub fn score(&self, graph: &Pdag, criterion: Criterion) -> Result<Scored, Error> {
        let dag = bn_structure::extend(graph).map_err(|conflict| Error::NoDag(conflict.into()))?;
        let names = self.data.names();
        if let Some(node) = graph.names().iter().find(|node| names.index_of(node).is_none()) {
            return Err(Error::NoValues(node.into()));
        }
        Ok(Scored::new(bn_learn::score(&self.data, &dag, criterion)?, criterion, &self.data))
    }
}

/// Whether the columns that vary are discrete, if they agree.
fn is_discrete(columns: &[Column]) -> Result<bool, Error> {
    let (mut discrete, mut continuous) = (false, false);
    for column in columns {
        match &column.values {
            Values::Discrete { states, .. } => discrete |= states.len() > 1,
            Values::Continuous(numbers) => {
                let mut present = numbers.iter().filter(|x| !x.is_nan());
                continuous |= present.next().is_some_and(|first| present.any(|x| x != first));
            }
        }
    }
    if discrete && continuous {
        let typed = columns.iter().map(|column| (column.name.clone(), column.values.to_string()));
        return Err(Error::Mixed(typed.collect()));
    }
    Ok(!continuous)
}

/// Each varying column that repeats an earlier one, whatever its states are called, after that one.
fn duplicates(columns: &[Vec<u8>]) -> Vec<[usize; 2]> {
    // States are renumbered as they first occur.
    let pattern = |codes: &[u8]| {
        let (mut numbers, mut states) = ([None; 256], 0..=u8::MAX);
        let number = |&code: &u8| {
            *numbers[usize::from(code)].get_or_insert_with(|| states.next().unwrap_or_default())
        };
        Vec::from_iter(codes.iter().map(number))
    };
    // The first rows tell most columns apart.
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    for (v, codes) in columns.iter().enumerate() {
        if codes.iter().any(|&code| code != codes[0]) {
            alike.entry(pattern(&codes[..codes.len().min(1024)])).or_default().push(v);
        }
    }
    let mut firsts = HashMap::new();
    let suspects = alike.into_values().filter(|group| group.len() > 1).flatten();
    let pairs = suspects.map(|v| [*firsts.entry(pattern(&columns[v])).or_insert(v), v]);
    let mut pairs = Vec::from_iter(pairs.filter(|[first, v]| first != v));
    pairs.sort_unstable();
    pairs
}
