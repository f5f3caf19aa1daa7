//! Searches against brute force, and against what has gone wrong in other tools.

mod counting;
mod searches;
mod tables;
