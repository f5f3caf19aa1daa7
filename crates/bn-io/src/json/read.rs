//! Reads the project's own format. `docs/formats.md` specifies it.

use bn_net::{
    Absent, Builder, Cpd, Deterministic, Gaussian, Network, NoisyMax, Regression, Table, TableError,
};

use super::schema::{Dynamic, End, File, Gate, Linear, Variable};
use super::{Json, Raw, choices};
use crate::assembler::Slicing;
use crate::interval_names::intervals_of;
use crate::rows::{RowRules, error_kind, uniform, uniform_size};
use crate::{Error, ErrorKind, LoadedModel, Need, NoteKind, ReadOptions};

pub(super) fn parse<'a>(
    json: Json<'a>,
    options: &'a ReadOptions,
    need: Need,
    version: u64,
) -> Result<LoadedModel, Error> {
    let file: File = json.text(json.0.text())?;
    if let Some(factors) = &file.factors {
        let model = super::markov::parse(json, options, &file, factors)?.into();
        return Ok(LoadedModel { model, notes: Vec::new() });
    }
    choices::check_childless(json, &file)?;
    let File { variables, label, extra, utilities, dynamic, .. } = file;
    let mut reader = Reader {
        json,
        options,
        rules: RowRules::new(options, need),
        builder: Network::builder(),
        entries: 0,
    };
    reader.builder.set_title(label.unwrap_or_default());
    if let Some(raw) = extra {
        reader.builder.set_extra(None, raw.get()).map_err(|fault| json.error(raw, fault))?;
    }
    variables.iter().try_for_each(|variable| reader.declare(variable))?;
    for (index, variable) in variables.iter().enumerate() {
        if variable.decision {
            choices::decision(json, &mut reader.builder, index, variable)?;
        } else {
            reader.define(index, variable)?;
        }
        reader.remember(index, variable, version)?;
    }
    let Reader { mut builder, rules, entries, .. } = reader;
    for (index, variable) in variables.iter().enumerate() {
        let Some(place) = variable.tied_to else { continue };
        let (parents, original) =
            (json.variables(&builder, &variable.parents)?, json.variable(&builder, place)?);
        if variables[original].tied_to.is_some() || variables[original].decision {
            return Err(
                json.error(place, "`tied_to` must name a variable with a distribution of its own")
            );
        }
        builder.tie(index, &parents, original).map_err(|fault| json.error(place, fault))?;
    }
    choices::utilities(json, options, &mut builder, &utilities, entries)?;
    let mut model =
        json.finish(builder, &Vec::from_iter(variables.iter().map(|variable| variable.name)))?;
    if let Some(raw) = dynamic {
        let Dynamic { slices, prior_slice } = json.get(raw)?;
        let slicing = Slicing { slices: slices.map(usize::from), has_prior_slice: prior_slice };
        model = slicing.apply(json.0, model)?;
    }
    Ok(LoadedModel { model, notes: rules.notes.0 })
}

/// Gives a declared variable its label, position and extra.
pub(super) fn annotate<Parts>(
    builder: &mut Builder<Parts>,
    index: usize,
    variable: &Variable,
) -> Result<(), bn_net::Error> {
    builder.set_label(index, variable.label.as_deref().unwrap_or_default())?;
    if let Some(position) = variable.position {
        builder.set_position(index, position)?;
    }
    if let Some(raw) = variable.extra {
        builder.set_extra(Some(index), raw.get())?;
    }
    Ok(())
}

struct Reader<'a> {
    json: Json<'a>,
    options: &'a ReadOptions,
    rules: RowRules,
    builder: Builder,
    entries: usize,
}

const COMBINATIONS: &str = "items (one for each combination of the discrete parents' states)";

impl<'a> Reader<'a> {
    fn declare(&mut self, variable: &Variable<'a>) -> Result<(), Error> {
        let (json, name) = (self.json, self.json.name(variable.name)?);
        let (at, states) = (variable.name.get(), variable.states.as_ref().map_or(0, Vec::len));
        crate::assembler::check_limits(json.0, self.options, at, self.builder.len(), states)?;
        let declared = match (&variable.states, variable.dimension) {
            (Some(states), None) => self.builder.declare(&name, &json.names(states)?),
            (None, Some(dimension)) => self.builder.declare_continuous(&name, dimension),
            _ => {
                return Err(json.error(
                    variable.name,
                    format_args!("`{name}` needs either `states` or a `dimension`"),
                ));
            }
        };
        let refusal = |fault| json.error(variable.name, fault);
        annotate(&mut self.builder, declared.map_err(refusal)?, variable).map_err(refusal)
    }

