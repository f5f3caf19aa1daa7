//! `bnrs._core`: the toolkit's calls, with plain Python values in and out.
//!
//! The public interface, with its defaults and its documentation, is in `python/bnrs`.
#![cfg(feature = "python")]

mod asking;
mod builder;
mod cluster;
mod decision;
mod drawing;
mod editor;
mod fault;
mod filter;
mod graph;
mod knowledge;
mod learning;
mod network;
mod plot;
mod predictor;
mod presenting;
mod reading;
mod sample;
mod status;
mod study;
mod table;
mod validation;
mod work;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::builder::{build, build_markov};
    #[pymodule_export]
    use crate::cluster::{Merged, Outline, digest};
    #[pymodule_export]
    use crate::decision::{Strategy, advise, thresholds, value_of_information};
    #[pymodule_export]
    use crate::editor::{Editor, tables};
    #[pymodule_export]
    use crate::filter::Filter;
    #[pymodule_export]
    use crate::graph::Graph;
    #[pymodule_export]
    use crate::knowledge::Knowledge;
    #[pymodule_export]
    use crate::learning::{Fit, graph_for_filling, learn, score};
    #[pymodule_export]
    use crate::network::Network;
    #[pymodule_export]
    use crate::plot::plot;
    #[pymodule_export]
    use crate::predictor::{Predictor, fill};
    #[pymodule_export]
    use crate::presenting::{report, scenarios, strength, tornado};
    #[pymodule_export]
    use crate::study::{adjust, check, estimate, identify};
    #[pymodule_export]
    use crate::table::spell;
    #[pymodule_export]
    use crate::validation::validate;
    #[pymodule_export]
    use crate::work::set_threads;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
