//! The bars, curves and expected utilities on a model's nodes.

use bn_draw::{Belief, Choice, Curve, Density, Finding, Picture, Shape};
use bn_net::{Evidence, Model, Variables};
use bn_pearl::{Beliefs, Error, Mixture, Options, Outlook, Query, Strategy};

use super::arrows::{mark_arrows, of_network};

/// A model's picture whose cards have their full size but no numbers yet, which takes no inference.
pub fn blank(model: &Model) -> Picture {
    let mut picture = of_network(model);
    let has_total = picture.nodes.len() > model.len() + 1;
    for (v, node) in picture.nodes.iter_mut().enumerate() {
        let states = || model.states(v).iter().map(String::from);
        node.belief = match node.shape {
            Shape::Utility => Belief::Worth { mean: 0.0, total: has_total.then_some(0.0) },
            Shape::Decision => {
                let option = |name| Choice { name, probability: 0.0, expected_utility: None };
                Belief::Options(states().map(option).collect())
            }
            Shape::Chance if model.is_continuous(v) => {
                let density = Density { mean: 0.0, deviation: 0.0, curve: None };
                Belief::Continuous(vec![density; model.dimension(v)])
            }
            Shape::Chance => Belief::States(states().map(|state| (state, 0.0)).collect()),
        };
    }
    picture
}

/// Shows the posteriors and the findings on a picture. `nodes` gives each of its nodes' place in
/// [`of_network`](super::of_network). An influence diagram follows its best strategy.
pub fn believe(
    picture: &mut Picture,
    model: impl Into<Model>,
    nodes: &[usize],
    evidence: &Evidence,
    options: &Options,
) -> Result<(), Error> {
    let model = model.into();
    if let Some(diagram) = model.diagram() {
        let strategy = Strategy::best(diagram, evidence, options)?;
        show_posteriors(picture, &strategy.network()?.into(), nodes, evidence, options)?;
        show_utilities(picture, nodes, &strategy, &strategy.outlook(options)?);
    } else {
        show_posteriors(picture, &model, nodes, evidence, options)?;
    }
    if model.markov().is_none() {
        mark_arrows(picture);
    }
    Ok(())
}

fn show_posteriors(
    picture: &mut Picture,
    model: &Model,
    nodes: &[usize],
    evidence: &Evidence,
    options: &Options,
) -> Result<(), Error> {
    let variables = nodes.iter().copied().filter(|&node| node < model.len());
    let options = Options { targets: Some(variables.collect()), ..options.clone() };
    let beliefs = model.query_with(evidence, &options);
    let beliefs = beliefs.map_err(crate::guess::explained(model, evidence))?;
    let mut is_weighted = vec![false; model.len()];
    for (v, _) in evidence.likelihoods() {
        is_weighted[v] = true;
    }
    for (node, &v) in picture.nodes.iter_mut().zip(nodes).filter(|&(_, &v)| v < model.len()) {
        node.belief = belief(model, &beliefs, v);
        node.finding = if evidence.is_intervened(v) {
            Some(Finding::Intervened)
        } else if evidence.is_known(v) {
            Some(Finding::Observed)
        } else if is_weighted[v] {
            Some(Finding::Weighted)
        } else {
            None
        };
    }
    Ok(())
}

fn show_utilities(picture: &mut Picture, nodes: &[usize], strategy: &Strategy, outlook: &Outlook) {
    /// A sum this small, relative to the utilities' values, is what rounding leaves of a zero.
    const ROUNDING: f64 = 1e-13;
    let diagram = strategy.diagram();
    let mut largest: f64 = 0.0;
    for utility in diagram.utilities() {
        largest = utility
            .values
            .iter()
            .fold(largest, |most, value| most.max((value * utility.weight).abs()));
    }
    let tidy = |worth: f64| if worth.abs() < ROUNDING * largest { 0.0 } else { worth };
    let total = tidy(strategy.expected_utility());
    let mut outlooks = vec![None; diagram.len()];
    for (policy, own) in strategy.policies().iter().zip(&outlook.policies) {
        outlooks[policy.decision()] = Some(own);
    }
    for (node, &index) in picture.nodes.iter_mut().zip(nodes) {
        if let Some(utility) = index.checked_sub(diagram.len()) {
            let total = (outlook.shares.len() > 1).then_some(total);
            node.belief = Belief::Worth { mean: tidy(outlook.shares[utility]), total };
        } else if diagram.is_decision(index)
            && let Belief::States(states) = std::mem::take(&mut node.belief)
        {
            let worths = outlooks[index].map(|own| own.overall());
            let mut options = Vec::new();
            for (option, (name, probability)) in states.into_iter().enumerate() {
                let expected_utility = match &worths {
                    Some(worths) => Some(tidy(worths[option])),
                    None => (probability > 0.0).then_some(total),
                };
                options.push(Choice { name, probability, expected_utility });
            }
            node.belief = Belief::Options(options);
        }
    }
}

fn belief(variables: &Variables, beliefs: &Beliefs, v: usize) -> Belief {
    if let Some(marginal) = beliefs.marginal(v) {
        let states = variables.states(v).iter().map(String::from);
        return Belief::States(states.zip(marginal.iter().copied()).collect());
    }
    let (Some(mean), Some(covariance)) = (beliefs.mean(v), beliefs.covariance(v)) else {
        return Belief::None;
    };
    let mixture = beliefs.mixture(v);
    let dimension = mean.len();
    let densities = (0..dimension).map(|component| Density {
        mean: mean[component],
        deviation: covariance[component * dimension + component].sqrt(),
        curve: mixture.as_ref().and_then(|mixture| curve(mixture, component)),
    });
    Belief::Continuous(densities.collect())
}

/// The mass in each of some equal bins. Unlike the density at some points, that cannot miss a
/// narrow peak. A value that is known has no curve.
fn curve(mixture: &Mixture, component: usize) -> Option<Curve> {
    /// A bin is then about two pixels wide.
    const BINS: usize = 72;
    /// The mass at each end that is too little to see.
    const TAIL: f64 = 0.0005;
    /// The share of the range that is added at each end, so that a peak there has both its sides.
    const MARGIN: f64 = 0.04;

    let first = mixture.quantile(component, TAIL)?;
    let last = mixture.quantile(component, 1.0 - TAIL)?;
    if last <= first {
        return None;
    }
    let low = first - MARGIN * (last - first);
    let high = last + MARGIN * (last - first);
    let edge = |bin: usize| low + (high - low) * bin as f64 / BINS as f64;
    let below = Vec::from_iter((0..=BINS).map(|bin| mixture.cdf(component, edge(bin))));
    let heights = below.windows(2).map(|pair| pair[1] - pair[0]).collect();
    Some(Curve { low, high, heights })
}
