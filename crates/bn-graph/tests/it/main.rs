//! Tests of the public API.

mod pdag;
mod triangulate;
