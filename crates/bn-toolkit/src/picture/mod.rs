//! Networks and graphs as [`Picture`]s.
//!
//! ```
//! use bn_toolkit::draw::Format;
//! use bn_toolkit::picture::Drawing;
//! use bn_toolkit::{Evidence, Network, pearl::Options};
//!
//! let mut net = Network::builder();
//! net.node("Coin", &["heads", "tails"], &[], [0.25, 0.75])?;
//! let picture = Drawing::default().model(net.build()?, &Evidence::new(), &Options::default())?;
//! assert!(picture.render(Format::Svg)?.contains("75.0%"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrows;
mod beliefs;

use std::collections::HashMap;

use bn_draw::{LinkKind, Picture};
use bn_io::{ReadOptions, Source};
use bn_net::{Evidence, Model};
use bn_pearl::Options;
use bn_structure::{AnyGraph, MixedGraph, Pdag, Step};

pub use self::arrows::of_network;
pub use self::beliefs::{believe, blank};
use crate::causal;

/// What a picture is to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawing {
    /// The variables whose neighbourhoods are kept. With none, everything is.
    pub around: Vec<String>,
    /// How many edges a neighbourhood reaches.
    pub radius: usize,
    /// Whether a model is drawn with its posteriors, which takes inference.
    pub bars: bool,
    /// Whether to ignore the positions that a model's author gave.
    pub arrange: bool,
}

