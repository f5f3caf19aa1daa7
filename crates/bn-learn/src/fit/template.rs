//! Networks that lend their shape to a fit.

use bn_net::{Builder, Cpd, Dag, Gaussian, Names, Network, Regression, Table};

use super::Error;

/// A template with the given graph. `states` gives each node's states, or none for a continuous
/// scalar.
pub fn template(dag: &Dag, mut states: impl FnMut(usize) -> Names) -> Result<Network, Error> {
    let mut net = Network::builder();
    for (v, name) in dag.names().iter().enumerate() {
        declare(&mut net, name, &states(v), 1)?;
    }
    for (v, name) in dag.names().iter().enumerate() {
        let (parents, states) = (dag.parents(v), net.states(v).len());
        let shape = Vec::from_iter(parents.iter().map(|&p| net.states(p).len()).filter(|&n| n > 0));
        let size = entries(name, states, &shape)?;
        if states > 0 {
            net.weights(v, parents, vec![1.0; size])?;
            continue;
        }
        let inputs = parents.len() - shape.len();
        let noise = Regression::scalar(0.0, &vec![0.0; inputs], 1.0);
        let gaussian = Gaussian::new(&vec![1; inputs], &shape, vec![noise; size])
            .map_err(|fault| bn_net::Error::Gaussian { variable: name.into(), fault })?;
        net.cpd(v, parents, gaussian)?;
    }
    Ok(net.build()?)
}

/// How many cells a table has or, with no states, how many regressions a Gaussian has.
pub(super) fn entries(name: &str, states: usize, parent_states: &[usize]) -> Result<usize, Error> {
    // A regression takes the room of many cells.
    let limit = if states == 0 { Table::MAX_EXPANDED / 128 } else { Table::MAX_EXPANDED };
    let size = Table::entry_count(states.max(1), parent_states).ok();
    size.filter(|&size| size <= limit).ok_or_else(|| Error::TooLarge(name.into()))
}

fn declare(net: &mut Builder, name: &str, states: &Names, dimension: usize) -> Result<(), Error> {
    match states.len() {
        0 => net.declare_continuous(name, dimension)?,
        _ => net.declare(name, &Vec::from_iter(states.iter()))?,
    };
    Ok(())
}

/// `template` with other distributions. `cpd` is asked about the first of each set of tied variables.
pub(super) fn refill(
    template: &Network,
    mut cpd: impl FnMut(usize) -> Result<Cpd, Error>,
) -> Result<Network, Error> {
    let mut net = Network::builder();
    net.set_title(template.title().unwrap_or_default());
    template.extra(None).map(|json| net.set_extra(None, json)).transpose()?;
    for v in 0..template.len() {
        declare(&mut net, template.name(v), template.states(v), template.dimension(v))?;
        template.label(v).map(|label| net.set_label(v, label)).transpose()?;
        template.position(v).map(|position| net.set_position(v, position)).transpose()?;
        template.extra(Some(v)).map(|json| net.set_extra(Some(v), json)).transpose()?;
    }
    let mut owners = vec![None; template.cpds().len()];
    for v in 0..template.len() {
        match owners[template.cpd_index(v)].replace(v) {
            Some(owner) => net.tie(v, template.parents(v), owner)?,
            None => net.cpd(v, template.parents(v), cpd(v)?)?,
        }
    }
    Ok(net.build()?)
}
