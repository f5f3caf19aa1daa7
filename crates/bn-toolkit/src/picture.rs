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

use std::collections::HashMap;

use bn_draw::{Belief, Curve, Density, Finding, Link, LinkKind, Node, Picture};
use bn_io::{ReadOptions, Source};
use bn_net::{Evidence, Model, Variables};
use bn_pearl::{Beliefs, Mixture, Options, Query};
use bn_structure::{Pdag, Step};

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
    /// A Bayesian or Markov network. The posteriors are those of the whole, whatever part is shown.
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
        let shown = self.crop(&mut picture, model.names())?;
        if self.bars {
            believe(&mut picture, model, &shown, evidence, options)?;
        }
        Ok(picture)
    }

    /// The part that is wanted of a graph's picture, as [`AnnotatedGraph::picture`] gives it.
    pub fn part_of(&self, mut picture: Picture) -> Result<Picture, Error> {
        let names = picture.nodes.iter().map(|node| node.name.clone()).collect();
        self.crop(&mut picture, &names)?;
        Ok(picture)
    }

    /// Returns the indices that the remaining nodes had.
    fn crop(&self, picture: &mut Picture, names: &bn_graph::Names) -> Result<Vec<usize>, Error> {
        let mut centres = Vec::new();
        for name in &self.around {
            centres.push(causal::node_among(names, name)?);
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

/// A Bayesian or Markov network's graph, with its labels and positions. [`believe`] adds the bars.
pub fn of_network(model: impl Into<Model>) -> Picture {
    let model = model.into();
    let links = match &model {
        Model::Bayesian(net) => Picture::from(net.dag().as_pdag()).links,
        Model::Decision(diagram) => Picture::from(diagram.dag().as_pdag()).links,
        Model::Dynamic(_) => Vec::new(),
        Model::Markov(net) => {
            let link = |(from, to)| Link { from, to, kind: LinkKind::Symmetric, strength: None };
            net.edges().into_iter().map(link).collect()
        }
    };
    let nodes = (0..model.len()).map(|v| Node {
        name: model.name(v).into(),
        label: model.label(v).map(Into::into),
        position: model.position(v),
        ..Node::default()
    });
    Picture { title: model.title().unwrap_or_default().into(), nodes: nodes.collect(), links }
}

/// Shows the posteriors and the findings on a picture whose nodes are `variables`.
pub fn believe(
    picture: &mut Picture,
    model: impl Into<Model>,
    variables: &[usize],
    evidence: &Evidence,
    options: &Options,
) -> Result<(), bn_pearl::Error> {
    let model = model.into();
    let options = Options { targets: Some(variables.to_vec()), ..options.clone() };
    let beliefs = model.query_with(evidence, &options);
    let beliefs = beliefs.map_err(crate::guess::explained(&model, evidence))?;
    let mut is_weighted = vec![false; model.len()];
    for (v, _) in evidence.likelihoods() {
        is_weighted[v] = true;
    }
    for (node, &v) in picture.nodes.iter_mut().zip(variables) {
        node.belief = belief(&model, &beliefs, v);
        node.finding = if evidence.is_intervened(v) {
            Some(Finding::Intervened)
        } else if evidence.is_known(v) {
            Some(Finding::Observed)
        } else if is_weighted[v] {
            Some(Finding::Weighted)
        } else {
            None
        };
    }
    if model.bayesian().is_some() {
        for link in &mut picture.links {
            let is_cut = variables.get(link.to).is_some_and(|&v| evidence.is_intervened(v));
            link.kind = if is_cut { LinkKind::Cut } else { LinkKind::Given };
        }
    }
    Ok(())
}

fn belief(variables: &Variables, beliefs: &Beliefs, v: usize) -> Belief {
    if let Some(marginal) = beliefs.marginal(v) {
        let states = variables.states(v).iter().map(String::from);
        return Belief::States(states.zip(marginal.iter().copied()).collect());
    }
    let (Some(mean), Some(covariance)) = (beliefs.mean(v), beliefs.covariance(v)) else {
        return Belief::None;
    };
    let mixture = beliefs.mixture(v);
    let dimension = mean.len();
    let densities = (0..dimension).map(|component| Density {
        mean: mean[component],
        deviation: covariance[component * dimension + component].sqrt(),
        curve: mixture.as_ref().and_then(|mixture| curve(mixture, component)),
    });
    Belief::Continuous(densities.collect())
}

/// The mass in each of some equal bins. Unlike the density at some points, that cannot miss a
/// narrow peak. A value that is known has no curve.
fn curve(mixture: &Mixture, component: usize) -> Option<Curve> {
    /// A bin is then about two pixels wide.
    const BINS: usize = 72;
    /// The mass at each end that is too little to see.
    const TAIL: f64 = 0.0005;
    /// The share of the range that is added at each end, so that a peak there has both its sides.
    const MARGIN: f64 = 0.04;

    let first = mixture.quantile(component, TAIL)?;
    let last = mixture.quantile(component, 1.0 - TAIL)?;
    if last <= first {
        return None;
    }
    let low = first - MARGIN * (last - first);
    let high = last + MARGIN * (last - first);
    let edge = |bin: usize| low + (high - low) * bin as f64 / BINS as f64;
    let below = Vec::from_iter((0..=BINS).map(|bin| mixture.cdf(component, edge(bin))));
    let heights = below.windows(2).map(|pair| pair[1] - pair[0]).collect();
    Some(Curve { low, high, heights })
}

/// A graph, with the rule on each arrow that one of `steps` compelled, and the bootstrap's
/// frequency on each pair of nodes that has one in `strengths`.
pub fn of_graph(graph: &Pdag, steps: &[Step], strengths: &[([usize; 2], f64)]) -> Picture {
    let steps: HashMap<_, _> = steps.iter().map(|step| (step.arrow(), step)).collect();
    let unordered = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let strengths: HashMap<_, _> =
        strengths.iter().map(|&(ends, s)| (unordered(ends), s)).collect();
    let mut picture = Picture::from(graph);
    for link in &mut picture.links {
        link.strength = strengths.get(&unordered([link.from, link.to])).copied();
        if let Some(step) = steps.get(&(link.from, link.to)) {
            link.kind = LinkKind::Compelled {
                rule: step.rule().map_or("known".into(), |rule| rule.to_string()),
                reason: step.display(graph.names()).to_string(),
            };
        }
    }
    picture
}
