//! What a picture shows.

use bn_graph::{Mark, MixedGraph, Pdag};

use crate::Layout;

/// Nodes and the links between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// The title of a page.
    pub title: String,
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The links. They may form cycles.
    pub links: Vec<Link>,
}

/// A variable or a utility.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its name.
    pub name: String,
    /// What to show in place of the name.
    pub label: Option<String>,
    /// Where its author put its centre, with y growing downwards.
    pub position: Option<[f64; 2]>,
    /// What kind of node it is.
    pub shape: Shape,
    /// What is believed of it.
    pub belief: Belief,
    /// What has been found out about it.
    pub finding: Option<Finding>,
}

/// A kind of node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// It has round corners.
    #[default]
    Chance,
    /// A rectangle.
    Decision,
    /// A hexagon.
    Utility,
}

/// One of a decision's options.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Its name.
    pub name: String,
    /// How likely it is to be taken.
    pub probability: f64,
    /// The expected utility of taking it, unless another has been taken.
    pub expected_utility: Option<f64>,
}

/// A variable's distribution.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Belief {
    /// Only the name is shown.
    #[default]
    None,
    /// Each state's name and probability.
    States(Vec<(String, f64)>),
    /// The distribution of each component of a real vector. A scalar has one.
    Continuous(Vec<Density>),
    /// A decision's options.
    Options(Vec<Choice>),
    /// What a utility is expected to be worth.
    Worth {
        /// Its own mean.
        mean: f64,
        /// That of all the utilities together, if there are others.
        total: Option<f64>,
    },
}

/// The distribution of a real number.
#[derive(Clone, Debug, PartialEq)]
pub struct Density {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation, which is 0 if the number is known.
    pub deviation: f64,
    /// Its shape, if there is one to show.
    pub curve: Option<Curve>,
}

/// The shape of a density.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Where the first bin starts.
    pub low: f64,
    /// Where the last bin ends.
    pub high: f64,
    /// The height of each of some equal bins, in any unit.
    pub heights: Vec<f64>,
}

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The variable was seen.
    Observed,
    /// It has a likelihood.
    Weighted,
    /// It was forced.
    Intervened,
}

/// An edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// The index of its tail.
    pub from: usize,
    /// The index of its head.
    pub to: usize,
    /// How it is drawn.
    pub kind: LinkKind,
    /// The share of bootstrap samples that have it.
    pub strength: Option<f64>,
    /// How far its tail can move its head, from 0 to 1. It is drawn as the width.
    pub influence: Option<f64>,
}

/// What is known of an edge's direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// It was given.
    Given,
    /// It follows from the others.
    Compelled {
        /// The few letters beside the edge.
        rule: String,
        /// Its tooltip.
        reason: String,
    },
    /// It is open.
    Undirected,
    /// It has none, as in a Markov network.
    Symmetric,
    /// An intervention has cut it.
    Cut,
    /// It says what a decision observes.
    Informs,
    /// It runs from one time slice to the next, and so may join a node to itself.
    Temporal,
    /// `<->`: a hidden common cause.
    Bidirected,
    /// `o->`, in a PAG.
    PartlyDirected,
    /// `o-o`, in a PAG.
    Nondirected,
    /// `--o`, in a PAG with selection bias.
    PartlyUndirected,
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An image.
    Svg,
    /// A self-contained page with pan, zoom and search.
    Html,
    /// Graphviz's input.
    Dot,
}

impl Format {
    /// The format of a file with this extension, in lower case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "svg" => Some(Self::Svg),
            "html" | "htm" => Some(Self::Html),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The link at this index does not join two different nodes.
    #[error("link {0} does not join two different nodes of the picture")]
    Link(usize),
    /// Nobody could read it.
    #[error("the picture would have more than {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much there may be.
        limit: usize,
    },
}

impl From<&Pdag> for Picture {
    fn from(graph: &Pdag) -> Self {
        let node = |name: &str| Node { name: name.into(), ..Node::default() };
        let links = graph.edges().map(|edge| {
            let kind = if edge.is_directed() { LinkKind::Given } else { LinkKind::Undirected };
            Link { from: edge.ends().0, to: edge.ends().1, kind, strength: None, influence: None }
        });
        let nodes = graph.names().iter().map(node).collect();
        Self { title: String::new(), nodes, links: links.collect() }
    }
}

