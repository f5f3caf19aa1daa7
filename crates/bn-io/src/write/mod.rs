//! Writing a file whole or not at all.

mod destination;
mod replacement;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

pub use self::destination::Destination;
use self::destination::duplicate;
use self::replacement::Replacement;
pub use self::replacement::abandon_writes;
use crate::Error;

/// Writes a file that appears only once `content` has succeeded. A name ending in `.gz` is gzipped.
///
/// A link is followed, an existing file keeps its permissions, and a read-only one is refused.
/// `-` is standard output. It is written as the content comes, like every [`Destination`] that is
/// not a file.
pub fn write_file(
    path: impl AsRef<Path>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    write_content(path.as_ref(), Box::new(content))
}

/// Boxed, so that what writes it is compiled once and not for each caller.
type Content<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

fn write_content(path: &Path, content: Content<'_>) -> Result<(), Error> {
    let fill = |file: &mut dyn Write| {
        if !is_gzip(path) {
            return buffered(file, content);
        }
        let mut packed = GzEncoder::new(file, Compression::default());
        buffered(&mut packed, content)?;
        packed.try_finish()
    };
    let written = Destination::of(path).and_then(|destination| match destination {
        Destination::Descriptor(number) => fill(&mut duplicate(number)?),
        Destination::Stream(path) => fill(&mut File::options().append(true).open(path)?),
        Destination::File(path) => {
            let mut replacement = Replacement::begin(&path)?;
            fill(&mut replacement.file)?;
            replacement.commit()
        }
    });
    written.map_err(|error| unwritable(path, &error))
}

/// Gives the error that [`write_file`] would give at its start, and changes nothing. Call it before
/// long work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<Destination, Error> {
    let path = path.as_ref();
    let check = || {
        let destination = Destination::of(path)?;
        match &destination {
            // Writing nothing fails if the descriptor is open only for reading.
            Destination::Descriptor(number) => drop(duplicate(*number)?.write(&[])?),
            // To open a pipe and close it would tell its reader that the result has ended.
            Destination::Stream(_) => {}
            Destination::File(path) => drop(Replacement::begin(path)?),
        }
        Ok(destination)
    };
    check().map_err(|error| unwritable(path, &error))
}

/// Copies a file, whole or not at all, to the first free name among `NAME.orig`, `NAME.orig.orig`
/// and so on. Returns that name.
pub fn keep_original(path: impl AsRef<Path>) -> Result<PathBuf, Error> {
    let path = path.as_ref();
    let mut name = path.to_owned();
    while name.symlink_metadata().is_ok() {
        name.as_mut_os_string().push(".orig");
    }
    let copy = || {
        let mut original = File::open(path)?;
        let mut replacement = Replacement::begin(&name)?;
        replacement.file.set_permissions(original.metadata()?.permissions())?;
        io::copy(&mut original, &mut replacement.file)?;
        replacement.commit()
    };
    match copy() {
        Ok(()) => Ok(name),
        Err(error) => Err(Error::io(&path.display().to_string(), "keep a copy", &error)),
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::io(&path.display().to_string(), "write the file", error)
}

/// The extension that tells a file's format, in lower case: `bif` for `Asia.BIF.gz`.
pub fn format_extension(path: impl AsRef<Path>) -> Option<String> {
    let path = path.as_ref();
    let plain = if is_gzip(path) { Path::new(path.file_stem()?) } else { path };
    Some(plain.extension()?.to_string_lossy().to_lowercase())
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn buffered(file: &mut dyn Write, content: Content<'_>) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, file);
    content(&mut buffer)?;
    buffer.flush()
}
