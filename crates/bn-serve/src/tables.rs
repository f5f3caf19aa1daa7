//! A node's tables, as the page shows them.

use std::collections::HashMap;

use bn_toolkit::draw::Node;
use bn_toolkit::show::{self, NodeTable};
use serde_json::{Value, json};

use crate::Model;

/// The most numbers of one table that are sent. A browser takes too long to lay out more.
const MAX_CELLS: usize = 4000;

/// `nodes` are those of the model's picture, whose labels take the place of names.
pub(crate) fn of(model: &Model, nodes: &[Node], index: usize) -> Result<Value, String> {
    let node = nodes.get(index).ok_or("there is no such node")?;
    let report = show::tables(model, &[&node.name]).map_err(|error| error.to_string())?;
    let labels = HashMap::from_iter(
        nodes.iter().filter_map(|node| Some((&node.name, node.label.as_ref()?))),
    );
    Ok(report.tables.into_iter().map(|table| in_text(&labelled(table, &labels))).collect())
}

fn labelled(mut node: NodeTable, labels: &HashMap<&String, &String>) -> NodeTable {
    let keys = node.table.keys.iter_mut().map(|key| &mut key.name);
    for name in keys.chain(&mut node.parents).chain(&mut node.tied_to).chain([&mut node.name]) {
        if let Some(label) = labels.get(name) {
            name.clone_from(label);
        }
    }
    node
}

fn in_text(node: &NodeTable) -> Value {
    let table = &node.table;
    let formats = node.formats();
    let mut rows = Vec::new();
    for (row, values) in table.rows().enumerate().take(MAX_CELLS.div_ceil(table.columns.len())) {
        let values = Vec::from_iter(values.iter().zip(&formats).map(|(&x, format)| format.text(x)));
        rows.push(json!({ "given": table.given(row), "values": values }));
    }
    json!({
        "heading": node.heading(),
        "keys": Vec::from_iter(table.keys.iter().map(|key| &key.name)),
        "columns": table.columns,
        "rows": rows,
        "rowCount": table.rows().len(),
    })
}
