//! Choosing a graph for a target, and cross-validating a search.

use bn_data::Reader;
use bn_data::table::{Table, TableError, Type, Typing, Values};
use bn_graph::{CutPoints, Measure};
use bn_learn::target::{Chosen, Cutting, Performance, Problem, Sample, cross_validate_search};
use bn_learn::{Names, Options, Pdag};
use serde::{Serialize, Serializer};

use super::{Error, Note, Prepared, learning_column, leave_out};
use crate::report::{GraphReport, some_names};

/// A table whose numbers are still uncut, so that each fold can cut them afresh.
#[derive(Clone, Debug)]
pub struct Uncut {
    sample: Sample,
    table: Table,
    notes: Vec<Note>,
    target: Option<usize>,
}

impl Uncut {
    /// Reads and types a table, for predicting a `target` or for the ordinary search.
    pub fn read(
        mut reader: Reader,
        types: Vec<(String, Type)>,
        target: Option<&str>,
    ) -> Result<Self, Error> {
        reader.spell_like(target);
        if reader.design().map_err(TableError::from)?.intervened_column().is_some() {
            return Err(bn_learn::Error::Setting("a target and folds take no experiments").into());
        }
        if let Some(name) = target.filter(|name| !reader.header().iter().any(|own| own == name)) {
            return Err(TableError::NoColumn(name.into()).into());
        }
        let mut typing = Typing { types: types.clone(), only: None };
        for (name, asked) in &mut typing.types {
            // The target's own intervals say what is to be predicted, so they are the same in every fold.
            if asked.is_binned() && Some(&**name) != target {
                *asked = Type::Continuous;
            }
        }
        let mut table = Table::read(reader, &typing)?;
        let notes = choose_columns(&mut table, &typing.types, target)?;
        let names: Names = table.columns().iter().map(|column| &column.name).collect();
        let columns = table.columns().iter().map(|column| learning_column(&column.values));
        let mut sample = Sample::new(names.clone(), columns.collect(), table.weights())?;
        let guide = types.iter().find(|(_, asked)| *asked == Type::Target);
        let guide = guide.and_then(|(name, _)| names.index_of(name));
        for (name, asked) in &types {
            let cutting = match (asked, guide) {
                (Type::Continuous, _) => Cutting::Never,
                (Type::Binned(bins), _) => Cutting::Even(*bins),
                (Type::BinnedByTarget, Some(guide)) => Cutting::Following(guide),
                (Type::BinnedByTarget, None) => return Err(TableError::OneTarget.into()),
                _ => continue,
            };
            if let Some(column) = names.index_of(name) {
                sample = sample.with_cutting(column, cutting)?;
            }
        }
        Ok(Self { sample, table, notes, target: target.and_then(|name| names.index_of(name)) })
    }

    /// The columns that are used.
    pub fn names(&self) -> &Names {
        self.sample.names()
    }

    /// What was left out, merged or noticed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Chooses a graph and cut points for the target. With `folds`, it also cross-validates that choice.
    pub fn choose(&self, options: &Options<'_>, folds: Option<usize>) -> Result<Choice, Error> {
        let target = self.target.ok_or(bn_learn::Error::Setting("a choice needs a target"))?;
        let cross_validation =
            folds.map(|folds| self.cross_validate(options, folds)).transpose()?;
        let chosen = Problem::new(target, options.clone()).choose(&self.sample)?;
        let mut graph = chosen.design.dag.as_pdag().clone();
        for (node, column) in self.table.columns().iter().enumerate() {
            let points = chosen.design.cuts[node].as_deref().or(self.table.cuts(&column.name));
            let measure = match (points.and_then(|own| CutPoints::new(own.into())), &column.values)
            {
                (Some(points), _) => Measure::Cut(points),
                (None, Values::Discrete { .. }) => Measure::Discrete,
                (None, Values::Continuous(_)) => Measure::Continuous,
            };
            graph.set_measure(node, measure);
        }
        Ok(Choice {
            graph,
            target,
            rows: self.table.cases().round() as u64,
            chosen,
            cross_validation,
        })
    }

    /// Learns the cut points, the graph and its parameters afresh without each fold, and scores that
    /// fold: its target if there is one, and otherwise its whole rows.
    pub fn cross_validate(&self, options: &Options<'_>, folds: usize) -> Result<Relearned, Error> {
        let performance = match self.target {
            Some(target) => {
                Problem::new(target, options.clone()).cross_validate(&self.sample, folds)?
            }
            None => cross_validate_search(&self.sample, options, folds, crate::fit::layout)?,
        };
        Ok(Relearned { folds, performance })
    }
}

