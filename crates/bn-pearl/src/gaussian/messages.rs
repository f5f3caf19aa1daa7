//! Pearl's propagation on a Gaussian polytree.

use bn_cpd::kernel::Threads;
use smallvec::SmallVec;

use super::model::{Family, Model};
use super::moments::Moments;
use super::normal::Message;
use crate::schedule::{Schedule, Window};
use crate::{Error, Evidence, Network};

/// Some variables as a rooted forest.
pub(super) struct Forest {
    schedule: Schedule,
    /// By position.
    links: Vec<Link>,
}

/// A node's edge towards the root. The edge's weights start at `column` among its child's.
#[derive(Clone, Copy)]
enum Link {
    Root,
    ToParent { column: usize },
    ToChild { column: usize },
}

/// The messages along a node's link, and its results.
#[derive(Clone, Default)]
struct Slot {
    up: Message,
    /// Replaced by the belief once it has been used.
    down: Message,
    log: f64,
}

/// The variables of a loop, in order.
pub(super) struct Loop(Vec<usize>);

impl Loop {
    pub(super) fn into_error(self, net: &Network) -> Error {
        Error::Loop {
            names: self.0.iter().map(|&v| net.name(v).into()).collect(),
            variables: self.0,
        }
    }
}

impl Forest {
    /// Spans the variables that matter. A known variable is a constant to its children.
    pub(super) fn of(model: &Model<'_>) -> Result<Self, Loop> {
        Self::new(model.net, |v| model.family(v).is_some(), |parent, _| model.hidden[parent])
    }

    pub(super) fn new(
        net: &Network,
        is_node: impl Fn(usize) -> bool,
        is_edge: impl Fn(usize, usize) -> bool,
    ) -> Result<Self, Loop> {
        let joins = &|parent, child| is_node(parent) && is_node(child) && is_edge(parent, child);
        let nodes = || (0..net.len()).filter(|&v| is_node(v));
        let schedule = Schedule::new(net.len(), nodes(), |v| {
            let parents = net.parents(v).iter().filter(move |&&parent| joins(parent, v));
            parents
                .chain(net.dag().children(v).iter().filter(move |&&child| joins(v, child)))
                .copied()
        });
        let mut positions = vec![0; net.len()];
        (0..schedule.len()).for_each(|at| positions[schedule.node(at)] = at);
        let mut links = vec![Link::Root; schedule.len()];
        for child in nodes() {
            let mut column = 0;
            for &parent in net.parents(child) {
                let (from, to) = (positions[parent], positions[child]);
                match joins(parent, child) {
                    false => {}
                    _ if schedule.parent(to) == Some(from) => links[to] = Link::ToParent { column },
                    _ if schedule.parent(from) == Some(to) => {
                        links[from] = Link::ToChild { column }
                    }
                    _ => return Err(path(&schedule, from, to)),
                }
                column += net.dimension(parent);
            }
        }
        Ok(Self { schedule, links })
    }

    /// The entries of the messages' matrices.
    pub(super) fn entries(&self, net: &Network) -> f64 {
        let size = |at| net.dimension(self.schedule.node(at));
        let edge = |at| size(at).max(self.schedule.parent(at).map_or(0, size)) as f64;
        (0..self.schedule.len()).map(|at| edge(at).powi(2)).sum()
    }

    pub(super) fn bytes(&self, net: &Network) -> f64 {
        (self.schedule.len() * 2 * size_of::<Slot>()) as f64 + 32.0 * self.entries(net)
    }

    /// Writes the hidden targets' moments, and returns the log-likelihood.
    pub(super) fn run(
        &self,
        model: &Model<'_>,
        evidence: &Evidence,
        threads: Threads,
        moments: &mut Moments,
    ) -> f64 {
        let Self { schedule, .. } = self;
        let cost = |at| 300.0 * model.net.dimension(schedule.node(at)).pow(2) as f64;
        let passes = schedule.passes(threads, cost);
        let region = |piece: usize| passes.pieces[piece].positions.clone();
        let mut slots = vec![Slot::default(); schedule.len()];
        let mut values = vec![None; model.net.len()];
        evidence.values().for_each(|(variable, value)| values[variable] = Some(value));
        let node = |at| {
            let family = model.family(schedule.node(at)).expect("the forest spans the model");
            let noise = Message::noise(&family, family.offset(|v| values[v]));
            Node { forest: self, model, at, family, noise }
        };
        passes.postorder(&mut slots, region, |piece, mut slots| {
            region(piece).rev().for_each(|at| node(at).inward(&mut slots));
        });
        if !model.targets.is_empty() {
            passes.preorder(&mut slots, region, |piece, mut slots| {
                region(piece).for_each(|at| node(at).outward(&mut slots));
            });
        }
        for (at, Slot { down: belief, .. }) in slots.iter().enumerate() {
            if model.hidden[schedule.node(at)] {
                moments.set(schedule.node(at), |i| belief.mean[i], |i, j| belief.covariance(i, j));
            }
        }
        slots.iter().map(|slot| slot.log).sum()
    }
}

