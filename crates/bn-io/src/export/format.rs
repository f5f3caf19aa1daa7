//! The formats that are written.

use std::fmt;
use std::path::Path;

use crate::{Destination, format_extension};

/// The formats in which a network can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkFormat {
    /// `.bif`
    Bif,
    /// XMLBIF 0.3: `.xml`, `.xmlbif` or `.bifxml`
    XmlBif,
    /// Hugin's `.net`
    Hugin,
    /// GeNIe's `.xdsl`
    Xdsl,
    /// `.uai`
    Uai,
    /// `.json`, the only one that holds every kind of node, and ties
    Json,
}

impl NetworkFormat {
    /// The format that a file's extension stands for, ignoring letter case and a final `.gz`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        Some(match &*format_extension(path)? {
            "bif" => Self::Bif,
            "xml" | "xmlbif" | "bifxml" => Self::XmlBif,
            "net" => Self::Hugin,
            "xdsl" => Self::Xdsl,
            "uai" => Self::Uai,
            "json" => Self::Json,
            _ => return None,
        })
    }

    /// The format that [`write_network`](crate::write_network) uses: the extension's, or JSON for a stream such as `-`,
    /// which has none.
    pub fn of_output(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        match Destination::of(path) {
            Ok(Destination::Descriptor(_) | Destination::Stream(_))
                if path.extension().is_none() =>
            {
                Some(Self::Json)
            }
            _ => Self::of_path(path),
        }
    }
}

impl fmt::Display for NetworkFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bif => "BIF",
            Self::XmlBif => "XMLBIF",
            Self::Hugin => "Hugin .net",
            Self::Xdsl => "XDSL",
            Self::Uai => "UAI",
            Self::Json => "JSON",
        })
    }
}