impl From<&MixedGraph> for Picture {
    fn from(graph: &MixedGraph) -> Self {
        let node = |name: &str| Node { name: name.into(), ..Node::default() };
        let links = graph.edges().map(|edge| {
            let kind = match edge.marks {
                [Mark::Tail, Mark::Arrow] => LinkKind::Given,
                [Mark::Tail, Mark::Tail] => LinkKind::Undirected,
                [Mark::Tail, Mark::Circle] => LinkKind::PartlyUndirected,
                [Mark::Circle, Mark::Arrow] => LinkKind::PartlyDirected,
                [Mark::Circle, _] => LinkKind::Nondirected,
                [Mark::Arrow, _] => LinkKind::Bidirected,
            };
            Link { from: edge.nodes[0], to: edge.nodes[1], kind, strength: None, influence: None }
        });
        let nodes = graph.names().iter().map(node).collect();
        Self { title: String::new(), nodes, links: links.collect() }
    }
}

impl Picture {
    /// The text of a file.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        Ok(match format {
            Format::Svg => Layout::new(self)?.svg(self),
            Format::Html => Layout::new(self)?.html(self),
            Format::Dot => {
                self.check()?;
                crate::dot::write(self)
            }
        })
    }

    /// Keeps the nodes within `radius` links of a centre, and returns the indices that they had.
    /// With no centre, it keeps all.
    pub fn keep_around(&mut self, centres: &[usize], radius: usize) -> Result<Vec<usize>, Error> {
        self.check()?;
        if centres.is_empty() {
            return Ok((0..self.nodes.len()).collect());
        }
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        for link in &self.links {
            neighbours[link.from].push(link.to);
            neighbours[link.to].push(link.from);
        }
        let is_kept = within(radius, centres, &neighbours);
        let kept = Vec::from_iter((0..self.nodes.len()).filter(|&v| is_kept[v]));
        self.nodes = kept.iter().map(|&v| std::mem::take(&mut self.nodes[v])).collect();
        self.links.retain(|link| is_kept[link.from] && is_kept[link.to]);
        let renumbered = |old: usize| kept.partition_point(|&v| v < old);
        for link in &mut self.links {
            link.from = renumbered(link.from);
            link.to = renumbered(link.to);
        }
        Ok(kept)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_bad = |link: &Link| {
            (link.is_loop() && link.kind != LinkKind::Temporal)
                || link.from.max(link.to) >= self.nodes.len()
        };
        self.links.iter().position(is_bad).map_or(Ok(()), |at| Err(Error::Link(at)))
    }
}

/// Whether each node is at most `radius` links from a centre, by breadth-first search.
fn within(radius: usize, centres: &[usize], neighbours: &[Vec<usize>]) -> Vec<bool> {
    let mut is_reached = vec![false; neighbours.len()];
    let mut ring = Vec::from_iter(centres.iter().copied().filter(|&v| v < neighbours.len()));
    for _ in 0..=radius.min(neighbours.len()) {
        let mut next_ring = Vec::new();
        for node in ring {
            if !is_reached[node] {
                is_reached[node] = true;
                next_ring.extend(&neighbours[node]);
            }
        }
        ring = next_ring;
    }
    is_reached
}

impl Curve {
    /// Each height as a share of the greatest.
    pub(crate) fn shares(&self) -> Vec<f64> {
        let peak = self.heights.iter().copied().fold(0.0, f64::max);
        self.heights.iter().map(|height| crate::card::share(height / peak)).collect()
    }
}

impl LinkKind {
    /// What is drawn at its tail and at its head.
    pub(crate) fn marks(&self) -> [Mark; 2] {
        match self {
            Self::Undirected | Self::Symmetric => [Mark::Tail; 2],
            Self::Bidirected => [Mark::Arrow; 2],
            Self::PartlyDirected => [Mark::Circle, Mark::Arrow],
            Self::Nondirected => [Mark::Circle; 2],
            Self::PartlyUndirected => [Mark::Tail, Mark::Circle],
            _ => [Mark::Tail, Mark::Arrow],
        }
    }

    /// Whether it points one way.
    pub(crate) fn is_arrow(&self) -> bool {
        matches!(self.marks(), [Mark::Tail | Mark::Circle, Mark::Arrow])
    }
}

impl Link {
    pub(crate) fn is_loop(&self) -> bool {
        self.from == self.to
    }

    /// The rule and the strength, or nothing.
    pub(crate) fn caption(&self) -> String {
        let rule = if let LinkKind::Compelled { rule, .. } = &self.kind { rule } else { "" };
        let strength = self.strength.map(|strength| format!("{strength:.2}")).unwrap_or_default();
        format!("{rule} {strength}").trim().into()
    }

    pub(crate) fn thickness(&self) -> f64 {
        match (self.influence, self.strength) {
            (Some(influence), _) => 0.5 + 5.0 * crate::card::share(influence),
            (None, Some(strength)) => 0.6 + 2.4 * crate::card::share(strength),
            (None, None) => 1.3,
        }
    }
}
