//! What bears on a target, by Shachter's Bayes-ball (1998) where there are arrows. The rest has
//! exactly no effect.

use crate::{Evidence, MarkovNetwork, Model, Network};

pub(super) struct Relevance {
    /// The variables whose parameters can matter.
    pub(super) requisite: Vec<usize>,
    /// The unobserved variables that are d-connected to the target, itself among them.
    pub(super) connected: Vec<usize>,
}

impl Relevance {
    pub(super) fn new(model: &Model, evidence: &Evidence, target: usize) -> Self {
        match model {
            Model::Bayesian(net) => Self::by_bayes_ball(net, evidence, target),
            Model::Markov(net) => Self::by_paths(net, evidence, target),
            _ => unreachable!("other models are lowered to one of those first"),
        }
    }

    /// Without arrows, a path is open unless a variable on it is observed.
    fn by_paths(net: &MarkovNetwork, evidence: &Evidence, target: usize) -> Self {
        let mut neighbours = vec![Vec::new(); net.len()];
        for (a, b) in net.edges() {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut is_reached = vec![false; net.len()];
        let mut visits = vec![target];
        while let Some(v) = visits.pop() {
            if !is_reached[v] && !evidence.is_known(v) {
                is_reached[v] = true;
                visits.extend(&neighbours[v]);
            }
        }
        let connected = (0..net.len()).filter(|&v| is_reached[v]).collect();
        Self { requisite: Vec::new(), connected }
    }

    fn by_bayes_ball(net: &Network, evidence: &Evidence, target: usize) -> Self {
        let mut is_weighted = vec![false; net.len()];
        evidence.likelihoods().for_each(|(variable, _)| is_weighted[variable] = true);
        let mut rose = vec![false; net.len()];
        let mut fell = vec![false; net.len()];
        let mut visits = vec![(target, From::Child)];
        while let Some((v, from)) = visits.pop() {
            if evidence.is_intervened(v) {
                continue;
            }
            let is_known = evidence.is_known(v);
            // A likelihood is an observed child, off which the ball bounces.
            let rises = match from {
                From::Child => !is_known,
                From::Parent => is_known || is_weighted[v],
            };
            if rises && !rose[v] {
                rose[v] = true;
                visits.extend(net.parents(v).iter().map(|&parent| (parent, From::Child)));
            }
            if !is_known && !fell[v] {
                fell[v] = true;
                visits.extend(net.dag().children(v).iter().map(|&child| (child, From::Parent)));
            }
        }
        let marked = |marks: Vec<bool>| (0..net.len()).filter(|&v| marks[v]).collect();
        Self { requisite: marked(rose), connected: marked(fell) }
    }
}

/// Where the ball comes from.
#[derive(Clone, Copy)]
enum From {
    Child,
    Parent,
}
