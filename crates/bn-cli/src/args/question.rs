//! The arguments of the commands that answer exactly, given a network and findings.

use bn_toolkit::pearl::Options;
use bn_toolkit::{Evidence, Model};

use crate::engine::Limits;
use crate::failure::Failure;
use crate::findings::Findings;
use crate::input::NetworkFile;
use crate::recall::Recall;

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
