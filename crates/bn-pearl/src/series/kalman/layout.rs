//! Gives each component of the members a column, and lists their families in each slice.

use std::ops::Range;

use super::rows::Rows;
use crate::{Copies, DynamicNetwork, Gaussian};

/// The columns are the state, then the other members, and then, when smoothing, the state before.
/// The *state* is what the next step depends on: the parents of the next slice, and the constants.
pub(super) struct Layout {
    pub(super) net: DynamicNetwork,
    pub(super) members: Vec<Member>,
    /// How many columns the state has.
    pub(super) state: usize,
    /// How many columns the members have.
    pub(super) columns: usize,
    /// How many numbers the members' covariance matrices have.
    covariances: usize,
    /// The families of slice 0 and of every later slice, parents first.
    pub(super) slices: [Vec<Family>; 2],
}

pub(super) struct Member {
    pub(super) variable: usize,
    pub(super) columns: Range<usize>,
    /// Where its covariance matrix is among those of all the members.
    pub(super) covariance: Range<usize>,
}

/// How one member comes about in a slice.
pub(super) struct Family {
    pub(super) member: usize,
    /// Its variable in the two slices. After slice 0 a constant has none, and keeps its value.
    pub(super) copy: Option<usize>,
    /// The column of each component of its continuous parents.
    pub(super) inputs: Vec<usize>,
    pub(super) selectors: Vec<Selector>,
}

/// A discrete parent.
pub(super) struct Selector {
    pub(super) variable: usize,
    pub(super) states: usize,
    pub(super) lag: Lag,
}

/// Where a parent is, as its child sees it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lag {
    Constant,
    SameSlice,
    SliceBefore,
}

impl Layout {
    pub(super) fn new(net: &DynamicNetwork, variables: &[usize]) -> Self {
        let two = net.two_slices().network();
        let mut is_state = vec![false; net.len()];
        for &variable in variables {
            is_state[variable] |= matches!(net.copies(variable), Copies::Constant(_));
            for parent in two.continuous_parents(net.copies(variable).later()) {
                is_state[net.original(parent).variable] |= lag(net, parent, 1) == Lag::SliceBefore;
            }
        }
        let mut ordered = variables.to_vec();
        ordered.sort_by_key(|&variable| !is_state[variable]);

        let mut layout = Self {
            net: net.clone(),
            members: Vec::new(),
            state: 0,
            columns: 0,
            covariances: 0,
            slices: Default::default(),
        };
        let mut member_of = vec![None; net.len()];
        for variable in ordered {
            let dimension = net.dimension(variable);
            let columns = layout.columns..layout.columns + dimension;
            let covariance = layout.covariances..layout.covariances + dimension * dimension;
            layout.columns = columns.end;
            layout.covariances = covariance.end;
            if is_state[variable] {
                layout.state = columns.end;
            }
            member_of[variable] = Some(layout.members.len());
            layout.members.push(Member { variable, columns, covariance });
        }
        layout.slices = [0, 1].map(|slice| layout.families(slice, &member_of));
        layout
    }

    fn families(&self, slice: usize, member_of: &[Option<usize>]) -> Vec<Family> {
        let net = &self.net;
        let two = net.two_slices().network();
        let mut families = Vec::new();
        for &copy in two.dag().topological_order() {
            let original = net.original(copy);
            let Some(member) = member_of[original.variable] else { continue };
            let mut family = Family { member, copy: None, inputs: vec![], selectors: vec![] };
            if original.slice.unwrap_or(0) == slice {
                family.copy = Some(copy);
                for &parent in two.parents(copy) {
                    let variable = net.original(parent).variable;
                    let lag = lag(net, parent, slice);
                    if let Some(parent) = member_of[variable] {
                        let shift = if lag == Lag::SliceBefore { self.columns } else { 0 };
                        let columns = self.members[parent].columns.clone();
                        family.inputs.extend(columns.map(|column| column + shift));
                    } else if net.state_counts()[variable] > 1 {
                        let states = net.state_counts()[variable];
                        family.selectors.push(Selector { variable, states, lag });
                    }
                }
            } else if original.slice.is_some() {
                continue;
            }
            families.push(family);
        }
        families
    }

    pub(super) fn gaussian(&self, copy: usize) -> &Gaussian {
        self.net.two_slices().network().gaussian(copy).expect("the members are continuous")
    }

    /// The columns of the state before.
    pub(super) fn state_before(&self) -> Range<usize> {
        self.columns..self.columns + self.state
    }

    /// Each member's covariance matrix, from a square root in two parts.
    #[inline(always)]
    pub(super) fn covariances(&self, parts: [&Rows; 2], is_observed: &[bool]) -> Vec<f64> {
        let mut covariances = vec![0.0; self.covariances];
        for Member { columns, covariance, .. } in &self.members {
            if !is_observed[columns.start] {
                for part in parts {
                    let out = &mut covariances[covariance.clone()];
                    part.add_covariance(columns.start, columns.len(), out);
                }
            }
        }
        covariances
    }

    /// At most how many bytes one step takes, with its equations.
    pub(super) fn step_bytes(&self) -> f64 {
        /// The equations, the step and its smoothed form each have up to two square matrices.
        const MATRICES: f64 = 6.0;
        /// Padding and bookkeeping, in rows and columns.
        const MARGIN: usize = 8;
        MATRICES * 8.0 * ((self.columns + self.state + MARGIN) as f64).powi(2)
    }
}

fn lag(net: &DynamicNetwork, parent: usize, childs_slice: usize) -> Lag {
    match net.original(parent).slice {
        None => Lag::Constant,
        Some(slice) if slice == childs_slice => Lag::SameSlice,
        Some(_) => Lag::SliceBefore,
    }
}
