//! The formula of the ID algorithm. [`Confounding`] finds the steps, and here they become algebra.

use bn_graph::{Confounding, Derivation, Hedge, Narrowing};

use super::Formula;

/// Each step can multiply a formula's length. Past this, nobody could read or evaluate it.
pub(super) const LONGEST_FORMULA: usize = 1_000_000;

/// Shortening runs the algorithm again for each node. A formula with more stays long regardless.
const MOST_NODES_TO_SHORTEN: usize = 24;

pub(super) enum Failure {
    Hedge(Hedge),
    TooLong,
}

/// A short formula for `P(outcomes | do(treatments))`.
///
/// Whatever is identified without a node is identified with it, so each is hidden in turn, and
/// stays hidden if that shortens the formula (Tikka and Karvanen 2018).
pub(super) fn short_formula(
    mut graph: Confounding,
    treatments: &[usize],
    outcomes: &[usize],
) -> Result<Formula, Failure> {
    let mut best = formula(&graph, treatments, outcomes)?;
    let mut spare = best.nodes();
    spare.retain(|node| !treatments.contains(node) && !outcomes.contains(node));
    if spare.len() > MOST_NODES_TO_SHORTEN {
        return Ok(best);
    }
    for node in graph.causes(&[], outcomes) {
        if !spare.contains(&node) && !treatments.contains(&node) && !outcomes.contains(&node) {
            graph.set_hidden(node, true);
        }
    }
    for node in spare {
        graph.set_hidden(node, true);
        match formula(&graph, treatments, outcomes) {
            Ok(shorter) if shorter.length() <= best.length() => best = shorter,
            _ => graph.set_hidden(node, false),
        }
    }
    Ok(best)
}

fn formula(
    graph: &Confounding,
    treatments: &[usize],
    outcomes: &[usize],
) -> Result<Formula, Failure> {
    let mut causes = graph.causes(treatments, outcomes);
    let mut derivations = Vec::new();
    for district in graph.districts(&causes) {
        derivations.push(graph.derive(&district).map_err(Failure::Hedge)?);
    }
    let mut kernels = Vec::new();
    for derivation in &derivations {
        kernels.push(kernel(graph, derivation)?);
    }
    causes.retain(|node| !outcomes.contains(node));
    let effect = Formula::product(kernels).summed(&causes);
    // Any value of these gives the same result, so average over them.
    let mut idle = effect.free_nodes();
    idle.retain(|node| !treatments.contains(node) && !outcomes.contains(node));
    if idle.is_empty() {
        return Ok(effect);
    }
    let body = Formula::product([Formula::probability(&idle, &[]), effect]);
    Ok(Formula::Sum { over: idle, body: body.into() })
}

fn kernel(graph: &Confounding, derivation: &Derivation) -> Result<Formula, Failure> {
    let mut nodes = &derivation.start;
    let mut kernel = observed_kernel(graph, nodes);
    for step in &derivation.steps {
        let mut others = nodes.clone();
        others.retain(|node| !step.ancestors.contains(node));
        kernel = narrowed(&kernel.summed(&others), step)?;
        nodes = &step.district;
    }
    Ok(kernel)
}

/// The product of each node's distribution given all earlier nodes. Of those, only its district
/// among them matters, and that district's parents.
fn observed_kernel(graph: &Confounding, district: &[usize]) -> Formula {
    let mut factors = Vec::new();
    for (place, &node) in district.iter().enumerate() {
        let linked = graph.district(node, |other| district[..place].contains(&other));
        let mut given = graph.with_parents(&linked);
        given.retain(|&other| other != node);
        factors.push(Formula::probability(&[node], &given));
    }
    Formula::product(factors)
}

/// The same product, with conditionals taken from the `kernel` of the step's ancestors. Those of
/// consecutive nodes make one ratio.
fn narrowed(kernel: &Formula, step: &Narrowing) -> Result<Formula, Failure> {
    let Narrowing { ancestors, district } = step;
    let mut factors = Vec::new();
    let mut length = 0;
    let mut start = 0;
    for run in ancestors.chunk_by(|a, b| district.contains(a) == district.contains(b)) {
        let end = start + run.len();
        if district.contains(&run[0]) {
            let mut factor = kernel.clone().summed(&ancestors[end..]);
            if start > 0 {
                factor = factor.clone().over(factor.summed(run));
            }
            length += factor.length();
            if length > LONGEST_FORMULA {
                return Err(Failure::TooLong);
            }
            factors.push(factor);
        }
        start = end;
    }
    Ok(Formula::product(factors))
}