/// The way through the forest between two positions.
fn path(schedule: &Schedule, from: usize, to: usize) -> Loop {
    let (mut ends, mut ways) = ([from, to], [Vec::new(), Vec::new()]);
    while ends[0] != ends[1] {
        // An ancestor comes before its descendants.
        let later = usize::from(ends[1] > ends[0]);
        ways[later].push(ends[later]);
        ends[later] = schedule.parent(ends[later]).expect("both lie in one tree");
    }
    let positions = ways[0].iter().chain(&ends[..1]).chain(ways[1].iter().rev());
    Loop(positions.map(|&at| schedule.node(at)).collect())
}

fn slot<'s>(slots: &'s mut Window<'_, Slot>, at: usize) -> &'s mut Slot {
    &mut slots.values[at - slots.start]
}

struct Node<'a> {
    forest: &'a Forest,
    model: &'a Model<'a>,
    at: usize,
    family: Family<'a>,
    noise: Message,
}

/// Messages from further from the root, each with its sender's position.
type Inbox = SmallVec<[(usize, Message); 2]>;

impl Node<'_> {
    /// What the parents contribute, and the children's λ messages.
    fn gather(&self, slots: &mut Window<'_, Slot>) -> (Inbox, Inbox) {
        let (mut parents, mut children) = (Inbox::new(), Inbox::new());
        for sender in self.forest.schedule.children(self.at) {
            let message = &slot(slots, sender).up;
            match self.forest.links[sender] {
                Link::ToChild { column } => {
                    parents.push((sender, message.weighted(&self.family, column)))
                }
                _ => children.push((sender, message.clone())),
            }
        }
        (parents, children)
    }

    /// The λ message to the parent at a position, given the π without that parent.
    fn lambda_to(
        &self,
        parent: usize,
        column: usize,
        pi: &Message,
        lambda: &Message,
    ) -> (Message, f64) {
        let inputs = self.model.net.dimension(self.forest.schedule.node(parent));
        pi.pull_back(self.is_hidden().then_some(lambda), inputs, |i| self.family.weights(i, column))
    }

    fn is_hidden(&self) -> bool {
        self.model.hidden[self.family.variable]
    }

    fn inward(&self, slots: &mut Window<'_, Slot>) {
        let (parents, children) = self.gather(slots);
        let (pi, _) = total(&self.noise, &parents);
        let (lambda, dropped) = total(&Message::flat(self.family.dimension()), &children);
        let (up, log) = match (self.forest.links[self.at], self.forest.schedule.parent(self.at)) {
            (Link::ToParent { column }, Some(parent)) => {
                self.lambda_to(parent, column, &pi, &lambda)
            }
            _ if self.is_hidden() => pi.condition(&lambda),
            _ => pi.pull_back(None, 0, |_| &[]),
        };
        let own = slot(slots, self.at);
        (own.up, own.log) = (up, dropped + log);
    }

    fn outward(&self, slots: &mut Window<'_, Slot>) {
        let (parents, children) = self.gather(slots);
        let (mut above, mut below) = (self.noise.clone(), Message::flat(self.family.dimension()));
        let down = &slot(slots, self.at).down;
        match self.forest.links[self.at] {
            Link::ToParent { column } => _ = above.combine(&down.weighted(&self.family, column)),
            Link::ToChild { .. } => below = down.clone(),
            Link::Root => {}
        }
        let (pi, _) = total(&above, &parents);
        let lambda = each_without(below, children, |child, others| {
            slot(slots, child).down = pi.condition(others).0;
        });
        each_without(above, parents, |parent, others| {
            if let Link::ToChild { column } = self.forest.links[parent] {
                slot(slots, parent).down = self.lambda_to(parent, column, others, &lambda).0;
            }
        });
        if self.is_hidden() {
            slot(slots, self.at).down = pi.condition(&lambda).0;
        }
    }
}

fn total(base: &Message, inbox: &Inbox) -> (Message, f64) {
    let mut total = base.clone();
    let dropped = inbox.iter().map(|(_, message)| total.combine(message)).sum();
    (total, dropped)
}

/// Visits each sender with `prefix` and all the other messages combined, in linear time and
/// without subtracting. Returns everything combined.
fn each_without(
    mut prefix: Message,
    inbox: Inbox,
    mut visit: impl FnMut(usize, &Message),
) -> Message {
    let mut suffixes: SmallVec<[Message; 2]> = SmallVec::new();
    for (_, message) in inbox.iter().skip(1).rev() {
        let mut suffix = message.clone();
        suffixes.last().map(|later| suffix.combine(later));
        suffixes.push(suffix);
    }
    for (sender, message) in &inbox {
        match suffixes.pop() {
            Some(mut others) => {
                others.combine(&prefix);
                visit(*sender, &others);
            }
            None => visit(*sender, &prefix),
        }
        prefix.combine(message);
    }
    prefix
}
