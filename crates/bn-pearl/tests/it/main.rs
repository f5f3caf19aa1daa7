//! Every engine against enumeration, and against what has gone wrong in other tools.

mod agreement;
mod analysis;
mod approximate;
mod decisions;
mod dense;
mod enumeration;
mod extremes;
mod gaussian;
mod guesses;
mod hard;
mod kalman;
mod kinds;
mod many_cases;
mod many_findings;
mod models;
mod presenting;
mod questions;
mod random;
mod refusals;
mod series;
