//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Error;

/// Writes a file that appears only once `content` has succeeded. A name ending in `.gz` is gzipped.
pub fn write_file(
    path: impl AsRef<Path>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let fill = |file: &mut dyn Write| {
        if !is_gzip(path) {
            return buffered(file, content);
        }
        let mut packed = GzEncoder::new(file, Compression::default());
        buffered(&mut packed, content)?;
        packed.try_finish()
    };
    // Renaming would replace a link, a pipe or a device instead of writing to it.
    let written = if path.metadata().is_ok_and(|found| !found.is_file()) {
        File::create(path).and_then(|mut stream| fill(&mut stream))
    } else {
        AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
            .and_then(|mut file| fill(&mut file).and_then(|()| file.commit()))
    };
    written.map_err(|error| Error::io(&path.display().to_string(), "write the file", &error))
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

fn buffered(
    file: &mut dyn Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, file);
    content(&mut buffer)?;
    buffer.flush()
}
