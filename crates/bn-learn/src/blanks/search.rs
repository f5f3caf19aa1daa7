//! Finds a graph to draw the blanks from.

use super::{Imputer, Outline, outlines};
use crate::constraints::Constraints;
use crate::score::Scores;
use crate::score::families::{Families, Set, with};
use crate::search::{order, structure_of, to_dag};
use crate::watch::Watch;
use crate::{Criterion, Dag, Data, Error, Options};

/// The first search joins what the random start has blurred, and the later ones part it again.
const ROUNDS: usize = 5;

/// Blanks that were drawn without an edge are evidence against it, so a weak one would never get in.
/// The first rounds therefore charge only a share of the penalty.
const LENIENT_ROUNDS: usize = 3;
const LENIENCY: f64 = 0.5;

/// Draws of every blank between two searches.
const SWEEPS: usize = 3;

/// A table whose blanks have been drawn, and the graph that they were drawn from.
pub(crate) struct Completion {
    pub(crate) data: Data,
    pub(crate) dag: Dag,
}

/// Alternates a quick search with draws of the blanks.
pub(crate) fn complete(
    data: &Data,
    constraints: &Constraints,
    options: &Options<'_>,
    watch: &Watch<'_>,
) -> Result<Completion, Error> {
    let mut imputer = Imputer::new(&data.table, options.seed);
    start_sparse_columns(data, &mut imputer, options.criterion, watch)?;
    let mut dag = None;
    for round in 0..ROUNDS {
        let completed = data.with_table(imputer.completed());
        let share = if round < LENIENT_ROUNDS { LENIENCY } else { 1.0 };
        let scores = options.criterion.with_share(share, data).on(&completed)?;
        let families = &Families::new(&scores, constraints);
        let start = dag.as_ref().map(|dag| structure_of(families, dag));
        let structure = order::search(families, start, 0, options.seed, watch);
        let parents = Vec::from_iter(structure.iter().map(|family| &family.parents[..]));
        imputer.redraw(&outlines(&scores, &parents), SWEEPS);
        dag = Some(to_dag(&constraints.names, &structure));
        if !watch.report("completions", round + 1, Some(ROUNDS)) {
            break;
        }
    }
    let dag = dag.expect("a round has run");
    Ok(Completion { data: data.with_table(imputer.completed()), dag })
}

/// Draws each column that has many blanks from its best predictors in the rows that have it. Drawn
/// at random, its blanks would drown every dependence, and no search would give it an edge.
fn start_sparse_columns(
    data: &Data,
    imputer: &mut Imputer<'_>,
    criterion: Criterion,
    watch: &Watch<'_>,
) -> Result<(), Error> {
    /// With a smaller share of blanks, most of the evidence for an edge survives.
    const MANY: f64 = 0.25;
    let table = &data.table;
    let blanks = Vec::from_iter(table.columns.iter().map(|column| column.blanks()));
    let mut sparse = Vec::from_iter(0..blanks.len());
    sparse.retain(|&v| {
        blanks[v] as f64 > MANY * table.len() as f64 && !table.columns[v].is_constant()
    });
    sparse.sort_by_key(|&v| blanks[v]);
    for column in sparse.into_iter().take_while(|_| watch.goes_on()) {
        let rows =
            Vec::from_iter((0..table.len()).filter(|&row| !table.columns[column].is_blank(row)));
        let known = data.with_table(imputer.completed().picked(&rows));
        // A parameter costs what it does in the whole table, where the edge will have to pay for it.
        let penalty = criterion.penalty(data).max(1.0) * table.cases().ln()
            / known.table.cases().ln().max(1.0);
        let scores = Criterion::Bic { penalty: Some(penalty) }.additive_on(&known)?;
        imputer.draw_from(column, &best_predictors(&scores, &known, column));
    }
    Ok(())
}

/// By forward selection.
fn best_predictors(scores: &Scores<'_>, known: &Data, column: usize) -> Outline {
    let score = scores.of(column);
    let mut others = Vec::from_iter(0..known.names().len());
    others.retain(|&v| v != column && !known.table.columns[v].is_constant());
    let mut parents = Set::new();
    loop {
        let gains = score.gains(column, &parents, &others);
        let Some(best) =
            gains.iter().filter(|own| own.gain > 0.0).max_by(|a, b| a.gain.total_cmp(&b.gain))
        else {
            return Outline {
                interacts: score.interacts(column, &parents),
                parents: parents.to_vec(),
            };
        };
        parents = with(&parents, best.parent as usize);
        others.retain(|&v| v != best.parent as usize);
    }
}
