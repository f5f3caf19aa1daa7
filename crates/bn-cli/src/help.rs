//! `bn --help`: the commands grouped by task, and each one's examples.

use clap::Command;
use clap::builder::styling::Styles;

/// Commands that serve one task.
struct Group {
    task: &'static str,
    /// Command lines without the `bn`, on the files in `docs/examples`. A command belongs to the
    /// group that has its examples.
    examples: &'static [&'static str],
}

const GROUPS: &[Group] = &[
    Group {
        task: "Ask a model",
        examples: &[
            "query espresso.bif -e Taste=sour -t Beans",
            "query espresso.bif --do Grind=fine --json",
            "mpe espresso.bif -e Taste=sour",
            "decide orchard.xdsl -e Sky=cloudy",
            "predict espresso.bif shots.csv -t Beans -o scored.csv",
            "predict pump.xdsl pump.csv --sequence pump -t Seal --smooth",
            "sample espresso.bif -n 1000 -o sample.csv",
        ],
    },
    Group {
        task: "Explain an answer",
        examples: &[
            "next espresso.bif -t Beans -e Taste=sour",
            "why espresso.bif -t Beans -e Taste=sour -e Crema=thin",
            "sensitivity espresso.bif -t Beans=stale -e Taste=sour",
            "sensitivity espresso.bif -t Beans=stale --range 20% -o tornado.svg",
            "scenarios espresso.bif -t Beans -s \"Seen: Flow=fast\" -s \"Forced: do(Flow=fast)\"",
            "strength espresso.bif",
        ],
    },
    Group {
        task: "Show a model",
        examples: &[
            "draw espresso.bif -e Taste=sour -o espresso.svg",
            "serve espresso.bif -e Taste=sour",
            "report espresso.bif -t Beans=stale -e Taste=sour -o report.html",
            "show espresso.bif Flow",
            "info espresso.bif",
        ],
    },
    Group {
        task: "Learn from a table",
        examples: &[
            "learn patients.csv --knowledge patients-tiers.txt -o graph.txt",
            "learn patients.csv --target Recovered --fit classifier.json",
            "fit espresso.bif shots.csv -o fitted.json",
            "score espresso.bif shots.csv",
            "validate espresso.bif shots.csv -t Beans",
            "check espresso.bif shots.csv",
        ],
    },
    Group {
        task: "Find a causal effect",
        examples: &[
            "effect trial.txt --treatment dose --outcome recovery",
            "effect espresso.bif shots.csv --treatment Beans --outcome Crema",
            "adjust trial.txt --treatment dose --outcome recovery",
            "dsep trial.txt dose diet --given recovery",
            "blanket trial.txt dose",
        ],
    },
    Group {
        task: "Orient and compare graphs",
        examples: &[
            "complete trial-class.txt --knowledge trial-tiers.txt --explain",
            "cpdag trial.txt",
            "pag trial.txt --latent age",
            "extend trial-class.txt --all",
            "count trial-class.txt",
            "compare trial-class.txt trial.txt",
        ],
    },
    Group {
        task: "Other tools",
        examples: &[
            "convert espresso.bif espresso.xdsl",
            "convert trial.txt trial.dot",
            "completions bash",
        ],
    },
];

const FOOTER: &str = "\
A finding is something known about a variable, as in `-e Taste=sour`.
`bn help COMMAND` shows a command's options and examples.
The examples' files are in the project's folder docs/examples.";

/// Clap lists all commands under one heading, so the list is written into its template instead.
pub(crate) fn with_groups_and_examples(bn: Command) -> Command {
    let styles = Styles::default();
    let heading = styles.get_header();
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{groups}\
         {heading}Options:{heading:#}\n{{options}}\n\n{FOOTER}",
        groups = grouped_list(&bn, &styles),
    );
    bn.help_template(template).mut_subcommands(|command| {
        let examples = examples_of(command.get_name(), &styles);
        command.after_help(examples)
    })
}

fn grouped_list(bn: &Command, styles: &Styles) -> String {
    let heading = styles.get_header();
    let literal = styles.get_literal();
    let width = bn.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut list = String::new();
    for group in GROUPS {
        list += &format!("{heading}{}:{heading:#}\n", group.task);
        let mut names = Vec::from_iter(group.examples.iter().map(|example| command_of(example)));
        names.dedup();
        for name in names {
            if let Some(about) = bn.find_subcommand(name).and_then(Command::get_about) {
                list += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
            }
        }
        list.push('\n');
    }
    list
}

fn examples_of(name: &str, styles: &Styles) -> String {
    let heading = styles.get_header();
    let mut text = format!("{heading}Examples:{heading:#}");
    for example in GROUPS.iter().flat_map(|group| group.examples) {
        if command_of(example) == name {
            text += &format!("\n  bn {example}");
        }
    }
    text
}

fn command_of(example: &str) -> &str {
    example.split_once(' ').map_or(example, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::{Styles, grouped_list};
    use crate::Cli;

    /// The tests of the whole command run the examples of all that are listed.
    #[test]
    fn every_command_is_in_one_group() {
        let bn = Cli::command();
        let list = grouped_list(&bn, &Styles::plain());
        for command in bn.get_subcommands() {
            let name = command.get_name();
            let entries = list.matches(&format!("\n  {name} ")).count();
            assert_eq!(entries, 1, "`{name}` needs its examples together in one group");
        }
    }
}
