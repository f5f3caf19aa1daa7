//! The arguments that say which effect is meant, and in which graph.

use bn_toolkit::causal::{Ends, causal_graph};
use bn_toolkit::structure::{MixedGraph, complete};

use crate::args::graph::{GraphFile, KnowledgeFile};
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct EffectInGraph {
    /// The cause; repeat it for more [default: the graph's exposures]
    #[arg(long, value_name = "X")]
    treatment: Vec<String>,

    /// The node on which its total effect is wanted; repeat it for more [default: the graph's outcomes]
    #[arg(long, value_name = "Y")]
    outcome: Vec<String>,

    #[command(flatten)]
    known: KnowledgeFile,

    #[command(flatten)]
    pub(crate) file: GraphFile,
}

impl EffectInGraph {
    pub(crate) fn read(&self) -> Result<(MixedGraph, Ends), Failure> {
        let Self { known, file, .. } = self;
        let graph = causal_graph(file.read_any()?, known.knowledge.is_some(), |plain| {
            let class = complete(plain).map_err(|conflict| file.unfit(&conflict))?;
            known.narrow(class, &file.reading.options())
        })?;
        let ends = Ends::new(&graph, &self.treatment, &self.outcome)?;
        Ok((graph, ends))
    }
}
