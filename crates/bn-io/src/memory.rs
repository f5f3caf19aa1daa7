//! Where it matters that Hugin lets a decision see only its own parents.

use bn_net::{InfluenceDiagram, Model};

/// The names of the decisions that lack an arrow from the decision before, or from what it saw.
pub(crate) fn forgetful_decisions(model: &Model) -> Vec<&str> {
    match model {
        Model::Decision(diagram) => {
            forgetful(diagram).into_iter().map(|decision| diagram.name(decision)).collect()
        }
        // An arrow reaches back one slice at most, so a decision that repeats must forget.
        Model::Dynamic(net) => model.decisions().into_iter().map(|v| net.name(v)).collect(),
        _ => Vec::new(),
    }
}

fn forgetful(diagram: &InfluenceDiagram) -> Vec<usize> {
    let dag = diagram.dag();
    let mut decisions = dag.topological_order().to_vec();
    decisions.retain(|&variable| diagram.is_decision(variable));
    let mut forgetful = Vec::new();
    let mut seen_by = vec![None; diagram.len()];
    for pair in decisions.windows(2) {
        let (earlier, later) = (pair[0], pair[1]);
        for &parent in dag.parents(later) {
            seen_by[parent] = Some(later);
        }
        let mut known = dag.parents(earlier).iter().chain([&earlier]);
        if known.any(|&variable| seen_by[variable] != Some(later)) {
            forgetful.push(later);
        }
    }
    forgetful
}
