//! Pictures of networks and graphs, with no Graphviz.
//!
//! A [`Picture`] says what to show, from plain names and numbers. Its [`Layout`] says where, and
//! holds for any beliefs and findings. Names are always written as text. A [`Chart`] plots lines.
//!
//! ```
//! use bn_draw::{Belief, Format, Pdag, Picture};
//!
//! let graph = Pdag::from_names(&[("rain", "wet")], &[("wet", "mud")])?;
//! let mut picture = Picture::from(&graph);
//! picture.nodes[0].belief = Belief::States(vec![("no".into(), 0.8), ("yes".into(), 0.2)]);
//! assert!(picture.render(Format::Svg)?.contains("20.0%"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axis;
mod card;
mod chart;
mod document;
mod dot;
mod layout;
mod page;
mod picture;
mod squares;
mod svg;
mod tornado;
mod trace;

pub use bn_graph::{MixedGraph, Pdag};
pub use chart::{Chart, Line, Panel, Sample};
pub use document::{Cell, Document, Part, Row, Table};
pub use layout::Layout;
pub use page::{Additions, page_script};
pub use picture::{
    Belief, Choice, Curve, Density, Error, Finding, Format, Link, LinkKind, Node, Picture, Shape,
};
pub use squares::{Square, Squares};
pub use tornado::{Bar, Labelled, Tornado};
pub use trace::Trace;
