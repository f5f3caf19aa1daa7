//! How cases enter a plan's slots, and posteriors leave them, `W` cases at a time.

use std::array;

use bn_cpd::kernel::Number;
use smallvec::SmallVec;

use crate::Cases;
use crate::allocation::Stored;
use crate::plan::simplify::factors::Factors;

/// The slot that holds 1.
pub(crate) const ONE: u32 = 0;
/// The slot that holds 0.
pub(crate) const ZERO: u32 = 1;

/// What `W` cases bring to a plan.
#[derive(Clone, Copy)]
pub(crate) struct Case<'c, const W: usize> {
    /// By variable: its state, or [`Cases::BLANK`].
    pub(crate) findings: &'c [[u32; W]],
    /// The values of the varying potentials, packed.
    pub(crate) weights: &'c [[f64; W]],
}

impl<const W: usize> Case<'_, W> {
    /// For a plan that has its findings compiled in.
    pub(crate) const NONE: Self = Self { findings: &[], weights: &[] };
}

#[derive(Clone, Default)]
pub(crate) struct Inputs {
    pub(crate) indicators: Vec<Indicator>,
    /// The given variables, whose indicators are no factors of the likelihood.
    pub(crate) given: Vec<u32>,
    pub(crate) slices: Vec<Slice>,
    pub(crate) weights: Vec<CaseWeight>,
}

/// A slot that holds one of a case's own weights.
#[derive(Clone, Copy)]
pub(crate) struct CaseWeight {
    pub(crate) slot: u32,
    /// Its place in [`Case::weights`].
    pub(crate) source: u32,
}

/// A slot that holds 1, unless the variable is observed in another state.
#[derive(Clone, Copy)]
pub(crate) struct Indicator {
    pub(crate) slot: u32,
    pub(crate) variable: u32,
    pub(crate) state: u32,
}

/// The entries of a table that depend on given variables.
#[derive(Clone)]
pub(crate) struct Slice {
    pub(crate) selectors: SmallVec<[Selector; 2]>,
    pub(crate) entries: Vec<SliceEntry>,
    /// The table for every combination of the given variables' states.
    pub(crate) variants: Vec<f64>,
}

/// A given variable that a [`Slice`] depends on.
#[derive(Clone, Copy)]
pub(crate) struct Selector {
    pub(crate) variable: u32,
    /// In [`Slice::variants`].
    pub(crate) stride: u32,
}

/// A slot that a [`Slice`] fills.
#[derive(Clone, Copy)]
pub(crate) struct SliceEntry {
    pub(crate) slot: u32,
    /// In [`Slice::variants`], when each selector is in its first state.
    pub(crate) offset: u32,
}

impl Indicator {
    #[inline(always)]
    pub(crate) fn value<N: Number>(self, finding: u32) -> N {
        N::from(if (finding == self.state) | (finding == Cases::BLANK) { 1.0 } else { 0.0 })
    }
}