/// Leaves out what a search would, but judges the other columns apart from the target, which stays.
fn choose_columns(
    table: &mut Table,
    types: &[(String, Type)],
    target: Option<&str>,
) -> Result<Vec<Note>, Error> {
    let mut others = table.clone();
    others.retain_columns(|column| Some(&*column.name) != target);
    let mut has_classes = false;
    if let Some(name) = target {
        let column = table.columns().iter().find(|column| column.name == name);
        let column = column.ok_or_else(|| Error::UnusableTarget(name.into()))?;
        has_classes = matches!(column.values, Values::Discrete { .. });
        if others.columns().is_empty() {
            return Err(Error::OnlyTarget(name.into()));
        }
    }
    let mut notes = Vec::new();
    let mut left_out = Vec::new();
    for note in Prepared::of_table(others, types, true)?.notes {
        match &note {
            // A ratio or a sum may tell the classes apart better than its parts do.
            Note::Function { .. } if has_classes => {}
            Note::Blank(name)
            | Note::Id(name)
            | Note::Function { name, .. }
            | Note::Copy { name, .. } => left_out.push((name.clone(), note)),
            _ => notes.push(note),
        }
    }
    leave_out(table, left_out, &mut notes);
    Ok(notes)
}

/// The score of held-out rows, when everything was learned again without them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Relearned {
    /// How many folds there were.
    pub folds: usize,
    /// Over all of them.
    #[serde(flatten)]
    pub performance: Performance,
}

impl std::fmt::Display for Relearned {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { folds, performance } = self;
        write!(
            f,
            "On unseen rows, with everything relearned in each of {folds} folds: {performance}."
        )
    }
}

/// A graph that was chosen for prediction. Its serialised form is what `bn learn --target` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// A DAG, with each node's type and cut points.
    pub graph: Pdag,
    /// The node to predict.
    pub target: usize,
    /// How many cases there were.
    pub rows: u64,
    /// The winner, and the others that were tried.
    pub chosen: Chosen,
    /// The whole choice cross-validated, if that was asked for.
    pub cross_validation: Option<Relearned>,
}

impl Choice {
    /// The nodes that have no edge, and so say nothing of the target.
    pub fn unused(&self) -> Vec<&str> {
        let is_unused = |&v: &usize| v != self.target && self.graph.adjacent(v).next().is_none();
        (0..self.graph.node_count()).filter(is_unused).map(|v| &self.graph.names()[v]).collect()
    }

    /// What was chosen and how well it does, a sentence at a time.
    pub fn sentences(&self) -> Vec<String> {
        let Chosen { recipe, folds, tried, estimate, .. } = &self.chosen;
        let target = &self.graph.names()[self.target];
        let mut sentences = vec![
            format!("Chosen to predict `{target}`, from {} rows: {recipe}.", self.rows),
            "The arrows serve prediction, and are not causal.".into(),
        ];
        let unused = self.unused();
        if !unused.is_empty() {
            sentences.push(format!("Not needed: {}.", some_names(&unused)));
        }
        match estimate {
            Some(estimate) => {
                sentences
                    .push(format!("It did best of {} candidates in {folds} folds.", tried.len()));
                sentences.push(format!(
                    "On unseen rows, with each fold's candidate chosen by the other folds: {estimate}."
                ));
            }
            None => sentences.push("The rows are too few to compare candidates.".into()),
        }
        sentences.extend(self.cross_validation.map(|relearned| relearned.to_string()));
        sentences
    }
}

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(flatten)]
    graph: GraphReport<'a>,
    target: &'a str,
    causal: bool,
    rows: u64,
    structure: String,
    numbers: Option<String>,
    unused: Vec<&'a str>,
    folds: usize,
    estimate: Option<Performance>,
    candidates: Vec<Candidate>,
    stopped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cross_validation: Option<Relearned>,
}

#[derive(Serialize)]
struct Candidate {
    structure: String,
    numbers: Option<String>,
    /// What the choice went by, which flatters the winner.
    selection: Performance,
}

impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let chosen = &self.chosen;
        let candidates = chosen.tried.iter().map(|&(recipe, selection)| Candidate {
            structure: recipe.structure.to_string(),
            numbers: recipe.numbers.map(|numbers| numbers.to_string()),
            selection,
        });
        let fields = Fields {
            graph: GraphReport(&self.graph),
            target: &self.graph.names()[self.target],
            causal: false,
            rows: self.rows,
            structure: chosen.recipe.structure.to_string(),
            numbers: chosen.recipe.numbers.map(|numbers| numbers.to_string()),
            unused: self.unused(),
            folds: chosen.folds,
            estimate: chosen.estimate,
            candidates: candidates.collect(),
            stopped: chosen.was_stopped,
            cross_validation: self.cross_validation,
        };
        fields.serialize(serializer)
    }
}
