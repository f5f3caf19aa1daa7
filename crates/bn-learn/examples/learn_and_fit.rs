//! Learns a graph from columns in memory, and then fits its numbers.

use std::error::Error;

use bn_learn::fit::{self, Cases, Fitter};
use bn_learn::{Data, Knowledge, Options, learn};

const ROWS: usize = 600;

fn main() -> Result<(), Box<dyn Error>> {
    // It rains on every third day, and a sprinkler wets the grass on every tenth.
    let rain = Vec::from_iter((0..ROWS).map(|day| u8::from(day % 3 == 0)));
    let wet = Vec::from_iter((0..ROWS).map(|day| u8::from(day % 3 == 0 || day % 10 == 0)));
    let columns = vec![rain, wet];
    let data = Data::discrete(["Rain", "Wet"].into_iter().collect(), columns.clone())?;

    // The data cannot tell which way the edge points.
    let knowledge = Knowledge::new().with_forbidden("Wet", "Rain");
    let learned = learn(&data, &Options { knowledge: Some(&knowledge), ..Options::default() })?;
    println!("{}", learned.graph);

    let template = fit::template(&learned.dag, |_| ["no", "yes"].into_iter().collect())?;
    let mut cases = Cases::new(ROWS);
    for (variable, column) in columns.into_iter().enumerate() {
        cases = cases.with_column(variable, Vec::from_iter(column.into_iter().map(u32::from)));
    }
    let mut fitter = Fitter::new(&template)?;
    fitter.add(&cases)?;
    let net = fitter.fit(&fit::Options::default())?.network;

    let table = net.labelled_table(net.variable("Wet")?)?;
    for (row, probabilities) in table.rows().enumerate() {
        println!("P(Wet | Rain={}) = {probabilities:.3?}", table.given(row)[0]);
    }
    Ok(())
}
