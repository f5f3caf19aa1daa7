//! Finds the plate in two slices, checks it, and adds the copies that merely repeat.

use bn_graph::Names;

use super::{Copies, Original, Parts, name_in_slice, split_slice};
use crate::{Builder, Error, InfluenceDiagram, Model, Network, Utility};

/// The copies of one variable or utility, as they were declared.
#[derive(Clone, Copy, Default)]
struct Declared {
    in_slice: [Option<usize>; 2],
    outside: Option<usize>,
}

pub(super) fn parts(model: &Model) -> Result<Parts, Error> {
    let given = match model {
        Model::Bayesian(net) => net.to_builder().build_diagram()?,
        Model::Decision(diagram) => diagram.clone(),
        _ => return Err(refusal("it is made from a Bayesian network or an influence diagram")),
    };
    let two_slices = with_repeats(&given)?;
    let (names, declared) = group(two_slices.names().iter())?;
    let mut originals = vec![Original { variable: 0, slice: None }; two_slices.len()];
    let mut variables = Network::builder();
    variables.copy_heading(&two_slices);
    for (variable, own) in declared.iter().enumerate() {
        let slices = [Some(0), Some(1), None];
        for (copy, slice) in [own.in_slice[0], own.in_slice[1], own.outside].into_iter().zip(slices)
        {
            if let Some(copy) = copy {
                originals[copy] = Original { variable, slice };
            }
        }
        check_alike(&two_slices, own)?;
        let copy = own.in_slice[1].or(own.outside).expect("every plate variable is in slice 1");
        variables.declare_like(&names[variable], &two_slices, copy)?;
    }

    let mut is_terminal = vec![false; two_slices.len()];
    for &copy in two_slices.dag().topological_order() {
        let node = Node { name: two_slices.name(copy), slice: originals[copy].slice };
        let parents = two_slices.dag().parents(copy);
        is_terminal[copy] = node.is_terminal(parents, &two_slices, &originals, &is_terminal)?;
    }
    let copies = declared.iter().map(|own| own.copies(&is_terminal)).collect();

    let mut is_terminal_utility = Vec::new();
    for Utility { name, parents, .. } in two_slices.utilities() {
        let node = Node { name, slice: split_slice(name).map(|(_, slice)| slice) };
        is_terminal_utility.push(node.is_terminal(
            parents,
            &two_slices,
            &originals,
            &is_terminal,
        )?);
    }
    let (_, declared) = group(two_slices.utilities().iter().map(|utility| &utility.name[..]))?;
    let utilities = declared.iter().map(|own| own.copies(&is_terminal_utility)).collect();
    if originals.iter().all(|original| original.slice.is_none()) {
        return Err(refusal("no variable is in a slice. Name them `X@0` and `X@1`"));
    }
    Ok(Parts { variables: variables.variables, two_slices, copies, originals, utilities })
}

fn refusal(fault: impl Into<String>) -> Error {
    Error::Dynamic { fault: fault.into() }
}

/// The names without their slices, in order of appearance, and the copies of each.
fn group<'a>(copies: impl Iterator<Item = &'a str>) -> Result<(Names, Vec<Declared>), Error> {
    let mut names = Names::new();
    let mut declared: Vec<Declared> = Vec::new();
    for (copy, full_name) in copies.enumerate() {
        let in_slice = split_slice(full_name);
        let name = in_slice.map_or(full_name, |(name, _)| name);
        let index = names.intern(name);
        declared.resize(names.len(), Declared::default());
        let own = &mut declared[index];
        let place = match in_slice {
            None => &mut own.outside,
            Some((_, slice @ (0 | 1))) => &mut own.in_slice[slice],
            Some(_) => {
                return Err(refusal(format!(
                    "`{full_name}` is beyond slice 1, and a slice may depend only on the one before it"
                )));
            }
        };
        if place.replace(copy).is_some() {
            return Err(Error::RepeatedVariable { variable: full_name.into() });
        } else if own.outside.is_some() && own.in_slice != [None; 2] {
            return Err(refusal(format!("`{name}` is both in a slice and outside the slices")));
        }
    }
    Ok((names, declared))
}

