//! Fits a dynamic network to GeNIe's plate, without changing any probability or expected utility.
//!
//! There every node has a copy in slice 0, and has the same parents within each slice, followed by
//! those in the slice before. A node that falls short is given parents that make no difference to it.

use bn_net::{Builder, Copies, DynamicNetwork, Table, Utility, name_in_slice};

use super::{Change, ExportError, advance};

/// Whether a variable of the two slices is an initial condition: a parent in slice 0 alone.
pub(super) fn anchors(net: &DynamicNetwork) -> Vec<bool> {
    let two = net.two_slices();
    let mut is_anchor = Vec::new();
    for copy in 0..two.len() {
        let is_in_first = |&child: &usize| net.original(child).slice == Some(0);
        is_anchor.push(
            net.original(copy).slice.is_none() && two.dag().children(copy).iter().all(is_in_first),
        );
    }
    let mut has_child =
        Vec::from_iter((0..two.len()).map(|copy| !two.dag().children(copy).is_empty()));
    for copies in net.utilities() {
        for &parent in &two.utilities()[copies.later()].parents {
            is_anchor[parent] = false;
        }
        if let Copies::Plate { first: Some(first), .. } = *copies {
            for &parent in &two.utilities()[first].parents {
                has_child[parent] = true;
            }
        }
    }
    is_anchor.iter().zip(has_child).map(|(&is_anchor, has_child)| is_anchor && has_child).collect()
}

/// The network in that form, with its utilities' weights multiplied in.
pub(super) fn fit(
    net: &DynamicNetwork,
    changes: &mut Vec<Change>,
) -> Result<DynamicNetwork, ExportError> {
    let two = net.two_slices();
    let mut plate = Plate {
        net,
        builder: two.network().to_declarations(),
        first_copies: Vec::new(),
        is_anchor: anchors(net),
        carrier: net.arrows().iter().find(|arrow| arrow.is_temporal).map(|arrow| arrow.parent),
        changes,
    };
    for variable in 0..net.len() {
        let first = match net.copies(variable) {
            Copies::Plate { first: Some(first), .. } => first,
            Copies::Plate { first: None, .. } => {
                let name = name_in_slice(net.name(variable), 0);
                plate.changes.push(Change::StandIn { node: net.name(variable).into() });
                plate.builder.declare_like(&name, net, variable)?
            }
            outside => outside.later(),
        };
        plate.first_copies.push(first);
    }
    for variable in 0..net.len() {
        plate.add_variable(variable)?;
    }
    for utility in 0..net.utilities().len() {
        plate.add_utility(utility)?;
    }
    let two_slices = plate.builder.build_diagram().map_err(|fault| match fault {
        bn_net::Error::Cycle(cycle) => {
            refusal(&format!("the arrows of slices 0 and 1 together form a cycle ({cycle})"))
        }
        other => other.into(),
    })?;
    let fitted = DynamicNetwork::new(two_slices)?.with_slices(net.slices());
    Ok(if net.first_step() == 1 { fitted.with_prior_slice() } else { fitted })
}

fn refusal(cause: &str) -> ExportError {
    ExportError(format!(
        "XDSL gives every slice the same arrows, and {cause}; write JSON, or unroll it with --slices N"
    ))
}

struct Plate<'a> {
    net: &'a DynamicNetwork,
    /// It has the variables of the two slices, and then the stand-ins in slice 0.
    builder: Builder,
    /// By variable: its copy in slice 0, or its only one.
    first_copies: Vec<usize>,
    is_anchor: Vec<bool>,
    /// A variable that some temporal arc leaves. One more arc from it costs inference little.
    carrier: Option<usize>,
    changes: &'a mut Vec<Change>,
}

/// The parents of a node's two copies.
struct Family {
    first: Vec<usize>,
    later: Vec<usize>,
    has_temporal_arc: bool,
}

