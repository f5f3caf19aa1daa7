//! The types that a graph gives to a table's columns.

use bn_data::composed;
use bn_data::table::{Table, TableError, Type};
use bn_graph::{Measure, Pdag};

/// The types that the user asked for, and then those of a graph.
pub(super) struct Declared {
    /// A column that is to be cut is first read as continuous.
    pub(super) types: Vec<(String, Type)>,
    cuts: Vec<(String, Vec<f64>)>,
}

impl Declared {
    /// `column_of` gives the heading of a node's column, if it has one.
    pub(super) fn new<'a>(
        mut types: Vec<(String, Type)>,
        graph: &Pdag,
        column_of: impl Fn(usize) -> Option<&'a str>,
    ) -> Self {
        let mut cuts = Vec::new();
        for (node, measure) in graph.roles().measures() {
            let Some(column) = column_of(node) else { continue };
            let heading = composed(column);
            if types.iter().any(|(name, _)| composed(name) == heading) {
                continue;
            }
            let is_discrete = *measure == Measure::Discrete;
            types
                .push((column.into(), if is_discrete { Type::Discrete } else { Type::Continuous }));
            if let Measure::Cut(points) = measure {
                cuts.push((column.to_owned(), points.as_slice().to_vec()));
            }
        }
        Self { types, cuts }
    }

    /// Cuts the table's columns at the graph's points. `heading_of` gives what a column was read as.
    pub(super) fn cut(
        &self,
        table: &mut Table,
        heading_of: impl Fn(&str) -> String,
    ) -> Result<(), TableError> {
        let names = Vec::from_iter(table.columns().iter().map(|column| column.name.clone()));
        for name in names {
            let heading = heading_of(&name);
            if let Some((_, points)) = self.cuts.iter().find(|(own, _)| *own == heading) {
                table.cut(&name, points)?;
            }
        }
        Ok(())
    }
}
