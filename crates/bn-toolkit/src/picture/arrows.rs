//! A model's nodes and arrows.

use bn_draw::{Link, LinkKind, Node, Picture, Shape};
use bn_net::{Arrow, Copies, DynamicNetwork, Model, Utility, split_slice};

/// A model's graph, with its labels and positions. The nodes are the variables, and then the
/// utilities. A dynamic network has each node once. [`believe`](super::believe) adds the bars.
pub fn of_network(model: impl Into<Model>) -> Picture {
    let model = model.into();
    let mut picture =
        Picture { title: model.title().unwrap_or_default().into(), ..Picture::default() };
    for v in 0..model.len() {
        picture.nodes.push(Node {
            name: model.name(v).into(),
            label: model.label(v).map(Into::into),
            position: model.position(v),
            ..Node::default()
        });
    }
    for decision in model.decisions() {
        picture.nodes[decision].shape = Shape::Decision;
    }
    match &model {
        Model::Bayesian(net) => {
            picture.links = Picture::from(net.dag().as_pdag()).links;
            mark_arrows(&mut picture);
        }
        Model::Markov(net) => {
            let edges = net.edges().into_iter();
            picture.links = edges.map(|(from, to)| link(from, to, LinkKind::Symmetric)).collect();
        }
        Model::Decision(diagram) => {
            picture.links = Picture::from(diagram.dag().as_pdag()).links;
            for utility in diagram.utilities() {
                let node = picture.nodes.len();
                picture.links.extend(
                    utility.parents.iter().map(|&parent| link(parent, node, LinkKind::Given)),
                );
                picture.nodes.push(utility_node(&utility.name, utility));
            }
            mark_arrows(&mut picture);
        }
        Model::Dynamic(net) => add_slices(&mut picture, net),
    }
    picture
}

fn link(from: usize, to: usize, kind: LinkKind) -> Link {
    Link { from, to, kind, strength: None, influence: None }
}

fn utility_node(name: &str, utility: &Utility) -> Node {
    Node {
        name: name.into(),
        label: utility.label.clone(),
        position: utility.position,
        shape: Shape::Utility,
        ..Node::default()
    }
}

/// Gives each arrow the kind that its ends call for.
pub(super) fn mark_arrows(picture: &mut Picture) {
    let slice = |node: &Node| split_slice(&node.name).map(|(_, slice)| slice);
    for link in &mut picture.links {
        let (parent, child) = (&picture.nodes[link.from], &picture.nodes[link.to]);
        link.kind = match (slice(parent), slice(child)) {
            _ if child.finding == Some(bn_draw::Finding::Intervened) => LinkKind::Cut,
            (Some(earlier), Some(later)) if later.checked_sub(earlier) == Some(1) => {
                LinkKind::Temporal
            }
            _ if child.shape == Shape::Decision => LinkKind::Informs,
            _ => LinkKind::Given,
        };
    }
}

fn add_slices(picture: &mut Picture, net: &DynamicNetwork) {
    for (index, copies) in net.utilities().iter().enumerate() {
        let utility = &net.two_slices().utilities()[copies.later()];
        picture.nodes.push(utility_node(net.utility_name(index), utility));
    }
    let copies = (0..net.len()).map(|v| net.copies(v)).chain(net.utilities().iter().copied());
    for (node, copies) in picture.nodes.iter_mut().zip(copies) {
        let time = match copies {
            Copies::Plate { .. } => continue,
            Copies::Constant(_) => "once",
            Copies::Terminal(_) => "at the end",
        };
        node.label = Some(format!("{} ({time})", node.label.as_ref().unwrap_or(&node.name)));
    }
    for Arrow { parent, child, is_temporal } in net.arrows() {
        let kind = match picture.nodes[child].shape {
            _ if is_temporal => LinkKind::Temporal,
            Shape::Decision => LinkKind::Informs,
            _ => LinkKind::Given,
        };
        picture.links.push(link(parent, child, kind));
    }
}
