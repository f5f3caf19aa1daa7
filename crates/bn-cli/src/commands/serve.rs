//! `bn serve`.

use bn_serve::{Error, ModelFile, Server};

use crate::args::question::Question;
use crate::failure::Failure;
use crate::output::deliver;

const USUAL_PORT: u16 = 8321;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1, or 0 for any [default: 8321 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    #[command(flatten)]
    question: Question,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let given = &args.question.file;
    let file = ModelFile::new(&given.network, given.reading.options(), given.window.slices);
    let (model, evidence, options) = &args.question.read()?;
    let server = match Server::bind(model, evidence, options, args.port.unwrap_or(USUAL_PORT)) {
        Err(Error::Listen(..)) if args.port.is_none() => Server::bind(model, evidence, options, 0)?,
        bound => bound?,
    };
    server.follow(file);
    deliver(None, |out, _| writeln!(out, "Serving {}\nPress Ctrl-C to stop.", server.url()))?;
    Ok(server.run(|| false)?)
}
