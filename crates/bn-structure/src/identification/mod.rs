//! Whether and how an effect follows from the distribution of the observed nodes.

mod answer;
mod formula;

pub use self::answer::{Estimand, Identification, Instrument, Method, Unidentified};
pub use self::formula::Formula;