    /// Records what version 2 added. In version 1, only the names of the states tell of intervals.
    fn remember(
        &mut self,
        index: usize,
        variable: &Variable<'a>,
        version: u64,
    ) -> Result<(), Error> {
        let json = self.json;
        let refusal = |fault| json.error(variable.name, fault);
        let intervals = match &variable.intervals {
            Some(bounds) => Some(bounds.intervals().map_err(refusal)?),
            None if version == 1 => intervals_of(self.builder.states(index)),
            None => None,
        };
        if let Some(intervals) = intervals {
            self.builder.set_intervals(index, intervals).map_err(refusal)?;
        }
        for parent in json.variables(&self.builder, &variable.guessed)? {
            self.builder.set_guessed(parent, index).map_err(refusal)?;
        }
        if variable.anchored {
            self.builder.set_anchored(index).map_err(refusal)?;
        } else if variable.hidden {
            self.builder.set_hidden(index).map_err(refusal)?;
        }
        Ok(())
    }

    fn define(&mut self, index: usize, variable: &Variable<'a>) -> Result<(), Error> {
        let &Variable { name, table, noisy_max, function, gaussian, tied_to, .. } = variable;
        let (json, parents) = (self.json, self.json.variables(&self.builder, &variable.parents)?);
        let own = || self.builder.names()[index].to_owned();
        let is_discrete = self.builder.is_discrete(index);
        if is_discrete && let Some(at) = parents.iter().position(|&p| self.builder.is_continuous(p))
        {
            let parent = self.builder.names()[parents[at]].into();
            return Err(json.error(
                variable.parents[at],
                bn_net::Error::ContinuousParent { variable: own(), parent },
            ));
        }
        let discrete = parents.iter().filter(|&&parent| self.builder.is_discrete(parent));
        let shape = Vec::from_iter(discrete.map(|&parent| self.builder.states(parent).len()));
        let has_numbers =
            [table, noisy_max, function, gaussian].into_iter().flatten().any(|raw| !is_empty(raw));
        let need = self.rules.need;
        let cpd = match (is_discrete, table, noisy_max, function, gaussian, tied_to) {
            (_, None, None, None, None, Some(_)) => return Ok(()),
            _ if need == Need::Graph || (need == Need::Template && !has_numbers) => {
                self.stand_in(index, &parents, &shape, name)?
            }
            (true, Some(raw), None, None, None, None) => {
                self.table(index, &parents, &shape, raw)?.into()
            }
            (true, None, Some(raw), None, None, None) => self.gate(index, &shape, raw)?.into(),
            (true, None, None, Some(raw), None, None) => self.function(index, &shape, raw)?.into(),
            (false, None, None, None, Some(raw), None) => {
                Cpd::from(self.gaussian(index, &parents, &shape, raw)?)
            }
            _ => {
                let kinds =
                    if is_discrete { "`table`, `noisy_max`, `function`" } else { "`gaussian`" };
                let message = format!("`{}` needs exactly one of {kinds} and `tied_to`", own());
                let kind = if has_numbers { ErrorKind::Invalid } else { ErrorKind::NoNumbers };
                return Err(json.error(name, message).of_kind(kind));
            }
        };
        self.builder.cpd(index, &parents, cpd).map_err(|fault| json.error(name, fault))
    }

    /// A uniform distribution or a standard normal one, for a variable whose numbers are not read.
    fn stand_in(
        &mut self,
        index: usize,
        parents: &[usize],
        shape: &[usize],
        name: Raw<'a>,
    ) -> Result<Cpd, Error> {
        let (json, need) = (self.json, self.rules.need);
        if need == Need::Template {
            self.rules.notes.add(NoteKind::Placeholder, &self.builder.names()[index]);
        }
        let dimension = self.builder.dimension(index);
        if self.builder.is_discrete(index) {
            let states = self.builder.states(index).len();
            self.reserve(uniform_size(need, states, shape), name)?;
            return uniform(need, states, shape).map_err(|fault| json.error(name, fault));
        }
        let sizes = self.continuous_sizes(parents);
        let inputs = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
        let each = dimension.saturating_mul(dimension.saturating_add(inputs));
        let size = self.reserve(Table::entry_count(each, shape).ok(), name)?;
        let mut covariance = vec![0.0; dimension * dimension];
        for variance in covariance.iter_mut().step_by(dimension + 1) {
            *variance = 1.0;
        }
        let standard = Regression {
            intercept: vec![0.0; dimension],
            weights: vec![0.0; dimension * inputs],
            covariance,
        };
        let gaussian = Gaussian::new(&sizes, shape, vec![standard; size / each]);
        Ok(gaussian.map_err(|fault| json.error(name, fault))?.into())
    }

    /// Counts entries against the limit. `None` is more than can be counted.
    fn reserve(&mut self, entries: Option<usize>, at: Raw<'a>) -> Result<usize, Error> {
        let limit = self.options.max_entries;
        let entries = entries.filter(|&entries| entries <= limit - self.entries);
        let entries = entries.ok_or_else(|| self.json.too_large(at, limit))?;
        self.entries += entries;
        Ok(entries)
    }

    /// The dimensions of the continuous ones among `parents`.
    fn continuous_sizes(&self, parents: &[usize]) -> Vec<usize> {
        parents
            .iter()
            .map(|&parent| self.builder.dimension(parent))
            .filter(|&size| size > 0)
            .collect()
    }

