//! A node's numbers, with a name for each row and each column.

use bn_cpd::{Cpd, Factor, Gaussian, NoisyMax};
use bn_graph::Names;

use crate::{Domain, Error, Network, Utility, Variables};

/// The numbers of a node as people read them, and as an [`Editor`](crate::Editor) takes them.
///
/// | Kind | Keys | Columns |
/// |---|---|---|
/// | Table, deterministic, custom | The parents | The states |
/// | Noisy-MAX | `cause`: each `PARENT=STATE`, and `leak` | The states |
/// | Gaussian | The discrete parents, and a vector's `component` | `intercept`, each `weight(PARENT)`, and `variance` or each `covariance(COMPONENT)` |
/// | Utility | The parents | `utility` |
/// | Factor | Its variables | `weight` |
/// | Decision | None, and it has no row | The options |
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelledTable {
    /// What the numbers are.
    pub kind: TableKind,
    /// There is a row for each combination of these keys' states, the last changing fastest.
    pub keys: Vec<Key>,
    /// The headings of the numbers.
    pub columns: Vec<String>,
    /// The rows, back to back.
    pub values: Vec<f64>,
}

/// One part of a row's label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Key {
    /// Usually that of a parent.
    pub name: String,
    /// What it can be.
    pub states: Names,
}

/// What a [`LabelledTable`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`LabelledTable` describes each")]
pub enum TableKind {
    Table,
    Deterministic,
    Custom,
    NoisyMax,
    Gaussian,
    Utility,
    Factor,
    Decision,
}

impl TableKind {
    /// Its name in reports, such as `noisy-max`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Deterministic => "deterministic",
            Self::Custom => "custom",
            Self::NoisyMax => "noisy-max",
            Self::Gaussian => "gaussian",
            Self::Utility => "utility",
            Self::Factor => "factor",
            Self::Decision => "decision",
        }
    }
}

/// A variable, whether of a model or of an editor.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) name: &'a str,
    pub(crate) domain: Domain<'a>,
}

impl Member<'_> {
    fn key(&self) -> Option<Key> {
        let Domain::Discrete(states) = self.domain else { return None };
        Some(Key { name: self.name.into(), states: states.clone() })
    }

    fn states(&self) -> Vec<String> {
        self.key().map_or_else(Vec::new, |key| key.states.iter().map(Into::into).collect())
    }

    fn components(&self) -> Vec<String> {
        match self.domain {
            Domain::Discrete(_) => Vec::new(),
            Domain::Real { dimension: 1 } => vec![self.name.into()],
            Domain::Real { dimension } => {
                (1..=dimension).map(|at| format!("{}[{at}]", self.name)).collect()
            }
        }
    }
}

impl LabelledTable {
    pub(crate) const CAUSE: &str = "cause";

    /// Each row's numbers.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns.len())
    }

    /// The state of each key in a row.
    pub fn given(&self, mut row: usize) -> Vec<&str> {
        let mut states = Vec::new();
        for key in self.keys.iter().rev() {
            states.push(&key.states[row % key.states.len()]);
            row /= key.states.len();
        }
        states.reverse();
        states
    }

    /// A row for a message, as `(Rain=yes, Wind=no)`.
    pub(crate) fn row_label(&self, row: usize) -> String {
        let pairs = self.keys.iter().zip(self.given(row));
        let pairs = Vec::from_iter(pairs.map(|(key, state)| format!("{}={state}", key.name)));
        format!("({})", pairs.join(", "))
    }

    pub(crate) fn of_cpd(
        own: Member<'_>,
        parents: &[Member<'_>],
        cpd: &Cpd,
    ) -> Result<Self, Error> {
        let kind = match cpd {
            Cpd::NoisyMax(gate) => return Self::of_gate(own, parents, gate),
            Cpd::Gaussian(gaussian) => return Ok(Self::of_gaussian(own, parents, gaussian)),
            Cpd::Table(_) => TableKind::Table,
            Cpd::Deterministic(_) => TableKind::Deterministic,
            _ => TableKind::Custom,
        };
        let table =
            cpd.to_table().map_err(|fault| Error::Table { variable: own.name.into(), fault })?;
        Ok(Self { kind, keys: keys(parents), columns: own.states(), values: table.values().into() })
    }

    fn of_gate(own: Member<'_>, parents: &[Member<'_>], gate: &NoisyMax) -> Result<Self, Error> {
        let mut causes = Names::new();
        for parent in parents {
            for state in parent.states() {
                let cause = format!("{}={state}", parent.name);
                if causes.index_of(&cause).is_some() {
                    return Err(Error::RepeatedParent { variable: own.name.into(), parent: cause });
                }
                causes.intern(&cause);
            }
        }
        causes.intern("leak");
        Ok(Self {
            kind: TableKind::NoisyMax,
            keys: vec![Key { name: Self::CAUSE.into(), states: causes }],
            columns: own.states(),
            values: gate.effects().into(),
        })
    }

    fn of_gaussian(own: Member<'_>, parents: &[Member<'_>], gaussian: &Gaussian) -> Self {
        let dimension = gaussian.dimension();
        let inputs = Vec::from_iter(parents.iter().flat_map(Member::components));
        let mut keys = keys(parents);
        let mut columns = vec!["intercept".to_owned()];
        columns.extend(inputs.iter().map(|input| format!("weight({input})")));
        if dimension == 1 {
            columns.push("variance".into());
        } else {
            let components = own.components();
            columns.extend(components.iter().map(|other| format!("covariance({other})")));
            keys.push(Key { name: "component".into(), states: components.into_iter().collect() });
        }
        let mut values = Vec::new();
        for regression in gaussian.regressions() {
            for component in 0..dimension {
                values.push(regression.intercept[component]);
                values.extend(&regression.weights[component * inputs.len()..][..inputs.len()]);
                values.extend(&regression.covariance[component * dimension..][..dimension]);
            }
        }
        Self { kind: TableKind::Gaussian, keys, columns, values }
    }

    pub(crate) fn of_utility(parents: &[Member<'_>], values: &[f64]) -> Self {
        let columns = vec!["utility".into()];
        Self { kind: TableKind::Utility, keys: keys(parents), columns, values: values.into() }
    }

    pub(crate) fn of_decision(own: Member<'_>) -> Self {
        let columns = own.states();
        Self { kind: TableKind::Decision, keys: Vec::new(), columns, values: Vec::new() }
    }
}

