//! Reading a graph and what is known about it.

use std::path::{Path, PathBuf};

use bn_toolkit::causal::{add_role, add_role_to_any, unmatched};
use bn_toolkit::io::{ReadOptions, Source, read_knowledge};
use bn_toolkit::structure::{
    AnyGraph, Completion, Conflict, Knowledge, KnowledgeConflict, Names, Pdag, Role, complete,
};
use bn_toolkit::{ancestral, window};

use crate::args::network::{GraphReading, Window, window_failure};
use crate::failure::{Failure, printable};
use crate::output::notes;

/// The first argument of a command that takes a graph, and how to read it.
#[derive(clap::Args)]
pub(crate) struct GraphFile {
    /// A file with one edge on each line, such as `a -> b` or `a -- b`; or JSON, DOT, dagitty, Tetrad
    /// text, a from,to list, a matrix or a network
    graph: PathBuf,

    #[command(flatten)]
    latent: LatentNodes,

    #[command(flatten)]
    window: Window,

    #[command(flatten)]
    pub(crate) reading: GraphReading,
}

/// The option of a command that can be told what was not measured.
#[derive(clap::Args)]
pub(crate) struct LatentNodes {
    /// A node that was not measured, besides those that the file marks; repeat it for more
    #[arg(long, value_name = "VAR", help_heading = None)]
    latent: Vec<String>,
}

impl LatentNodes {
    pub(crate) fn is_empty(&self) -> bool {
        self.latent.is_empty()
    }

    pub(crate) fn mark(&self, mut graph: Pdag) -> Result<Pdag, Failure> {
        add_role(&mut graph, &self.latent, Role::Latent)?;
        Ok(graph)
    }

    pub(crate) fn mark_any(&self, mut graph: AnyGraph) -> Result<AnyGraph, Failure> {
        add_role_to_any(&mut graph, &self.latent, Role::Latent)?;
        Ok(graph)
    }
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
        let options = self.reading.options();
        let source = Source::open(&self.graph, &options)?;
        let graph = window::graph(&source, &options, self.window.slices);
        self.latent.mark(graph.map_err(window_failure)?)
    }

    /// Reads a graph that may have bidirected edges or be a PAG.
    pub(crate) fn read_any(&self) -> Result<AnyGraph, Failure> {
        let options = self.reading.options();
        let source = Source::open(&self.graph, &options)?;
        let graph = window::any_graph(&source, &options, self.window.slices);
        self.latent.mark_any(graph.map_err(window_failure)?)
    }

    /// Each cause is passed on as itself, so that it gets its own help.
    pub(crate) fn failure(&self, error: ancestral::Error) -> Failure {
        match error {
            ancestral::Error::NoDag(conflict) => self.unfit(&conflict),
            ancestral::Error::Question(cause) => cause.into(),
            _ => Failure::new(format!("{}: {error}", self.graph.display())),
        }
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
        let Some(path) = &self.knowledge else { return Ok(done) };
        let knowledge = knowledge(path, options, done.graph().names())?;
        done.with_knowledge(&knowledge).map_err(|conflict| refusal(path, &conflict))
    }
}

/// Reads knowledge about `names`, and notes what else it mentions.
pub(crate) fn knowledge(
    path: &Path,
    options: &ReadOptions,
    names: &Names,
) -> Result<Knowledge, Failure> {
    let knowledge = read_knowledge(path, options)?;
    let note = unmatched(&knowledge, names).map_err(|conflict| refusal(path, &conflict))?;
    notes(note.as_deref().map(printable));
    Ok(knowledge)
}

fn refusal(path: &Path, conflict: &KnowledgeConflict) -> Failure {
    Failure::new(format!("the knowledge in {} cannot hold: {conflict}", path.display()))
        .with_help("change or remove one of these statements")
}
