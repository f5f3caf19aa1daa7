//! The score of a given graph.

use crate::blanks::{Imputer, outlines};
use crate::score::families::{with, without};
use crate::score::{POINTS_PER_NAT, Points, Scores};
use crate::{Criterion, Dag, Data, Error, Pdag};

/// Draws of every blank between two completions.
const SWEEPS: usize = 2;

/// A DAG's score. Its nodes are matched to the columns by name, and other columns are ignored.
///
/// With blanks it is an estimate of the score of the cells that are known, from a few completions.
pub fn score(data: &Data, dag: &Dag, criterion: Criterion) -> Result<f64, Error> {
    /// The first completions only let the fit settle.
    const SETTLING: usize = 2;
    const COMPLETIONS: usize = 4;
    let families = Families::new(data, dag)?;
    if !data.table.has_blanks() {
        return families.score(data, &criterion.on(data)?);
    }
    let mut imputer = Imputer::new(&data.table, 0);
    let mut log_draws = 0.0;
    let mut total = 0.0;
    for turn in 0..SETTLING + COMPLETIONS {
        let completed = data.with_table(imputer.completed());
        let scores = criterion.on(&completed)?;
        if turn >= SETTLING {
            // P(known cells) = P(all cells) / P(drawn cells | known ones).
            total += families.score(data, &scores)? - log_draws;
        }
        let graph = outlines(&scores, &families.parents);
        if turn == 0 {
            for &node in dag.topological_order() {
                imputer.draw_from(families.children[node], &graph[families.children[node]]);
            }
        }
        if turn + 1 < SETTLING + COMPLETIONS {
            log_draws = imputer.redraw(&graph, SWEEPS);
        }
    }
    Ok(total / COMPLETIONS as f64)
}

/// The score of the best DAG that turns up among those that `graph` stands for, of which `dag` is one.
///
/// They all score the same, unless there are experiments, or families that choose interactions.
pub fn score_class(
    data: &Data,
    graph: &Pdag,
    dag: &Dag,
    criterion: Criterion,
) -> Result<f64, Error> {
    if graph.undirected_edges().next().is_none()
        || !(data.is_mixed() || data.table.has_experiments())
    {
        return score(data, dag, criterion);
    }
    let mut families = Families::new(data, dag)?;
    let mut imputer = Imputer::new(&data.table, 0);
    let first = data.with_table(imputer.completed());
    imputer.redraw(&outlines(&criterion.on(&first)?, &families.parents), SWEEPS);
    let completed = data.with_table(imputer.completed());
    let scores = criterion.on(&completed)?;
    let open =
        Vec::from_iter(graph.undirected_edges().map(|(a, b)| [a, b].map(|v| families.children[v])));
    while !scores.is_equivalent()
        && open.iter().any(|&pair| families.reverse_if_better(pair, &scores))
    {}
    let points =
        |a: usize, b: usize| families.parents[families.children[b]].contains(&families.children[a]);
    let best = graph.to_dag(points).expect("reversing a covered edge makes no cycle");
    score(data, &best, criterion)
}

/// The columns whose family in a DAG has interactions, and not only additive effects, in their order.
/// `completed` has no blanks, and the DAG is over its columns in the searches' order.
pub(crate) fn interacting(
    completed: &Data,
    dag: &Dag,
    criterion: Criterion,
) -> Result<Vec<usize>, Error> {
    let outlines = outlines(&criterion.on(completed)?, &Families::new(completed, dag)?.parents);
    let has_any = |&place: &usize| outlines[place].interacts && !outlines[place].parents.is_empty();
    let mut columns =
        Vec::from_iter((0..outlines.len()).filter(has_any).map(|v| completed.column_at(v)));
    columns.sort_unstable();
    Ok(columns)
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

    /// Reverses the edge between a pair if the score rises, and the edge is *covered*: its ends have
    /// the same other parents, so that the class stays the same.
    fn reverse_if_better(&mut self, [a, b]: [usize; 2], scores: &Scores<'_>) -> bool {
        let (parent, child) = if self.parents[b].contains(&a) { (a, b) } else { (b, a) };
        let shared = without(&self.parents[child], parent);
        let with_arrow = |from: usize, to: usize| {
            Some(
                scores.of(from).of_family(from, &shared)?
                    + scores.of(to).of_family(to, &with(&shared, from))?,
            )
        };
        let is_better = shared[..] == self.parents[parent]
            && with_arrow(child, parent) > with_arrow(parent, child);
        if is_better {
            self.parents[parent] = with(&shared, child).to_vec();
            self.parents[child] = shared.to_vec();
        }
        is_better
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
