//! `bn query`.

use std::io::{self, Write};

use bn_toolkit::pearl::{Beliefs, Error, Options};
use bn_toolkit::report::{QueryReport, counted};
use bn_toolkit::{Evidence, Model, Variables, ask};

use crate::args::engine::EngineSettings;
use crate::args::findings::Findings;
use crate::args::network::{NetworkFile, targets};
use crate::args::recall::note_strategy;
use crate::failure::{Failure, help_with_size};
use crate::output::bars::write_bars;
use crate::output::moments::{write_components, write_moments};
use crate::output::progress::watched;
use crate::output::style::Palette;
use crate::output::{Out, TaskOutput, notes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A variable to report; repeat for more [default: every unobserved variable]
    #[arg(short, long = "target", value_name = "VAR", conflicts_with = "format")]
    targets: Vec<String>,

    /// Also report the joint posterior of the targets
    #[arg(long, requires = "targets")]
    joint: bool,

    /// Also report each variable's joint posterior with its parents
    #[arg(long, conflicts_with = "format")]
    families: bool,

    /// The quantiles of each Gaussian variable to report [default: 0.025,0.5,0.975]
    #[arg(long, value_name = "P1,P2,...", value_delimiter = ',', conflicts_with = "format")]
    quantiles: Vec<f64>,

    /// Also report the components of each Gaussian variable's mixture
    #[arg(long, conflicts_with = "format")]
    components: bool,

    /// Report no posteriors, only the log-likelihood of the findings or a Markov network's
    /// log-partition function, which is faster
    #[arg(long, conflicts_with_all = ["targets", "joint", "families", "quantiles", "components"])]
    likelihood_only: bool,

    #[command(flatten)]
    file: NetworkFile,

    #[command(flatten)]
    findings: Findings,

    #[command(flatten)]
    engine: EngineSettings,

    #[command(flatten)]
    output: TaskOutput,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let (printer, engine) = (args.output.printer()?, args.engine.options()?);
    let network = args.file.read()?;
    let evidence = args.findings.read(&network, &args.file.reading.options())?;
    let targets = targets(&network, &args.targets)?;
    let options = Options { targets, families: args.families, joint: args.joint, ..engine };
    let answer = watched(&options, |options| {
        if args.likelihood_only {
            ask::likelihood(&network, &evidence, options)
        } else {
            ask::query(&network, &evidence, options)
        }
    });
    let mut report = answer.map_err(|error| failure(args, &network, error))?;
    note_strategy(&network, &options);
    let Some(printer) = printer else { return print_uai(args, &report) };
    if !args.quantiles.is_empty() {
        report = report.with_quantiles(&args.quantiles)?;
    }
    if args.components {
        report = report.with_components()?;
    }
    printer.print(&report, |out, palette| {
        write_tables(out, palette, &network, &report, !args.quantiles.is_empty())?;
        if args.components {
            write_components(out, palette, &network, &report)?;
        }
        if !args.likelihood_only {
            writeln!(out)?;
        }
        write_method(out, palette, &network, &evidence, report.beliefs(), args.likelihood_only)
    })
}

fn failure(args: &Args, network: &Variables, error: Error) -> Failure {
    const OTHER_WAYS: &str = "raise --memory; for marginals, ask for fewer with -t, or approximate \
        them with `bn query --engine loopy` or `--engine sampling`";
    // The approximate engines take no joint query, and loopy no Gaussian variable.
    let has_other_ways = !(network.has_continuous() || args.joint || args.likelihood_only);
    if has_other_ways && matches!(error, Error::TooLarge { .. }) {
        let help = help_with_size(&error, OTHER_WAYS);
        return Failure::from(error).with_help(&help);
    }
    error.into()
}

