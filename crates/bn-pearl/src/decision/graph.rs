//! A diagram's tables, and which of them bear on a question.

use foldhash::HashMap;

use super::Term;
use crate::limits::Limits;
use crate::lower::{Goal, Request};
use crate::problem::{Kind, Potential, Role, dims};
use crate::{Error, InfluenceDiagram};

/// A lowered diagram. Its nodes are the variables, those inside gates too, and then an observed
/// child for each likelihood.
#[derive(Clone)]
pub(crate) struct Graph<'r> {
    pub(crate) diagram: &'r InfluenceDiagram,
    pub(crate) limits: &'r Limits,
    /// By variable.
    pub(crate) sizes: Vec<usize>,
    pub(crate) roles: Vec<Role>,
    nodes: Vec<Node<'r>>,
    /// One for each of the diagram's utilities.
    pub(crate) terms: Vec<Term>,
}

#[derive(Clone, Default)]
struct Node<'r> {
    /// A forced variable has none, nor has a decision until it is given a policy.
    table: Option<Potential<'r>>,
    parents: Vec<usize>,
    children: Vec<usize>,
}

/// All that the distribution of some variables depends on.
pub(crate) struct Requisite {
    /// The observations, ascending, and without the findings.
    pub(crate) observed: Vec<usize>,
    /// The nodes whose tables are needed, ascending.
    pub(crate) nodes: Vec<usize>,
}

/// The ways in which the Bayes ball has left a node.
#[derive(Clone, Copy, Default)]
struct Marks {
    went_up: bool,
    went_down: bool,
}

impl<'r> Graph<'r> {
    pub(crate) fn new(diagram: &'r InfluenceDiagram, request: &'r Request) -> Result<Self, Error> {
        let problem = request.problem(Goal::Marginals)?;
        let (sizes, roles) = (problem.sizes, problem.roles);
        let utilities = diagram.utilities().iter();
        let terms = Vec::from_iter(utilities.map(|utility| Term::of(utility, &sizes, &roles)));
        if !terms.iter().map(Term::reach).sum::<f64>().is_finite() {
            return Err(Error::Setting("the utilities add up to more than can be represented"));
        }
        let nodes = vec![Node::default(); sizes.len()];
        let mut graph = Self { diagram, limits: &request.limits, sizes, roles, nodes, terms };
        for table in problem.potentials {
            let mut parents = Vec::from_iter(table.variables());
            let node = match table.kind {
                Kind::Conditional => parents.pop().expect("a table has its own variable"),
                Kind::Weights => {
                    graph.nodes.push(Node::default());
                    graph.nodes.len() - 1
                }
                Kind::Ones | Kind::Varying { .. } => continue,
            };
            if !diagram.is_decision(node) {
                graph.set_parents(node, &parents);
                graph.nodes[node].table = Some(table);
            }
        }
        Ok(graph)
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether a node has a finding, or is a likelihood.
    pub(crate) fn is_known(&self, node: usize) -> bool {
        self.roles.get(node).is_none_or(|role| role.state().is_some())
    }

    pub(crate) fn parents(&self, node: usize) -> &[usize] {
        &self.nodes[node].parents
    }

    pub(crate) fn set_parents(&mut self, node: usize, parents: &[usize]) {
        for old in std::mem::replace(&mut self.nodes[node].parents, parents.to_vec()) {
            self.nodes[old].children.retain(|&child| child != node);
        }
        for &parent in parents {
            self.nodes[parent].children.push(node);
        }
    }

    /// Gives a decision a probability for each option, under each combination of its parents' states.
    pub(crate) fn set_table(&mut self, decision: usize, values: Vec<f64>) {
        let family = dims(&self.sizes, self.parents(decision).iter().copied().chain([decision]));
        self.nodes[decision].table = Some(Potential::new(family, Kind::Conditional, values));
    }

    pub(crate) fn tables(&self, nodes: &[usize]) -> Vec<&Potential<'r>> {
        nodes.iter().filter_map(|&node| self.nodes[node].table.as_ref()).collect()
    }

    /// Marks `node` and those of its descendants that can be reached without passing a mark, and
    /// returns them.
    pub(crate) fn mark_descendants(&self, node: usize, is_marked: &mut [bool]) -> Vec<usize> {
        let mut found = vec![node];
        is_marked[node] = true;
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            next += 1;
            for &child in &self.nodes[parent].children {
                if !is_marked[child] {
                    is_marked[child] = true;
                    found.push(child);
                }
            }
        }
        found
    }

    /// What the distribution of `targets` depends on, by the Bayes ball (Shachter 1998). It takes time
    /// only for the nodes that it reaches, and does not go down to those known to be barren.
    pub(crate) fn requisite(
        &self,
        targets: impl IntoIterator<Item = usize>,
        is_observed: impl Fn(usize) -> bool,
        is_barren: impl Fn(usize) -> bool,
    ) -> Requisite {
        let mut marks = HashMap::<usize, Marks>::default();
        let mut visits = Vec::from_iter(targets.into_iter().map(|target| (target, true)));
        while let Some((node, is_from_child)) = visits.pop() {
            let is_hidden = !self.is_known(node) && !is_observed(node);
            let Node { parents, children, .. } = &self.nodes[node];
            let own = marks.entry(node).or_default();
            let goes_up = if is_hidden { is_from_child } else { !is_from_child };
            if goes_up && !own.went_up {
                own.went_up = true;
                visits.extend(parents.iter().map(|&parent| (parent, true)));
            }
            if is_hidden && !own.went_down {
                own.went_down = true;
                let fertile = children.iter().filter(|&&child| !is_barren(child));
                visits.extend(fertile.map(|&child| (child, false)));
            }
        }
        let mut requisite = Requisite { observed: Vec::new(), nodes: Vec::new() };
        for (node, marks) in marks {
            if marks.went_up {
                requisite.nodes.push(node);
            }
            if !self.is_known(node) && is_observed(node) {
                requisite.observed.push(node);
            }
        }
        requisite.observed.sort_unstable();
        requisite.nodes.sort_unstable();
        requisite
    }
}
