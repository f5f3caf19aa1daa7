//! Scalar Gaussian networks as `nodes`, `arcs` and `cpds`.

use std::collections::{HashMap, HashSet};

use bn_net::{Gaussian, Model, Names, Network};
use serde::Deserialize;

use super::{Json, Members, Raw};
use crate::{Error, ErrorKind, Need};

const INTERCEPT: &str = "(Intercept)";

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    nodes: Vec<Raw<'a>>,
    arcs: Option<Vec<[Raw<'a>; 2]>>,
    cpds: Members<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Node<'a> {
    #[serde(borrow)]
    coefficients: Option<Raw<'a>>,
    variance: Option<Raw<'a>>,
    parents: Vec<Raw<'a>>,
}

pub(super) fn parse(json: Json<'_>, need: Need) -> Result<Model, Error> {
    let file: File<'_> = json.text(json.0.text())?;
    let mut builder = Network::builder();
    for &name in &file.nodes {
        builder
            .declare_continuous(&json.name(name)?, 1)
            .map_err(|fault| json.error(name, fault))?;
    }
    let mut arcs = HashMap::new();
    for &[from, to] in file.arcs.iter().flatten() {
        arcs.insert((json.variable(&builder, from)?, json.variable(&builder, to)?), from);
    }
    for (name, node) in file.cpds.0 {
        let (child, node): (_, Node<'_>) = (json.variable(&builder, name)?, json.get(node)?);
        let parents = json.variables(&builder, &node.parents)?;
        let gaussian = match regression(json, builder.names(), child, &parents, name, &node) {
            Ok(gaussian) => gaussian,
            // Fitting takes nothing from a Gaussian's numbers.
            Err(_) if need != Need::Probabilities => {
                Gaussian::scalar(0.0, &vec![0.0; parents.len()], 1.0)
                    .map_err(|fault| json.error(name, fault))?
            }
            Err(error) => return Err(error),
        };
        builder.cpd(child, &parents, gaussian).map_err(|fault| json.error(name, fault))?;
        for (&parent, place) in parents.iter().zip(node.parents) {
            if file.arcs.is_some() && arcs.remove(&(parent, child)).is_none() {
                return Err(json.error(place, "`arcs` has no arc from this parent"));
            }
        }
    }
    let net = json.finish(builder, &file.nodes)?;
    match arcs.into_iter().min_by_key(|&(arc, _)| arc) {
        Some(((from, to), place)) => Err(json.error(
            place,
            format_args!("`{}` does not list `{}` among its parents", net.name(to), net.name(from)),
        )),
        None => Ok(net),
    }
}

fn regression<'a>(
    json: Json<'a>,
    names: &Names,
    child: usize,
    parents: &[usize],
    name: Raw<'a>,
    node: &Node<'a>,
) -> Result<Gaussian, Error> {
    let (Some(coefficients), Some(variance)) = (node.coefficients, node.variance) else {
        let message = format!("`{}` needs `coefficients` and a `variance`", &names[child]);
        return Err(json.error(name, message).of_kind(ErrorKind::NoNumbers));
    };
    let terms = || [INTERCEPT].into_iter().chain(parents.iter().map(|&parent| &names[parent]));
    let (known, mut given) = (HashSet::<_>::from_iter(terms()), HashMap::new());
    for (key, value) in json.get::<Members<'_>>(coefficients)?.0 {
        let term = json.name(key)?;
        if !known.contains(&term[..]) {
            return Err(
                json.error(key, format_args!("`{term}` is not a parent of `{}`", &names[child]))
            );
        } else if given.insert(term, number(json, value)?).is_some() {
            return Err(json.error(key, "this coefficient is given twice"));
        }
    }
    let missing = |term| {
        json.error(
            coefficients,
            format_args!("`{}` has no coefficient for `{term}`", &names[child]),
        )
    };
    let numbers = terms().map(|term| given.get(term).copied().ok_or_else(|| missing(term)));
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
    Gaussian::scalar(numbers[0], &numbers[1..], number(json, variance)?).map_err(|fault| {
        json.error(variance, bn_net::Error::Gaussian { variable: names[child].into(), fault })
    })
}

/// R writes a number as an array of one, unless it is told otherwise.
fn number<'a>(json: Json<'a>, raw: Raw<'a>) -> Result<f64, Error> {
    if raw.get().starts_with('[') { Ok(json.array(raw, 1, "number")?[0]) } else { json.get(raw) }
}
