//! Keeps a copy of an input that the result is about to replace.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use crate::failure::Failure;
use crate::output::notes;

/// Runs `command`. No result holds all of its input, so an input that is also the output is copied first.
pub(crate) fn keeping(
    arguments: &ArgMatches,
    command: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Some(input) = replaced_input(arguments) else { return command() };
    let changed = || input.metadata().and_then(|file| file.modified()).ok();
    let before = changed();
    let copy = copy_aside(input).map_err(|error| {
        Failure::new(format!("cannot keep a copy of {}: {error}", input.display()))
    })?;
    let result = command();
    let is_needless = result.is_err() && changed() == before;
    if !(is_needless && fs::remove_file(&copy).is_ok()) {
        notes([format!("the original is kept as {}", copy.display())]);
    }
    result
}

/// Every command calls its destination `output`, and its other paths are inputs.
fn replaced_input(arguments: &ArgMatches) -> Option<&PathBuf> {
    let (_, arguments) = arguments.subcommand()?;
    let paths = |id: &str| arguments.try_get_many::<PathBuf>(id).ok().flatten();
    let output = paths("output")?.next()?.canonicalize().ok().filter(|path| path.is_file())?;
    let inputs = arguments.ids().filter(|&id| id != "output").filter_map(|id| paths(id.as_str()));
    inputs.flatten().find(|input| input.canonicalize().is_ok_and(|input| input == output))
}

fn copy_aside(path: &Path) -> io::Result<PathBuf> {
    let mut name = path.to_owned();
    loop {
        name.as_mut_os_string().push(".orig");
        match File::create_new(&name) {
            // It takes the original's permissions too.
            Ok(_) => return fs::copy(path, &name).map(|_| name),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
}
