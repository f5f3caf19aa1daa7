//! Completion against brute force, on named examples and on large graphs.

mod ancestral;
mod brute_force;
mod class;
mod examples;
mod identification;
mod knowledge;
mod properties;
mod roles;