fn keys(members: &[Member<'_>]) -> Vec<Key> {
    members.iter().filter_map(Member::key).collect()
}

impl Network {
    /// The numbers of `variable`, with labels. It fails only for a custom distribution that is too
    /// large to list.
    pub fn labelled_table(&self, variable: usize) -> Result<LabelledTable, Error> {
        self.check_variable(variable)?;
        let parents = self.members(self.parents(variable));
        LabelledTable::of_cpd(self.member(variable), &parents, self.cpd(variable))
    }
}

impl Variables {
    /// The values of one of this model's utilities, with labels. Its weight is left out.
    pub fn labelled_utility(&self, utility: &Utility) -> LabelledTable {
        LabelledTable::of_utility(&self.members(&utility.parents), &utility.values)
    }

    /// The options of one of this model's decisions, as a table without rows.
    pub fn labelled_decision(&self, variable: usize) -> LabelledTable {
        LabelledTable::of_decision(self.member(variable))
    }

    /// The weights of one of this model's factors, with labels.
    pub fn labelled_factor(&self, factor: &Factor) -> LabelledTable {
        let scope = Vec::from_iter(factor.scope().map(|(variable, _)| variable));
        LabelledTable {
            kind: TableKind::Factor,
            keys: keys(&self.members(&scope)),
            columns: vec!["weight".into()],
            values: factor.values().into(),
        }
    }

    /// `X` for a scalar, and `X[1]`, `X[2]` and so on for a vector. A discrete variable has none.
    pub fn component_names(&self, variable: usize) -> std::vec::IntoIter<String> {
        self.member(variable).components().into_iter()
    }

    fn member(&self, variable: usize) -> Member<'_> {
        Member { name: self.name(variable), domain: self.domain(variable) }
    }

    fn members(&self, variables: &[usize]) -> Vec<Member<'_>> {
        variables.iter().map(|&variable| self.member(variable)).collect()
    }
}

/// What is wrong with `found` numbers for so many `rows` of this `width`. It names the rows that
/// they do not reach.
pub(crate) fn wrong_size(
    rows: usize,
    width: usize,
    found: usize,
    label: impl Fn(usize) -> String,
) -> String {
    let sizes = match rows {
        1 => return format!("expected {width} numbers, found {found}"),
        _ => format!("expected {} numbers in {rows} rows, found {found}", rows * width),
    };
    match found / width {
        first if first < rows => format!("{sizes}; {}", missing_rows(first..rows, label)),
        _ => sizes,
    }
}

/// Names the first of some rows that were not given.
pub(crate) fn missing_rows(
    rows: impl ExactSizeIterator<Item = usize>,
    label: impl Fn(usize) -> String,
) -> String {
    const NAMED: usize = 6;
    let count = rows.len();
    let mut list = Vec::from_iter(rows.take(NAMED).map(label)).join(", ");
    if count > NAMED {
        list += &format!(" and {} more", count - NAMED);
    }
    if count == 1 {
        format!("the row {list} is missing")
    } else {
        format!("the rows {list} are missing")
    }
}
