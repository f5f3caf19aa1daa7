//! Loop-cutset conditioning over the polytree engine (Pearl 1986).

use std::collections::BinaryHeap;

use crate::conditioning::{condition, instances};
use crate::polytree::{Edges, Polytree};
use crate::request::{Request, Role};
use crate::{Beliefs, Engine, Error, Estimate};

pub(crate) fn answer(request: &Request<'_>) -> Result<Beliefs, Error> {
    /// Enough for the threads to share, and few enough to hold an answer for each.
    const RUNS: f64 = 16.0;
    let cutset = choose(request);
    let (instances, estimate) = (instances(request, &cutset), estimate_with(request, &cutset));
    // A message costs some ten times what a product in the kernel does.
    if instances > 1.0 && 10.0 * estimate.entries > request.patience {
        return Err(Error::Cutset { instances });
    }
    let runs = (request.memory as f64 / estimate.memory / 2.0).min(instances).clamp(1.0, RUNS);
    let beliefs = condition(request, &cutset, runs as u64, |instance| polytree(instance).run())?;
    Ok(Beliefs { engine: Engine::Cutset, ..beliefs })
}

pub(crate) fn estimate(request: &Request<'_>) -> Estimate {
    estimate_with(request, &choose(request))
}

fn estimate_with(request: &Request<'_>, cutset: &[usize]) -> Estimate {
    let mut instance = request.clone();
    cutset.iter().for_each(|&variable| instance.roles[variable] = Role::Observed(0));
    let one = polytree(&instance).estimate();
    Estimate { engine: Engine::Cutset, entries: one.entries * instances(request, cutset), ..one }
}

fn polytree<'r>(instance: &'r Request<'_>) -> Polytree<'r> {
    Polytree::new(instance, Edges::FromHidden).ok().expect("the cutset leaves no loop")
}

/// Greedily takes the variable that cuts the most edges on loops for its number of states, and then
/// gives back those that later choices made needless (Becker and Geiger 1994).
fn choose(request: &Request<'_>) -> Vec<usize> {
    let (net, edges) = (request.net, Edges::FromHidden);
    let mut core = Core {
        request,
        degrees: (0..net.len()).map(|v| edges.neighbours(request, v).count()).collect(),
        outgoing: vec![0; net.len()],
        is_cut: request.roles.iter().map(|role| role.state().is_some()).collect(),
        is_gone: vec![false; net.len()],
    };
    let all = || {
        (0..net.len())
            .flat_map(|child| request.parents(child).iter().map(move |&parent| (parent, child)))
    };
    all().filter(|edge| !core.is_cut[edge.0]).for_each(|edge| core.outgoing[edge.0] += 1);
    core.peel((0..net.len()).collect());
    let mut queue = BinaryHeap::from_iter((0..net.len()).map(|v| (core.score(v), v)));
    let mut cutset = Vec::new();
    while let Some((score, variable)) = queue.pop().filter(|best| best.0 > 0) {
        if score == core.score(variable) {
            cutset.push(variable);
            core.cut(variable);
        } else {
            queue.push((core.score(variable), variable));
        }
    }

    let mut forest = Components((0..net.len()).collect());
    all()
        .filter(|edge| !core.is_cut[edge.0])
        .for_each(|(parent, child)| forest.join(parent, child));
    cutset.reverse();
    cutset.retain(|&variable| {
        let children = net
            .dag()
            .children(variable)
            .iter()
            .filter(|&&child| !request.parents(child).is_empty());
        let mut roots = Vec::from_iter(children.chain([&variable]).map(|&v| forest.find(v)));
        roots.sort_unstable();
        let is_needed = roots.windows(2).any(|pair| pair[0] == pair[1]);
        roots.iter().filter(|_| !is_needed).for_each(|&root| forest.join(root, variable));
        is_needed
    });
    cutset
}

/// What is left of the graph when its trees are peeled off.
struct Core<'a> {
    request: &'a Request<'a>,
    degrees: Vec<usize>,
    outgoing: Vec<usize>,
    is_cut: Vec<bool>,
    is_gone: Vec<bool>,
}

impl Core<'_> {
    /// Ordered like the float that it is, and 0 for a variable that would cut nothing.
    fn score(&self, variable: usize) -> u64 {
        let states = self.request.net.state_counts()[variable] as f64;
        (self.outgoing[variable] as f64 / (0.01 + states.ln())).to_bits()
    }

    fn cut(&mut self, variable: usize) {
        let mut touched = vec![variable];
        for &child in self.request.net.dag().children(variable) {
            self.remove(variable, child, &mut touched);
        }
        self.is_cut[variable] = true;
        self.peel(touched);
    }

    fn remove(&mut self, parent: usize, child: usize, touched: &mut Vec<usize>) {
        if !(self.is_cut[parent]
            || self.is_gone[parent]
            || self.is_gone[child]
            || self.request.parents(child).is_empty())
        {
            self.outgoing[parent] -= 1;
            for end in [parent, child] {
                self.degrees[end] -= 1;
                touched.push(end);
            }
        }
    }

    fn peel(&mut self, mut touched: Vec<usize>) {
        let dag = self.request.net.dag();
        while let Some(v) = touched.pop() {
            if self.degrees[v] <= 1 && !self.is_gone[v] {
                dag.parents(v).iter().for_each(|&parent| self.remove(parent, v, &mut touched));
                dag.children(v).iter().for_each(|&child| self.remove(v, child, &mut touched));
                self.is_gone[v] = true;
            }
        }
    }
}

/// Union-find.
struct Components(Vec<usize>);

impl Components {
    fn find(&mut self, mut v: usize) -> usize {
        while self.0[v] != v {
            self.0[v] = self.0[self.0[v]];
            v = self.0[v];
        }
        v
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
    }
}
