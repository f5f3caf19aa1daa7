//! A network's edges as a rooted forest, or the loop that prevents it.

use std::collections::VecDeque;

use crate::Error;
use crate::request::{Request, Role};
use crate::schedule::Schedule;

pub(super) struct Skeleton {
    pub(super) schedule: Schedule,
    /// By position.
    pub(super) links: Vec<Link>,
}

/// A node's edge towards the root. Its messages are over the `states` of the edge's parent, whose
/// place among the child's π messages starts at `slot`.
#[derive(Clone, Copy)]
pub(super) enum Link {
    Root { states: u32 },
    ToParent { slot: u32, states: u32 },
    ToChild { slot: u32, states: u32 },
}

impl Link {
    #[inline]
    pub(super) fn states(self) -> usize {
        let (Self::Root { states } | Self::ToParent { states, .. } | Self::ToChild { states, .. }) =
            self;
        states as usize
    }
}

/// An edge that lies on a loop.
pub(crate) struct LoopEdge(usize, usize);

/// The edges that carry messages. Those into a variable that was intervened on never do.
#[derive(Clone, Copy)]
pub(crate) enum Edges {
    All,
    /// A variable in a known state needs no message from a child to know what to tell it.
    FromHidden,
}

impl Edges {
    #[inline]
    fn has(self, request: &Request<'_>, parent: usize, child: usize) -> bool {
        !matches!(request.roles[child], Role::Intervened(_))
            && (matches!(self, Self::All) || request.roles[parent].state().is_none())
    }

    pub(crate) fn neighbours(self, request: &Request<'_>, v: usize) -> impl Iterator<Item = usize> {
        let parents =
            request.net.parents(v).iter().filter(move |&&parent| self.has(request, parent, v));
        let children =
            request.net.dag().children(v).iter().filter(move |&&child| self.has(request, v, child));
        parents.chain(children).copied()
    }
}

impl Skeleton {
    pub(super) fn new(request: &Request<'_>, edges: Edges) -> Result<Self, LoopEdge> {
        let net = request.net;
        let schedule = Schedule::new(net.len(), 0..net.len(), |v| edges.neighbours(request, v));
        let mut position = vec![0; net.len()];
        (0..net.len()).for_each(|at| position[schedule.node(at)] = at as u32);
        let count = |variable: usize| net.state_counts()[variable] as u32;
        let root = |at| Link::Root { states: count(schedule.node(at)) };
        let mut links: Vec<Link> = (0..net.len()).map(root).collect();
        for child in 0..net.len() {
            let mut slot = 0;
            for &parent in net.parents(child) {
                let (from, to) = (position[parent] as usize, position[child] as usize);
                let states = count(parent);
                if schedule.parent(to) == Some(from) {
                    links[to] = Link::ToParent { slot, states };
                } else if schedule.parent(from) == Some(to) {
                    links[from] = Link::ToChild { slot, states };
                } else if edges.has(request, parent, child) {
                    return Err(LoopEdge(parent, child));
                }
                slot += states;
            }
        }
        Ok(Self { schedule, links })
    }
}

impl LoopEdge {
    /// Names the shortest loop through the edge.
    pub(crate) fn into_error(self, request: &Request<'_>) -> Error {
        let (Self(parent, child), net) = (self, request.net);
        let mut towards_child = vec![None; net.len()];
        let mut queue = VecDeque::from([child]);
        while let Some(v) = queue.pop_front() {
            for next in Edges::All
                .neighbours(request, v)
                .filter(|&next| next != child && (v, next) != (child, parent))
            {
                if towards_child[next].is_none() {
                    towards_child[next] = Some(v);
                    queue.push_back(next);
                }
            }
        }
        let variables = Vec::from_iter(std::iter::successors(Some(parent), |&v| towards_child[v]));
        Error::Loop {
            names: variables.iter().map(|&v| net.name(v).to_owned()).collect(),
            variables,
        }
    }
}