impl Default for Drawing {
    fn default() -> Self {
        Self { around: Vec::new(), radius: 2, bars: true, arrange: false }
    }
}

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Without bars, the findings would have no effect.
    #[error("findings need a network that is drawn with bars")]
    FindingsWithoutBars,
    /// [`Drawing::around`] names something that is not there.
    #[error(transparent)]
    Node(#[from] causal::Error),
    /// The findings have no answer.
    #[error(transparent)]
    Inference(#[from] bn_pearl::Error),
    /// The picture is unsound or too large.
    #[error(transparent)]
    Picture(#[from] bn_draw::Error),
}

impl Drawing {
    /// A model of any kind. The posteriors are those of the whole, whatever part is shown.
    ///
    /// A dynamic network shows each node once, with its temporal arrows. For its posteriors, draw a
    /// [window](crate::window).
    pub fn model(
        &self,
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
    ) -> Result<Picture, Error> {
        if !self.bars && *evidence != Evidence::new() {
            return Err(Error::FindingsWithoutBars);
        }
        let model = model.into();
        let mut picture = of_network(&model);
        if self.arrange {
            for node in &mut picture.nodes {
                node.position = None;
            }
        }
        let shown = self.crop(&mut picture)?;
        let is_folded = model.dynamic().is_some() && *evidence == Evidence::new();
        if self.bars && !is_folded {
            believe(&mut picture, model, &shown, evidence, options)?;
        }
        Ok(picture)
    }

    /// The part that is wanted of a graph's picture, as [`AnnotatedGraph::picture`] gives it.
    pub fn part_of(&self, mut picture: Picture) -> Result<Picture, Error> {
        self.crop(&mut picture)?;
        Ok(picture)
    }

    /// Returns the indices that the remaining nodes had.
    fn crop(&self, picture: &mut Picture) -> Result<Vec<usize>, Error> {
        let names = picture.nodes.iter().map(|node| node.name.clone()).collect();
        let mut centres = Vec::new();
        for name in &self.around {
            centres.push(causal::node_among(&names, name)?);
        }
        Ok(picture.keep_around(&centres, self.radius)?)
    }
}

/// A graph, with what its picture says about the edges.
#[derive(Clone, Debug)]
pub struct AnnotatedGraph {
    /// The graph.
    pub graph: Pdag,
    /// The reasons for the arrows that a completion added.
    pub steps: Vec<Step>,
    /// The share of bootstrap samples that joined each pair of nodes.
    pub strengths: Vec<([usize; 2], f64)>,
}

impl From<Pdag> for AnnotatedGraph {
    fn from(graph: Pdag) -> Self {
        Self { graph, steps: Vec::new(), strengths: Vec::new() }
    }
}

impl From<&crate::search::Found> for AnnotatedGraph {
    fn from(found: &crate::search::Found) -> Self {
        let strengths = found.strengths.iter().map(|each| ([each.from, each.to], each.frequency));
        Self { graph: found.graph.clone(), steps: Vec::new(), strengths: strengths.collect() }
    }
}

impl AnnotatedGraph {
    /// Reads a graph file, with the bootstrap's strengths if it has them.
    pub fn parse(source: &Source, options: &ReadOptions) -> Result<Self, bn_io::Error> {
        let graph = bn_io::parse_graph(source, options)?;
        let strengths = bn_io::parse_strengths(source, graph.names());
        Ok(Self { graph, steps: Vec::new(), strengths })
    }

    /// The `graph` that `steps` make of this one, which keeps the strengths.
    pub fn oriented(&self, graph: Pdag, steps: Vec<Step>) -> Self {
        Self { graph, steps, strengths: self.strengths.clone() }
    }

    /// The whole picture.
    pub fn picture(&self) -> Picture {
        of_graph(&self.graph, &self.steps, &self.strengths)
    }
}

/// A graph, with the rule on each arrow that one of `steps` compelled, and the bootstrap's
/// frequency on each pair of nodes that has one in `strengths`.
pub fn of_graph(graph: &Pdag, steps: &[Step], strengths: &[([usize; 2], f64)]) -> Picture {
    let steps: HashMap<_, _> = steps.iter().map(|step| (step.arrow(), step)).collect();
    let mut picture = with_strengths(Picture::from(graph), strengths);
    for link in &mut picture.links {
        if let Some(step) = steps.get(&(link.from, link.to)) {
            link.kind = LinkKind::Compelled {
                rule: step.rule().map_or("known".into(), |rule| rule.to_string()),
                reason: step.display(graph.names()).to_string(),
            };
        }
    }
    picture
}

fn with_strengths(mut picture: Picture, strengths: &[([usize; 2], f64)]) -> Picture {
    let unordered = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let strengths: HashMap<_, _> =
        strengths.iter().map(|&(ends, s)| (unordered(ends), s)).collect();
    for link in &mut picture.links {
        link.strength = strengths.get(&unordered([link.from, link.to])).copied();
    }
    picture
}

/// A graph of either kind, with what its picture says about the edges.
#[derive(Clone, Debug)]
pub enum Annotated {
    /// One with only directed and undirected edges.
    Plain(AnnotatedGraph),
    /// A diagram with bidirected edges, or a PAG.
    Mixed {
        /// The graph.
        graph: MixedGraph,
        /// The share of bootstrap samples that joined each pair of nodes.
        strengths: Vec<([usize; 2], f64)>,
    },
}

impl Annotated {
    /// `graph`, with the bootstrap's frequency for some pairs of nodes.
    pub fn new(graph: AnyGraph, strengths: Vec<([usize; 2], f64)>) -> Self {
        match graph {
            AnyGraph::Plain(graph) => {
                Self::Plain(AnnotatedGraph { graph, steps: Vec::new(), strengths })
            }
            AnyGraph::Mixed(graph) => Self::Mixed { graph, strengths },
        }
    }

    /// Reads a graph file, with the bootstrap's strengths if it has them.
    pub fn parse(source: &Source, options: &ReadOptions) -> Result<Self, bn_io::Error> {
        let graph = bn_io::parse_any_graph(source, options)?;
        let strengths = bn_io::parse_strengths(source, graph.names());
        Ok(Self::new(graph, strengths))
    }

    /// The whole picture.
    pub fn picture(&self) -> Picture {
        match self {
            Self::Plain(annotated) => annotated.picture(),
            Self::Mixed { graph, strengths } => with_strengths(Picture::from(graph), strengths),
        }
    }
}

impl From<&crate::search::FoundPag> for Annotated {
    fn from(found: &crate::search::FoundPag) -> Self {
        let strengths = found.strengths.iter().map(|each| (each.edge.nodes, each.frequency));
        Self::Mixed { graph: found.graph.clone(), strengths: strengths.collect() }
    }
}
