//! Remembers scores, for many threads at once.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use foldhash::fast::FixedState;

/// Every entry can be computed again, so a shard this full is simply emptied.
const MOST_IN_SHARD: usize = 100_000;

/// A map for many threads. Two may compute the same value, which is the same value.
pub(super) struct Cache<K, V> {
    /// Each has its own lock, so that threads seldom wait.
    shards: [Mutex<HashMap<K, V, FixedState>>; 32],
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { shards: Default::default() }
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    #[inline]
    pub(super) fn get(&self, key: K, compute: impl FnOnce(&K) -> V) -> V {
        let shard =
            &self.shards[FixedState::with_seed(1).hash_one(&key) as usize % self.shards.len()];
        let lock = || shard.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = compute(&key);
            let mut shard = lock();
            if shard.len() >= MOST_IN_SHARD {
                shard.clear();
            }
            shard.entry(key).or_insert(value).clone()
        })
    }

    pub(super) fn clear(&self) {
        for shard in &self.shards {
            shard.lock().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }
}
