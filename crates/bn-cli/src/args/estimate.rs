//! The table and the contrast that `bn effect` estimates from.

use std::path::PathBuf;

use bn_toolkit::data::Encoding;
use bn_toolkit::estimate::{Asked, EstimateReport, Study, estimate};
use bn_toolkit::graph::MixedGraph;

use crate::args::search::{ColumnTypes, read_typed};
use crate::args::table::TableReading;
use crate::failure::{Failure, printable};
use crate::output::notes;

#[derive(clap::Args)]
pub(crate) struct Estimation {
    /// A table to estimate the effect from: CSV, gzipped or not, or Parquet; - is standard input
    #[arg(help_heading = None)]
    data: Option<PathBuf>,

    /// The state of a discrete treatment whose effect is wanted [default: the last]
    #[arg(long, value_name = "STATE", requires = "data", help_heading = "Estimate")]
    #[arg(allow_negative_numbers = true)]
    treated: Option<String>,

    /// The state that it is set against [default: the first]
    #[arg(long, value_name = "STATE", requires = "data", help_heading = "Estimate")]
    #[arg(allow_negative_numbers = true)]
    control: Option<String>,

    /// The state of a discrete outcome whose probability is wanted [default: the last]
    #[arg(long, value_name = "STATE", requires = "data", help_heading = "Estimate")]
    #[arg(allow_negative_numbers = true)]
    event: Option<String>,

    /// Take effects to be linear, so that an instrument or a front door with numbers gives an estimate
    #[arg(long, requires = "data", help_heading = "Estimate")]
    assume_linear: bool,

    #[command(flatten)]
    types: ColumnTypes,

    #[command(flatten)]
    table: TableReading,
}

impl Estimation {
    /// What the table says, if there is one.
    pub(crate) fn run(
        &self,
        graph: &MixedGraph,
        treatments: &[usize],
        outcomes: &[usize],
        encoding: Option<&'static Encoding>,
    ) -> Result<Option<EstimateReport>, Failure> {
        let Some(path) = &self.data else { return Ok(None) };
        let options = self.table.options(encoding);
        let read = |reader, types| Study::read(reader, types, graph);
        let study = read_typed(path, path, &options, &self.types, read)?;
        notes(study.notes().iter().map(|note| printable(&note.to_string())));
        let asked = Asked {
            control: self.control.clone(),
            treated: self.treated.clone(),
            event: self.event.clone(),
            assume_linear: self.assume_linear,
        };
        let report = estimate(graph, &study, treatments, outcomes, &asked);
        Ok(Some(report.map_err(|error| Failure::new(error.to_string()))?))
    }
}
