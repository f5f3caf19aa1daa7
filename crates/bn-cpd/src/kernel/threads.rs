//! The choice between one thread and rayon's pool.

#[cfg(feature = "rayon")]
use std::sync::{Mutex, PoisonError};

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
            let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Some(item))));
            return on_pool(slots.len(), &|at| {
                let item = slots[at].lock().unwrap_or_else(PoisonError::into_inner).take();
                job(item.expect("each place is visited once"));
            });
        }
        items.into_iter().for_each(job);
    }
}

/// Calls `job` with each place below `count`. It is not generic, so rayon's code is compiled once.
#[cfg(feature = "rayon")]
fn on_pool(count: usize, job: &(dyn Fn(usize) + Sync)) {
    use rayon::prelude::*;
    // Items differ in cost, and rayon would deal them in a few long runs that cannot be stolen.
    (0..count).into_par_iter().with_max_len(1).for_each(job);
}