impl Declared {
    fn copies(&self, is_terminal: &[bool]) -> Copies {
        match (self.in_slice, self.outside) {
            ([first, Some(later)], _) => Copies::Plate { first, later },
            (_, Some(copy)) if is_terminal[copy] => Copies::Terminal(copy),
            (_, copy) => Copies::Constant(copy.expect("what is not in slice 1 is in no slice")),
        }
    }

    /// Its copy in slice 0, if slice 1 has none.
    fn unrepeated(&self) -> Option<usize> {
        if self.in_slice[1].is_none() { self.in_slice[0] } else { None }
    }
}

/// Gives slice 1 a tied copy of whatever only slice 0 has.
fn with_repeats(given: &InfluenceDiagram) -> Result<InfluenceDiagram, Error> {
    let mut builder = given.to_builder();
    let (names, declared) = group(given.names().iter())?;
    let mut in_slice_one = Vec::from_iter(0..given.len());
    for (name, own) in names.iter().zip(&declared) {
        if let [Some(first), later] = own.in_slice {
            in_slice_one[first] = match later {
                Some(later) => later,
                None => builder.declare_like(&name_in_slice(name, 1), given, first)?,
            };
        }
    }
    let shift = |parents: &[usize]| Vec::from_iter(parents.iter().map(|&v| in_slice_one[v]));
    for first in declared.iter().filter_map(Declared::unrepeated) {
        let parents = shift(given.dag().parents(first));
        if given.is_decision(first) {
            builder.set_decision(in_slice_one[first], &parents)?;
        } else {
            builder.tie(in_slice_one[first], &parents, first)?;
        }
    }
    let (names, declared) = group(given.utilities().iter().map(|utility| &utility.name[..]))?;
    for (name, own) in names.iter().zip(&declared) {
        if let Some(first) = own.unrepeated() {
            let first = &given.utilities()[first];
            let (name, parents) = (name_in_slice(name, 1), shift(&first.parents));
            builder.utility(Utility { name, parents, ..first.clone() })?;
        }
    }
    builder.build_diagram()
}

fn check_alike(two_slices: &InfluenceDiagram, own: &Declared) -> Result<(), Error> {
    let [Some(first), Some(later)] = own.in_slice else { return Ok(()) };
    let names = format!("`{}` and `{}`", two_slices.name(first), two_slices.name(later));
    if two_slices.domain(first) != two_slices.domain(later) {
        return Err(refusal(format!("{names} must have the same states")));
    } else if two_slices.is_decision(first) != two_slices.is_decision(later) {
        return Err(refusal(format!("{names} must both be decisions, or neither")));
    }
    Ok(())
}

/// A variable or a utility of the two slices.
struct Node<'a> {
    name: &'a str,
    slice: Option<usize>,
}

impl Node<'_> {
    /// Whether it comes after the last slice. It refuses an arrow that runs against time.
    fn is_terminal(
        &self,
        parents: &[usize],
        two_slices: &InfluenceDiagram,
        originals: &[Original],
        is_terminal: &[bool],
    ) -> Result<bool, Error> {
        let mut follows_slices = false;
        for &parent in parents {
            let (name, slice) = (self.name, originals[parent].slice);
            let fault = match (slice, self.slice) {
                (Some(1), Some(0)) => "it runs back in time",
                (Some(0), None) => {
                    "what is outside the slices hangs on the last one, which is `@1`"
                }
                (None, Some(_)) if is_terminal[parent] => "the parent comes after the last slice",
                _ => {
                    follows_slices |= slice.is_some() || is_terminal[parent];
                    continue;
                }
            };
            let parent = two_slices.name(parent);
            return Err(refusal(format!("`{parent}` cannot be a parent of `{name}`: {fault}")));
        }
        Ok(follows_slices && self.slice.is_none())
    }
}

/// The decisions and utilities of `two_slices`, over the distributions of `network`.
pub(super) fn replace_distributions(
    two_slices: &InfluenceDiagram,
    network: &Network,
) -> Result<InfluenceDiagram, Error> {
    if network.names() != two_slices.names() {
        return Err(refusal("the new distributions are for other variables"));
    }
    let mut builder: Builder = network.to_declarations();
    builder.copy_definitions(network, |variable| two_slices.observed(variable))?;
    for utility in two_slices.utilities() {
        builder.utility(utility.clone())?;
    }
    builder.build_diagram()
}
