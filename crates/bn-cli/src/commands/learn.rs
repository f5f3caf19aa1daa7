//! `bn learn`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bn_toolkit::data::Reader;
use bn_toolkit::fit;
use bn_toolkit::graph::{Edge, Names, Pdag};
use bn_toolkit::io::{Encoding, ReadOptions, check_writable, write_model};
use bn_toolkit::learn::Progress;
use bn_toolkit::search::{Error, Found, Method, Options};
use clap::builder::styling::Style;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::args::graph::knowledge;
use crate::args::network::encoding;
use crate::args::search::{DataFile, Scoring};
use crate::args::table::{copy_if_stream, table_name};
use crate::failure::{Failure, printable};
use crate::output::graph::{GraphOutput, GraphPrinter};
use crate::output::notes;
use crate::output::style::Palette;

/// A search that ends sooner shows no progress.
const QUIET: Duration = Duration::from_millis(300);
const STOPPED: &str = "stopped at the time limit, with the best graph so far";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The search; auto finds the optimum of a small problem, and else runs ges and then order
    #[arg(long, default_value = "auto", value_parser = method())]
    method: Method,

    /// Choose a graph and cut points for predicting this column, by cross-validation. The graph is
    /// not causal
    #[arg(short, long, value_name = "COL", conflicts_with_all = ["bootstrap", "sequence", "intervened"])]
    target: Option<String>,

    /// Allow for common causes that are not in the table, and give a PAG
    #[arg(long, conflicts_with_all = ["target", "folds", "fit"])]
    hidden_causes: bool,

    /// Also learn everything again without each of N folds, and score that fold
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=1000))]
    #[arg(conflicts_with_all = ["bootstrap", "sequence", "intervened"])]
    folds: Option<u16>,

    /// A Tetrad knowledge file: tiers, and forbidden and required edges
    #[arg(long, value_name = "FILE")]
    knowledge: Option<PathBuf>,

    /// The significance level of pc's tests [default: 0.01]
    #[arg(long, value_name = "A")]
    alpha: Option<f64>,

    /// How often order search starts again [default: by the number of columns]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,

    /// Learn from N resamplings of the rows; give their consensus, and each edge's frequency
    #[arg(long, value_name = "N")]
    bootstrap: Option<usize>,

    /// Stop after this long, with the best graph so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,

    /// Fixes the restarts, the resamplings and the folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Also fit the graph as `bn fit` would, and write that network: .bif, .xml, .net, .xdsl, .uai
    /// or .json
    #[arg(long, value_name = "NET")]
    fit: Option<PathBuf>,

    /// The encoding of the input, such as latin1 or gbk [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,

    #[command(flatten)]
    data: DataFile,

    #[command(flatten)]
    scoring: Scoring,

    #[command(flatten)]
    output: GraphOutput,
}

fn method() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(["auto", "pc", "ges", "tabu", "order"])
        .try_map(|name| name.parse::<Method>())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    number.and_then(|x| Duration::try_from_secs_f64(x).ok()).ok_or("expected a number of seconds")
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let method = args.method;
    let printer = args.output.printer(None)?;
    args.scoring.criterion()?;
    if args.alpha.is_some() && method != Method::Pc {
        notes(["--alpha has no effect without --method pc"]);
    }
    if args.restarts.is_some() && !matches!(method, Method::Auto | Method::Order) {
        notes([format!("--restarts has no effect on --method {method}")]);
    }
    if let Some(network) = &args.fit {
        check_network(network, args.output.plain.output.as_deref())?;
    }
    let mut copy = None;
    if args.fit.is_some() || args.folds.is_some() {
        let name = table_name(args.data.path()).display();
        copy = copy_if_stream(args.data.path())
            .map_err(|error| Failure::new(format!("{name}: {error}")))?;
    }
    let table = copy.as_ref().map_or(args.data.path(), |copy| copy.path());
    if args.hidden_causes {
        return search_for_pag(args, table, &printer);
    }
    let graph = match &args.target {
        Some(target) => choose_for_target(args, table, target, &printer)?,
        None => search(args, table, &printer)?,
    };
    match &args.fit {
        Some(network) => write_fitted(args, &graph, table, network),
        None => Ok(()),
    }
}

fn search(args: &Args, table: &Path, printer: &GraphPrinter<'_>) -> Result<Pdag, Failure> {
    let prepared = args.data.read_from(table, args.encoding, None)?;
    let uncut = args.folds.map(|_| args.data.read_uncut(table, args.encoding, None)).transpose()?;
    let found = with_options(args, prepared.data().names(), |options| {
        let mut found = match args.bootstrap {
            Some(samples) => prepared.bootstrap(options, samples)?,
            None => prepared.learn(options)?,
        };
        if let (Some(uncut), Some(folds)) = (&uncut, args.folds) {
            found.cross_validation = Some(uncut.cross_validate(options, folds.into())?);
        }
        Ok(found)
    })?;
    printer
        .print_with(&found.graph, &found, |out, palette| write_comments(out, &found, palette))?;
    notes(found.was_stopped.then_some(STOPPED));
    Ok(found.graph)
}

