//! Dynamic networks.

mod arrows;
mod declare;
mod unroll;

use std::ops::Deref;
use std::sync::Arc;

pub use self::arrows::Arrow;
use crate::{Error, InfluenceDiagram, Model, Network, Variables};

/// A network, or an influence diagram, that repeats in slices of time.
///
/// It is defined by its first two slices, in which the variable `X` is named `X@0` and `X@1`.
/// Every later slice is like slice 1, with the slice before it in the place of slice 0.
///
/// | Declared | Meaning |
/// |---|---|
/// | `X@0` and `X@1` | A first distribution, and a transition |
/// | `X@0` alone | The same distribution in every slice |
/// | `X@1` alone | Slice 0 lacks `X`, and is only what came [before the first step](Self::first_step) |
/// | `X` | One copy for all time. If a slice is among its ancestors, it hangs on the last one |
///
/// It dereferences to its [`Variables`], which are named without a slice. It never changes, so
/// threads can share it and a clone costs little.
///
/// ```
/// use bn_net::{DynamicNetwork, Network};
///
/// let states = &["no", "yes"];
/// let mut net = Network::builder();
/// let rain = net.node("Rain@0", states, &[], [0.5, 0.5])?;
/// net.node("Rain@1", states, &[rain], [0.7, 0.3, 0.3, 0.7])?;
/// net.node("Umbrella@0", states, &[rain], [0.8, 0.2, 0.1, 0.9])?;
/// let net = DynamicNetwork::new(net.build()?)?;
///
/// assert_eq!(net.name(1), "Umbrella");
/// assert_eq!(net.unroll(3)?.name(5), "Umbrella@2");
/// # Ok::<(), bn_net::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DynamicNetwork {
    parts: Arc<Parts>,
    slices: Option<usize>,
    first_step: usize,
}

#[derive(Debug, PartialEq)]
struct Parts {
    variables: Variables,
    /// With both copies of whatever repeats.
    two_slices: InfluenceDiagram,
    /// By variable.
    copies: Vec<Copies>,
    /// By variable of the two slices.
    originals: Vec<Original>,
    utilities: Vec<Copies>,
}

/// Where a variable or a utility of a dynamic network is in its
/// [two slices](DynamicNetwork::two_slices).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copies {
    /// One in each slice.
    Plate {
        /// That of slice 0, if it has one.
        first: Option<usize>,
        /// That of slice 1, which stands for every later slice.
        later: usize,
    },
    /// One for all time, of which no slice is an ancestor.
    Constant(usize),
    /// One after the last slice. Its parents in slice 1 stand for those in the last.
    Terminal(usize),
}

/// What a variable of the [two slices](DynamicNetwork::two_slices) is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Original {
    /// The dynamic network's variable.
    pub variable: usize,
    /// 0 or 1, unless there is one copy for all time.
    pub slice: Option<usize>,
}

impl Copies {
    /// The copy that stands for every slice after the first, or the only one.
    pub fn later(self) -> usize {
        match self {
            Self::Plate { later: copy, .. } | Self::Constant(copy) | Self::Terminal(copy) => copy,
        }
    }
}

impl Deref for DynamicNetwork {
    type Target = Variables;

    #[inline]
    fn deref(&self) -> &Variables {
        &self.parts.variables
    }
}

impl DynamicNetwork {
    /// Reads the slices off the names in a [`Network`] or an [`InfluenceDiagram`].
    pub fn new(two_slices: impl Into<Model>) -> Result<Self, Error> {
        let parts = declare::parts(&two_slices.into())?;
        let lacks_first = |copies: &Copies| matches!(copies, Copies::Plate { first: None, .. });
        let first_step = usize::from(parts.copies.iter().any(lacks_first));
        Ok(Self { parts: Arc::new(parts), slices: None, first_step })
    }

    /// Sets how many slices a window has by default.
    #[must_use]
    pub fn with_slices(self, slices: Option<usize>) -> Self {
        Self { slices, ..self }
    }

