//! Networks in XML. The root element tells the format.

mod cursor;
mod text;
mod xdsl;
mod xmlbif;

use encoding_rs::Encoding;

use self::cursor::Cursor;
use crate::{Error, LoadedModel, Need, ReadOptions, Source};

pub(crate) fn opens(source: &Source) -> bool {
    let text = source.text().trim_start().as_bytes();
    ["<?", "<!", "<bif", "<smile"].iter().any(|opening| {
        text.get(..opening.len()).is_some_and(|head| head.eq_ignore_ascii_case(opening.as_bytes()))
    })
}

pub(crate) fn parse(
    source: &Source,
    options: &ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let mut xml = Cursor::new(source);
    let root = xml.child()?.ok_or_else(|| source.file_error("the file holds no XML element"))?;
    if root.is("bif") {
        xmlbif::parse(xml, root, options, need)
    } else if root.is("smile") {
        xdsl::parse(xml, root, options, need)
    } else {
        Err(xml.unexpected(root, "<BIF> or <smile>, which hold XMLBIF and XDSL networks"))
    }
}

/// The encoding that an XML declaration at the start of `bytes` names.
pub(crate) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = bytes.trim_ascii_start().strip_prefix(b"<?")?;
    let length = head.iter().take(200).position(|&byte| byte == b'?')?;
    let label = cursor::attribute(str::from_utf8(&head[..length]).ok()?, "encoding").ok()??;
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