fn print_uai(args: &Args, report: &QueryReport) -> Result<(), Failure> {
    let result =
        if args.likelihood_only { report.uai_partition() } else { report.uai_marginals()? };
    // The format has no place for these.
    let beliefs = report.beliefs();
    if !beliefs.is_exact() {
        notes([format!("approximate, by the {} engine", beliefs.engine())]);
    }
    if beliefs.convergence().is_some_and(|convergence| !convergence.converged) {
        notes(["not converged; raise --damping or --max-iterations"]);
    }
    args.output.print_uai(&result)
}

fn write_tables(
    out: &mut Out,
    palette: Palette,
    network: &Variables,
    report: &QueryReport,
    wants_quantiles: bool,
) -> io::Result<()> {
    let marginals = report.marginals().map(|(v, probabilities)| {
        let errors = report.beliefs().standard_errors(v).unwrap_or_default();
        let rows = network.states(v).iter().zip(probabilities).enumerate();
        (network.name(v), rows.map(|(i, (state, &p))| (state, p, errors.get(i).copied())))
    });
    write_bars(out, palette, marginals)?;
    write_moments(out, palette, network, report, wants_quantiles)?;
    let joint = report.joint().map(|(members, probabilities)| (members.to_vec(), probabilities));
    let families = report.families().map(|(v, parents, table)| ([parents, &[v]].concat(), table));
    for (members, table) in joint.into_iter().chain(families).filter(|(all, _)| all.len() > 1) {
        let title = members.iter().map(|&m| network.name(m)).collect::<Vec<_>>().join(", ");
        let rows = table.iter().enumerate().map(|(i, &p)| (label(network, &members, i), p, None));
        writeln!(out)?;
        write_bars(out, palette, [(title.as_str(), rows)].into_iter())?;
    }
    Ok(())
}

/// Says how the answer was found, and how far it can be trusted.
fn write_method(
    out: &mut Out,
    palette: Palette,
    model: &Model,
    evidence: &Evidence,
    beliefs: &Beliefs,
    wants_likelihood: bool,
) -> io::Result<()> {
    /// With fewer effective samples, the standard errors are themselves guesses.
    const ENOUGH_SAMPLES: f64 = 100.0;
    let (Palette { alarm, .. }, engine) = (palette, beliefs.engine());
    let (style, quality, measure) = if beliefs.is_exact() {
        (palette.faint, "Exact", "Log-likelihood")
    } else {
        (palette.strong, "Approximate", "Estimated log-likelihood")
    };
    write!(out, "{style}{quality}, by the {engine} engine.")?;
    if model.markov().is_some() {
        let measure = if beliefs.is_exact() { "Log-partition" } else { "Estimated log-partition" };
        let given = if evidence.is_empty() { "" } else { " given the findings" };
        write!(out, " {measure} function{given}: {:.6}", beliefs.log_partition())?;
    } else if wants_likelihood || !evidence.is_empty() {
        write!(out, " {measure} of the findings: {:.6}", beliefs.log_likelihood())?;
    }
    writeln!(out, "{style:#}")?;
    if let Some(convergence) = beliefs.convergence() {
        let iterations = counted(convergence.iterations as u64, "iteration");
        if convergence.converged {
            writeln!(out, "Converged after {iterations}.")?;
        } else {
            let advice = "raise --damping or --max-iterations";
            writeln!(out, "{alarm}Not converged{alarm:#} after {iterations}; {advice}.")?;
        }
    }
    if let Some(effective) = beliefs.effective_samples() {
        writeln!(out, "± is one standard error. Effective sample size: {effective:.0}.")?;
        if effective < ENOUGH_SAMPLES {
            writeln!(out, "{alarm}Too few{alarm:#} to trust the errors; raise --samples.")?;
        }
    }
    Ok(())
}

/// The states of `members` at an entry of their joint table, the last member counting fastest.
fn label(network: &Variables, members: &[usize], mut entry: usize) -> String {
    let mut names = vec![""; members.len()];
    for (name, &member) in names.iter_mut().zip(members).rev() {
        let states = network.states(member);
        *name = &states[entry % states.len()];
        entry /= states.len();
    }
    names.join(", ")
}