fn search_for_pag(args: &Args, table: &Path, printer: &GraphPrinter<'_>) -> Result<(), Failure> {
    printer.check_holds_pag()?;
    let prepared = args.data.read_from(table, args.encoding, None)?;
    let names = prepared.data().names();
    let found = with_options(args, names, |options| prepared.learn_pag(options, args.bootstrap))?;
    let mut comments = found.sentences();
    if !found.strengths.is_empty() {
        comments.push("frequency  agreement  edge".into());
    }
    for strength in &found.strengths {
        let edge = strength.edge.display(names);
        comments.push(format!("{:9.2}  {:9.2}  {edge}", strength.frequency, strength.agreement));
    }
    printer.print_mixed_with(&found.graph, &found, |out, palette| {
        comments.iter().try_for_each(|text| write_comment(out, palette.accent, text))
    })?;
    notes(found.was_stopped.then_some(STOPPED));
    Ok(())
}

fn choose_for_target(
    args: &Args,
    table: &Path,
    target: &str,
    printer: &GraphPrinter<'_>,
) -> Result<Pdag, Failure> {
    let uncut = args.data.read_uncut(table, args.encoding, Some(target))?;
    notes(uncut.notes().iter().map(|note| printable(&note.to_string())));
    let folds = args.folds.map(usize::from);
    let choice = with_options(args, uncut.names(), |options| uncut.choose(options, folds))?;
    printer.print_with(&choice.graph, &choice, |out, palette| {
        choice.sentences().iter().try_for_each(|text| write_comment(out, palette.accent, text))
    })?;
    notes(choice.chosen.was_stopped.then_some(STOPPED));
    Ok(choice.graph)
}

/// Runs `job` with the settings of a search over `names`, and shows its progress.
fn with_options<T>(
    args: &Args,
    names: &Names,
    job: impl FnOnce(&Options<'_>) -> Result<T, Error>,
) -> Result<T, Failure> {
    let Args { method, restarts, time_limit, seed, encoding, .. } = *args;
    let criterion = args.scoring.criterion()?;
    let reading = ReadOptions { encoding, ..Default::default() };
    let knowledge = args.knowledge.as_deref().map(|path| knowledge(path, &reading, names));
    let knowledge = knowledge.transpose()?;

    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    bar.set_style(ProgressStyle::with_template("{spinner} {msg}  {elapsed}")?);
    let show = |Progress { stage, done, total, .. }| {
        if bar.elapsed() > QUIET {
            let total = total.map(|total| format!(" of {total}")).unwrap_or_default();
            bar.set_message(format!("{stage}: {done}{total}"));
        }
        ControlFlow::Continue(())
    };
    if !bar.is_hidden() {
        bar.enable_steady_tick(QUIET);
    }
    let defaults = Options::default();
    let options = Options {
        method,
        criterion,
        knowledge: knowledge.as_ref(),
        alpha: args.alpha.unwrap_or(defaults.alpha),
        restarts,
        seed,
        time_limit,
        watcher: if bar.is_hidden() { None } else { Some(&show) },
    };
    let result = job(&options);
    bar.finish_and_clear();
    Ok(result?)
}

fn check_network(network: &Path, graph: Option<&Path>) -> Result<(), Failure> {
    if network == Path::new("-") || Some(network) == graph {
        return Err(Failure::usage("--fit needs a file of its own, apart from the graph".into()));
    }
    super::fit::check_format(network, "--fit")?;
    check_writable(network)?;
    Ok(())
}

fn write_fitted(args: &Args, graph: &Pdag, table: &Path, network: &Path) -> Result<(), Failure> {
    let job = fit::Job { sequence: args.data.sequence_column(), ..Default::default() };
    let reading = args.data.options(args.encoding);
    let open = || Reader::open(table, &reading);
    let report =
        super::fit::run_job(&job, fit::Model::Graph(graph), open, table_name(args.data.path()))?;
    // Reading the table for the search has said the rest.
    let is_new = |note: &&fit::Note| !matches!(note, fit::Note::Table(_) | fit::Note::Unused(_));
    notes(report.notes.iter().filter(is_new));
    notes(write_model(network, report.model())?);
    Ok(())
}

fn write_comment(out: &mut impl Write, style: Style, text: &str) -> io::Result<()> {
    writeln!(out, "{style}# {}{style:#}", printable(text).replace('\n', " "))
}

/// The rest of the result is comments, so that the output is still a graph file.
fn write_comments(out: &mut impl Write, found: &Found, palette: Palette) -> io::Result<()> {
    let (Palette { accent, alarm, .. }, names) = (palette, found.graph.names());
    let mut comment = |style, text: String| write_comment(out, style, &text);
    let how = match found.samples {
        0 if found.is_optimal => "Optimal: no allowed DAG scores higher.".into(),
        0 => format!("Method: {}.", found.method),
        samples => format!("The consensus of {samples} samples. Method: {}.", found.method),
    };
    let stopped = if found.was_stopped { " Stopped at the time limit." } else { "" };
    comment(accent, format!("{}. {how}{stopped}", found.scored))?;
    for choice in found.choices() {
        comment(accent, choice)?;
    }
    for conflict in &found.conflicts {
        comment(alarm, format!("Conflict: {}", conflict.display(names)))?;
    }
    if !found.strengths.is_empty() {
        comment(accent, "frequency  direction  edge".into())?;
    }
    for strength in &found.strengths {
        let edge = if strength.direction > 0.5 { Edge::Directed } else { Edge::Undirected };
        let edge = edge(strength.from, strength.to).display(names);
        comment(accent, format!("{:9.2}  {:9.2}  {edge}", strength.frequency, strength.direction))?;
    }
    Ok(())
}
