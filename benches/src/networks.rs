//! Networks of known shapes, with random tables, and cases to ask them.

use bn_io::{Export, NetworkFormat};
use bn_net::{Cpd, Evidence, Network, Sampler};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A family of networks that grows with its number of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each variable is the child of the one before.
    Chain,
    /// One root is the parent of all the others.
    Star,
    /// A connected polytree in which a variable has up to three parents.
    Polytree,
    /// Up to three parents from the eight variables before: many loops, and treewidth at most 8.
    Loopy,
    /// A square, each variable the child of those above it and to its left.
    Grid,
}

impl Shape {
    /// A network of `n` variables with two or three states each; the same one on every call.
    pub fn network(self, n: usize) -> Network {
        let mut rng = ChaCha8Rng::seed_from_u64(n as u64);
        let mut builder = Network::builder();
        // The components of a polytree so far, each as its variables.
        let mut components: Vec<Vec<usize>> = Vec::new();
        for v in 0..n {
            let mut parents: Vec<usize> = match self {
                _ if v == 0 && self != Self::Polytree => Vec::new(),
                Self::Chain => vec![v - 1],
                Self::Star => vec![0],
                Self::Polytree => join_components(&mut components, v, n, &mut rng),
                Self::Loopy => (0..3).map(|_| rng.random_range(v.saturating_sub(8)..v)).collect(),
                Self::Grid => {
                    let side = n.isqrt();
                    v.checked_sub(side).into_iter().chain((v % side > 0).then(|| v - 1)).collect()
                }
            };
            parents.sort_unstable();
            parents.dedup();
            let states = &["low", "high", "extreme"][..rng.random_range(2..=3)];
            let rows: usize = parents.iter().map(|&parent| builder.states(parent).len()).product();
            let weights: Vec<f64> =
                (0..rows * states.len()).map(|_| rng.random_range(0.05..1.0)).collect();
            builder.declare(&format!("x{v}"), states).expect("the names are distinct");
            builder.weights(v, &parents, weights).expect("the table fits");
        }
        builder.build().expect("parents precede their children")
    }

    /// The shape's name in a benchmark's name.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Picks parents for `v` from distinct components, so that no loop forms, and merges those.
fn join_components(
    components: &mut Vec<Vec<usize>>,
    v: usize,
    n: usize,
    rng: &mut ChaCha8Rng,
) -> Vec<usize> {
    // The variables still to come must be able to join whatever is left.
    let fewest = components.len().saturating_sub(2 * (n - 1 - v));
    let count = [0, 0, 1, 1, 2, 3][rng.random_range(0..6)].max(fewest).min(components.len());
    let mut merged = vec![v];
    let mut parents = Vec::new();
    for _ in 0..count {
        let mut component = components.swap_remove(rng.random_range(0..components.len()));
        parents.push(component[rng.random_range(0..component.len())]);
        if component.len() > merged.len() {
            std::mem::swap(&mut component, &mut merged);
        }
        merged.append(&mut component);
    }
    components.push(merged);
    parents
}

/// Cases that each observe a different random fifth of the variables, in a forward sample.
pub fn cases(net: &Network, count: usize) -> Vec<Evidence> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let sample = Sampler::new(net, 0).cases(0..count as u64);
    let columns: Vec<&[u32]> = sample.columns().map(|(_, states)| states).collect();
    let case = |case: usize| {
        let observed = rand::seq::index::sample(&mut rng, net.len(), net.len().div_ceil(5));
        observed.iter().map(|v| (v, columns[v][case] as usize)).collect()
    };
    (0..count).map(case).collect()
}

/// A variable's probabilities, row by row.
pub fn table(net: &Network, variable: usize) -> &[f64] {
    let Cpd::Table(table) = net.cpd(variable) else { panic!("benchmark networks are tabular") };
    table.values()
}

/// A network with a few large tables, which takes about 10 MB in any format.
pub fn wide() -> Network {
    let (mut builder, rng) = (Network::builder(), &mut ChaCha8Rng::seed_from_u64(0));
    for v in 0..120 {
        let parents = rand::seq::index::sample(rng, v, v.min(3)).into_vec();
        let weights =
            (0..8_usize.pow(parents.len() as u32 + 1)).map(|_| rng.random_range(0.05..1.0));
        let states = Vec::from_iter((0..8).map(|state| format!("level{state}")));
        builder.declare(&format!("x{v}"), &states).expect("the names are distinct");
        builder.weights(v, &parents, Vec::from_iter(weights)).expect("the table fits");
    }
    builder.build().expect("parents precede their children")
}

/// The formats that are written, with their extensions.
pub const FORMATS: [(NetworkFormat, &str); 6] = [
    (NetworkFormat::Bif, "bif"),
    (NetworkFormat::XmlBif, "bifxml"),
    (NetworkFormat::Hugin, "net"),
    (NetworkFormat::Xdsl, "xdsl"),
    (NetworkFormat::Uai, "uai"),
    (NetworkFormat::Json, "json"),
];

/// `net` in a format.
pub fn text_of(net: &Network, format: NetworkFormat) -> String {
    let mut text = Vec::new();
    Export::new(net, format).expect("it is tabular").write(&mut text).expect("memory takes it");
    String::from_utf8(text).expect("writers give UTF-8")
}

#[cfg(test)]
mod tests {
    use bn_graph::{Search, triangulate};

    use super::*;

    #[test]
    fn polytrees_are_connected_and_have_no_loop() {
        for n in 1..200 {
            let net = Shape::Polytree.network(n);
            assert_eq!(net.dag().edge_count(), n - 1);
            // With one edge fewer than nodes, a loop would need a second component.
            let result =
                triangulate(&net.dag().moral_graph(), net.state_counts(), &Search::default());
            let cliques = result.cliques();
            assert_eq!(cliques.iter().map(|clique| clique.len() - 1).sum::<usize>(), n - 1);
            assert!(cliques.iter().all(|clique| clique.len() <= 4));
        }
    }

    #[test]
    fn cases_observe_a_fifth_and_follow_the_tables() {
        let mut builder = Network::builder();
        builder.node("root", &["a", "b", "c"], &[], [0.0, 0.0, 1.0]).unwrap();
        for v in 1..10 {
            let next_state = [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0];
            builder.node(&format!("x{v}"), &["a", "b", "c"], &[v - 1], next_state).unwrap();
        }
        for case in cases(&builder.build().unwrap(), 20) {
            assert_eq!(case.len(), 2);
            assert!(case.iter().all(|(v, state)| state == (v + 2) % 3));
        }
    }
}
