//! Writes out a window of a dynamic network.

use super::{Copies, DynamicNetwork, name_in_slice, split_slice};
use crate::{Builder, Error, Model, Network, Utility};

/// The most variables that a window may have. A table of steps has no limit.
const LARGEST_WINDOW: usize = 2_000_000;

/// The most bytes that the slices of a window may repeat between them. Their tables are shared.
const MOST_REPEATED_BYTES: usize = 1 << 30;

/// The room between two slices in a drawing, in its units.
const GAP: f64 = 200.0;

pub(super) fn unroll(net: &DynamicNetwork, slices: usize) -> Result<Model, Error> {
    let most = most_slices(net);
    if !(1..=most).contains(&slices) {
        return Err(Error::SliceCount { slices, most });
    }
    let two = net.two_slices();
    let mut window = Window {
        net,
        builder: Network::builder(),
        places: vec![usize::MAX; two.len()],
        owners: vec![None; two.network().cpds().len()],
        slice_width: slice_width(net),
    };
    window.builder.copy_heading(net);
    window.add(Part::Constants)?;
    let last = net.first_step() + slices - 1;
    for slice in 0..=last {
        window.add(Part::Slice(slice))?;
        // This slice is now both the last one, and slice 0 to the next.
        for variable in 0..net.len() {
            if let Copies::Plate { first: Some(first), later } = net.copies(variable) {
                let place = window.places[if slice == 0 { first } else { later }];
                window.places[first] = place;
                window.places[later] = place;
            }
        }
    }
    window.add(Part::Terminals { last })?;
    window.builder.build_model()
}

fn most_slices(net: &DynamicNetwork) -> usize {
    let by_count = LARGEST_WINDOW / net.len().max(net.utilities().len());
    let by_size = MOST_REPEATED_BYTES / slice_bytes(net).max(1);
    by_count.min(by_size.max(2))
}

/// About what one more slice takes: its arrows, texts and utilities, and a number for each state.
fn slice_bytes(net: &DynamicNetwork) -> usize {
    /// An arrow is kept as a pair, and in the lists of both its ends.
    const ARROW_BYTES: usize = 32;
    const NUMBER_BYTES: usize = size_of::<f64>();
    let two = net.two_slices();
    let mut bytes = 0;
    for variable in 0..net.len() {
        let Copies::Plate { later, .. } = net.copies(variable) else { continue };
        let texts = [Some(net.name(variable)), net.label(variable), net.extra(Some(variable))];
        bytes += texts.into_iter().flatten().map(str::len).sum::<usize>();
        bytes += ARROW_BYTES * two.dag().parents(later).len();
        bytes += NUMBER_BYTES * net.states(variable).len();
    }
    for &copies in net.utilities() {
        let Copies::Plate { later, .. } = copies else { continue };
        let utility = &two.utilities()[later];
        bytes += utility.name.len() + utility.label.as_ref().map_or(0, String::len);
        bytes += NUMBER_BYTES * (utility.parents.len() + utility.values.len());
    }
    bytes
}

#[derive(Clone, Copy)]
enum Part {
    Constants,
    Slice(usize),
    Terminals { last: usize },
}

impl Part {
    /// The copy in the two slices that this part repeats, if it has one.
    fn pattern(self, copies: Copies) -> Option<usize> {
        match (self, copies) {
            (Self::Slice(0), Copies::Plate { first, .. }) => first,
            (Self::Slice(_), Copies::Plate { .. })
            | (Self::Constants, Copies::Constant(_))
            | (Self::Terminals { .. }, Copies::Terminal(_)) => Some(copies.later()),
            _ => None,
        }
    }

    fn name(self, name: &str) -> String {
        match self {
            Self::Slice(slice) => name_in_slice(name, slice),
            _ => name.to_owned(),
        }
    }
}

struct Window<'a> {
    net: &'a DynamicNetwork,
    builder: Builder,
    /// By variable of the two slices: the window's variable that it stands for now.
    places: Vec<usize>,
    /// By distribution: the first variable of the window that has it.
    owners: Vec<Option<usize>>,
    slice_width: f64,
}

impl Window<'_> {
    fn add(&mut self, part: Part) -> Result<(), Error> {
        let net = self.net;
        let two = net.two_slices();
        let mut patterns = Vec::new();
        for variable in 0..net.len() {
            let Some(pattern) = part.pattern(net.copies(variable)) else { continue };
            let own = self.builder.declare_like(&part.name(net.name(variable)), net, variable)?;
            if let Some(label) = net.label(variable) {
                self.builder.set_label(own, part.name(label))?;
            }
            if let Some(position) = net.position(variable) {
                self.builder.set_position(own, self.moved(position, part))?;
            }
            self.places[pattern] = own;
            patterns.push(pattern);
        }
        for pattern in patterns {
            self.define(pattern)?;
        }
        for pattern in net.utilities().iter().filter_map(|&copies| part.pattern(copies)) {
            let pattern = &two.utilities()[pattern];
            let name = split_slice(&pattern.name).map_or(&pattern.name[..], |(name, _)| name);
            self.builder.utility(Utility {
                name: part.name(name),
                parents: self.placed(&pattern.parents),
                label: pattern.label.as_ref().map(|label| part.name(label)),
                position: pattern.position.map(|position| self.moved(position, part)),
                ..pattern.clone()
            })?;
        }
        Ok(())
    }

    fn define(&mut self, pattern: usize) -> Result<(), Error> {
        let two = self.net.two_slices();
        let own = self.places[pattern];
        let parents = self.placed(two.dag().parents(pattern));
        if two.is_decision(pattern) {
            return self.builder.set_decision(own, &parents);
        }
        if two.network().is_anchored(pattern) {
            self.builder.set_anchored(own)?;
        } else if two.network().is_hidden(pattern) {
            self.builder.set_hidden(own)?;
        }
        for (&parent, &placed) in two.dag().parents(pattern).iter().zip(&parents) {
            if two.network().is_guessed(parent, pattern) {
                self.builder.set_guessed(placed, own)?;
            }
        }
        match self.owners[two.network().cpd_index(pattern)].replace(own) {
            Some(owner) => self.builder.tie(own, &parents, owner),
            None => self.builder.cpd(own, &parents, two.network().cpd(pattern).clone()),
        }
    }

    fn placed(&self, copies: &[usize]) -> Vec<usize> {
        copies.iter().map(|&copy| self.places[copy]).collect()
    }

    fn moved(&self, [x, y]: [f64; 2], part: Part) -> [f64; 2] {
        let slices = match part {
            Part::Constants => 0,
            Part::Slice(slice) | Part::Terminals { last: slice } => slice,
        };
        [x + slices as f64 * self.slice_width, y]
    }
}

/// How far apart the slices are drawn.
fn slice_width(net: &DynamicNetwork) -> f64 {
    let variables = (0..net.len()).filter_map(|variable| net.position(variable));
    let utilities = net.two_slices().utilities().iter().filter_map(|utility| utility.position);
    let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
    for [x, _] in variables.chain(utilities) {
        left = left.min(x);
        right = right.max(x);
    }
    (right - left).max(0.0) + GAP
}
