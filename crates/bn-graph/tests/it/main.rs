//! Tests of the public API.

mod triangulate;
