//! Stopping a long computation from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Error;

/// A flag that its clones share. While it is raised, work ends with [`Error::Interrupted`] at the
/// next case, slice, iteration or block of samples. The default can never be raised.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Option<Arc<AtomicBool>>);

impl Interrupt {
    /// One that cannot be raised.
    pub const NEVER: Self = Self(None);

    /// A lowered flag.
    pub fn lowered() -> Self {
        Self(Some(Arc::default()))
    }

    /// Raises or lowers it.
    pub fn set(&self, is_raised: bool) {
        self.0.iter().for_each(|flag| flag.store(is_raised, Relaxed));
    }

    /// Fails if it is raised.
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        let is_raised = self.0.as_ref().is_some_and(|flag| flag.load(Relaxed));
        if is_raised { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl PartialEq for Interrupt {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}
