//! Reads what influence diagrams add to the project's own format.

use bn_net::{Builder, Utility};

use super::Json;
use super::schema::{self, Variable};
use crate::assembler::too_many_entries;
use crate::{Error, ReadOptions};

/// Makes a declared variable a decision.
pub(super) fn decision<'a>(
    json: Json<'a>,
    builder: &mut Builder,
    index: usize,
    variable: &Variable<'a>,
) -> Result<(), Error> {
    let &Variable { name, table, noisy_max, function, gaussian, tied_to, .. } = variable;
    if let Some(raw) = table.or(noisy_max).or(function).or(gaussian).or(tied_to) {
        let message = format!("`{}` is a decision, so it has no distribution", builder.name(index));
        return Err(json.error(raw, message));
    }
    let observed = json.variables(builder, &variable.parents)?;
    builder.set_decision(index, &observed).map_err(|fault| json.error(name, fault))
}

/// Refuses a utility that is the parent of anything.
pub(super) fn check_childless<'a>(json: Json<'a>, file: &schema::File<'a>) -> Result<(), Error> {
    if file.utilities.is_empty() {
        return Ok(());
    }
    let mut names = bn_net::Names::new();
    for utility in &file.utilities {
        names.intern(&json.name(utility.name)?);
    }
    let of_variables = file.variables.iter().flat_map(|variable| &variable.parents);
    let of_utilities = file.utilities.iter().flat_map(|utility| &utility.parents);
    for parent in of_variables.chain(of_utilities) {
        let name = json.name(parent)?;
        if names.index_of(&name).is_some() {
            return Err(json.error(parent, bn_net::Error::UtilityAsParent { name }));
        }
    }
    Ok(())
}

/// Adds the utilities to a model whose distributions have `entries` numbers.
pub(super) fn utilities<'a>(
    json: Json<'a>,
    options: &ReadOptions,
    builder: &mut Builder,
    utilities: &[schema::Utility<'a>],
    mut entries: usize,
) -> Result<(), Error> {
    for given in utilities {
        let name = json.name(given.name)?;
        if builder.names().index_of(&name).is_some() {
            return Err(json.error(given.name, bn_net::Error::RepeatedVariable { variable: name }));
        }
        let values: Vec<f64> = json.get(given.values)?;
        entries += values.len();
        if entries > options.max_entries {
            return Err(too_many_entries(json.0, options, given.values.get()));
        }
        let mut utility = Utility::new(name, &json.variables(builder, &given.parents)?, values);
        utility.weight = given.weight.unwrap_or(1.0);
        utility.label.clone_from(&given.label);
        utility.position = given.position;
        builder.utility(utility).map_err(|fault| json.error(given.name, fault))?;
    }
    Ok(())
}
