//! `bn draw`.

use std::path::PathBuf;

use bn_toolkit::draw::{self, Format, Picture};
use bn_toolkit::io::{Need, Source, format_extension, is_network, load_model};
use bn_toolkit::pearl::Options;
use bn_toolkit::picture::{Annotated, Drawing, Error};
use bn_toolkit::structure::complete;
use bn_toolkit::window;

use crate::args::engine::Limits;
use crate::args::findings::Findings;
use crate::args::graph::KnowledgeFile;
use crate::args::network::{GraphReading, window_failure};
use crate::args::recall::Recall;
use crate::failure::Failure;
use crate::output::progress::watched;
use crate::output::{deliver, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model, which is drawn with its posteriors; or a graph, which is completed first
    file: PathBuf,

    /// The picture: .svg, .html or .dot [default: SVG on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Show only the neighbourhood of a variable; repeat for more
    #[arg(long, value_name = "VAR")]
    around: Vec<String>,

    /// How many edges the neighbourhood reaches
    #[arg(long, value_name = "N", default_value_t = Drawing::default().radius, requires = "around")]
    radius: usize,

    /// Draw a network's names alone, without inference
    #[arg(long)]
    no_bars: bool,

    /// Draw each arc as wide as it is strong; `bn strength` gives the numbers
    #[arg(long)]
    strength: bool,

    /// Ignore the file's own positions
    #[arg(long)]
    arrange: bool,

    /// Draw a window of this many slices of a dynamic network, with its posteriors [default: each
    /// node once, with the temporal arrows; with findings, the file's number]
    #[arg(long, value_name = "N", help_heading = "Time")]
    slices: Option<usize>,

    #[command(flatten)]
    recall: Recall,

    #[command(flatten)]
    known: KnowledgeFile,

    #[command(flatten)]
    findings: Findings,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    reading: GraphReading,
}

impl Args {
    fn drawing(&self) -> Drawing {
        Drawing {
            around: self.around.clone(),
            radius: self.radius,
            bars: !self.no_bars,
            arrange: self.arrange,
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let format = match args.output.as_ref().and_then(format_extension) {
        None => Format::Svg,
        Some(other) => Format::of_extension(&other).ok_or_else(|| {
            Failure::usage(format!(
                "a picture cannot be written as `.{other}`; use .svg, .html or .dot"
            ))
        })?,
    };
    let source = Source::open(&args.file, &args.reading.options())?;
    let is_network = is_network(&source);
    if (!is_network || args.no_bars) && !args.findings.is_empty() {
        return Err(failure(Error::FindingsWithoutBars));
    } else if is_network && args.known.knowledge.is_some() {
        return Err(Failure::usage("--knowledge needs a graph, and this is a network".into()));
    } else if !is_network && args.strength {
        return Err(Failure::usage(
            "--strength needs a network's numbers, and this is a graph".into(),
        ));
    } else if !is_network && args.slices.is_some() {
        return Err(window_failure(window::Error::NotDynamic("a graph")));
    }
    let mut picture =
        if is_network { of_network(args, &source)? } else { of_graph(args, &source)? };
    if picture.title.is_empty() {
        picture.title = args.file.file_name().unwrap_or_default().to_string_lossy().into();
    }
    let text = picture.render(format).map_err(too_large)?;
    deliver(args.output.as_deref(), |out, _| out.write_all(text.as_bytes())).map(drop)
}

/// Each cause is passed on as itself, so that it gets its own help.
fn failure(error: Error) -> Failure {
    match error {
        Error::FindingsWithoutBars => Failure::usage(error.to_string()),
        Error::Node(cause) => cause.into(),
        Error::Inference(cause) => cause.into(),
        Error::Picture(cause) => too_large(cause),
    }
}

fn too_large(error: draw::Error) -> Failure {
    Failure::from(error).with_help("draw a part with --around VAR, or write a .dot file")
}

fn of_network(args: &Args, source: &Source) -> Result<Picture, Failure> {
    let options = args.reading.options();
    let mut drawing = args.drawing();
    let need = if drawing.bars || args.strength { Need::Probabilities } else { Need::Graph };
    let model = match load_model(source, &options, need) {
        Ok(loaded) => {
            notes(&loaded.notes);
            loaded.model
        }
        Err(error) if !args.findings.is_empty() || args.strength => return Err(error.into()),
        Err(_) => {
            let template = load_model(source, &options, Need::Template)?;
            notes(["the network lacks numbers, so it is drawn without bars"]);
            drawing.bars = false;
            template.model
        }
    };
    let wants_window = args.slices.is_some() || !args.findings.is_empty();
    let model =
        if wants_window { window::of(model, args.slices).map_err(window_failure)? } else { model };
    let evidence = args.findings.read(&model, &options)?;
    let limited_memory = args.recall.limited_memory;
    watched(&Options { limited_memory, ..args.limits.options() }, |options| {
        let mut picture = drawing.model(&model, &evidence, options)?;
        if args.strength {
            bn_toolkit::strength::arcs(&model, options)?.widen(&mut picture);
        }
        Ok(picture)
    })
    .map_err(failure)
}

fn of_graph(args: &Args, source: &Source) -> Result<Picture, Failure> {
    let options = args.reading.options();
    let given = match Annotated::parse(source, &options)? {
        Annotated::Plain(given) => given,
        Annotated::Mixed { .. } if args.known.knowledge.is_some() => {
            return Err(Failure::usage("--knowledge needs a graph with only `->` and `--`".into()));
        }
        mixed => return args.drawing().part_of(mixed.picture()).map_err(failure),
    };
    let shown = match complete(&given.graph) {
        Ok(done) => {
            let done = args.known.narrow(done, &options)?;
            given.oriented(done.graph().clone(), done.steps().to_vec())
        }
        Err(conflict) => {
            notes([format!("no DAG fits, so the graph is drawn as it is given: {conflict}")]);
            given
        }
    };
    args.drawing().part_of(shown.picture()).map_err(failure)
}
