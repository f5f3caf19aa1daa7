//! `bn why`.

use std::io::Write;

use bn_toolkit::pearl::Marginal;
use bn_toolkit::report::WhyReport;

use crate::args::question::Question;
use crate::args::recall::note_strategy;
use crate::failure::Failure;
use crate::output::Output;
use crate::output::columns::{Cell, write_table};
use crate::output::progress::watched;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The variable whose posterior is to be explained
    #[arg(short, long, value_name = "VAR")]
    target: String,

    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let printer = args.output.printer()?;
    let (net, evidence, options) = &args.question.read()?;
    let target = net.variable(&args.target)?;
    let report = watched(options, |options| WhyReport::new(net, evidence, target, options))?;
    note_strategy(net, options);
    let finding = |variable| net.findings(evidence, variable).join(", ");
    printer.print(&report, |out, palette| {
        let (found, alarm) = (&report.influences, palette.alarm);
        let means = Vec::from_iter(net.component_names(target).map(|name| format!("mean({name})")));
        let states = net.states(target).iter().chain(means.iter().map(|name| &**name));
        let header =
            Vec::from_iter([&*args.target].into_iter().chain(states).chain(["shift", "conflict"]));
        let cells = |marginal: Option<&Marginal>| match marginal {
            Some(Marginal::Discrete(all) | Marginal::Gaussian { mean: all, .. }) => {
                all.iter().copied().map(Cell::Number).collect()
            }
            None => vec![Cell::from("-"); header.len() - 3],
        };
        let rows = found.findings.iter().map(|each| {
            let title = format!("without {}", finding(each.variable));
            let measures =
                [each.shift, each.conflict].map(|x| Cell::from(x.map(|x| (x * 1e4).round() / 1e4)));
            [vec![title.into()], cells(each.without.as_ref()), measures.into()].concat()
        });
        let first = [vec!["given all findings".into()], cells(Some(&found.posterior))].concat();
        write_table(out, palette, &header, [first].into_iter().chain(rows))?;
        let culprits = Vec::from_iter(found.conflicting().map(finding));
        if !culprits.is_empty() {
            writeln!(
                out,
                "\n{alarm}In conflict{alarm:#} with the other findings: {}.",
                culprits.join(", ")
            )?;
        } else if found.findings.len() > 1 {
            writeln!(out, "\nNo finding conflicts with the others.")?;
        }
        Ok(())
    })
}
