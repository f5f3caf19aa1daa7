//! Tables of cases with Gaussian variables.
//!
//! Cases with the same blanks and the same discrete parents share an elimination tree, and go
//! through its factorisation together as right-hand sides.

use std::sync::Mutex;

use bn_cpd::kernel::Threads;
use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::elimination::Tree;
use super::{Moments, Part, is_certain};
use crate::batch::lock;
use crate::plan::compiled::LANES;
use crate::{Cases, Engine, Error};

/// The most cases in one factorisation.
const TOGETHER: usize = 256;

/// Each case's means and variances, in the tiles that [`Posteriors`](crate::Posteriors) uses.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Columns {
    pub(crate) layout: Moments,
    pub(crate) width: usize,
    pub(crate) tiles: Vec<[f64; LANES]>,
}

pub(crate) struct GaussianBatch {
    part: Part,
    /// By variable: whether it is a discrete parent of a Gaussian one.
    switches: Vec<bool>,
}

/// Where the threads leave their answers.
struct Results<'r> {
    columns: &'r mut Columns,
    log_likelihoods: Vec<f64>,
    /// The error of the earliest case that has one.
    failure: Option<(usize, Error)>,
}

impl Results<'_> {
    fn store(&mut self, case: usize, moments: &[f64], log_likelihood: f64) {
        let Columns { width, tiles, .. } = self.columns;
        let tile = &mut tiles[case / LANES * *width..];
        tile.iter_mut().zip(moments).for_each(|(lanes, &x)| lanes[case % LANES] = x);
        self.log_likelihoods[case] = log_likelihood;
    }

    fn fail(&mut self, case: usize, error: Error) {
        if self.failure.as_ref().is_none_or(|earlier| case < earlier.0) {
            self.failure = Some((case, error));
        }
    }
}

impl GaussianBatch {
    pub(crate) fn new(part: Part) -> Self {
        let net = &part.net;
        let switches = |v| net.dag().children(v).iter().any(|&child| net.gaussian(child).is_some());
        Self { switches: (0..net.len()).map(switches).collect(), part }
    }

    /// Fills `columns`, and returns each case's log-likelihood of its continuous findings.
    pub(crate) fn run(&self, cases: &Cases<'_>, columns: &mut Columns) -> Result<Vec<f64>, Error> {
        let Part { net, targets, memory, .. } = &self.part;
        cases.check(net)?;
        columns.layout = Moments::zeros(net, targets);
        columns.width = columns.layout.values.len();
        columns.tiles.clear();
        columns.tiles.resize(cases.len().div_ceil(LANES) * columns.width, [0.0; LANES]);
        let results =
            Mutex::new(Results { columns, log_likelihoods: vec![0.0; cases.len()], failure: None });
        let groups = self.groups(cases);
        // Threads must not change an answer, so they are used only if the worst pattern fits them all.
        let unknowns = (0..net.len()).map(|v| net.dimension(v)).sum::<usize>() as f64;
        let dense = unknowns * (32.0 * unknowns + 32.0 * TOGETHER as f64);
        let fit = |bytes: f64| {
            if bytes * Threads::Pool.count() as f64 <= *memory as f64 {
                Threads::Pool
            } else {
                Threads::One
            }
        };
        let outer = if groups.len() > 1 { fit(dense) } else { Threads::One };
        outer.for_each(&groups, |group| {
            if let Err(error) = self.run_group(cases, group, &results, |bytes| {
                if outer == Threads::One { fit(bytes) } else { Threads::Pool }
            }) {
                lock(&results).fail(group[0], error);
            }
        });
        let Results { log_likelihoods, failure, .. } =
            results.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        failure.map_or(Ok(log_likelihoods), |(_, error)| Err(error))
    }

