//! The choice between one thread and rayon's pool.

/// Where independent pieces of work run. Results do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Threads {
    /// On the calling thread.
    One,
    /// On the current rayon pool, or on the calling thread without the `rayon` feature.
    #[default]
    Pool,
}

impl Threads {
    /// How many threads would share the work.
    pub fn count(self) -> usize {
        #[cfg(feature = "rayon")]
        if self == Self::Pool {
            return rayon::current_num_threads();
        }
        1
    }

    /// Calls `job` on every item.
    pub fn for_each<T: Send>(self, items: impl IntoIterator<Item = T>, job: impl Fn(T) + Sync) {
        #[cfg(feature = "rayon")]
        if self.count() > 1 {
            use rayon::prelude::*;
            // Items differ in cost, and rayon would deal them in a few long runs that cannot be stolen.
            return Vec::from_iter(items).into_par_iter().with_max_len(1).for_each(&job);
        }
        items.into_iter().for_each(job);
    }
}
