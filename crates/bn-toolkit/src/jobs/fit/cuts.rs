//! A category can have no continuous parent, so the numbers above one are cut into intervals.

use bn_graph::{Dag, Pdag};
use bn_learn::target::Layout;

/// With fewer intervals a number could not show a middle, and more gain little for their rows.
pub(super) const FEWEST_INTERVALS: usize = 3;
const MOST_INTERVALS: usize = 8;

/// What a fit makes of a learned graph, for a search that is cross-validated.
pub(crate) fn layout(learned: &Pdag, states: &[usize], cases: f64) -> Layout {
    let is_number = Vec::from_iter(states.iter().map(|&count| count == 0));
    let (dag, _) = super::source::directed(learned, &is_number, &mut Vec::new())
        .expect("some DAG fits a learned graph");
    let cut = numbers_above_categories(&dag, &is_number);
    let counts = interval_counts(&dag, states, &cut, cases);
    Layout { dag, intervals: cut.into_iter().zip(counts).collect() }
}

/// A DAG that the completed `graph` stands for, in which few numbers are ancestors of categories.
///
/// Like Dor and Tarsi (1992) it takes off one possible sink after another. A number goes first
/// whenever one can, which costs nothing. Otherwise it takes the category with the fewest numbers for parents.
pub(super) fn sparing_extension(graph: &Pdag, is_number: &[bool]) -> Option<Dag> {
    let mut oriented = graph.clone();
    let mut is_whole_number = is_number.to_vec();
    let mut is_left = vec![true; is_number.len()];
    for _ in 0..is_number.len() {
        let cost = |&v: &usize| {
            if is_whole_number[v] {
                return 0;
            }
            1 + graph.adjacent(v).filter(|&other| is_left[other] && is_whole_number[other]).count()
        };
        let sinks = (0..is_left.len()).filter(|&v| is_left[v] && can_be_sink(graph, v, &is_left));
        let sink = sinks.min_by_key(|v| (cost(v), &graph.names()[*v]))?;
        is_left[sink] = false;
        for parent in graph.adjacent(sink).filter(|&other| is_left[other]) {
            if graph.has_undirected(parent, sink) {
                oriented.orient(parent, sink);
            }
            is_whole_number[parent] &= is_whole_number[sink];
        }
    }
    bn_structure::extend(&oriented).ok()
}

/// Whether `v` has no child left, and pointing its open edges at it would make no new collider.
fn can_be_sink(graph: &Pdag, v: usize, is_left: &[bool]) -> bool {
    if graph.children(v).any(|child| is_left[child]) {
        return false;
    }
    let around = Vec::from_iter(graph.adjacent(v).filter(|&other| is_left[other]));
    let mut open = around.iter().filter(|&&other| graph.has_undirected(other, v));
    open.all(|&a| around.iter().all(|&b| a == b || graph.is_adjacent(a, b)))
}

/// The numbers that are ancestors of a category, in ascending order.
pub(super) fn numbers_above_categories(dag: &Dag, is_number: &[bool]) -> Vec<usize> {
    let mut stays_number = is_number.to_vec();
    for &v in dag.topological_order().iter().rev() {
        stays_number[v] &= dag.children(v).iter().all(|&child| stays_number[child]);
    }
    (0..is_number.len()).filter(|&v| is_number[v] && !stays_number[v]).collect()
}

/// How many intervals each of the numbers in `cut` gets: as many as the cases can fill in every
/// family that it belongs to. `states` has each node's count, which is 0 for a number.
pub(super) fn interval_counts(
    dag: &Dag,
    states: &[usize],
    cut: &[usize],
    cases: f64,
) -> Vec<usize> {
    /// How many cases a cell of a table should have on average.
    const CASES_PER_CELL: f64 = 10.0;
    /// A regression has more to estimate than a cell.
    const CASES_PER_REGRESSION: f64 = 30.0;
    let is_cut = |v: usize| cut.binary_search(&v).is_ok();
    let affordable = |child: usize| {
        let mut room = cases;
        room /=
            if states[child] > 0 || is_cut(child) { CASES_PER_CELL } else { CASES_PER_REGRESSION };
        let mut sharers = 0.0;
        for &member in dag.parents(child).iter().chain([&child]) {
            room /= states[member].max(1) as f64;
            sharers += f64::from(is_cut(member));
        }
        room.powf(1.0 / sharers) as usize
    };
    let count = |&v: &usize| {
        let least =
            dag.children(v).iter().map(|&child| affordable(child)).fold(affordable(v), usize::min);
        least.clamp(FEWEST_INTERVALS, MOST_INTERVALS)
    };
    cut.iter().map(count).collect()
}
