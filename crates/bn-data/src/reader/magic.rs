//! A file's first bytes, which tell its format.

use std::io::{self, Read};

use crate::foreign;

pub(super) fn is_zip(magic: &[u8]) -> bool {
    magic.starts_with(b"PK\x03\x04")
}

pub(crate) fn read_magic(input: impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    input.take(foreign::MAGIC_BYTES).read_to_end(&mut magic)?;
    Ok(magic)
}

/// A live table's first rows may be shorter than the magic, and must not wait for more.
pub(super) fn read_magic_or_line(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    let mut buffer = [0; foreign::MAGIC_BYTES as usize];
    while magic.len() < buffer.len() && !magic.contains(&b'\n') {
        match input.read(&mut buffer[magic.len()..]) {
            Ok(0) => break,
            Ok(count) => magic.extend_from_slice(&buffer[magic.len()..][..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(magic)
}

/// The fifth byte, which is never printable, tells Parquet from a column named `PAR1`.
pub(crate) fn is_parquet(magic: &[u8]) -> bool {
    matches!(magic, [b'P', b'A', b'R', b'1', next, ..] if *next < b' ' && !next.is_ascii_whitespace())
}
