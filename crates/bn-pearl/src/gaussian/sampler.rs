//! Exact samples of Gaussian variables given findings.

use std::ops::Range;

use bn_cpd::kernel::Threads;
use bn_net::standard_normal;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Part;
use super::elimination::{Factor, Tree};
use crate::request::afford;
use crate::{Cases, Error, Evidence};

/// How many rows are drawn together.
const TILE: usize = 32;

pub(crate) struct GaussianSampler {
    part: Part,
    evidence: Evidence,
    tree: Tree,
    factor: Factor,
}

impl GaussianSampler {
    pub(crate) fn new(part: Part, evidence: &Evidence) -> Result<Self, Error> {
        let model = part.model(evidence)?;
        let tree = Tree::new(&model, part.memory)?;
        afford(part.memory, tree.bytes(TILE))?;
        let factor = tree.factorise(&model, 1, |_, variable| evidence.value(variable));
        if !tree.means(&factor).iter().chain(&factor.log_likelihoods).all(|x| x.is_finite()) {
            return Err(Error::Overflow);
        }
        Ok(Self { part, evidence: evidence.clone(), tree, factor })
    }

    /// Adds a column for each target. With standard normal e, R⁻¹(z + e) has the posterior's law.
    pub(crate) fn extend(
        &self,
        seed: u64,
        rows: Range<u64>,
        cases: Cases<'static>,
    ) -> Cases<'static> {
        let Part { net, targets, .. } = &self.part;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        let streams = Vec::from_iter((0..self.tree.unknowns()).map(|_| rng.random::<u64>()));
        let mut columns =
            Vec::from_iter(targets.iter().map(|&target| match self.evidence.value(target) {
                Some(value) => value.repeat(cases.len()),
                None => vec![0.0; cases.len() * net.dimension(target)],
            }));
        let mut chunks =
            Vec::from_iter(columns.iter_mut().zip(targets).filter_map(|(column, &target)| {
                let n = net.dimension(target);
                Some((self.tree.start(target)?, n, column.chunks_mut(TILE * n)))
            }));
        let tiles = rows.step_by(TILE).map(|first| {
            let parts = chunks
                .iter_mut()
                .filter_map(|(start, n, chunks)| Some((*start, *n, chunks.next()?)));
            (first, Vec::from_iter(parts))
        });
        Threads::Pool.for_each(tiles, |(first, parts)| {
            let drawn = self.tree.solve(&self.factor, TILE, |unknown, own, out| {
                for (lane, x) in (0..).zip(out) {
                    *x = own[0] + standard_normal(streams[unknown], first.wrapping_add(lane));
                }
            });
            for (start, n, part) in parts {
                part.iter_mut()
                    .enumerate()
                    .for_each(|(at, x)| *x = drawn[(start + at % n) * TILE + at / n]);
            }
        });
        targets
            .iter()
            .zip(columns)
            .fold(cases, |cases, (&target, column)| cases.with_values(target, column))
    }
}
