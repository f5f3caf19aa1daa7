//! One list per node, back to back.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lists<T = usize> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups `(owner, item)` pairs by owner, keeping their order.
    pub(crate) fn new(n: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; n + 2];
        pairs.clone().for_each(|(owner, _)| starts[owner + 2] += 1);
        for v in 1..starts.len() {
            starts[v] += starts[v - 1];
        }
        let mut items = vec![T::default(); starts[n + 1]];
        pairs.for_each(|(owner, item)| {
            items[starts[owner + 1]] = item;
            starts[owner + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// How many items all the lists hold.
    pub(crate) fn total(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub(crate) fn of(&self, v: usize) -> &[T] {
        &self.items[self.starts[v]..self.starts[v + 1]]
    }

    #[inline]
    pub(crate) fn of_mut(&mut self, v: usize) -> &mut [T] {
        &mut self.items[self.starts[v]..self.starts[v + 1]]
    }
}
