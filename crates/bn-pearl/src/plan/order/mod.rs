//! The second stage: decides in which order the factors are multiplied and their variables summed out.

pub(super) mod buckets;
pub(super) mod rotate;
pub(super) mod tree;
