//! `bn completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::failure::Failure;
use crate::output::deliver;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell. In bash, for one, run `source <(bn completions bash)`
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "bn", &mut script);
    deliver(None, |out, _| out.write_all(&script)).map(drop)
}
