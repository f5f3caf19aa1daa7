//! `bn query`.

use std::io::{self, Write};
use std::path::PathBuf;

use bn_toolkit::io::{Source, parse_finding, parse_findings, read_network};
use bn_toolkit::pearl::{self, Engine, Options};
use bn_toolkit::report::QueryReport;
use bn_toolkit::{Evidence, Network};
use bytesize::ByteSize;

use crate::bars::write_bars;
use crate::failure::Failure;
use crate::input::Reading;
use crate::output::{Out, Output};
use crate::style::Palette;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A network in BIF, gzipped or not
    network: PathBuf,

    /// A finding; repeat for more
    #[arg(short = 'e', long = "finding", value_name = "VAR=STATE")]
    findings: Vec<String>,

    /// A file with one VAR=STATE on each line; repeat for more
    #[arg(long, value_name = "FILE")]
    evidence: Vec<PathBuf>,

    /// A variable to report; repeat for more [default: every unobserved variable]
    #[arg(short, long = "target", value_name = "VAR")]
    targets: Vec<String>,

    /// Also report each variable's joint posterior with its parents
    #[arg(long)]
    family: bool,

    /// How to compute the answer; all are exact
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineName,

    /// The most working memory that the engine may use, such as 512MiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Options::default().memory))]
    memory: ByteSize,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// Pearl's propagation if the network has no loop, and otherwise a junction tree
    Auto,
    /// Pearl's propagation; a network with a loop is refused
    Polytree,
    /// A junction tree compiled for this query
    JunctionTree,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let reading = args.reading.options();
    let network = read_network(&args.network, &reading)?;
    let mut evidence = Evidence::new();
    for finding in &args.findings {
        parse_finding("-e", finding, &network, &mut evidence)?;
    }
    for path in &args.evidence {
        parse_findings(&Source::open(path, &reading)?, &network, &mut evidence)?;
    }
    let targets = args.targets.iter().map(|name| network.variable(name));
    let targets = targets.collect::<Result<Vec<_>, _>>()?;
    let options = Options {
        engine: match args.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Polytree => Engine::Polytree,
            EngineName::JunctionTree => Engine::JunctionTree,
        },
        targets: (!targets.is_empty()).then_some(targets),
        families: args.family,
        memory: args.memory.0,
        ..Options::default()
    };
    let report = QueryReport::new(&network, &evidence, &options).map_err(|error| match error {
        pearl::Error::TooLarge { .. } => {
            Failure::from(error).with_help("raise --memory, or ask for fewer variables with -t")
        }
        _ => error.into(),
    })?;
    printer.print(&report, |out, palette| write_text(out, palette, &network, &evidence, &report))
}

fn write_text(
    out: &mut Out,
    palette: Palette,
    network: &Network,
    evidence: &Evidence,
    report: &QueryReport,
) -> io::Result<()> {
    let marginals = report.marginals().map(|(v, probabilities)| {
        (network.name(v), network.states(v).iter().zip(probabilities.iter().copied()))
    });
    write_bars(out, palette, marginals)?;
    for (v, probabilities) in report.families().filter(|&(v, _)| !network.parents(v).is_empty()) {
        let members = [network.parents(v), &[v]].concat();
        let title = members.iter().map(|&m| network.name(m)).collect::<Vec<_>>().join(", ");
        let rows = probabilities.iter().enumerate().map(|(i, &p)| (label(network, &members, i), p));
        writeln!(out)?;
        write_bars(out, palette, [(title.as_str(), rows)].into_iter())?;
    }
    let (beliefs, faint) = (report.beliefs(), palette.faint);
    write!(out, "\n{faint}Exact, by the {} engine.", beliefs.engine())?;
    if !evidence.is_empty() {
        write!(out, " Log-likelihood of the findings: {:.6}", beliefs.log_likelihood())?;
    }
    writeln!(out, "{faint:#}")
}

/// The states of `members` at an entry of their joint table, the last member counting fastest.
fn label(network: &Network, members: &[usize], mut entry: usize) -> String {
    let mut names = vec![""; members.len()];
    for (name, &member) in names.iter_mut().zip(members).rev() {
        let states = network.states(member);
        *name = &states[entry % states.len()];
        entry /= states.len();
    }
    names.join(", ")
}