    /// Makes slice 0 what came before the first step, even if it has every variable.
    #[must_use]
    pub fn with_prior_slice(self) -> Self {
        Self { first_step: 1, ..self }
    }

    /// The same with other distributions: those of `network`, which has the variables of the
    /// [two slices](Self::two_slices).
    pub fn with_distributions(&self, network: &Network) -> Result<Self, Error> {
        let two_slices = declare::replace_distributions(self.two_slices(), network)?;
        Ok(Self { parts: Self::new(two_slices)?.parts, ..self.clone() })
    }

    /// How many slices a window has by default, if the author said.
    pub fn slices(&self) -> Option<usize> {
        self.slices
    }

    /// The slice of a sequence's first step. It is 0, or 1 where slice 0 is what came before, as
    /// in Hugin. A window of `n` slices runs from 0 to `first_step() + n - 1`.
    pub fn first_step(&self) -> usize {
        self.first_step
    }

    /// Slices 0 and 1, with the constant and terminal variables. What repeats has both copies, and
    /// they are tied. It may have no decision and no utility.
    pub fn two_slices(&self) -> &InfluenceDiagram {
        &self.parts.two_slices
    }

    /// Where `variable` is in the two slices.
    pub fn copies(&self, variable: usize) -> Copies {
        self.parts.copies[variable]
    }

    /// The variables that a step has: all but the terminal ones.
    pub fn step_variables(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&variable| !self.is_terminal(variable))
    }

    /// Whether `variable` comes after the last slice.
    pub fn is_terminal(&self, variable: usize) -> bool {
        matches!(self.copies(variable), Copies::Terminal(_))
    }

    /// What a variable of the two slices is a copy of.
    pub fn original(&self, copy: usize) -> Original {
        self.parts.originals[copy]
    }

    /// Where each utility is among those of the two slices.
    pub fn utilities(&self) -> &[Copies] {
        &self.parts.utilities
    }

    /// The name of a utility, by its place in [`utilities`](Self::utilities), without a slice.
    pub fn utility_name(&self, utility: usize) -> &str {
        let name = &self.two_slices().utilities()[self.utilities()[utility].later()].name;
        split_slice(name).map_or(name, |(name, _)| name)
    }

    /// Whether `variable` is a decision.
    pub fn is_decision(&self, variable: usize) -> bool {
        self.two_slices().is_decision(self.copies(variable).later())
    }

    /// Whether `variable` is in the plate, and slice 1 does not merely repeat its slice 0.
    pub fn has_transition(&self, variable: usize) -> bool {
        let Copies::Plate { first, later } = self.copies(variable) else { return false };
        let Some(first) = first else { return true };
        let two = self.two_slices();
        let shifted = two.dag().parents(first).iter().map(|&parent| self.in_slice_one(parent));
        let is_tied = two.network().cpd_index(first) == two.network().cpd_index(later);
        !(shifted.eq(two.dag().parents(later).iter().copied())
            && (is_tied || two.is_decision(first)))
    }

    fn in_slice_one(&self, copy: usize) -> usize {
        self.copies(self.original(copy).variable).later()
    }

    /// A window: a [`Network`], or an [`InfluenceDiagram`] if there is a decision or a utility,
    /// whose variables are named `X@t`. The slices share their distributions.
    pub fn unroll(&self, slices: usize) -> Result<Model, Error> {
        unroll::unroll(self, slices)
    }
}

/// The name of a variable's copy in a slice: `X@t`.
pub fn name_in_slice(name: &str, slice: usize) -> String {
    format!("{name}@{slice}")
}

/// The parts of a name such as `X@t`.
pub fn split_slice(name: &str) -> Option<(&str, usize)> {
    let (name, slice) = name.rsplit_once('@')?;
    let is_plain = slice.bytes().all(|byte| byte.is_ascii_digit());
    Some((name, slice.parse().ok().filter(|_| is_plain)?))
}