impl Plate<'_> {
    fn is_stand_in(&self, copy: usize) -> bool {
        copy >= self.net.two_slices().len()
    }

    fn family(&self, first: &[usize], later: &[usize]) -> Family {
        let net = self.net;
        let mut family =
            Family { first: first.to_vec(), later: Vec::new(), has_temporal_arc: false };
        for &parent in first.iter().filter(|&&parent| !self.is_anchor[parent]) {
            family.later.push(net.copies(net.original(parent).variable).later());
        }
        let (temporal, within): (Vec<usize>, Vec<usize>) =
            later.iter().partition(|&&parent| net.original(parent).slice == Some(0));
        for parent in within {
            if !family.later.contains(&parent) {
                family.later.push(parent);
                family.first.push(self.first_copies[net.original(parent).variable]);
            }
        }
        family.has_temporal_arc = !temporal.is_empty();
        family.later.extend(temporal);
        family
    }

    /// GeNIe gives a node other numbers in the later slices only if a temporal arc enters it.
    fn force_temporal_arc(&self, family: &mut Family) {
        if family.has_temporal_arc {
            return;
        }
        let repeats = |&variable: &usize| matches!(self.net.copies(variable), Copies::Plate { .. });
        let carrier = self.carrier.or_else(|| (0..self.net.len()).find(repeats));
        family.later.extend(carrier.map(|variable| self.first_copies[variable]));
    }

    fn add_variable(&mut self, variable: usize) -> Result<(), ExportError> {
        let (net, two) = (self.net, self.net.two_slices());
        let Copies::Plate { first, later } = net.copies(variable) else {
            let only = net.copies(variable).later();
            return self.define(only, two.dag().parents(only));
        };
        let given_first = first.map_or(&[][..], |first| two.dag().parents(first));
        let given_later = two.dag().parents(later);
        let mut family = self.family(given_first, given_later);
        let is_decision = net.is_decision(variable);
        if is_decision {
            let added = &family.first[given_first.len()..];
            let learns_nothing = added.iter().all(|&parent| self.is_stand_in(parent));
            if !learns_nothing || family.later.len() > given_later.len() {
                let name = net.name(variable);
                return Err(refusal(&format!(
                    "the decision `{name}` observes other things in slice 0"
                )));
            }
        } else if net.has_transition(variable) {
            self.force_temporal_arc(&mut family);
        }
        if first.is_some()
            && (family.first.len() > given_first.len() || family.later.len() > given_later.len())
        {
            self.changes.push(Change::IdleParents { node: net.name(variable).into() });
        }
        let first = self.first_copies[variable];
        self.define(first, &family.first)?;
        if is_decision || net.has_transition(variable) {
            self.define(later, &family.later)
        } else {
            Ok(self.builder.tie(later, &family.later, first)?)
        }
    }

    /// Defines `copy` as before, but with these parents.
    fn define(&mut self, copy: usize, parents: &[usize]) -> Result<(), ExportError> {
        let two = self.net.two_slices();
        let states = self.builder.state_counts()[copy];
        if self.is_stand_in(copy) {
            let variable = self.first_copies.iter().position(|&first| first == copy);
            if variable.is_some_and(|variable| self.net.is_decision(variable)) {
                return Ok(self.builder.set_decision(copy, parents)?);
            }
            let uniform = self.spread(&vec![1.0 / states as f64; states], &[], parents)?;
            return Ok(self.builder.table(copy, parents, uniform)?);
        }
        let (given, cpd) = (two.network().parents(copy), two.network().cpd(copy));
        if two.is_decision(copy) {
            self.builder.set_decision(copy, parents)?;
        } else if given == parents {
            self.builder.cpd(copy, parents, cpd.clone())?;
        } else {
            let fault = |fault| bn_net::Error::Table { variable: two.name(copy).into(), fault };
            let values = self.spread(cpd.to_table().map_err(fault)?.values(), given, parents)?;
            self.builder.table(copy, parents, values)?;
        }
        Ok(())
    }

    fn add_utility(&mut self, index: usize) -> Result<(), ExportError> {
        let (copies, name) = (self.net.utilities()[index], self.net.utility_name(index));
        let utilities = self.net.two_slices().utilities();
        let later = &utilities[copies.later()];
        let Copies::Plate { first, .. } = copies else {
            return self.add_copy(later, &later.parents);
        };
        let mut nothing = Utility::new(name_in_slice(name, 0), &[], [0.0]);
        nothing.label.clone_from(&later.label);
        nothing.position = later.position;
        if first.is_none() {
            self.changes.push(Change::StandIn { node: name.into() });
        }
        let first = first.map_or(&nothing, |first| &utilities[first]);
        let mut family = self.family(&first.parents, &later.parents);
        let first_values = self.spread(&weighted(first), &first.parents, &family.first)?;
        let later_values = self.spread(&weighted(later), &later.parents, &family.later)?;
        if family.first.len() != family.later.len() || first_values != later_values {
            self.force_temporal_arc(&mut family);
        }
        self.add_copy(first, &family.first)?;
        self.add_copy(later, &family.later)
    }

    fn add_copy(&mut self, given: &Utility, parents: &[usize]) -> Result<(), ExportError> {
        if given.weight != 1.0 {
            self.changes.push(Change::Weighted { utility: given.name.clone() });
        }
        let mut utility = given.clone();
        utility.values = self.spread(&weighted(given), &given.parents, parents)?;
        utility.parents = parents.to_vec();
        utility.weight = 1.0;
        Ok(self.builder.utility(utility)?)
    }

    /// Rows for the parents `from`, rearranged and repeated for the parents `to`, which include them.
    fn spread(
        &self,
        values: &[f64],
        from: &[usize],
        to: &[usize],
    ) -> Result<Vec<f64>, ExportError> {
        if from == to {
            return Ok(values.to_vec());
        }
        let counts = self.builder.state_counts();
        let width = values.len() / from.iter().map(|&parent| counts[parent]).product::<usize>();
        let shape = Vec::from_iter(to.iter().map(|&parent| counts[parent]));
        let size =
            Table::entry_count(width, &shape).ok().filter(|&size| size <= Table::MAX_EXPANDED);
        let size = size.ok_or_else(|| refusal("that would make a table too large"))?;
        let places = Vec::from_iter(
            from.iter().filter_map(|parent| to.iter().position(|other| other == parent)),
        );
        let mut states = vec![0; to.len()];
        let mut spread = Vec::with_capacity(size);
        while spread.len() < size {
            let row = places.iter().fold(0, |row, &place| row * shape[place] + states[place]);
            spread.extend(&values[row * width..][..width]);
            advance(&mut states, &shape);
        }
        Ok(spread)
    }
}

/// A utility's values times its weight.
pub(super) fn weighted(utility: &Utility) -> Vec<f64> {
    utility.values.iter().map(|value| value * utility.weight).collect()
}