impl Inputs {
    #[inline(always)]
    pub(crate) fn load<N: Stored, const W: usize>(
        &self,
        Case { findings, weights }: Case<'_, W>,
        slots: &mut [[N; W]],
    ) {
        for &indicator in &self.indicators {
            let findings = findings[indicator.variable as usize];
            let mut lanes = [N::ZERO; W];
            for lane in 0..W {
                lanes[lane] = indicator.value(findings[lane]);
            }
            slots[indicator.slot as usize] = lanes;
        }
        for weight in &self.weights {
            let packed = weights[weight.source as usize];
            for lane in 0..W {
                slots[weight.slot as usize][lane] = N::unpack(packed[lane]);
            }
        }
        for slice in &self.slices {
            let mut starts = [0; W];
            for &Selector { variable, stride } in &slice.selectors {
                let findings = findings[variable as usize];
                for lane in 0..W {
                    starts[lane] += findings[lane] * stride;
                }
            }
            for &SliceEntry { slot, offset } in &slice.entries {
                let lanes = &mut slots[slot as usize];
                for lane in 0..W {
                    lanes[lane] = N::unpack(slice.variants[(starts[lane] + offset) as usize]);
                }
            }
        }
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = u32> {
        let entries = self.slices.iter().flat_map(|slice| &slice.entries).map(|entry| entry.slot);
        self.indicators
            .iter()
            .map(|indicator| indicator.slot)
            .chain(entries)
            .chain(self.weights.iter().map(|weight| weight.slot))
    }

    /// Moves each input to another slot, or drops it.
    pub(crate) fn relocate(&mut self, to: impl Fn(u32) -> Option<u32>) {
        let moved = |slot: &mut u32| {
            let Some(new) = to(*slot) else { return false };
            *slot = new;
            true
        };
        self.indicators.retain_mut(|indicator| moved(&mut indicator.slot));
        self.weights.retain_mut(|weight| moved(&mut weight.slot));
        for slice in &mut self.slices {
            slice.entries.retain_mut(|entry| moved(&mut entry.slot));
        }
        self.slices.retain(|slice| !slice.entries.is_empty());
    }
}

/// Where the answers lie, in the order of a [`Solution`](crate::problem::Solution)'s values.
#[derive(Clone, Default)]
pub(crate) struct Outputs {
    /// The likelihood of each component.
    pub(crate) roots: Vec<u32>,
    /// The unnormalised distributions, back to back.
    pub(crate) slots: Vec<u32>,
    /// How many entries each has.
    pub(crate) sizes: Vec<u32>,
}

/// An entry of an unnormalised posterior.
pub(crate) enum Weight {
    /// Both count among the problem's marginals and the variable's remaining states.
    Free { target: usize, state: u32 },
    /// Both count among the problem's joints and the remaining combinations of their states.
    Joint { scope: usize, entry: u32 },
    /// An indicator among the factors' values.
    Given(u32),
}

impl Outputs {
    pub(crate) fn new(factors: &Factors<'_>, mut slot: impl FnMut(Weight) -> u32) -> Self {
        let problem = factors.problem;
        let mut outputs = Self::default();
        for (i, &target) in problem.outputs.marginals.iter().enumerate() {
            let (variable, states) =
                (factors.variables[target], factors.remaining.of(target as u32));
            let slots = outputs.push(problem.sizes[target]);
            for (k, &state) in (0..).zip(states) {
                slots[state as usize] = match (variable.dim, variable.indicators) {
                    (Some(_), _) => slot(Weight::Free { target: i, state: k }),
                    (None, Some(start)) if states.len() > 1 => slot(Weight::Given(start + k)),
                    (None, _) => ONE,
                };
            }
        }
        let mut offsets = Vec::new();
        for (scope, &joint) in problem.outputs.joints.iter().enumerate() {
            let potential = &problem.potentials[joint];
            factors.remaining.offsets(potential.dims(), 1, &mut offsets);
            let slots = outputs.push(potential.size());
            for (entry, &at) in (0..).zip(&offsets) {
                slots[at] = slot(Weight::Joint { scope, entry });
            }
        }
        outputs
    }

    /// Adds a distribution that is all zeros so far.
    fn push(&mut self, size: usize) -> &mut [u32] {
        let start = self.slots.len();
        self.sizes.push(size as u32);
        self.slots.resize(start + size, ZERO);
        &mut self.slots[start..]
    }

    /// A case whose likelihood is zero gets nonsense.
    #[inline(always)]
    pub(crate) fn store<N: Number, const W: usize>(&self, slots: &[[N; W]], out: &mut [[f64; W]]) {
        for (own, cells) in self.distributions(out) {
            // A known length unrolls both loops.
            match *own {
                [a, b] => normalise(&[a, b], slots, &mut cells[..2]),
                [a, b, c] => normalise(&[a, b, c], slots, &mut cells[..3]),
                _ => normalise(own, slots, cells),
            }
        }
    }

    /// Each one's slots, and its part of `out`.
    #[inline(always)]
    pub(crate) fn distributions<'o, T>(
        &self,
        mut out: &'o mut [T],
    ) -> impl Iterator<Item = (&[u32], &'o mut [T])> {
        let mut sources = &self.slots[..];
        self.sizes.iter().map(
            #[inline(always)]
            move |&size| {
                let (own, cells);
                (own, sources) = sources.split_at(size as usize);
                (cells, out) = std::mem::take(&mut out).split_at_mut(size as usize);
                (own, cells)
            },
        )
    }
}

#[inline(always)]
pub(crate) fn normalise<N: Number, const W: usize>(
    own: &[u32],
    slots: &[[N; W]],
    out: &mut [[f64; W]],
) {
    let mut total = [N::ZERO; W];
    for &slot in own {
        let weights = slots[slot as usize];
        total = array::from_fn(
            #[inline(always)]
            |lane| total[lane] + weights[lane],
        );
    }
    // Dividing each entry, rather than multiplying by a reciprocal, makes a certainty exactly 1.
    for (&slot, cell) in own.iter().zip(out) {
        let weights = slots[slot as usize];
        *cell = array::from_fn(
            #[inline(always)]
            |lane| weights[lane].ratio(total[lane]),
        );
    }
}
