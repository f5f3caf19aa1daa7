//! Networks in JSON: the project's own format, and Gaussian networks as bnlearn's are exported.
//!
//! Values stay slices of the source until they are needed, so that every fault has a place.

mod choices;
mod gaussian;
mod markov;
mod read;
mod schema;
mod write;

use std::fmt;

use bn_net::{Builder, Model, Variables};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
pub use write::write_json;

use crate::source::has_control;
use crate::{Error, ErrorKind, LoadedModel, Need, ReadOptions, Source};

/// The `format` field of the project's own files, and the newest `version`.
const FORMAT: &str = "bn";
const VERSION: u64 = 3;

pub(crate) type Raw<'a> = &'a RawValue;

/// What tells the formats and their versions apart.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Head<'a> {
    #[serde(borrow)]
    format: Option<Raw<'a>>,
    version: Option<Raw<'a>>,
    cpds: Option<IgnoredAny>,
    directed: Option<IgnoredAny>,
    undirected: Option<IgnoredAny>,
}

pub(crate) fn opens(source: &Source) -> bool {
    source
        .text()
        .trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// Whether `source` is JSON with a graph's edges and no network.
pub(crate) fn holds_graph(source: &Source) -> bool {
    if !opens(source) {
        return false;
    }
    let Ok(head) = Json(source).text::<Head>(source.text()) else { return false };
    let has_edges = head.directed.is_some() || head.undirected.is_some();
    has_edges && head.format.is_none() && head.cpds.is_none()
}

pub(crate) fn parse(
    source: &Source,
    options: &ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let json = Json(source);
    let head: Head = json.text(source.text())?;
    if let Some(format) = head.format {
        let version = check_version(json, format, head.version)?;
        return read::parse(json, options, need, version);
    }
    if head.cpds.is_some() {
        return Ok(LoadedModel { model: gaussian::parse(json, need)?, notes: Vec::new() });
    }
    Err(source.file_error(format_args!(
        "this JSON is not a network: it has neither \"format\": \"{FORMAT}\" nor the `cpds` of a \
         Gaussian network"
    )))
}

/// The file's version, if the format is the project's own and this release reads that version.
fn check_version<'a>(
    json: Json<'a>,
    format: Raw<'a>,
    version: Option<Raw<'a>>,
) -> Result<u64, Error> {
    if json.get::<String>(format)? != FORMAT {
        let message = format!("this is not a network: `format` should be \"{FORMAT}\"");
        return Err(json.error(format, message));
    }
    let Some(version) = version else {
        return Err(json.error(format, "missing field `version`"));
    };
    match json.get(version)? {
        known @ 1..=VERSION => Ok(known),
        0 => Err(json.error(version, "versions start at 1")),
        newer => {
            let message = format!(
                "the file has format version {newer}, and this release reads up to version \
                 {VERSION}; upgrade to open it"
            );
            Err(json.error(version, message))
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(pub(crate) &'a Source);

impl<'a> Json<'a> {
    pub(crate) fn text<T: Deserialize<'a>>(self, text: &'a str) -> Result<T, Error> {
        serde_json::from_str(text).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let start: usize =
                text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
            let at = text.floor_char_boundary((start + column).saturating_sub(1));
            let message = error.to_string();
            let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
            let cause = if error.is_eof() {
                "the JSON ends too soon; is the file cut short?"
            } else {
                cause
            };
            // The cause may quote the file.
            let cause = String::from_iter(cause.chars().filter(|c| !c.is_control()).take(300));
            self.0.error(&text[at..text.ceil_char_boundary(text.len().min(at + 1))], cause)
        })
    }

    fn get<T: Deserialize<'a>>(self, raw: Raw<'a>) -> Result<T, Error> {
        self.text(raw.get())
    }

    pub(crate) fn error(self, raw: Raw<'a>, message: impl fmt::Display) -> Error {
        self.0.error(raw.get(), message)
    }

    pub(crate) fn name(self, raw: Raw<'a>) -> Result<String, Error> {
        self.0.check_name(raw.get())?;
        let name: String = self.get(raw)?;
        if has_control(&name) {
            Err(self.error(raw, "this name holds a control character"))
        } else {
            Ok(name)
        }
    }

    fn names(self, names: &[Raw<'a>]) -> Result<Vec<String>, Error> {
        names.iter().map(|name| self.name(name)).collect()
    }

    fn variable(self, builder: &Variables, raw: Raw<'a>) -> Result<usize, Error> {
        builder.variable(&self.name(raw)?).map_err(|fault| self.error(raw, fault))
    }

    fn variables(self, builder: &Variables, names: &[Raw<'a>]) -> Result<Vec<usize>, Error> {
        names.iter().map(|name| self.variable(builder, name)).collect()
    }

    /// The items of an array that must have `count` of them.
    pub(crate) fn array<T: Deserialize<'a>>(
        self,
        raw: Raw<'a>,
        count: usize,
        what: &str,
    ) -> Result<Vec<T>, Error> {
        let items: Vec<T> = self.get(raw)?;
        if items.len() == count {
            Ok(items)
        } else {
            Err(self.error(raw, format_args!("expected {count} {what}, found {}", items.len())))
        }
    }

    fn finish(self, builder: Builder, names: &[Raw<'a>]) -> Result<Model, Error> {
        crate::assembler::finish(
            self.0,
            builder,
            &Vec::from_iter(names.iter().map(|name| name.get())),
        )
    }

    fn too_large(self, raw: Raw<'a>, limit: usize) -> Error {
        self.error(raw, format_args!("this takes the network past the limit of {limit} entries"))
            .of_kind(ErrorKind::TooLarge)
    }
}

/// An object's keys and values. Unlike a map, it keeps their places and any repeated key.
struct Members<'a>(Vec<(Raw<'a>, Raw<'a>)>);

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
