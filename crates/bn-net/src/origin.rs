//! What a fitted network remembers of how it came about, which limits the causal questions that
//! it can answer.

use std::collections::{BTreeSet, VecDeque};

use bn_graph::{Dag, Pdag, Role};

use crate::{Builder, Error, Evidence, Network};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    guessed: BTreeSet<(usize, usize)>,
    hidden: BTreeSet<usize>,
    /// The hidden variables that had numbers before they were fitted.
    anchored: BTreeSet<usize>,
}

impl Origin {
    /// Checks that each guess is an edge of the finished graph.
    pub(crate) fn check(&self, dag: &Dag) -> Result<(), Error> {
        for &(parent, child) in &self.guessed {
            if !dag.parents(child).contains(&parent) {
                let names = dag.names();
                let (parent, child) = (names[parent].into(), names[child].into());
                return Err(Error::NoSuchEdge { parent, child });
            }
        }
        Ok(())
    }
}

impl Builder {
    /// Records that the direction of the edge from `parent` to `child` is a guess.
    pub fn set_guessed(&mut self, parent: usize, child: usize) -> Result<(), Error> {
        self.check_variable(parent)?;
        self.check_variable(child)?;
        self.parts.origin.guessed.insert((parent, child));
        Ok(())
    }

    /// Records that `variable` was never observed when the network was fitted.
    pub fn set_hidden(&mut self, variable: usize) -> Result<(), Error> {
        self.check_variable(variable)?;
        self.parts.origin.hidden.insert(variable);
        Ok(())
    }

    /// Records that `variable` was hidden, and that the network's author gave numbers which say
    /// what it means.
    pub fn set_anchored(&mut self, variable: usize) -> Result<(), Error> {
        self.set_hidden(variable)?;
        self.parts.origin.anchored.insert(variable);
        Ok(())
    }
}

impl Network {
    /// What is known of its causal graph: the DAG, with the guessed edges undirected and the hidden
    /// variables latent.
    pub fn graph(&self) -> Pdag {
        let mut graph = self.dag().to_pdag(|parent, child| self.is_guessed(parent, child));
        for &variable in &self.0.origin.hidden {
            graph.add_role(variable, Role::Latent);
        }
        graph
    }

    /// Each `(parent, child)` whose direction is a guess, in sorted order. Observations do not
    /// depend on these directions, but interventions can.
    pub fn guessed_edges(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.0.origin.guessed.iter().copied()
    }

    /// Whether the edge from `parent` to `child` exists, and its direction is a guess.
    pub fn is_guessed(&self, parent: usize, child: usize) -> bool {
        self.0.origin.guessed.contains(&(parent, child))
    }

    /// Refuses interventions whose effect on any one of `targets` depends on a guessed edge, or on
    /// numbers of an [arbitrary](Self::is_arbitrary) variable that data cannot determine.
    pub fn check_interventions(&self, evidence: &Evidence, targets: &[usize]) -> Result<(), Error> {
        self.check_guesses(evidence, targets)?;
        self.check_identified(evidence, targets, false)
    }

    /// The same for the joint distribution of `targets`, which may be open though each margin is not.
    pub fn check_joint_interventions(
        &self,
        evidence: &Evidence,
        targets: &[usize],
    ) -> Result<(), Error> {
        self.check_guesses(evidence, targets)?;
        self.check_identified(evidence, targets, true)
    }

    /// Refuses interventions whose effect on `targets`, or on the findings, depends on a guess.
    ///
    /// It does exactly when a path that might be causal leads there from a forced variable, and
    /// starts with a guessed edge (Perković 2020, "Identifying causal effects in maximally
    /// oriented partially directed acyclic graphs").
    fn check_guesses(&self, evidence: &Evidence, targets: &[usize]) -> Result<(), Error> {
        if self.0.origin.guessed.is_empty() || evidence.is_plain() {
            return Ok(());
        }
        let mut is_asked: Vec<bool> = (0..self.len()).map(|v| evidence.is_known(v)).collect();
        let weighted = evidence.likelihoods().map(|(variable, _)| variable);
        for variable in targets.iter().copied().chain(weighted) {
            self.check_variable(variable)?;
            is_asked[variable] = true;
        }
        for (parent, child) in self.guessed_edges() {
            for (forced, neighbour) in [(parent, child), (child, parent)] {
                if !evidence.is_intervened(forced) || evidence.is_intervened(neighbour) {
                    continue;
                }
                if let Some(affected) = self.might_affect(forced, neighbour, evidence, &is_asked) {
                    let name = |v| self.name(v).to_owned();
                    return Err(Error::GuessedEdge {
                        forced: name(forced),
                        neighbour: name(neighbour),
                        affected: name(affected),
                        directions: String::new(),
                    });
                }
            }
        }
        Ok(())
    }

    /// A variable that is asked about, and that `forced` might affect by way of `neighbour`.
    fn might_affect(
        &self,
        forced: usize,
        neighbour: usize,
        evidence: &Evidence,
        is_asked: &[bool],
    ) -> Option<usize> {
        let dag = self.dag();
        let is_cause = |v| dag.has_edge(v, forced) && !self.is_guessed(v, forced);
        let mut walked = BTreeSet::new();
        let mut pending = VecDeque::from([(None, neighbour)]);
        while let Some((previous, current)) = pending.pop_front() {
            if is_asked[current] {
                return Some(current);
            }
            let guessed_parents =
                dag.parents(current).iter().filter(|&&parent| self.is_guessed(parent, current));
            for &next in dag.children(current).iter().chain(guessed_parents) {
                // A shortest path has no chords, and a chord could point back against it.
                let is_chord = previous
                    .is_some_and(|back| back == next || dag.as_pdag().is_adjacent(back, next));
                let is_open = !is_chord && !evidence.is_intervened(next) && !is_cause(next);
                if is_open && walked.insert((current, next)) {
                    pending.push_back((Some(current), next));
                }
            }
        }
        None
    }

    /// Whether `variable` was never observed when the network was fitted.
    pub fn is_hidden(&self, variable: usize) -> bool {
        self.0.origin.hidden.contains(&variable)
    }

    /// Whether `variable` was hidden, and fitted from numbers that the network's author gave.
    pub fn is_anchored(&self, variable: usize) -> bool {
        self.0.origin.anchored.contains(&variable)
    }

    /// Whether `variable` was hidden and fitted from a graph alone, so that its numbers are one of
    /// many sets that fit the data as well.
    pub fn is_arbitrary(&self, variable: usize) -> bool {
        self.is_hidden(variable) && !self.is_anchored(variable)
    }

    pub(crate) fn has_arbitrary_variables(&self) -> bool {
        self.0.origin.hidden.len() > self.0.origin.anchored.len()
    }
}
