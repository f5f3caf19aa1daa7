//! Reads a Markov network in the project's own format.

use bn_net::{MarkovBuilder, MarkovNetwork};

use super::Json;
use super::read::annotate;
use super::schema::{Factor, File, Variable};
use crate::assembler::{check_limits, too_many_entries};
use crate::weights::check_weight;
use crate::{Error, ReadOptions};

pub(super) fn parse<'a>(
    json: Json<'a>,
    options: &ReadOptions,
    file: &File<'a>,
    factors: &[Factor<'a>],
) -> Result<MarkovNetwork, Error> {
    if file.variables.is_empty() {
        return Err(json.0.file_error("the file declares no variables"));
    }
    if let Some(raw) = file.dynamic.or(file.utilities.first().map(|utility| utility.name)) {
        let message = "a file with `factors` is a Markov network, which has no slices or utilities";
        return Err(json.error(raw, message));
    }
    let mut builder = MarkovNetwork::builder();
    builder.set_title(file.label.as_deref().unwrap_or_default());
    if let Some(raw) = file.extra {
        builder.set_extra(None, raw.get()).map_err(|fault| json.error(raw, fault))?;
    }
    for variable in &file.variables {
        declare(json, options, &mut builder, variable)?;
    }
    let mut entries = 0;
    for (index, factor) in factors.iter().enumerate() {
        let scope = json.variables(&builder, &factor.scope)?;
        let items: Vec<super::Raw<'a>> = json.get(factor.weights)?;
        entries += items.len();
        if entries > options.max_entries {
            return Err(too_many_entries(json.0, options, factor.weights.get()));
        }
        let mut weights = Vec::with_capacity(items.len());
        for item in items {
            let Ok(weight) = fast_float2::parse(item.get()) else {
                return Err(json.error(item, "expected a number: `weights` is one flat list"));
            };
            check_weight(json.0, item.get(), weight, || builder.factor_label(index, &scope))?;
            weights.push(weight);
        }
        builder.factor(&scope, weights).map_err(|fault| json.error(factor.weights, fault))?;
    }
    builder.build().map_err(|fault| json.0.file_error(fault))
}

fn declare<'a>(
    json: Json<'a>,
    options: &ReadOptions,
    builder: &mut MarkovBuilder,
    variable: &Variable<'a>,
) -> Result<(), Error> {
    let name = json.name(variable.name)?;
    if let Some(field) = variable.bayesian_field() {
        let message =
            format!("`{name}` has `{field}`, but a file with `factors` is a Markov network");
        return Err(json.error(variable.name, message));
    }
    let states = json.names(variable.states.as_deref().unwrap_or_default())?;
    check_limits(json.0, options, variable.name.get(), builder.len(), states.len())?;
    let refusal = |fault| json.error(variable.name, fault);
    let index = builder.declare(&name, &states).map_err(refusal)?;
    if let Some(bounds) = &variable.intervals {
        builder.set_intervals(index, bounds.intervals().map_err(refusal)?).map_err(refusal)?;
    }
    annotate(builder, index, variable).map_err(refusal)
}
