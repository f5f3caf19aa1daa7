//! Reading and setting a node's numbers, in the layout of its [`LabelledTable`].

use bn_cpd::{Cpd, Deterministic, Discrete, Gaussian, NoisyMax, Regression, Table, TableError};

use super::{Definition, Editor, Node, refusal};
use crate::labelled::{missing_rows, wrong_size};
use crate::{Error, LabelledTable, TableKind, split_slice};

impl Editor {
    /// A node's numbers as they now stand.
    pub fn table(&self, node: &str) -> Result<LabelledTable, Error> {
        let copies = self.copies(node)?;
        let tables = copies.iter().map(|&place| self.table_of(self.node(place)));
        let mut tables = tables.collect::<Result<Vec<_>, _>>()?;
        if let [first, later] = &tables[..]
            && (first.values != later.values
                || self.parent_names(copies[0]) != self.parent_names(copies[1]))
        {
            return Err(refusal(format!(
                "`{node}` has a first table and a transition; name `{node}@0` or `{node}@1`"
            )));
        }
        Ok(tables.swap_remove(0))
    }

    /// Replaces all of a node's numbers. `values` has the rows of its [`table`](Self::table), back
    /// to back. If they are too few, the error names the rows that are missing.
    pub fn set_table(
        &mut self,
        node: &str,
        values: impl Into<Vec<f64>>,
    ) -> Result<&mut Self, Error> {
        let (table, values) = (self.table(node)?, values.into());
        if values.len() != table.values.len() && table.kind != TableKind::Decision {
            let label = |row| table.row_label(row);
            let fault = wrong_size(table.rows().len(), table.columns.len(), values.len(), label);
            return Err(Error::Rows { variable: node.into(), fault });
        }
        self.replace(node, &LabelledTable { values, ..table })
    }

    /// Replaces all of a node's rows. Each comes with the state of each parent, and they may come
    /// in any order. The error names any that are missing.
    pub fn set_rows<S: AsRef<str>>(
        &mut self,
        node: &str,
        rows: &[(impl AsRef<[S]>, impl AsRef<[f64]>)],
    ) -> Result<&mut Self, Error> {
        let mut table = self.table(node)?;
        let misfit = |fault: String| Error::Rows { variable: node.into(), fault };
        let mut is_given = vec![false; table.rows().len()];
        for (states, values) in rows {
            let states = states.as_ref();
            if states.len() != table.keys.len() {
                let keys = Vec::from_iter(table.keys.iter().map(|key| &key.name[..])).join(", ");
                let found = states.len();
                return Err(misfit(format!(
                    "a row needs a state for each of ({keys}), not {found}"
                )));
            }
            let mut row = 0;
            for (key, state) in states.iter().enumerate() {
                row = row * table.keys[key].states.len() + state_of(&table, key, state.as_ref())?;
            }
            write_row(node, &mut table, row, values.as_ref())?;
            if std::mem::replace(&mut is_given[row], true) {
                return Err(misfit(format!("the row {} is given twice", table.row_label(row))));
            }
        }
        let missing = Vec::from_iter((0..is_given.len()).filter(|&row| !is_given[row]));
        if !missing.is_empty() {
            return Err(misfit(missing_rows(missing.into_iter(), |row| table.row_label(row))));
        }
        self.replace(node, &table)
    }

    /// Replaces every row in which the parents have the `given` states. A parent that is not named
    /// may have any. A gate's row is named by one parent, or as `("cause", "leak")`.
    pub fn set_row(
        &mut self,
        node: &str,
        given: &[(&str, &str)],
        values: &[f64],
    ) -> Result<&mut Self, Error> {
        let mut table = self.table(node)?;
        let mut wanted = vec![None; table.keys.len()];
        for &(parent, state) in given {
            let (key, state) = self.locate(node, &table, parent, state)?;
            if wanted[key].replace(state).is_some() {
                return Err(refusal(match table.kind {
                    TableKind::NoisyMax => {
                        format!(
                            "`{node}` is a gate, with a row for each cause alone; expand it first"
                        )
                    }
                    _ => format!("`{parent}` is given twice"),
                }));
            }
        }
        for row in 0..table.rows().len() {
            let mut rest = row;
            let mut is_wanted = true;
            for (key, wanted) in table.keys.iter().zip(&wanted).rev() {
                is_wanted &= wanted.is_none_or(|state| state == rest % key.states.len());
                rest /= key.states.len();
            }
            if is_wanted {
                write_row(node, &mut table, row, values)?;
            }
        }
        self.replace(node, &table)
    }

