//! The arguments of the commands that answer exactly, given a network and findings.

use bn_toolkit::pearl::Options;
use bn_toolkit::{Evidence, Model};

use crate::args::engine::Limits;
use crate::args::findings::Findings;
use crate::args::network::NetworkFile;
use crate::args::recall::Recall;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Question {
    #[command(flatten)]
    pub(crate) file: NetworkFile,

    #[command(flatten)]
    findings: Findings,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    recall: Recall,
}

impl Question {
    pub(crate) fn read(&self) -> Result<(Model, Evidence, Options), Failure> {
        self.about(self.file.read()?)
    }

    /// The same, but a dynamic network is unrolled only if `--slices` says so.
    pub(crate) fn read_for_table(&self) -> Result<(Model, Evidence, Options), Failure> {
        self.about(self.file.read_for_table()?)
    }

    pub(crate) fn path(&self) -> &std::path::Path {
        &self.file.network
    }

    pub(crate) fn reading(&self) -> bn_toolkit::io::ReadOptions {
        self.file.reading.options()
    }

    fn about(&self, network: Model) -> Result<(Model, Evidence, Options), Failure> {
        let evidence = self.findings.read(&network, &self.file.reading.options())?;
        let limited_memory = self.recall.limited_memory;
        Ok((network, evidence, Options { limited_memory, ..self.limits.options() }))
    }
}
