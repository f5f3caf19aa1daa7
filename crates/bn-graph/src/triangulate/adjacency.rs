//! Adjacency that changes as nodes are eliminated: a bit matrix while that is small, else sets.

use bitvec::vec::BitVec;
use foldhash::fast::FixedState;
use hashbrown::HashSet;
use smallvec::SmallVec;

/// One set of neighbours per node. Callers keep it symmetric.
pub(super) trait Adjacency {
    fn new(node_count: usize) -> Self;
    fn contains(&self, node: u32, neighbour: u32) -> bool;
    /// `neighbour` must be absent.
    fn insert(&mut self, node: u32, neighbour: u32);
    fn remove(&mut self, node: u32, neighbour: u32);
    fn for_each(&self, node: u32, visit: impl FnMut(u32));
    /// Visits the neighbours that `a` and `b` share, and returns the work that took.
    fn for_each_common(&self, a: u32, b: u32, visit: impl FnMut(u32)) -> usize;
}

/// Rows of `WORDS` words, a constant so that the loops over them unroll.
pub(super) struct Matrix<const WORDS: usize>(Vec<[u64; WORDS]>);

impl<const WORDS: usize> Adjacency for Matrix<WORDS> {
    fn new(node_count: usize) -> Self {
        Self(vec![[0; WORDS]; node_count])
    }

    #[inline]
    fn contains(&self, node: u32, neighbour: u32) -> bool {
        self.0[node as usize][neighbour as usize / 64] >> (neighbour % 64) & 1 == 1
    }

    #[inline]
    fn insert(&mut self, node: u32, neighbour: u32) {
        self.0[node as usize][neighbour as usize / 64] |= 1 << (neighbour % 64);
    }

    #[inline]
    fn remove(&mut self, node: u32, neighbour: u32) {
        self.0[node as usize][neighbour as usize / 64] &= !(1 << (neighbour % 64));
    }

    #[inline]
    fn for_each(&self, node: u32, visit: impl FnMut(u32)) {
        self.for_each_common(node, node, visit);
    }

    #[inline]
    fn for_each_common(&self, a: u32, b: u32, mut visit: impl FnMut(u32)) -> usize {
        let mut work = WORDS;
        for (i, (a, b)) in self.0[a as usize].iter().zip(&self.0[b as usize]).enumerate() {
            let mut word = a & b;
            while word != 0 {
                visit(i as u32 * 64 + word.trailing_zeros());
                word &= word - 1;
                work += 3;
            }
        }
        work
    }
}

/// Memory follows nodes + edges, and no operation on a hub scans its neighbours needlessly.
pub(super) struct Sets {
    rows: Vec<Row>,
    /// The same as a bit for each pair, which is quicker to ask. Empty above [`MOST_INDEXED`] nodes.
    index: BitVec,
}

/// The bits for this many nodes take 512 KiB, and stay in the cache.
const MOST_INDEXED: usize = 2048;

#[derive(Clone)]
enum Row {
    Few(SmallVec<[u32; 4]>),
    Many(Box<HashSet<u32, FixedState>>),
}

/// Up to this many neighbours, a scan is as quick as a hash.
const FEW: usize = 16;

impl Sets {
    #[inline]
    fn pair(&self, node: u32, neighbour: u32) -> usize {
        node as usize * self.rows.len() + neighbour as usize
    }

    #[inline]
    fn set_index(&mut self, node: u32, neighbour: u32, is_present: bool) {
        if !self.index.is_empty() {
            let pair = self.pair(node, neighbour);
            self.index.set(pair, is_present);
        }
    }

    fn degree(&self, node: u32) -> usize {
        match &self.rows[node as usize] {
            Row::Few(list) => list.len(),
            Row::Many(set) => set.len(),
        }
    }
}

impl Adjacency for Sets {
    fn new(node_count: usize) -> Self {
        let pairs = if node_count <= MOST_INDEXED { node_count * node_count } else { 0 };
        Self {
            rows: vec![Row::Few(SmallVec::new()); node_count],
            index: BitVec::repeat(false, pairs),
        }
    }

    #[inline]
    fn contains(&self, node: u32, neighbour: u32) -> bool {
        if !self.index.is_empty() {
            return self.index[self.pair(node, neighbour)];
        }
        match &self.rows[node as usize] {
            Row::Few(list) => list.contains(&neighbour),
            Row::Many(set) => set.contains(&neighbour),
        }
    }

    #[inline]
    fn insert(&mut self, node: u32, neighbour: u32) {
        self.set_index(node, neighbour, true);
        let row = &mut self.rows[node as usize];
        match row {
            Row::Few(list) if list.len() < FEW => list.push(neighbour),
            Row::Few(list) => {
                *row = Row::Many(Box::new(list.iter().copied().chain([neighbour]).collect()));
            }
            Row::Many(set) => {
                set.insert(neighbour);
            }
        }
    }

    #[inline]
    fn remove(&mut self, node: u32, neighbour: u32) {
        self.set_index(node, neighbour, false);
        match &mut self.rows[node as usize] {
            Row::Few(list) => {
                if let Some(at) = list.iter().position(|&v| v == neighbour) {
                    list.swap_remove(at);
                }
            }
            Row::Many(set) => {
                set.remove(&neighbour);
                // Walking a set takes time in its capacity, not its length.
                if set.capacity() > 8 * (set.len() + FEW) {
                    set.shrink_to_fit();
                }
            }
        }
    }

    #[inline]
    fn for_each(&self, node: u32, visit: impl FnMut(u32)) {
        match &self.rows[node as usize] {
            Row::Few(list) => list.iter().copied().for_each(visit),
            Row::Many(set) => set.iter().copied().for_each(visit),
        }
    }

    #[inline]
    fn for_each_common(&self, a: u32, b: u32, mut visit: impl FnMut(u32)) -> usize {
        let (small, large) = if self.degree(a) <= self.degree(b) { (a, b) } else { (b, a) };
        self.for_each(small, |v| {
            if self.contains(large, v) {
                visit(v);
            }
        });
        8 * self.degree(small)
    }
}