    /// One item for each combination of the states of parents of this shape.
    fn combinations(&self, raw: Raw<'a>, shape: &[usize]) -> Result<Vec<Raw<'a>>, Error> {
        let limit = self.options.max_entries;
        let count = Table::entry_count(1, shape).ok().filter(|&count| count <= limit);
        self.json.array(raw, count.ok_or_else(|| self.json.too_large(raw, limit))?, COMBINATIONS)
    }

    /// The rows' numbers, back to back.
    fn numbers(&mut self, rows: &[Raw<'a>], width: usize) -> Result<Vec<f64>, Error> {
        let mut numbers = Vec::new();
        for row in rows {
            if self.rules.need == Need::Template {
                let row = self.json.array::<Option<f64>>(row, width, "numbers")?;
                numbers.extend(row.into_iter().map(|number| number.unwrap_or(f64::NAN)));
            } else {
                numbers.extend(self.json.array::<f64>(row, width, "numbers")?);
            }
            self.reserve(Some(width), row)?;
        }
        Ok(numbers)
    }

    /// Rows that are each a distribution over the states of a variable.
    fn distributions(
        &mut self,
        index: usize,
        shape: &[usize],
        rows: &[Raw<'a>],
        label: impl Fn(&Builder, usize) -> String,
    ) -> Result<Table, Error> {
        let states = self.builder.states(index).len();
        let numbers = self.numbers(rows, states)?;
        self.rules.table(&self.builder.names()[index], states, shape, numbers).map_err(|fault| {
            let TableError::Row { row, fault } = fault else {
                return self.json.error(rows[0], fault);
            };
            let error =
                self.json.error(rows[row], format_args!("{} {fault}", label(&self.builder, row)));
            error.of_kind(error_kind(fault))
        })
    }

    fn table(
        &mut self,
        index: usize,
        parents: &[usize],
        shape: &[usize],
        raw: Raw<'a>,
    ) -> Result<Table, Error> {
        let rows = self.combinations(raw, shape)?;
        self.distributions(index, shape, &rows, |builder, row| {
            format!("the row {}", builder.row_label(index, parents, row))
        })
    }

    fn gate(&mut self, index: usize, shape: &[usize], raw: Raw<'a>) -> Result<NoisyMax, Error> {
        let (json, mut rows) = (self.json, Vec::new());
        let Gate { absent, causes, leak } = json.get(raw)?;
        for (cause, &count) in
            json.array(causes, shape.len(), "causes (one for each parent)")?.into_iter().zip(shape)
        {
            rows.extend(json.array::<Raw<'a>>(
                cause,
                count,
                "rows (one for each state of the parent)",
            )?);
        }
        rows.push(leak);
        let effects = self.distributions(index, &[rows.len()], &rows, |builder, _| {
            format!("this effect on `{}`", &builder.names()[index])
        })?;
        let absent = match absent {
            End::First => Absent::First,
            End::Last => Absent::Last,
        };
        NoisyMax::new(effects.states(), shape, absent, effects.values())
            .map_err(|fault| json.error(raw, fault))
    }

    fn function(
        &self,
        index: usize,
        shape: &[usize],
        raw: Raw<'a>,
    ) -> Result<Deterministic, Error> {
        let Self { json, builder, .. } = self;
        let state =
            |name| builder.state(index, &json.name(name)?).map_err(|fault| json.error(name, fault));
        let outcomes =
            self.combinations(raw, shape)?.into_iter().map(state).collect::<Result<Vec<_>, _>>()?;
        Deterministic::new(builder.states(index).len(), shape, outcomes)
            .map_err(|fault| json.error(raw, fault))
    }

    fn gaussian(
        &mut self,
        index: usize,
        parents: &[usize],
        shape: &[usize],
        raw: Raw<'a>,
    ) -> Result<Gaussian, Error> {
        let (json, n) = (self.json, self.builder.dimension(index));
        let sizes = self.continuous_sizes(parents);
        let inputs = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
        let (variable, mut regressions) = (self.builder.names()[index].to_owned(), Vec::new());
        let error = |place, fault| {
            json.error(place, bn_net::Error::Gaussian { variable: variable.clone(), fault })
        };
        for item in self.combinations(raw, shape)? {
            let linear: Linear<'a> = json.get(item)?;
            let regression = Regression {
                intercept: self.numbers(&[linear.intercept], n)?,
                weights: self.numbers(&json.array(linear.weights, n, "rows")?, inputs)?,
                covariance: self.numbers(&json.array(linear.covariance, n, "rows")?, n)?,
            };
            // Checked alone, a fault has its own place.
            Gaussian::new(&sizes, &[], [regression.clone()])
                .map_err(|fault| error(linear.covariance, fault))?;
            regressions.push(regression);
        }
        Gaussian::new(&sizes, shape, regressions).map_err(|fault| error(raw, fault))
    }
}

/// Whether a value holds nothing but brackets.
fn is_empty(raw: Raw<'_>) -> bool {
    raw.get().bytes().all(|byte| byte.is_ascii_whitespace() || b"[]{},".contains(&byte))
}
