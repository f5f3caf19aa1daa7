//! Reading a graph and what is known about it, and naming its nodes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bn_toolkit::io::{ReadOptions, read_graph, read_knowledge};
use bn_toolkit::report::some_names;
use bn_toolkit::structure::{Completion, Conflict, Pdag, TooHard, complete};

use crate::failure::Failure;
use crate::input::GraphReading;

/// The first argument of a command that takes a graph, and how to read it.
#[derive(clap::Args)]
pub(crate) struct GraphFile {
    /// A file with one edge on each line, `a -> b` or `a -- b`; or JSON, DOT, dagitty, Tetrad
    /// text, a from,to list, a matrix or a network
    graph: PathBuf,

    #[command(flatten)]
    pub(crate) reading: GraphReading,
}

/// The option of a command that narrows a graph's DAGs.
#[derive(clap::Args)]
pub(crate) struct KnowledgeFile {
    /// A Tetrad knowledge file: tiers, and forbidden and required edges
    #[arg(long, value_name = "FILE", help_heading = None)]
    pub(crate) knowledge: Option<PathBuf>,
}

impl GraphFile {
    pub(crate) fn read(&self) -> Result<Pdag, Failure> {
        Ok(read_graph(&self.graph, &self.reading.options())?)
    }

    pub(crate) fn unfit(&self, conflict: &Conflict) -> Failure {
        Failure::new(format!("no DAG fits {}: {conflict}", self.graph.display()))
            .with_help("change one of these edges")
    }

    /// Reads a graph that some DAG fits, and completes it.
    pub(crate) fn class(&self) -> Result<Completion, Failure> {
        complete(&self.read()?).map_err(|conflict| self.unfit(&conflict))
    }
}

impl KnowledgeFile {
    /// Keeps the DAGs that agree with the knowledge, if any was given.
    pub(crate) fn narrow(
        &self,
        done: Completion,
        options: &ReadOptions,
    ) -> Result<Completion, Failure> {
        match &self.knowledge {
            Some(path) => apply_knowledge(&done, path, options),
            None => Ok(done),
        }
    }
}

fn apply_knowledge(
    done: &Completion,
    path: &Path,
    options: &ReadOptions,
) -> Result<Completion, Failure> {
    let knowledge = read_knowledge(path, options)?;
    let refusal = |conflict| {
        Failure::new(format!("the knowledge in {} cannot hold: {conflict}", path.display()))
            .with_help("change or remove one of these statements")
    };
    let constraints = knowledge.resolve(done.graph().names()).map_err(refusal)?;
    if !constraints.unmatched().is_empty() {
        let names = some_names(constraints.unmatched());
        let _ = writeln!(io::stderr(), "note: in the knowledge but not in the graph: {names}");
    }
    done.with_knowledge(&knowledge).map_err(refusal)
}

/// The node called `name`. The failure gives the nearest name.
pub(crate) fn node(graph: &Pdag, name: &str) -> Result<usize, Failure> {
    let names = graph.names();
    names.index_of(name).ok_or_else(|| {
        let hint = names.nearest(name).map(|nearest| format!("; did you mean `{nearest}`?"));
        Failure::new(format!("the graph has no node `{name}`{}", hint.unwrap_or_default()))
    })
}

/// The distinct nodes in `names`, in ascending order.
pub(crate) fn nodes(graph: &Pdag, names: &[String]) -> Result<Vec<usize>, Failure> {
    let mut nodes = names.iter().map(|name| node(graph, name)).collect::<Result<Vec<_>, _>>()?;
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
}

pub(crate) fn too_hard(refusal: TooHard) -> Failure {
    Failure::from(refusal)
        .with_help("put these nodes in tiers, or give more or fewer of their arrows")
}