    /// Gives a chance variable a distribution of another kind, over the parents that it has.
    pub fn set_cpd(&mut self, node: &str, cpd: impl Into<Cpd>) -> Result<&mut Self, Error> {
        let cpd = cpd.into();
        self.change(self.copies(node)?, |editor, own| {
            own.chance()?;
            // A builder checks the fit, and tells a noisy-OR which states are on.
            let mut family = crate::Builder::default();
            for member in own.parents.iter().map(|&parent| editor.node(parent)).chain([&*own]) {
                match member.dimension() {
                    0 => family.declare(&member.name, &Vec::from_iter(member.states.iter()))?,
                    dimension => family.declare_continuous(&member.name, dimension)?,
                };
            }
            let parents = Vec::from_iter(0..own.parents.len());
            own.definition =
                Definition::Chance(family.fitted(parents.len(), &parents, cpd.clone())?);
            Ok(())
        })
    }

    /// Turns a gate, a function or a custom distribution into the plain table that it stands for.
    pub fn expand(&mut self, node: &str) -> Result<&mut Self, Error> {
        self.change(self.copies(node)?, |_, own| {
            own.check_discrete()?;
            let table = own.chance()?.to_table().map_err(|fault| own.table_error(fault))?;
            own.definition = Definition::Chance(table.into_owned().into());
            Ok(())
        })
    }

    /// Sets what a utility's values are multiplied by in the total.
    pub fn set_weight(&mut self, utility: &str, factor: f64) -> Result<&mut Self, Error> {
        self.change(self.copies(utility)?, |_, own| match &mut own.definition {
            Definition::Utility { weight, .. } if factor.is_finite() => {
                *weight = factor;
                Ok(())
            }
            _ => Err(refusal(format!("`{utility}` must be a utility, and its weight finite"))),
        })
    }

    pub(super) fn table_of(&self, node: &Node) -> Result<LabelledTable, Error> {
        let parents = Vec::from_iter(node.parents.iter().map(|&parent| self.node(parent).member()));
        match &node.definition {
            Definition::Chance(cpd) => LabelledTable::of_cpd(node.member(), &parents, cpd),
            Definition::Decision => Ok(LabelledTable::of_decision(node.member())),
            Definition::Utility { values, .. } => Ok(LabelledTable::of_utility(&parents, values)),
        }
    }

    /// Without their slices. Two copies whose numbers are equal may still have other parents.
    fn parent_names(&self, place: usize) -> Vec<&str> {
        let names = self.node(place).parents.iter().map(|&parent| &self.node(parent).name[..]);
        names.map(|name| split_slice(name).map_or(name, |(name, _)| name)).collect()
    }

    /// The key of `table` that `parent` names, and the index of its `state`.
    fn locate(
        &self,
        node: &str,
        table: &LabelledTable,
        parent: &str,
        state: &str,
    ) -> Result<(usize, usize), Error> {
        let key_of = |name: &str| table.keys.iter().position(|key| key.name == name);
        if let Some(key) = key_of(parent) {
            return Ok((key, state_of(table, key, state)?));
        }
        let names = self.copies(parent)?.into_iter().map(|place| &self.node(place).name);
        let mut found = Vec::new();
        for name in names {
            if table.kind == TableKind::NoisyMax {
                let cause = table.keys[0].states.index_of(&format!("{name}={state}"));
                found.extend(cause.map(|cause| (0, cause)));
            } else if let Some(key) = key_of(name) {
                found.push((key, state_of(table, key, state)?));
            }
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(refusal(format!("no row of `{node}` is for `{parent}={state}`"))),
            _ => Err(refusal(format!("`{node}` has both `{parent}@0` and `{parent}@1`; name one"))),
        }
    }

    fn replace(&mut self, node: &str, table: &LabelledTable) -> Result<&mut Self, Error> {
        self.change(self.copies(node)?, |_, own| {
            own.definition = own.with_numbers(table)?;
            Ok(())
        })
    }
}

