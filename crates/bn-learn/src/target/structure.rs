//! Building each kind of structure within the knowledge.

use bn_structure::Constraints;

use super::counts::Classes;
use super::{Sample, Structure};
use crate::learn::learn_watched;
use crate::watch::Watch;
use crate::{Column, Criterion, Dag, Data, Error, Knowledge, Method, Options};

/// A graph under construction, which starts from the required arrows.
pub(super) struct Arrows<'a> {
    options: &'a Options<'a>,
    sample: &'a Sample,
    knowledge: Knowledge,
    constraints: Constraints,
    /// By child.
    parents: Vec<Vec<usize>>,
}

impl<'a> Arrows<'a> {
    pub(super) fn new(options: &'a Options<'a>, sample: &'a Sample) -> Result<Self, Error> {
        let knowledge = options.knowledge.cloned().unwrap_or_default();
        let constraints = knowledge.resolve(&sample.names)?;
        let mut parents = vec![Vec::new(); sample.names.len()];
        for &(parent, child) in constraints.required() {
            parents[child].push(parent);
        }
        Ok(Self { options, sample, knowledge, constraints, parents })
    }

    pub(super) fn learn(
        mut self,
        structure: Structure,
        target: usize,
        watch: &Watch<'_>,
    ) -> Result<Dag, Error> {
        use Structure::*;
        let classes = match (structure, &self.sample.columns[target]) {
            (General, _) => return self.search(|_| true, watch),
            (Regression, _) | (_, Column::Continuous(_)) => {
                return self.search(|child| child == target, watch);
            }
            (_, Column::Discrete(states)) => {
                Classes::new(self.sample, states, self.sample.states[target])
            }
        };
        let mut features = self.sample.columns_by_name();
        features.retain(|&v| !self.sample.columns[v].is_constant() && self.may_add(target, v));
        if matches!(structure, SelectiveNaiveBayes | SelectiveTreeAugmented) {
            features = classes.select(&features);
        }
        for &feature in &features {
            self.add(target, feature);
        }
        if matches!(structure, TreeAugmented | SelectiveTreeAugmented) {
            self.add_forest(&features, &classes);
        }
        let mut edges = Vec::new();
        for (child, parents) in self.parents.iter().enumerate() {
            edges.extend(parents.iter().map(|&parent| (parent, child)));
        }
        edges.sort_unstable();
        Ok(Dag::new(self.sample.names.clone(), &edges).expect("no arrow closed a cycle"))
    }

    /// Prim's algorithm over the pairs whose dependence pays for its parameters. An arrow points
    /// away from the tree so far.
    fn add_forest(&mut self, features: &[usize], classes: &Classes<'_>) {
        struct Outside {
            feature: usize,
            parent: Option<usize>,
            gain: f64,
        }
        let unattached = |&feature: &usize| Outside { feature, parent: None, gain: 0.0 };
        let mut outside = Vec::from_iter(features.iter().rev().map(unattached));
        while let Some(best) =
            (0..outside.len()).max_by(|&a, &b| outside[a].gain.total_cmp(&outside[b].gain))
        {
            let joined = outside.remove(best);
            if let Some(parent) = joined.parent
                && self.may_add(parent, joined.feature)
            {
                self.add(parent, joined.feature);
            }
            for other in &mut outside {
                let gain = classes.dependence(joined.feature, other.feature);
                if gain > other.gain && self.may_add(joined.feature, other.feature) {
                    other.parent = Some(joined.feature);
                    other.gain = gain;
                }
            }
        }
    }

    fn add(&mut self, parent: usize, child: usize) {
        if !self.parents[child].contains(&parent) {
            self.parents[child].push(parent);
        }
    }

    fn may_add(&self, parent: usize, child: usize) -> bool {
        let is_allowed = !self.constraints.is_forbidden(parent, child)
            || self.constraints.is_required(parent, child);
        is_allowed && self.can_be_fitted(parent, child) && !self.leads_to(child, parent)
    }

    /// A table has no place for a continuous parent.
    fn can_be_fitted(&self, parent: usize, child: usize) -> bool {
        self.sample.states[parent] > 0 || self.sample.states[child] == 0
    }

    fn leads_to(&self, from: usize, to: usize) -> bool {
        let mut is_seen = vec![false; self.parents.len()];
        let mut pending = vec![to];
        while let Some(node) = pending.pop() {
            if node == from {
                return true;
            } else if !is_seen[node] {
                is_seen[node] = true;
                pending.extend(&self.parents[node]);
            }
        }
        false
    }

    /// The ordinary search, over arrows that can be fitted and whose child `may_have_parents`.
    pub(super) fn search(
        &self,
        may_have_parents: impl Fn(usize) -> bool,
        watch: &Watch<'_>,
    ) -> Result<Dag, Error> {
        let names = &self.sample.names;
        let mut knowledge = self.knowledge.clone();
        for child in 0..names.len() {
            for parent in (0..names.len()).filter(|&parent| parent != child) {
                let is_open = may_have_parents(child) && self.can_be_fitted(parent, child);
                if !is_open && !self.constraints.is_required(parent, child) {
                    knowledge = knowledge.with_forbidden(&names[parent], &names[child]);
                }
            }
        }
        let is_wide = self.sample.is_wide();
        let data = if is_wide && self.sample.states.contains(&0) {
            // Repeats of a few rows would make every chance fit among numbers look certain.
            Data::new(names.clone(), self.sample.columns.clone())?
        } else {
            self.sample.data()?
        };
        let mut options = Options { knowledge: Some(&knowledge), ..self.options.clone() };
        if options.method == Method::Auto {
            // The search runs in every fold, and restarts do little for prediction.
            options.method = Method::Order;
            options.restarts = options.restarts.or(Some(0));
        }
        if options.criterion == Criterion::default() {
            // A fit has a regression for each combination of discrete parents. And a weak arrow,
            // which the default penalty keeps out of a causal graph, still helps to predict.
            let name = if data.is_mixed() { "bic-cg" } else { "bic" };
            options.criterion = Criterion::named(name, (!is_wide).then_some(1.0), None)?;
        }
        Ok(learn_watched(&data, &options, watch)?.dag)
    }
}
