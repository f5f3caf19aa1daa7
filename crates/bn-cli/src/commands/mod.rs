//! One file for each command, with its arguments and its text output.

mod adjust;
mod blanket;
mod check;
mod compare;
mod complete;
mod completions;
mod convert;
mod count;
mod cpdag;
mod decide;
mod draw;
mod dsep;
mod effect;
mod extend;
mod fit;
mod graph_info;
mod info;
mod learn;
mod mpe;
mod network_info;
mod next;
mod pag;
mod predict;
mod query;
mod report;
mod sample;
mod scenarios;
mod score;
mod sensitivity;
mod serve;
mod show;
mod strength;
mod tornado;
mod validate;
mod why;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Compute posterior distributions, given some findings
    Query(query::Args),
    /// Find the most probable states, given some findings
    Mpe(mpe::Args),
    /// Find the best strategy of an influence diagram, and its expected utility
    Decide(decide::Args),
    /// Compute posteriors for every row of a table of cases, or fill its blanks
    Predict(predict::Args),
    /// Measure how well a network predicts the cases of a table
    Validate(validate::Args),
    /// Draw cases from a network, given some findings
    Sample(sample::Args),
    /// Rank what to observe next, for a target or a decision
    Next(next::Args),
    /// Show how each finding moves a target, and which findings conflict
    Why(why::Args),
    /// Rank the parameters that a posterior or a decision rests on, or draw a tornado
    Sensitivity(sensitivity::Args),
    /// Compare posteriors under named sets of findings and interventions, side by side
    Scenarios(scenarios::Args),
    /// Measure how strongly each parent bears on its child
    Strength(strength::Args),
    /// Write one HTML report, with the picture, findings, scenarios, tornados and tables
    Report(report::Args),
    /// Draw a network with its posteriors, or a graph with its compelled edges
    Draw(draw::Args),
    /// Serve a live page of a network, on this machine only
    Serve(serve::Args),
    /// Orient every compelled edge of a partially directed graph
    Complete(complete::Args),
    /// Find the equivalence class of a DAG
    Cpdag(cpdag::Args),
    /// Find what the observed nodes can tell of a graph with hidden causes: its PAG
    Pag(pag::Args),
    /// Give one, all or a random sample of the DAGs that a graph stands for
    Extend(extend::Args),
    /// Count the DAGs that a graph stands for
    Count(count::Args),
    /// Test whether nodes are d-separated, and show an open path if not
    Dsep(dsep::Args),
    /// List a node's Markov blanket
    Blanket(blanket::Args),
    /// Find or check a set to adjust for, to estimate a causal effect
    Adjust(adjust::Args),
    /// Test the independences that a graph implies against a table of cases
    Check(check::Args),
    /// Say whether a causal effect can be identified, and estimate it from a table
    Effect(effect::Args),
    /// Measure the distance between two graphs, with precision and recall
    Compare(compare::Args),
    /// Fit a graph's or a network's parameters to a table of cases
    Fit(fit::Args),
    /// Learn a graph from a table of cases
    Learn(learn::Args),
    /// Score a graph on a table of cases
    Score(score::Args),
    /// Write a network or a graph in another format
    Convert(convert::Args),
    /// Print the tables of a model's nodes, with labels
    Show(show::Args),
    /// Give the size of a network or a graph
    Info(info::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn answers_after_ctrl_c(&self) -> bool {
        matches!(self, Self::Mpe(args) if args.best_so_far)
    }

    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Query(args) => query::run(&args),
            Self::Mpe(args) => mpe::run(&args),
            Self::Decide(args) => decide::run(&args),
            Self::Predict(args) => predict::run(&args),
            Self::Validate(args) => validate::run(&args),
            Self::Sample(args) => sample::run(&args),
            Self::Next(args) => next::run(&args),
            Self::Why(args) => why::run(&args),
            Self::Sensitivity(args) => sensitivity::run(&args),
            Self::Scenarios(args) => scenarios::run(&args),
            Self::Strength(args) => strength::run(&args),
            Self::Report(args) => report::run(&args),
            Self::Draw(args) => draw::run(&args),
            Self::Serve(args) => serve::run(&args),
            Self::Completions(args) => completions::run(&args),
            Self::Complete(args) => complete::run(&args),
            Self::Cpdag(args) => cpdag::run(&args),
            Self::Pag(args) => pag::run(&args),
            Self::Extend(args) => extend::run(&args),
            Self::Count(args) => count::run(&args),
            Self::Dsep(args) => dsep::run(&args),
            Self::Blanket(args) => blanket::run(&args),
            Self::Effect(args) => effect::run(&args),
            Self::Adjust(args) => adjust::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Compare(args) => compare::run(&args),
            Self::Fit(args) => fit::run(&args),
            Self::Learn(args) => learn::run(&args),
            Self::Score(args) => score::run(&args),
            Self::Convert(args) => convert::run(&args),
            Self::Show(args) => show::run(&args),
            Self::Info(args) => info::run(&args),
        }
    }
}
