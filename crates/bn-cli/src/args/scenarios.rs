//! The options that name scenarios.

use std::path::PathBuf;

use bn_toolkit::Model;
use bn_toolkit::data::ReadOptions;
use bn_toolkit::scenarios::{Error, Scenario};

use crate::args::table::{open_table, table_name};
use crate::failure::{Failure, printable};
use crate::output::notes;

#[derive(clap::Args)]
#[command(next_help_heading = "Scenarios")]
pub(crate) struct Scenarios {
    /// A scenario, on top of the other findings; repeat for more. Each finding is X=a, X=a|b, X!=a,
    /// do(X=a) or likelihood(X=W1,W2)
    #[arg(short, long = "scenario", value_name = "NAME: FINDING, ...")]
    scenario: Vec<String>,

    /// A table with a scenario in each row: its name, and then columns X or do(X)
    #[arg(long, value_name = "FILE")]
    scenarios: Option<PathBuf>,

    /// That workbook's sheet [default: the only one with data]
    #[arg(long, value_name = "NAME", requires = "scenarios")]
    sheet: Option<String>,
}

impl Scenarios {
    pub(crate) fn read(
        &self,
        model: &Model,
        reading: &bn_toolkit::io::ReadOptions,
    ) -> Result<Vec<Scenario>, Failure> {
        let mut scenarios = Vec::new();
        if let Some(path) = &self.scenarios {
            let file = table_name(path);
            let options = ReadOptions {
                encoding: reading.encoding,
                sheet: self.sheet.clone(),
                ..ReadOptions::default()
            };
            let place = file.display().to_string();
            let reader =
                open_table(path, &options).map_err(|error| Failure::from(error).within(&place))?;
            let read = reader.notes();
            scenarios = Scenario::read(reader, model)
                .map_err(|error| Failure::from(error).within(&place))?;
            notes(read.list().iter().map(|note| printable(&note.to_string())));
        }
        for text in &self.scenario {
            scenarios.push(Scenario::parse(text, model)?);
        }
        Ok(scenarios)
    }
}

/// A scenario that is too large gets the help that a query would.
pub(crate) fn failure(error: Error) -> Failure {
    match error {
        Error::Inference { scenario, cause } => {
            Failure::from(*cause).within(&format!("in the scenario `{scenario}`"))
        }
        _ => error.into(),
    }
}
