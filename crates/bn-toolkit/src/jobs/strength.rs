//! The strength of each arc, as numbers and as widths in a picture.

use std::collections::HashMap;

use bn_draw::{LinkKind, Picture};
use bn_net::{Model, Network, split_slice};
use bn_pearl::{ArcStrength, Error, Options};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// What [`ArcStrength`] measures, in a sentence.
pub const MEASURE: &str = "An arc's strength is the most that its parent alone can change a probability of its child (total variation distance).";

/// It serialises as `arcs`, each with its `parent`, `child` and `strength`, the strongest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StrengthReport {
    /// The network whose variables the arcs join. For a dynamic one, it has the first two slices.
    pub network: Network,
    /// The strongest first.
    pub arcs: Vec<ArcStrength>,
}

/// The strength of every arc into a chance variable. A Markov network has none, and is refused.
pub fn arcs(model: impl Into<Model>, options: &Options) -> Result<StrengthReport, Error> {
    let network = match &model.into() {
        Model::Bayesian(net) => net.clone(),
        Model::Decision(diagram) => diagram.network().clone(),
        Model::Dynamic(net) => net.two_slices().network().clone(),
        Model::Markov(_) => {
            return Err(Error::Undirected { question: "give the strengths of arcs".into() });
        }
    };
    let mut arcs = ArcStrength::all(&network, options)?;
    let rank = |arc: &ArcStrength| arc.strength.unwrap_or(-1.0);
    arcs.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    Ok(StrengthReport { network, arcs })
}

impl StrengthReport {
    /// Sets the widths of the arrows in a picture of the model, or of a part of it. Where a dynamic
    /// network has each node once, an arrow is as wide as its strongest copy.
    pub fn widen(&self, picture: &mut Picture) {
        let mut as_named = HashMap::new();
        let mut as_folded = HashMap::new();
        for arc in self.arcs.iter().rev() {
            let names = [arc.parent, arc.child].map(|variable| self.network.name(variable));
            let slices = names.map(|name| Some(split_slice(name)?.1));
            let is_temporal = matches!(slices, [Some(earlier), Some(later)] if earlier != later);
            let folded = names.map(|name| split_slice(name).map_or(name, |(name, _)| name));
            as_named.insert(names, arc.strength);
            as_folded.insert((folded, is_temporal), arc.strength);
        }
        for link in picture.links.iter_mut().filter(|link| link.kind != LinkKind::Cut) {
            let names = [link.from, link.to].map(|node| &picture.nodes[node].name[..]);
            let folded = as_folded.get(&(names, link.kind == LinkKind::Temporal));
            link.influence = as_named.get(&names).or(folded).copied().flatten();
        }
    }
}

impl Serialize for StrengthReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Named<'a> {
            parent: &'a str,
            child: &'a str,
            strength: Option<f64>,
        }
        let arcs = self.arcs.iter().map(|arc| Named {
            parent: self.network.name(arc.parent),
            child: self.network.name(arc.child),
            strength: arc.strength,
        });
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry("arcs", &Vec::from_iter(arcs))?;
        map.end()
    }
}
