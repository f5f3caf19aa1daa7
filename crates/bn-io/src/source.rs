//! From a file to named text.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::{LINE_ENDS, excerpt};
use crate::{Error, ErrorKind, Place, ReadOptions};

/// Text to be parsed, with the name that errors give it.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    /// The encoding's name, if some bytes did not decode.
    undecodable_as: Option<&'static str>,
}

impl Source {
    /// Wraps text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), undecodable_as: None }
    }

    /// Loads a file, gzipped or not.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let failed = |error| Error::io(&name, "read the file", &error);
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        check_size(&name, size, options)?;
        let mut bytes = Vec::with_capacity(size as usize);
        // A pipe has no size to check beforehand.
        file.take(options.max_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
        Self::from_bytes(name, bytes, options)
    }

    /// Decodes a file's content, gzipped or not.
    pub fn from_bytes(
        name: impl Into<String>,
        mut bytes: Vec<u8>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let name = name.into();
        check_size(&name, bytes.len() as u64, options)?;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = gunzip(&name, &bytes, options)?;
        }
        let encoding = options.encoding.or_else(|| crate::xml::declared_encoding(&bytes));
        let (text, encoding, damaged) = encoding.unwrap_or(encoding_rs::UTF_8).decode(&bytes);
        let text = match text {
            // The bytes are the text already, so their buffer is kept rather than copied.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).expect("the decoder borrowed these bytes as text")
            }
            text => text.into_owned(),
        };
        Ok(Self { name, text, undecodable_as: damaged.then(|| encoding.name()) })
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The lines that are not blank, trimmed. They may end in LF, CRLF or CR.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.split(LINE_ENDS).map(str::trim).filter(|line| !line.is_empty())
    }

    /// The range of bytes that `part`, a slice of the text, takes up.
    #[inline]
    pub(crate) fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    /// An error about `part`, a slice of the text.
    #[cold]
    pub(crate) fn error(&self, part: &str, message: impl Display) -> Error {
        self.file_error(message).at(Place::find(&self.text, self.span_of(part)))
    }

    /// An error about the file as a whole.
    #[cold]
    pub(crate) fn file_error(&self, message: impl Display) -> Error {
        Error::new(ErrorKind::Invalid, &self.name, message)
    }

    /// Refuses a name, a slice of the text, that did not decode or that could steer a terminal.
    #[inline]
    pub(crate) fn check_name(&self, name: &str) -> Result<(), Error> {
        self.check_name_at(name, name)
    }

    /// Like [`check_name`](Self::check_name), for a name that was derived from the slice `at`.
    #[inline]
    pub(crate) fn check_name_at(&self, name: &str, at: &str) -> Result<(), Error> {
        if let Some(encoding) = self.undecodable_as
            && name.contains(char::REPLACEMENT_CHARACTER)
        {
            let message = format_args!("the name `{}` is not valid {encoding}", excerpt(name));
            return Err(self.error(at, message).of_kind(ErrorKind::Encoding));
        }
        if has_control(name) {
            return Err(self.error(
                at,
                format_args!("the name {:?} holds a control character", excerpt(name)),
            ));
        }
        Ok(())
    }
}

#[inline]
pub(crate) fn has_control(name: &str) -> bool {
    name.contains(|c: char| c.is_control() && c != '\t')
}

fn check_size(name: &str, size: u64, options: &ReadOptions) -> Result<(), Error> {
    if size <= options.max_bytes {
        return Ok(());
    }
    let message = format!("the content is larger than the limit of {} bytes", options.max_bytes);
    Err(Error::new(ErrorKind::TooLarge, name, message))
}

fn gunzip(name: &str, packed: &[u8], options: &ReadOptions) -> Result<Vec<u8>, Error> {
    /// Content beyond this size is measured before it is stored, so a refusal takes little memory.
    const UNMEASURED: u64 = 32 << 20;
    let damaged =
        |error| Error::io(name, "decompress the file, which is cut short or damaged", &error);
    let decoder = || MultiGzDecoder::new(packed).take(options.max_bytes.saturating_add(1));

    // The trailer gives the last member's size modulo 2³², which is only good as a hint.
    let hint = packed.last_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    let mut bytes = Vec::with_capacity(u64::from(hint).min(UNMEASURED) as usize);
    let mut content = decoder();
    content.by_ref().take(UNMEASURED).read_to_end(&mut bytes).map_err(damaged)?;
    let rest = io::copy(&mut content, &mut io::sink()).map_err(damaged)?;
    let size = bytes.len() as u64 + rest;
    check_size(name, size, options)?;
    if rest > 0 {
        bytes.clear();
        bytes.reserve_exact(size as usize);
        decoder().read_to_end(&mut bytes).map_err(damaged)?;
    }
    Ok(bytes)
}
