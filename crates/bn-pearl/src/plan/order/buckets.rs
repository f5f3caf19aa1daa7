//! Builds a tree by bucket elimination.
//!
//! Each table waits in the bucket of its variable that is eliminated first. A bucket's tables are
//! multiplied in pairs until that variable is gone, and the result moves on to a later bucket.

use bn_cpd::kernel::{Dim, entries};

use super::tree::{NONE, Node, Tree};
use crate::plan::layouts::{Dims, Layouts};

/// The tree that eliminates the factors' variables in `order`.
pub(crate) fn eliminate(factors: &Layouts, maximised: &[bool], order: &[usize]) -> Tree {
    let mut buckets = Buckets::new(factors.len(), maximised, order);
    for factor in 0..factors.len() as u32 {
        buckets.add_leaf(&factors[factor]);
    }
    let mut bucket = Vec::new();
    for (rank, &variable) in order.iter().enumerate() {
        buckets.open(rank, &mut bucket);
        buckets.eliminate(variable, &mut bucket);
    }
    buckets.tree
}

struct Buckets<'m> {
    tree: Tree,
    /// By variable, or empty if all are summed.
    maximised: &'m [bool],
    /// By variable: how many parentless nodes have it.
    uses: Vec<u32>,
    /// By rank: the first node that waits in its bucket.
    heads: Vec<u32>,
    /// By node: the next one in the same bucket.
    next: Vec<u32>,
}

/// A table in the bucket that is being emptied.
#[derive(Clone, Copy)]
struct Waiting {
    entries: f64,
    node: u32,
}

impl<'m> Buckets<'m> {
    fn new(factors: usize, maximised: &'m [bool], order: &[usize]) -> Self {
        let mut ranks = vec![0; order.len()];
        for (rank, &variable) in order.iter().enumerate() {
            ranks[variable] = rank as u32;
        }
        let capacity = 2 * factors + order.len();
        let tree = Tree {
            scopes: Layouts::with_capacity(capacity),
            nodes: Vec::with_capacity(capacity),
            eliminated_at: vec![NONE; order.len()],
            ranks,
        };
        Self {
            tree,
            maximised,
            uses: vec![0; order.len()],
            heads: vec![NONE; order.len()],
            next: Vec::with_capacity(capacity),
        }
    }

    fn add_leaf(&mut self, layout: &[Dim]) {
        let mut scope = Dims::from_slice(layout);
        scope.sort_unstable();
        for dim in &scope {
            self.uses[dim.variable as usize] += 1;
        }
        let leaf = self.add_node(&scope, [NONE; 2], 0.0);
        self.file(leaf);
    }

    fn add_node(&mut self, scope: &[Dim], operands: [u32; 2], work: f64) -> u32 {
        self.tree.nodes.push(Node { operands, parent: NONE, work });
        self.next.push(NONE);
        self.tree.scopes.push(scope.iter().copied())
    }

    /// Puts a node in the bucket of its variable that goes first.
    fn file(&mut self, node: u32) {
        let ranks = self.tree.scopes[node].iter().map(|dim| self.tree.ranks[dim.variable as usize]);
        if let Some(rank) = ranks.min() {
            self.next[node as usize] = self.heads[rank as usize];
            self.heads[rank as usize] = node;
        }
    }

    /// Lists a bucket's tables, largest first, with equal scopes side by side.
    fn open(&self, rank: usize, bucket: &mut Vec<Waiting>) {
        let scopes = &self.tree.scopes;
        let mut node = self.heads[rank];
        while node != NONE {
            bucket.push(Waiting { entries: entries(&scopes[node]), node });
            node = self.next[node as usize];
        }
        bucket.sort_unstable_by(|a, b| {
            b.entries.total_cmp(&a.entries).then_with(|| scopes[a.node].cmp(&scopes[b.node]))
        });
    }

    /// Multiplies a bucket's tables in pairs, each time the smallest with its cheapest partner.
    fn eliminate(&mut self, variable: usize, bucket: &mut Vec<Waiting>) {
        while let Some(smallest) = bucket.pop() {
            let partner = match self.cheapest_partner(smallest.node, bucket) {
                Some(at) => bucket.remove(at).node,
                None => NONE,
            };
            let node = self.contract([smallest.node, partner], self.is_maximised(variable));
            if self.tree.eliminated_at[variable] == NONE {
                let entries = entries(&self.tree.scopes[node]);
                let last_larger = bucket.iter().rposition(|other| other.entries >= entries);
                bucket.insert(last_larger.map_or(0, |at| at + 1), Waiting { entries, node });
            } else {
                self.file(node);
            }
        }
    }

    /// The place in `bucket` of the table that takes the fewest products to multiply with `node`.
    fn cheapest_partner(&self, node: u32, bucket: &[Waiting]) -> Option<usize> {
        /// Looking further for a partner would make a hub's bucket quadratic.
        const PARTNERS: usize = 12;
        let scopes = &self.tree.scopes;
        let own = &scopes[node];
        let products = |other: Waiting| {
            let added = own.iter().filter(|dim| !scopes[other.node].contains(dim));
            added.fold(other.entries, |size, dim| size * f64::from(dim.states))
        };
        // Positive floats order as their bits do.
        (0..bucket.len()).rev().take(PARTNERS).min_by_key(|&at| products(bucket[at]).to_bits())
    }

    fn is_maximised(&self, variable: usize) -> bool {
        self.maximised.get(variable) == Some(&true)
    }

    /// Adds the product of two nodes, without the variables that occur nowhere else. One node either
    /// sums or `maximises`, so variables of the other kind stay.
    fn contract(&mut self, operands: [u32; 2], maximises: bool) -> u32 {
        let node = self.tree.nodes.len() as u32;
        let mut scope = Dims::new();
        for operand in operands {
            if operand != NONE {
                self.tree.nodes[operand as usize].parent = node;
                scope.extend_from_slice(&self.tree.scopes[operand]);
            }
        }
        for dim in &scope {
            self.uses[dim.variable as usize] -= 1;
        }
        scope.sort_unstable();
        scope.dedup();
        let work = entries(&scope);
        for dim in &scope {
            let variable = dim.variable as usize;
            if self.uses[variable] == 0 && self.is_maximised(variable) == maximises {
                self.tree.eliminated_at[variable] = node;
            } else {
                self.uses[variable] += 1;
            }
        }
        scope.retain(|dim| self.uses[dim.variable as usize] > 0);
        self.add_node(&scope, operands, work)
    }
}
