//! What bears on a target, by Shachter's Bayes-ball (1998). The rest has exactly no effect.

use crate::{Evidence, Network};

pub(super) struct Relevance {
    /// The variables whose parameters can matter.
    pub(super) requisite: Vec<usize>,
    /// The unobserved variables that are d-connected to the target, itself among them.
    pub(super) connected: Vec<usize>,
}

impl Relevance {
    pub(super) fn new(net: &Network, evidence: &Evidence, target: usize) -> Self {
        let mut is_weighted = vec![false; net.len()];
        evidence.likelihoods().for_each(|(variable, _)| is_weighted[variable] = true);
        let (mut rose, mut fell) = (vec![false; net.len()], vec![false; net.len()]);
        let mut visits = vec![(target, true)];
        while let Some((v, is_from_child)) = visits.pop() {
            if evidence.is_intervened(v) {
                continue;
            }
            let is_known = evidence.is_known(v);
            // A likelihood is an observed child, off which the ball bounces.
            let rises = if is_known { !is_from_child } else { is_from_child || is_weighted[v] };
            if rises && !std::mem::replace(&mut rose[v], true) {
                visits.extend(net.parents(v).iter().map(|&parent| (parent, true)));
            }
            if !is_known && !std::mem::replace(&mut fell[v], true) {
                visits.extend(net.dag().children(v).iter().map(|&child| (child, false)));
            }
        }
        let marked = |marks: Vec<bool>| (0..net.len()).filter(|&v| marks[v]).collect();
        Self { requisite: marked(rose), connected: marked(fell) }
    }
}