fn state_of(table: &LabelledTable, key: usize, state: &str) -> Result<usize, Error> {
    let key = &table.keys[key];
    key.states.index_of(state).ok_or_else(|| Error::unknown_state(&key.name, state, &key.states))
}

fn write_row(
    node: &str,
    table: &mut LabelledTable,
    row: usize,
    values: &[f64],
) -> Result<(), Error> {
    let width = table.columns.len();
    if values.len() != width {
        let (columns, found) = (table.columns.join(", "), values.len());
        let fault = format!("a row needs a number for each of ({columns}), not {found}");
        return Err(Error::Rows { variable: node.into(), fault });
    }
    table.values[row * width..][..width].copy_from_slice(values);
    Ok(())
}

impl Node {
    fn chance(&self) -> Result<&Cpd, Error> {
        match &self.definition {
            Definition::Chance(cpd) => Ok(cpd),
            _ => Err(refusal(format!("`{}` is not a chance variable", self.name))),
        }
    }

    pub(super) fn table_error(&self, fault: TableError) -> Error {
        Error::Table { variable: self.name.clone(), fault }
    }

    /// Its definition with the numbers of `table`, which has its layout, but maybe other states.
    pub(super) fn with_numbers(&self, table: &LabelledTable) -> Result<Definition, Error> {
        let values = table.values.clone();
        let cpd = match &self.definition {
            Definition::Chance(cpd) => cpd,
            Definition::Decision => {
                return Err(refusal(format!(
                    "`{}` is a decision, which has no numbers",
                    self.name
                )));
            }
            &Definition::Utility { weight, .. } if values.iter().all(|value| value.is_finite()) => {
                return Ok(Definition::Utility { values, weight });
            }
            Definition::Utility { .. } => {
                let fault = "has a value that is not a finite number".into();
                return Err(Error::Utility { name: self.name.clone(), fault });
            }
        };
        let (states, shape) = (table.columns.len(), cpd.parent_states());
        let changed = match cpd {
            Cpd::Gaussian(gaussian) => return self.with_regressions(gaussian, table),
            Cpd::NoisyMax(gate) => {
                NoisyMax::new(states, shape, gate.absent(), values).map(Cpd::from)
            }
            _ => Table::new(states, shape, values).map(|table| of_like_kind(cpd, table)),
        };
        changed.map(Definition::Chance).map_err(|fault| match fault {
            TableError::Row { row, fault } if table.keys.is_empty() => {
                Error::Row { label: format!("P({})", self.name), row, fault }
            }
            TableError::Row { row, fault } => {
                let label = format!("P({} | {}", self.name, &table.row_label(row)[1..]);
                Error::Row { label, row, fault }
            }
            fault => self.table_error(fault),
        })
    }

    fn with_regressions(&self, old: &Gaussian, table: &LabelledTable) -> Result<Definition, Error> {
        let (dimension, width) = (old.dimension(), table.columns.len());
        let mut regressions = Vec::new();
        for rows in table.values.chunks(dimension * width) {
            let mut own = Regression { intercept: vec![], weights: vec![], covariance: vec![] };
            for row in rows.chunks(width) {
                own.intercept.push(row[0]);
                own.weights.extend(&row[1..width - dimension]);
                own.covariance.extend(&row[width - dimension..]);
            }
            regressions.push(own);
        }
        Gaussian::new(old.parent_dimensions(), old.parent_states(), regressions)
            .map(|gaussian| Definition::Chance(gaussian.into()))
            .map_err(|fault| Error::Gaussian { variable: self.name.clone(), fault })
    }
}

/// A function stays one as long as each of its rows is certain.
pub(super) fn of_like_kind(old: &Cpd, table: Table) -> Cpd {
    if matches!(old, Cpd::Deterministic(_)) {
        let certain = |row: &[f64]| {
            row.iter()
                .position(|&p| p > 0.0)
                .filter(|&state| row[state] == 1.0 && row[state + 1..].iter().all(|&p| p == 0.0))
        };
        if let Some(outcomes) = table.rows().map(certain).collect::<Option<Vec<_>>>()
            && let Ok(function) =
                Deterministic::new(Discrete::states(&table), table.parent_states(), outcomes)
        {
            return function.into();
        }
    }
    table.into()
}
