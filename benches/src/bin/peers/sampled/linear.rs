//! Tables of numbers from linear models with Gaussian noise.

use bn_benches::graphs::{Shape, dag};
use bn_learn::Dag;
use bn_structure::Role;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Sampled, noise_deviation, normal, standardised, weight};
use crate::Result;

impl Sampled {
    /// With twice as many random edges as columns.
    pub(crate) fn gaussian(columns: usize, rows: usize, seed: u64) -> Self {
        Self::linear(dag(Shape::Sparse, columns, seed + 1), rows, seed)
    }

    /// A [`gaussian`](Self::gaussian) table without the columns of some common causes, a tenth as
    /// many as those that remain. They stay in the true graph, as latent nodes.
    pub(crate) fn confounded(columns: usize, rows: usize, seed: u64) -> Result<Self> {
        let latents = columns / 10;
        let whole = Self::gaussian(columns + latents, rows, seed);
        let mut truth = whole.truth.as_pdag().clone();
        let causes = (0..truth.node_count()).filter(|&v| whole.truth.children(v).len() > 1);
        for node in causes.take(latents) {
            truth.add_role(node, Role::Latent);
        }
        let kept =
            Vec::from_iter((0..truth.node_count()).filter(|&v| truth.roles().is_observed(v)));
        Ok(Self {
            names: kept.iter().map(|&v| &whole.names[v]).collect(),
            truth: truth.to_dag(|a, b| a < b)?,
            columns: kept.iter().map(|&v| whole.columns[v].clone()).collect(),
            states: vec![Vec::new(); kept.len()],
        })
    }

    /// Each column is linked to one other.
    pub(crate) fn pairs(pairs: usize, rows: usize, seed: u64) -> Self {
        let names = (0..2 * pairs).map(|v| format!("v{v}")).collect();
        let edges = Vec::from_iter((0..pairs).map(|v| (v, pairs + v)));
        Self::linear(Dag::new(names, &edges).expect("the pairs are apart"), rows, seed)
    }

    fn linear(truth: Dag, rows: usize, seed: u64) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut columns = vec![Vec::new(); truth.names().len()];
        for &v in truth.topological_order() {
            let deviation = noise_deviation(rng);
            let mut column = Vec::from_iter((0..rows).map(|_| deviation * normal(rng)));
            for &parent in truth.parents(v) {
                let weight = weight(rng);
                for (own, cause) in column.iter_mut().zip(&columns[parent]) {
                    *own += weight * cause;
                }
            }
            columns[v] = column;
        }
        Self {
            names: truth.names().clone(),
            truth,
            states: vec![Vec::new(); columns.len()],
            columns: columns.into_iter().map(standardised).collect(),
        }
    }
}
