//! The score of a given graph.

use crate::blanks::{Imputer, Outline};
use crate::score::{POINTS_PER_NAT, Points, Scores};
use crate::{Criterion, Dag, Data, Error};

/// A DAG's score. Its nodes are matched to the columns by name, and other columns are ignored.
///
/// With blanks it is an estimate of the score of the cells that are known, from a few completions.
pub fn score(data: &Data, dag: &Dag, criterion: Criterion) -> Result<f64, Error> {
    /// The first completions only let the fit settle.
    const SETTLING: usize = 2;
    const COMPLETIONS: usize = 4;
    const SWEEPS: usize = 2;
    let families = Families::new(data, dag)?;
    if !data.table.has_blanks() {
        return families.score(data, &criterion.on(data, 1.0)?);
    }
    let mut imputer = Imputer::new(&data.table, 0);
    let mut log_draws = 0.0;
    let mut total = 0.0;
    for turn in 0..SETTLING + COMPLETIONS {
        let completed = data.with_table(imputer.completed());
        let scores = criterion.on(&completed, 1.0)?;
        if turn >= SETTLING {
            // P(known cells) = P(all cells) / P(drawn cells | known ones).
            total += families.score(data, &scores)? - log_draws;
        }
        if turn + 1 < SETTLING + COMPLETIONS {
            log_draws = imputer.redraw(&outlines(&scores, &families.parents), SWEEPS);
        }
    }
    Ok(total / COMPLETIONS as f64)
}

/// The columns whose family in a DAG has interactions, and not only additive effects, in their order.
/// `completed` has no blanks, and the DAG is over its columns in the searches' order.
pub(crate) fn interacting(
    completed: &Data,
    dag: &Dag,
    criterion: Criterion,
) -> Result<Vec<usize>, Error> {
    let outlines =
        outlines(&criterion.on(completed, 1.0)?, &Families::new(completed, dag)?.parents);
    let has_any = |&place: &usize| outlines[place].interacts && !outlines[place].parents.is_empty();
    let mut columns =
        Vec::from_iter((0..outlines.len()).filter(has_any).map(|v| completed.column_at(v)));
    columns.sort_unstable();
    Ok(columns)
}

/// Each family, given its ascending `parents`.
pub(crate) fn outlines(scores: &Scores<'_>, parents: &[impl AsRef<[usize]>]) -> Vec<Outline> {
    let mut outlines = Vec::new();
    for (child, parents) in parents.iter().map(AsRef::as_ref).enumerate() {
        let interacts = scores.of(child).interacts(child, parents);
        outlines.push(Outline { parents: parents.to_vec(), interacts });
    }
    outlines
}

/// A DAG over some of the columns, by their places in the searches' order.
struct Families {
    children: Vec<usize>,
    /// By place, ascending.
    parents: Vec<Vec<usize>>,
}

impl Families {
    fn new(data: &Data, dag: &Dag) -> Result<Self, Error> {
        let place = |name: &str| {
            data.sorted_names.index_of(name).ok_or_else(|| Error::NoColumn(name.into()))
        };
        let children = dag.names().iter().map(place).collect::<Result<Vec<_>, _>>()?;
        let mut parents = vec![Vec::new(); data.names().len()];
        for (parent, child) in dag.edges() {
            parents[children[child]].push(children[parent]);
        }
        parents.iter_mut().for_each(|own| own.sort_unstable());
        Ok(Self { children, parents })
    }

    fn score(&self, data: &Data, scores: &Scores<'_>) -> Result<f64, Error> {
        let mut total: Points = 0;
        for &child in &self.children {
            let own = scores.of(child).of_family(child, &self.parents[child]);
            total += own.ok_or_else(|| Error::Unscorable(data.sorted_names[child].into()))?;
        }
        Ok(total as f64 / POINTS_PER_NAT)
    }
}
