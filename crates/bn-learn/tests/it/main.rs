//! Searches against brute force, and against what has gone wrong in other tools.

mod counting;
mod discrete;
mod hidden_causes;
mod interruption;
mod other_tools;
mod real_tables;
mod searches;
mod sequences;
mod tables;
