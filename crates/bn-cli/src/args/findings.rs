//! The options that say what is known.

use std::path::PathBuf;

use bn_toolkit::io::{
    ReadOptions, Source, parse_finding, parse_findings, parse_intervention, parse_likelihood,
};
use bn_toolkit::{Evidence, Variables};

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Findings (each repeats)")]
pub(crate) struct Findings {
    /// An observed state. VAR='A|B' means one of these states, and 'VAR!=A' any other
    #[arg(short = 'e', long = "finding", value_name = "VAR=STATE")]
    findings: Vec<String>,

    /// An uncertain finding: how likely what was seen is under each state. The weights multiply the
    /// probabilities as given; this does not fix the marginal
    #[arg(long = "likelihood", value_name = "VAR=W1,W2,...")]
    likelihoods: Vec<String>,

    /// An intervention: cut the variable from its parents and force it into the state
    #[arg(long = "do", value_name = "VAR=STATE")]
    interventions: Vec<String>,

    /// A file with one observed VAR=STATE on each line
    #[arg(long, value_name = "FILE")]
    evidence: Vec<PathBuf>,
}

impl Findings {
    pub(crate) fn is_empty(&self) -> bool {
        let lists = [&self.findings, &self.likelihoods, &self.interventions];
        self.evidence.is_empty() && lists.iter().all(|list| list.is_empty())
    }

    pub(crate) fn read(
        &self,
        network: &Variables,
        reading: &ReadOptions,
    ) -> Result<Evidence, Failure> {
        let mut evidence = Evidence::new();
        for text in &self.findings {
            parse_finding("-e", text, network, &mut evidence)?;
        }
        for path in &self.evidence {
            parse_findings(&Source::open(path, reading)?, network, &mut evidence)?;
        }
        for text in &self.likelihoods {
            parse_likelihood("--likelihood", text, network, &mut evidence)?;
        }
        // These come last, since observing a forced state must not undo the intervention.
        for text in &self.interventions {
            parse_intervention("--do", text, network, &mut evidence)?;
        }
        Ok(evidence)
    }
}
