//! Tests the independences that a graph implies.
//!
//! Each pair of observed nodes that some observed set separates gets one test, given a minimal such
//! set. Holm's method then keeps the chance of any false alarm within the level.

mod counts;
#[cfg(test)]
mod tests;

use bn_structure::Role;

use crate::pc::independence::PValues;
use crate::{Column, Dag, Data, Error};

/// The number of tests grows with the square of this, and each needs a walk of the graph.
const MOST_NODES: usize = 1000;

/// That two nodes are independent given some others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Implication {
    /// The two nodes.
    pub pair: [usize; 2],
    /// The nodes that separate them.
    pub given: Vec<usize>,
    /// Its test, unless the table has too little to make one.
    pub test: Option<Tested>,
}

/// The test of an [`Implication`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tested {
    /// The test's name.
    pub name: &'static str,
    /// The p-value of this test alone.
    pub p_value: f64,
    /// The p-value that allows for the number of tests.
    pub adjusted: f64,
}

/// The independences that `dag` implies among its observed nodes, which are matched to columns by
/// name. The smallest p-value comes first, and those without a test last.
///
/// A test uses the rows that have all of its columns, and in which no experiment forced anything.
pub fn check(dag: &Dag, data: &Data) -> Result<Vec<Implication>, Error> {
    let roles = dag.roles();
    let selected = Vec::from_iter(roles.nodes(Role::Selected));
    let unseen = Vec::from_iter(roles.nodes(Role::Latent).chain(roles.nodes(Role::Selected)));
    let mut places = vec![None; dag.node_count()];
    let mut observed = dag.topological_order().to_vec();
    observed.retain(|node| !unseen.contains(node));
    if observed.len() > MOST_NODES {
        return Err(Error::Setting("a check takes at most 1000 observed nodes"));
    }
    for &node in &observed {
        let name = &dag.names()[node];
        let place = data.sorted_names.index_of(name);
        places[node] = Some(place.ok_or_else(|| Error::NoColumn(name.into()))?);
    }
    let watched = data.without_experiments();
    let data = watched.as_ref().unwrap_or(data);
    let is_plain = !data.is_discrete() && data.blanks() == 0 && data.rows() > 1;
    let shared = if is_plain { Some(PValues::new(&data.summary()?.shared)) } else { None };

    let mut implications = Vec::new();
    for (at, &later) in observed.iter().enumerate() {
        for &earlier in &observed[..at] {
            let separator =
                dag.minimal_separator(later, earlier, &selected, |v| places[v].is_some());
            let Some(given) = separator else { continue };
            let pair = [earlier.min(later), earlier.max(later)];
            let columns = Vec::from_iter(pair.iter().chain(&given).filter_map(|&v| places[v]));
            let test = test(data, shared.as_ref(), &columns)?;
            implications.push(Implication { pair, given, test });
        }
    }
    let p_value = |own: &Implication| own.test.map_or(f64::INFINITY, |test| test.p_value);
    implications.sort_by(|a, b| p_value(a).total_cmp(&p_value(b)).then(a.pair.cmp(&b.pair)));
    adjust(&mut implications);
    Ok(implications)
}

/// Tests the first two of `places` given the rest. `shared` tests the whole table, if it can.
fn test(
    data: &Data,
    shared: Option<&PValues<'_>>,
    places: &[usize],
) -> Result<Option<Tested>, Error> {
    let table = &data.table;
    let columns = Vec::from_iter(places.iter().map(|&place| &table.columns[place]));
    let numbers = columns.iter().filter(|column| column.is_continuous()).count();
    let complete_rows = || {
        let is_complete = |&row: &usize| columns.iter().all(|column| !column.is_blank(row));
        Vec::from_iter((0..table.len()).filter(is_complete))
    };
    let p_value = if columns[..2].iter().any(|column| column.is_constant()) {
        None
    } else if numbers == 0 {
        counts::p_value(table, &columns, &complete_rows())
    } else if let Some(shared) = shared {
        shared.of(places[0], places[1], &places[2..])
    } else {
        p_value_in(data, &columns, &complete_rows())?
    };
    let name = match numbers {
        0 => "chi-squared",
        _ if numbers == places.len() && !(shared.is_some() && data.is_mixed()) => "Fisher's z",
        _ => "likelihood ratio",
    };
    Ok(p_value.map(|p_value| Tested { name, p_value, adjusted: p_value }))
}

fn p_value_in(data: &Data, columns: &[&Column], rows: &[usize]) -> Result<Option<f64>, Error> {
    let weights = Vec::from_iter(rows.iter().map(|&row| data.table.weight(row)));
    let picked = Vec::from_iter(columns.iter().map(|column| column.picked(rows)));
    let is_scant = weights.iter().sum::<f64>() <= (columns.len() + 1) as f64;
    if is_scant || picked[..2].iter().any(Column::is_constant) {
        return Ok(None);
    }
    let mut table = crate::data::Rows::new(picked);
    table.weights = data.table.weights.is_some().then_some(weights);
    let summary = crate::data::Summary::new(&table)?;
    Ok(PValues::new(&summary.shared).of(0, 1, &Vec::from_iter(2..columns.len())))
}

/// Holm's step-down method, on tests in ascending order.
fn adjust(implications: &mut [Implication]) {
    let tests = Vec::from_iter(implications.iter_mut().filter_map(|own| own.test.as_mut()));
    let count = tests.len();
    let mut highest: f64 = 0.0;
    for (rank, test) in tests.into_iter().enumerate() {
        highest = highest.max(test.p_value * (count - rank) as f64);
        test.adjusted = highest.min(1.0);
    }
}
