//! Drawing rows into Arrow's arrays.

use std::ops::Range;

use arrow_array::ArrayRef;
use bn_toolkit::pearl::Options;
use bn_toolkit::{Evidence, Model, Numbering, Sample, StepSample};

use crate::fault::{Fault, Result};
use crate::table;

/// Ctrl-C is noticed between blocks, and one of this size takes a fraction of a second.
const BLOCK_CELLS: usize = 8_000_000;
/// Fewer would not repay the cost of an array for each column.
const LEAST_BLOCK_ROWS: usize = 1024;

/// So many `rows`, in blocks of named columns.
pub(crate) fn blocks<'a>(
    net: &'a Model,
    evidence: &Evidence,
    options: &Options,
    rows: u64,
    seed: u64,
    numbering: Option<&'a Numbering>,
) -> Result<Vec<Vec<(&'a str, ArrayRef)>>> {
    if rows.saturating_mul(row_bytes(net) as u64) > options.memory {
        let cause = format!("{rows} rows would take more than `memory`; raise it, or draw fewer");
        return Err(Fault::new("TooLargeError", cause));
    }
    let mut draw: Box<dyn FnMut(Range<u64>) -> _> = if let Some(net) = net.dynamic() {
        let mut sample = StepSample::new(net, evidence, seed, numbering.cloned())?;
        Box::new(move |rows| sample.next_cases((rows.end - rows.start) as usize))
    } else {
        let sample = Sample::new(net, evidence, seed, options)?;
        Box::new(move |rows| sample.cases(rows))
    };
    let block_rows = (BLOCK_CELLS / net.len().max(1)).max(LEAST_BLOCK_ROWS);
    let mut blocks = Vec::new();
    // With no rows there is still one block, to carry the columns' types.
    for start in (0..rows.max(1)).step_by(block_rows) {
        options.interrupt.check()?;
        let rows = start..rows.min(start + block_rows as u64);
        let mut columns = Vec::new();
        if let Some(numbering) = numbering {
            columns.push((&numbering.column[..], table::counts(numbering.numbers(rows.clone()))));
        }
        let drawn = table::columns(net, &draw(rows)?);
        columns.extend(drawn.into_iter().map(|(v, array)| (net.name(v), array)));
        blocks.push(columns);
    }
    Ok(blocks)
}

fn row_bytes(net: &Model) -> usize {
    let cell_bytes = |v| {
        if net.is_discrete(v) { size_of::<u32>() } else { size_of::<f64>() * net.dimension(v) }
    };
    (0..net.len()).map(cell_bytes).sum()
}
