//! Which interventions the observed nodes of a DAG determine, when others are hidden.
//!
//! This is the graphical half of the ID algorithm, in the form of Tian and Pearl (2002), which
//! Shpitser and Pearl (2006) and Huang and Valtorta (2006) showed to be complete. A *district* is a
//! set of observed nodes that hidden common causes link. An effect is a sum of products of
//! *kernels*: the distribution of a district when every other observed node is forced.

use crate::Dag;

/// A DAG and which of its nodes are hidden. Every list that it returns is in topological order.
#[derive(Clone, Debug)]
pub struct Confounding<'a> {
    dag: &'a Dag,
    is_hidden: Vec<bool>,
    /// By node: its place in the topological order.
    rank: Vec<usize>,
}

/// How a district's kernel follows from the observed distribution.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// A district of an ancestral set. Its kernel is a product of observed conditionals.
    pub start: Vec<usize>,
    /// The steps from there to the district that is wanted.
    pub steps: Vec<Narrowing>,
}

/// A step from one kernel to that of fewer nodes.
#[derive(Clone, Debug)]
pub struct Narrowing {
    /// The ancestors of the wanted nodes within the last district. The rest are summed out.
    pub ancestors: Vec<usize>,
    /// The district of the wanted nodes within those.
    pub district: Vec<usize>,
}

/// A proof that an effect is not identified: two districts, one within the other, where every node
/// of the larger has a directed path within it to the smaller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hedge {
    /// It holds a treatment.
    pub outer: Vec<usize>,
    /// It holds no treatment, and its nodes are outcomes or their ancestors.
    pub inner: Vec<usize>,
}

impl<'a> Confounding<'a> {
    /// Takes the nodes that `is_hidden` picks as unobserved.
    pub fn new(dag: &'a Dag, is_hidden: impl Fn(usize) -> bool) -> Self {
        let mut rank = vec![0; dag.node_count()];
        for (place, &node) in dag.topological_order().iter().enumerate() {
            rank[node] = place;
        }
        Self { dag, is_hidden: (0..dag.node_count()).map(is_hidden).collect(), rank }
    }

    /// Changes whether `node` is hidden.
    pub fn set_hidden(&mut self, node: usize, is_hidden: bool) {
        self.is_hidden[node] = is_hidden;
    }

    /// The `outcomes`, and the observed nodes that still cause them once `treatments` are forced.
    pub fn causes(&self, treatments: &[usize], outcomes: &[usize]) -> Vec<usize> {
        let is_forced = self.dag.mask(treatments);
        self.ancestors_within(outcomes, |node| !is_forced[node])
    }

    /// The districts into which `nodes` fall.
    pub fn districts(&self, nodes: &[usize]) -> Vec<Vec<usize>> {
        let mut is_left = self.dag.mask(nodes);
        let mut districts = Vec::new();
        for &node in nodes {
            if is_left[node] {
                let district = self.district(node, |other| is_left[other]);
                for &member in &district {
                    is_left[member] = false;
                }
                districts.push(district);
            }
        }
        districts
    }

    /// The district of `node` among the observed nodes that are `within`.
    pub fn district(&self, node: usize, within: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut members = vec![node];
        if !self.dag.parents(node).iter().any(|&parent| self.is_hidden[parent]) {
            return members;
        }
        // A link climbs through hidden nodes, and then descends through them.
        let mut has_climbed = self.dag.mask(&[node]);
        let mut has_descended = has_climbed.clone();
        let mut climbing = vec![node];
        let mut descending = Vec::new();
        while let Some(lower) = climbing.pop() {
            for &parent in self.dag.parents(lower) {
                if self.is_hidden[parent] && !std::mem::replace(&mut has_climbed[parent], true) {
                    climbing.push(parent);
                    descending.push(parent);
                }
            }
            while let Some(upper) = descending.pop() {
                for &child in self.dag.children(upper) {
                    if std::mem::replace(&mut has_descended[child], true) {
                        continue;
                    }
                    if self.is_hidden[child] {
                        descending.push(child);
                    } else if within(child) {
                        members.push(child);
                        climbing.push(child);
                    }
                }
            }
        }
        self.ordered(members)
    }

