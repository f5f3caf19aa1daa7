//! Graphs over the observed variables, when some causes are hidden.
//!
//! A diagram [projects](projection) to a maximal ancestral graph (MAG), which has the same
//! independences among the observed nodes and keeps who causes whom. The marks that all equivalent
//! MAGs share make the PAG, which Zhang's [rules] find. A PAG in turn has a [member](member).

mod member;
mod orientation;
mod projection;
mod rules;
mod step;

use bn_graph::{Cycle, Mark, MixedGraph, Role};

pub use member::mag_in;
pub use orientation::{Colliders, Orientation, orient_pag, pag};
pub use projection::{latent_projection, mag};
pub use step::{PagRule, PagStep};

/// Why a graph has no MAG or no PAG.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AncestralError {
    /// The directed edges form a cycle.
    #[error(transparent)]
    Cycle(#[from] Cycle),
    /// A node is selected, or an edge has marks that only selection gives. It holds which.
    #[error("selection bias is not supported in a PAG, and {0} stands for it")]
    SelectionBias(String),
    /// A PAG was given where a diagram is needed.
    #[error("this is a PAG, which stands for many diagrams, and one diagram is needed here")]
    NotDiagram,
    /// No MAG has a PAG's marks. It holds an edge that shows it.
    #[error("no causal diagram has this PAG: its marks contradict each other at {0}")]
    Invalid(String),
}

fn refuse_selection(graph: &MixedGraph) -> Result<(), AncestralError> {
    let names = graph.names();
    if let Some(node) = graph.roles().nodes(Role::Selected).next() {
        return Err(AncestralError::SelectionBias(format!("the selected node {}", &names[node])));
    }
    match graph.edges().find(|edge| edge.marks[0] == Mark::Tail && edge.marks[1] != Mark::Arrow) {
        Some(edge) => {
            Err(AncestralError::SelectionBias(format!("the edge {}", edge.display(names))))
        }
        None => Ok(()),
    }
}
