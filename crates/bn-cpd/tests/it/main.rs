//! Checks the kernel and the algebra on it against plain loops.

mod factor;
mod kernel;
mod wide;