    /// `nodes`, and the observed nodes that cause one directly or through hidden nodes alone.
    pub fn with_parents(&self, nodes: &[usize]) -> Vec<usize> {
        let mut reached = self.climb(nodes, |_| true, |node| self.is_hidden[node]);
        reached.retain(|&node| !self.is_hidden[node]);
        self.ordered(reached)
    }

    /// How to find the kernel of `wanted`, which must be one district in topological order.
    pub fn derive(&self, wanted: &[usize]) -> Result<Derivation, Hedge> {
        let mut start = self.district(wanted[0], |_| true);
        if start.len() > wanted.len() {
            let is_ancestor = self.dag.ancestors(wanted);
            start = self.district(wanted[0], |node| is_ancestor[node]);
        }
        let mut steps = Vec::new();
        let mut current = start.clone();
        while current.len() > wanted.len() {
            let is_current = self.dag.mask(&current);
            let ancestors = self.ancestors_within(wanted, |node| is_current[node]);
            if ancestors.len() == current.len() {
                return Err(Hedge { outer: current, inner: wanted.to_vec() });
            }
            let is_ancestor = self.dag.mask(&ancestors);
            current = self.district(wanted[0], |node| is_ancestor[node]);
            steps.push(Narrowing { ancestors, district: current.clone() });
        }
        Ok(Derivation { start, steps })
    }

    /// Why `P(outcomes | do(treatments), given)` is not identified, if it is not. The three sets
    /// must be observed and share no node.
    ///
    /// A kernel that shares no free variable with the outcomes, even by way of other kernels,
    /// cancels in the conditional, and need not be known (Tian 2004).
    pub fn hedge(
        &self,
        treatments: &[usize],
        outcomes: &[usize],
        given: &[usize],
    ) -> Option<Hedge> {
        let mut unlinked = self.districts(&self.causes(treatments, &[outcomes, given].concat()));
        if unlinked.iter().all(|district| self.derive(district).is_ok()) {
            return None;
        }
        let is_fixed = self.dag.mask(&[treatments, given].concat());
        let mut is_linked = self.dag.mask(outcomes);
        loop {
            let touches = |district: &mut Vec<usize>| {
                self.with_parents(district).iter().any(|&node| is_linked[node])
            };
            let linked: Vec<_> = unlinked.extract_if(.., touches).collect();
            if linked.is_empty() {
                return None;
            }
            for district in linked {
                if let Err(hedge) = self.derive(&district) {
                    return Some(hedge);
                }
                for node in self.with_parents(&district) {
                    is_linked[node] = !is_fixed[node];
                }
            }
        }
    }

    /// The hidden nodes that cause two of `nodes`, directly or through hidden nodes alone.
    pub fn common_causes(&self, nodes: &[usize]) -> Vec<usize> {
        let mut effects = vec![0; self.dag.node_count()];
        let is_hidden = |node: usize| self.is_hidden[node];
        for &node in nodes {
            for cause in self.climb(&[node], is_hidden, is_hidden) {
                effects[cause] += 1;
            }
        }
        self.ordered((0..effects.len()).filter(|&node| effects[node] > 1).collect())
    }

    fn ancestors_within(&self, nodes: &[usize], within: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut reached = self.climb(nodes, |node| self.is_hidden[node] || within(node), |_| true);
        reached.retain(|&node| !self.is_hidden[node]);
        self.ordered(reached)
    }

    /// `nodes`, and what is reached from them against the arrows.
    fn climb(
        &self,
        nodes: &[usize],
        may_enter: impl Fn(usize) -> bool,
        may_pass: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut is_reached = self.dag.mask(nodes);
        let mut reached = nodes.to_vec();
        let mut pending = nodes.to_vec();
        while let Some(node) = pending.pop() {
            for &parent in self.dag.parents(node) {
                if !is_reached[parent] && may_enter(parent) {
                    is_reached[parent] = true;
                    reached.push(parent);
                    if may_pass(parent) {
                        pending.push(parent);
                    }
                }
            }
        }
        reached
    }

    fn ordered(&self, mut nodes: Vec<usize>) -> Vec<usize> {
        nodes.sort_unstable_by_key(|&node| self.rank[node]);
        nodes.dedup();
        nodes
    }
}
