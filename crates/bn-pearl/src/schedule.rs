//! The message scheduler: a rooted forest, and the postorder and preorder passes over it.

use std::ops::Range;

use bn_cpd::kernel::Threads;

/// A rooted forest in preorder. A node's subtree is a run of positions that starts with its own.
pub(crate) struct Schedule {
    order: Vec<u32>,
    /// Where each position's subtree ends.
    ends: Vec<u32>,
    /// Each position's parent's position, or its own for a root.
    parents: Vec<u32>,
}

impl Schedule {
    /// Spans all that `roots` reach through `neighbours`, skipping nodes that were reached before.
    pub(crate) fn new<I: IntoIterator<Item = usize>>(
        nodes: usize,
        roots: impl IntoIterator<Item = usize>,
        neighbours: impl Fn(usize) -> I,
    ) -> Self {
        let (mut order, mut parents) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        let mut reached = vec![false; nodes];
        let mut stack = Vec::new();
        for root in roots {
            if !std::mem::replace(&mut reached[root], true) {
                stack.push((root as u32, order.len() as u32));
            }
            while let Some((node, parent)) = stack.pop() {
                for next in neighbours(node as usize) {
                    if !std::mem::replace(&mut reached[next], true) {
                        stack.push((next as u32, order.len() as u32));
                    }
                }
                order.push(node);
                parents.push(parent);
            }
        }
        let mut ends: Vec<u32> = (1..=order.len() as u32).collect();
        for (position, &parent) in parents.iter().enumerate().rev() {
            ends[parent as usize] = ends[parent as usize].max(ends[position]);
        }
        Self { order, ends, parents }
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    #[inline]
    pub(crate) fn node(&self, position: usize) -> usize {
        self.order[position] as usize
    }

    #[inline]
    pub(crate) fn parent(&self, position: usize) -> Option<usize> {
        Some(self.parents[position] as usize).filter(|&parent| parent != position)
    }

    #[inline]
    pub(crate) fn children(&self, position: usize) -> impl Iterator<Item = usize> + Clone {
        self.subtrees(position + 1..self.ends[position] as usize)
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = usize> + Clone {
        self.subtrees(0..self.len())
    }

    #[inline]
    fn subtrees(&self, mut positions: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let top = positions.next()?;
            positions.start = self.ends[top] as usize;
            Some(top)
        })
    }

    /// Divides the forest among threads. `cost` is a position's work, in about a nanosecond.
    pub(crate) fn passes(&self, threads: Threads, cost: impl Fn(usize) -> f64) -> Passes {
        /// Less work than this does not pay for waking a thread.
        const BRANCH: f64 = 5e4;
        let total: f64 = (0..self.len()).map(&cost).sum();
        let mut pieces: Vec<Piece> = Vec::new();
        if total < 8.0 * BRANCH || threads.count() == 1 {
            pieces.push(Piece { positions: 0..self.len(), is_branch: false });
            return Passes { pieces, threads };
        }
        let mut before = vec![0.0];
        (0..self.len()).for_each(|position| before.push(before[position] + cost(position)));
        let share = (total / (4 * threads.count()) as f64).max(2.0 * BRANCH);
        let mut start = 0;
        while start < self.len() {
            let mut end = start;
            while end < self.len() && before[self.ends[end] as usize] - before[start] <= share {
                end = self.ends[end] as usize;
            }
            let is_branch = before[end] - before[start] >= BRANCH.max(share / 32.0);
            let end = end.max(start + 1);
            match pieces.last_mut() {
                Some(trunk) if !trunk.is_branch && !is_branch => trunk.positions.end = end,
                _ => pieces.push(Piece { positions: start..end, is_branch }),
            }
            start = end;
        }
        Passes { pieces, threads }
    }
}

/// A run of positions. A branch is made of whole subtrees, so it is independent of other branches.
/// The other pieces are the trunk.
pub(crate) struct Piece {
    pub(crate) positions: Range<usize>,
    pub(crate) is_branch: bool,
}

/// A forest in pieces.
///
/// Each pass calls `visit` with a piece's index and some of `memory`: all of it for the trunk, and
/// `region(index)` for a branch. The regions must ascend and not overlap.
pub(crate) struct Passes {
    pub(crate) pieces: Vec<Piece>,
    threads: Threads,
}

/// Part of a buffer, addressed like the whole.
pub(crate) struct Window<'m, T> {
    pub(crate) start: usize,
    pub(crate) values: &'m mut [T],
}

impl<T> Window<'_, T> {
    #[inline]
    pub(crate) fn at(&mut self, place: Range<usize>) -> &mut [T] {
        &mut self.values[place.start - self.start..place.end - self.start]
    }
}

impl Passes {
    /// Children before parents, if `visit` takes each piece's positions backwards.
    pub(crate) fn postorder<T: Send>(
        &self,
        memory: &mut [T],
        region: impl Fn(usize) -> Range<usize>,
        visit: impl Fn(usize, Window<'_, T>) + Sync,
    ) {
        self.visit_branches(memory, region, &visit);
        self.trunk().rev().for_each(|piece| visit(piece, Window { start: 0, values: memory }));
    }

    /// Parents before children.
    pub(crate) fn preorder<T: Send>(
        &self,
        memory: &mut [T],
        region: impl Fn(usize) -> Range<usize>,
        visit: impl Fn(usize, Window<'_, T>) + Sync,
    ) {
        self.trunk().for_each(|piece| visit(piece, Window { start: 0, values: memory }));
        self.visit_branches(memory, region, &visit);
    }

    pub(crate) fn trunk(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.pieces.len()).filter(|&piece| !self.pieces[piece].is_branch)
    }

    pub(crate) fn branches(&self) -> impl Iterator<Item = usize> {
        (0..self.pieces.len()).filter(|&piece| self.pieces[piece].is_branch)
    }

    fn visit_branches<T: Send>(
        &self,
        mut memory: &mut [T],
        region: impl Fn(usize) -> Range<usize>,
        visit: &(impl Fn(usize, Window<'_, T>) + Sync),
    ) {
        // Even asking for the pool starts its threads.
        if self.branches().next().is_none() {
            return;
        }
        let mut taken = 0;
        let windows = self.branches().map(|piece| {
            let Range { start, end } = region(piece);
            let values;
            (values, memory) =
                std::mem::take(&mut memory)[start - taken..].split_at_mut(end - start);
            taken = end;
            (piece, Window { start, values })
        });
        self.threads.for_each(windows, |(piece, window)| visit(piece, window));
    }
}
