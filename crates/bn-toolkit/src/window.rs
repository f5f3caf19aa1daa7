//! A question about a dynamic network is asked of a window of its slices.

use bn_graph::{AnyGraph, Pdag};
use bn_io::{Need, ReadOptions, Source, is_network, load_model, parse_any_graph, parse_graph};
use bn_net::Model;

/// Why there is no window.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Neither the caller nor the network gives a number of slices.
    #[error("this dynamic network does not say how many slices a window has")]
    NoSlices,
    /// A number of slices was given for this kind of thing.
    #[error("only a dynamic network has slices, and this is {0}")]
    NotDynamic(&'static str),
    /// The number of slices is out of range.
    #[error(transparent)]
    Network(#[from] bn_net::Error),
    /// The file is faulty.
    #[error(transparent)]
    File(#[from] bn_io::Error),
}

/// A dynamic network unrolled to so many `slices`, by default its own number. Any other model
/// stays as it is, and takes no such number.
pub fn of(model: Model, slices: Option<usize>) -> Result<Model, Error> {
    match model {
        Model::Dynamic(net) => {
            let slices = slices.or(net.slices()).ok_or(Error::NoSlices)?;
            Ok(net.unroll(slices)?)
        }
        _ if slices.is_some() => Err(Error::NotDynamic(model.description())),
        _ => Ok(model),
    }
}

/// The graph in a file. That of a dynamic network is the graph of a [window](of).
pub fn graph(source: &Source, options: &ReadOptions, slices: Option<usize>) -> Result<Pdag, Error> {
    if is_network(source) {
        let model = load_model(source, options, Need::Graph)?.model;
        match of(model, slices)? {
            Model::Bayesian(net) => return Ok(net.graph()),
            Model::Decision(diagram) => return Ok(diagram.dag().as_pdag().clone()),
            _ => {}
        }
    } else if slices.is_some() {
        return Err(Error::NotDynamic("a graph"));
    }
    Ok(parse_graph(source, options)?)
}

/// Like [`graph`], but it may have bidirected edges or be a PAG.
pub fn any_graph(
    source: &Source,
    options: &ReadOptions,
    slices: Option<usize>,
) -> Result<AnyGraph, Error> {
    if is_network(source) || slices.is_some() {
        return Ok(graph(source, options, slices)?.into());
    }
    Ok(parse_any_graph(source, options)?)
}
