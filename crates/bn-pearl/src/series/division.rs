//! Decides how each variable's past reaches the next step.

use super::Kalman;
use crate::components::Components;
use crate::limits::Limits;
use crate::problem::Role;
use crate::{Copies, DynamicNetwork, Error};

/// All lists are of the dynamic network's variables, ascending.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Division {
    /// By variable: what the rows observe.
    pub(crate) roles: Vec<Role>,
    /// The discrete variables that the belief is over.
    pub(crate) carried: Vec<usize>,
    /// The interface variables that every row observes, so that the next row can read them.
    pub(crate) lagged: Vec<usize>,
    /// The Gaussians that a Kalman filter answers. They depend on no hidden discrete variable, so
    /// they are independent of the rest.
    pub(crate) members: Vec<usize>,
}

impl Division {
    pub(crate) fn new(net: &DynamicNetwork, roles: Vec<Role>) -> Result<Self, Error> {
        let is_linked = interface(net);
        let members = kalman_members(net, &roles, &is_linked)?;
        let mut division = Self { roles, carried: Vec::new(), lagged: Vec::new(), members };
        for variable in (0..net.len()).filter(|&variable| is_linked[variable]) {
            if division.is_member(variable) {
                continue;
            } else if division.roles[variable] == Role::Given {
                division.lagged.push(variable);
            } else {
                division.carried.push(variable);
            }
        }
        Ok(division)
    }

    /// A filter for the [`members`](Self::members), if there are any.
    pub(crate) fn kalman(
        &self,
        net: &DynamicNetwork,
        limits: &Limits,
    ) -> Result<Option<Kalman>, Error> {
        if self.members.is_empty() {
            Ok(None)
        } else {
            Kalman::new(net, &self.members, limits).map(Some)
        }
    }

    pub(super) fn is_member(&self, variable: usize) -> bool {
        self.members.binary_search(&variable).is_ok()
    }

    /// The same belief, for steps that observe nothing. None may be [`lagged`](Self::lagged).
    pub(crate) fn unobserved(&self) -> Self {
        Self { roles: vec![Role::Hidden; self.roles.len()], ..self.clone() }
    }
}

/// By variable: whether the next slice depends on it, or it is a constant, which any step may observe.
fn interface(net: &DynamicNetwork) -> Vec<bool> {
    let mut is_linked = vec![false; net.len()];
    for variable in 0..net.len() {
        is_linked[variable] |= matches!(net.copies(variable), Copies::Constant(_));
        let Copies::Plate { later, .. } = net.copies(variable) else { continue };
        for &parent in net.two_slices().network().parents(later) {
            let parent = net.original(parent);
            is_linked[parent.variable] |= parent.slice == Some(0);
        }
    }
    is_linked
}

/// The connected groups of Gaussians that reach across steps, and have no hidden discrete parent.
/// Any other group must be observed where it crosses.
fn kalman_members(
    net: &DynamicNetwork,
    roles: &[Role],
    is_linked: &[bool],
) -> Result<Vec<usize>, Error> {
    let two = net.two_slices().network();
    let variable_of = |copy: usize| net.original(copy).variable;
    let takes_part = |variable: usize| !matches!(net.copies(variable), Copies::Terminal(_));
    let copies = two.continuous().iter().copied().filter(|&copy| takes_part(variable_of(copy)));
    let mut groups = Components::new(net.len());
    for copy in copies.clone() {
        for parent in two.continuous_parents(copy) {
            groups.join(variable_of(copy), variable_of(parent));
        }
    }
    // By group: a discrete parent that may be hidden.
    let mut switches = vec![None; net.len()];
    for copy in copies {
        for parent in two.discrete_parents(copy) {
            let original = net.original(parent);
            let is_before_rows = net.first_step() == 1 && original.slice == Some(0);
            if roles[original.variable] != Role::Given || is_before_rows {
                switches[groups.find(variable_of(copy))] = Some(original.variable);
            }
        }
    }
    let mut is_kalman = vec![false; net.len()];
    for &variable in net.continuous().iter().filter(|&&variable| is_linked[variable]) {
        let group = groups.find(variable);
        match switches[group] {
            None => is_kalman[group] = true,
            Some(_) if roles[variable] == Role::Given => {}
            Some(switch) => {
                let [variable, switch] = [variable, switch].map(|v| net.name(v).to_owned());
                return Err(Error::Unbounded { variable, switch });
            }
        }
    }
    let continuous = net.continuous().iter().copied();
    Ok(continuous.filter(|&variable| is_kalman[groups.find(variable)]).collect())
}
