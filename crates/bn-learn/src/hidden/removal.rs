//! Removes the edges that a DAG needs only to imitate hidden causes.

use bn_structure::{Colliders, Mark, MixedEdge, MixedGraph, mag_in, orient_pag};
use foldhash::HashMap;

use crate::pc::independence::PValues;
use crate::watch::Watch;
use crate::{Dag, Data, Error};

/// An edge goes only if a test's p-value is above this. It is strict for a removal, since a direct
/// effect and an indirect one sometimes nearly cancel, and then look like a hidden cause.
const LEAST_P_VALUE: f64 = 0.05;

/// The most colliders that one removal may make.
const MOST_COLLIDERS: usize = 3;

pub(super) struct Pruner<'a> {
    dag: &'a Dag,
    /// The same as a MAG.
    start: MixedGraph,
    /// Marks that must not be contradicted. A circle says nothing.
    known: &'a [MixedEdge],
    /// By ascending pair: what separates the ends of each removed edge.
    separators: HashMap<(usize, usize), Vec<usize>>,
    /// A MAG that has the independences found so far.
    pub(super) mag: MixedGraph,
}

/// An edge of the DAG whose ends some set separates.
struct Separation {
    parent: usize,
    child: usize,
    given: Vec<usize>,
    p_value: f64,
}

impl Colliders for Pruner<'_> {
    fn is_collider(&self, first: usize, before: usize, middle: usize, last: usize) -> bool {
        match self.separators.get(&(first.min(last), first.max(last))) {
            Some(separator) => !separator.contains(&middle),
            None => self.start.is_collider(first, before, middle, last),
        }
    }
}

impl<'a> Pruner<'a> {
    pub(super) fn new(dag: &'a Dag, known: &'a [MixedEdge]) -> Self {
        Self { dag, start: dag.into(), known, separators: HashMap::default(), mag: dag.into() }
    }

    /// Tries the clearest independences first. One removal can make another valid, so it goes round
    /// until none is.
    pub(super) fn run(&mut self, data: &Data, watch: &Watch<'_>) -> Result<(), Error> {
        let tests = PValues::new(&data.summary()?.shared);
        let mut separations = Vec::new();
        for (parent, child) in self.dag.edges().take_while(|_| watch.goes_on()) {
            if !self.known.contains(&MixedEdge::directed(parent, child)) {
                separations.extend(self.separations(&tests, parent, child));
            }
        }
        separations.sort_by(|a, b| b.p_value.total_cmp(&a.p_value));
        let mut left = usize::MAX;
        while separations.len() < left && watch.report("edges removed", self.separators.len(), None)
        {
            left = separations.len();
            separations.retain(|separation| watch.goes_on() && !self.remove(separation));
        }
        Ok(())
    }

    /// The sets that separate a parent from its child. Each is the child's other parents, less some
    /// that are adjacent to both, which are then colliders.
    fn separations(&self, tests: &PValues<'_>, parent: usize, child: usize) -> Vec<Separation> {
        let mut others = self.dag.parents(child).to_vec();
        others.retain(|&v| v != parent);
        let mut subsets = vec![Vec::new()];
        for &collider in others.iter().filter(|&&v| self.start.is_adjacent(v, parent)) {
            for at in 0..subsets.len() {
                if subsets[at].len() < MOST_COLLIDERS {
                    subsets.push([&subsets[at][..], &[collider]].concat());
                }
            }
        }
        let mut separations = Vec::new();
        for colliders in &subsets[1..] {
            let given = Vec::from_iter(others.iter().copied().filter(|v| !colliders.contains(v)));
            if let Some(p_value) = tests.of(parent, child, &given).filter(|&p| p > LEAST_P_VALUE) {
                separations.push(Separation { parent, child, given, p_value });
            }
        }
        separations
    }

    /// Removes an edge if that leaves a valid PAG, which has the independence that was tested.
    /// Returns whether the edge is gone.
    fn remove(&mut self, separation: &Separation) -> bool {
        let &Separation { parent, child, ref given, .. } = separation;
        let pair = (parent.min(child), parent.max(child));
        if self.separators.contains_key(&pair) {
            return true;
        }
        self.separators.insert(pair, given.clone());
        let is_other =
            |edge: &MixedEdge| edge.nodes != [parent, child] && edge.nodes != [child, parent];
        let edges = Vec::from_iter(self.mag.edges().filter(is_other));
        let skeleton = self.mag.with_edges(&edges, false).expect("a pair has one edge");
        let separates = |mag: &MixedGraph| {
            mag.with_latents().is_ok_and(|dag| dag.open_path(parent, child, given).is_none())
        };
        let Some(mag) = self.valid_member(&skeleton).filter(separates) else {
            self.separators.remove(&pair);
            return false;
        };
        self.mag = mag;
        true
    }

    /// A MAG with these adjacencies, the colliders found so far and the known marks, if there is one.
    fn valid_member(&self, skeleton: &MixedGraph) -> Option<MixedGraph> {
        let mut orientation = orient_pag(skeleton, self);
        let member = mag_in(orientation.graph()).ok()?;
        if orient_pag(&member, &member).graph() != orientation.graph() {
            return None;
        } else if self.known.is_empty() {
            return Some(member);
        }
        let plain = orientation.graph().clone();
        orientation.add_knowledge(self.known, &member);
        let informed = mag_in(orientation.graph()).ok()?;
        let agrees = |edge: &MixedEdge| {
            let Some(end) = informed.end(edge.nodes[0], edge.nodes[1]) else { return true };
            end.far == edge.marks[1] && (end.near == edge.marks[0] || edge.marks[0] == Mark::Circle)
        };
        (self.known.iter().all(agrees) && orient_pag(&informed, &informed).graph() == &plain)
            .then_some(informed)
    }
}
