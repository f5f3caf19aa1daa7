//! The networks that a benchmark runs on: generated ones, then those in the folder it was given.

use std::cell::LazyCell;

use bn_net::Network;

use crate::networks::Shape;

/// A network that is built or read on first use, so that a filter skips that work too.
pub type Lazy = LazyCell<Network, Box<dyn FnOnce() -> Network>>;

/// Each shape at each of its sizes, with a name such as `chain/1000`.
pub fn generated(shapes: &[(Shape, &[usize])]) -> impl Iterator<Item = (String, Lazy)> {
    shapes.iter().flat_map(|&(shape, sizes)| {
        sizes.iter().map(move |&n| {
            (format!("{}/{n}", shape.name()), Lazy::new(Box::new(move || shape.network(n))))
        })
    })
}