    pub(crate) fn with_hidden_parent(&self, cases: &Cases<'_>) -> Result<Vec<usize>, Error> {
        cases.check(&self.part.net)?;
        let is_refused = |group: &Vec<usize>| {
            matches!(self.part.model(&cases.evidence(group[0])), Err(Error::HiddenParent { .. }))
        };
        Ok(self.groups(cases).into_iter().filter(is_refused).flatten().collect())
    }

    /// The cases of each pattern.
    fn groups(&self, cases: &Cases<'_>) -> Vec<Vec<usize>> {
        let switches = Vec::from_iter(cases.columns().filter(|&(v, _)| self.switches[v]));
        let gappy = cases.value_columns().filter(|(_, values)| values.iter().any(|x| x.is_nan()));
        let gappy = Vec::from_iter(gappy.map(|(v, values)| (self.part.net.dimension(v), values)));
        let mut known: HashMap<Vec<u32>, usize, RandomState> = HashMap::default();
        let (mut groups, mut pattern) = (Vec::<Vec<usize>>::new(), Vec::new());
        for case in 0..cases.len() {
            pattern.clear();
            pattern.extend(switches.iter().map(|(_, states)| states[case]));
            pattern.extend(gappy.iter().map(|(n, values)| u32::from(values[case * n].is_nan())));
            let group = *known.entry_ref(&pattern[..]).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(case);
        }
        groups
    }

    fn run_group(
        &self,
        cases: &Cases<'_>,
        group: &[usize],
        results: &Mutex<Results<'_>>,
        threads: impl Fn(f64) -> Threads,
    ) -> Result<(), Error> {
        let Part { net, targets, memory, engine, .. } = &self.part;
        let first = cases.evidence(group[0]);
        let model = self.part.model(&first)?;
        let shares = group.len() > 2 && *engine != Engine::Polytree;
        let together = group.len().min(TOGETHER);
        let tree = shares.then(|| Tree::new(&model, *memory).ok()).flatten();
        let Some(tree) = tree.filter(|tree| tree.bytes(together) <= *memory as f64) else {
            return group.iter().try_for_each(|&case| {
                let (moments, log_likelihood, _) =
                    self.part.solve(&cases.evidence(case), Threads::One)?;
                lock(results).store(case, &moments.values, log_likelihood);
                Ok(())
            });
        };
        let mut known = vec![None; net.len()];
        for (v, values) in cases.value_columns().filter(|&(v, _)| first.value(v).is_some()) {
            known[v] = Some((net.dimension(v), values));
        }
        let value = |case: usize, v: usize| known[v].map(|(n, values)| &values[case * n..][..n]);
        let mut shared = Moments::zeros(net, targets);
        let factor = tree.factorise(&model, 0, |_, _| None);
        tree.write(&model, &factor, |_| 0.0, &mut shared);
        drop(factor);
        let certain = is_certain(&first);
        threads(tree.bytes(together)).for_each(group.chunks(TOGETHER), |chunk| {
            let factor = tree.factorise(&model, chunk.len(), |lane, v| value(chunk[lane], v));
            let (means, mut moments) = (tree.means(&factor), shared.clone());
            let mut results = lock(results);
            for (lane, (&case, &log_likelihood)) in
                chunk.iter().zip(&factor.log_likelihoods).enumerate()
            {
                for (&target, (place, _)) in
                    targets.iter().filter_map(|v| Some((v, shared.place(*v)?)))
                {
                    for (i, mean) in moments.values[place].iter_mut().enumerate() {
                        *mean = match value(case, target) {
                            Some(value) => value[i],
                            None => {
                                tree.start(target)
                                    .map_or(0.0, |start| means[(start + i) * chunk.len() + lane])
                                    + 0.0
                            }
                        };
                    }
                }
                if !(moments.is_finite() && log_likelihood.is_finite()) {
                    results.fail(case, Error::Overflow);
                }
                results.store(case, &moments.values, if certain { 0.0 } else { log_likelihood });
            }
        });
        Ok(())
    }
}
