//! The labelled tables of a model's nodes.

use bn_net::{
    Copies, DynamicNetwork, Error, InfluenceDiagram, LabelledTable, MarkovNetwork, Model, Network,
    TableKind, Utility,
};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::numbers::NumberFormat;

/// A node's table, and what is said above it.
///
/// It serialises as `name`, `label`, `kind`, `parents`, `tied_to`, `weight`, the names of the `keys`,
/// `columns`, and `rows`, each with the states that are `given` and its `values`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeTable {
    /// That of the node. A factor is called `factor 3 (a, b)`.
    pub name: String,
    /// The author's text for it.
    pub label: Option<String>,
    /// Those of a decision are what it observes.
    pub parents: Vec<String>,
    /// The first variable that shares these numbers, if that is another.
    pub tied_to: Option<String>,
    /// What a utility is multiplied by in the total.
    pub weight: Option<f64>,
    /// The numbers.
    pub table: LabelledTable,
}

/// The result of `bn show`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct TablesReport {
    /// In the order in which they were asked for.
    pub tables: Vec<NodeTable>,
}

/// The tables of the variables or utilities with these `names`, or with none, of all.
///
/// A Markov network's variable has each factor that it is in. A dynamic network's has its first
/// table and its transition, of which `X@0` or `X@1` names one.
pub fn tables(model: impl Into<Model>, names: &[impl AsRef<str>]) -> Result<TablesReport, Error> {
    let names = Vec::from_iter(names.iter().map(AsRef::as_ref));
    let tables = match &model.into() {
        Model::Bayesian(net) => Nodes::new(net, None).named(&names)?,
        Model::Decision(diagram) => Nodes::new(diagram.network(), Some(diagram)).named(&names)?,
        Model::Dynamic(net) => {
            let two = net.two_slices();
            let copies = copies_to_show(net, &names)?;
            Nodes::new(two.network(), Some(two)).named(&copies)?
        }
        Model::Markov(net) => factors(net, &names)?,
    };
    Ok(TablesReport { tables })
}

struct Nodes<'a> {
    net: &'a Network,
    diagram: Option<&'a InfluenceDiagram>,
    /// By distribution: the first variable that has it.
    owners: Vec<usize>,
}

impl<'a> Nodes<'a> {
    fn new(net: &'a Network, diagram: Option<&'a InfluenceDiagram>) -> Self {
        let mut owners = vec![0; net.cpds().len()];
        for variable in (0..net.len()).rev() {
            owners[net.cpd_index(variable)] = variable;
        }
        Self { net, diagram, owners }
    }

    fn named(&self, names: &[&str]) -> Result<Vec<NodeTable>, Error> {
        let utilities = self.diagram.map_or(&[][..], InfluenceDiagram::utilities);
        let mut tables = Vec::new();
        if names.is_empty() {
            for variable in 0..self.net.len() {
                tables.push(self.variable(variable)?);
            }
            tables.extend(utilities.iter().map(|utility| self.utility(utility)));
        }
        for &name in names {
            tables.push(match utilities.iter().find(|utility| utility.name == name) {
                Some(utility) => self.utility(utility),
                None => self.variable(self.net.variable(name)?)?,
            });
        }
        Ok(tables)
    }

    fn variable(&self, variable: usize) -> Result<NodeTable, Error> {
        let net = self.net;
        let observed = self.diagram.and_then(|diagram| diagram.observed(variable));
        let owner = self.owners[net.cpd_index(variable)];
        Ok(NodeTable {
            name: net.name(variable).into(),
            label: net.label(variable).map(Into::into),
            parents: self.names(observed.unwrap_or(net.parents(variable))),
            tied_to: (owner != variable).then(|| net.name(owner).into()),
            weight: None,
            table: match observed {
                Some(_) => net.labelled_decision(variable),
                None => net.labelled_table(variable)?,
            },
        })
    }

    fn utility(&self, utility: &Utility) -> NodeTable {
        NodeTable {
            name: utility.name.clone(),
            label: utility.label.clone(),
            parents: self.names(&utility.parents),
            tied_to: None,
            weight: Some(utility.weight),
            table: self.net.labelled_utility(utility),
        }
    }

    fn names(&self, variables: &[usize]) -> Vec<String> {
        variables.iter().map(|&variable| self.net.name(variable).into()).collect()
    }
}

/// The names in the two slices that `names` stand for. A copy that only repeats is left out.
fn copies_to_show<'a>(net: &'a DynamicNetwork, names: &[&'a str]) -> Result<Vec<&'a str>, Error> {
    let two = net.two_slices();
    let of_variable = |variable: usize| match net.copies(variable) {
        Copies::Plate { first: Some(first), later } if net.has_transition(variable) => {
            vec![two.name(first), two.name(later)]
        }
        Copies::Plate { first: Some(first), .. } => vec![two.name(first)],
        copies => vec![two.name(copies.later())],
    };
    let of_utility = |utility: usize| {
        let copies = match net.utilities()[utility] {
            Copies::Plate { first: Some(first), later } => vec![first, later],
            copies => vec![copies.later()],
        };
        copies.into_iter().map(|copy| &two.utilities()[copy].name[..])
    };
    let utilities = 0..net.utilities().len();
    let mut copies = Vec::new();
    if names.is_empty() {
        copies.extend((0..net.len()).flat_map(of_variable));
        copies.extend(utilities.clone().flat_map(of_utility));
    }
    for &name in names {
        let is_copy = two.names().index_of(name).is_some()
            || two.utilities().iter().any(|utility| utility.name == name);
        if is_copy {
            copies.push(name);
        } else if let Some(utility) = utilities.clone().find(|&u| net.utility_name(u) == name) {
            copies.extend(of_utility(utility));
        } else {
            copies.extend(of_variable(net.variable(name)?));
        }
    }
    Ok(copies)
}

fn factors(net: &MarkovNetwork, names: &[&str]) -> Result<Vec<NodeTable>, Error> {
    let mut is_asked = vec![names.is_empty(); net.len()];
    for name in names {
        is_asked[net.variable(name)?] = true;
    }
    let mut tables = Vec::new();
    for (index, factor) in net.factors().iter().enumerate() {
        let scope = Vec::from_iter(factor.scope().map(|(variable, _)| variable));
        if names.is_empty() || scope.iter().any(|&variable| is_asked[variable]) {
            tables.push(NodeTable {
                name: net.factor_label(index, &scope),
                label: None,
                parents: Vec::new(),
                tied_to: None,
                weight: None,
                table: net.labelled_factor(factor),
            });
        }
    }
    Ok(tables)
}

impl NodeTable {
    /// What the table is, as in `P(Flow | Beans, Grind)`.
    pub fn heading(&self) -> String {
        let (name, parents) = (&self.name, self.parents.join(", "));
        let given = if parents.is_empty() { String::new() } else { format!(" | {parents}") };
        let mut heading = match self.table.kind {
            TableKind::Factor => name.clone(),
            TableKind::Utility => format!("Utility {name}"),
            TableKind::Decision if parents.is_empty() => format!("Decision {name}"),
            TableKind::Decision => format!("Decision {name}, knowing {parents}"),
            TableKind::Table => format!("P({name}{given})"),
            TableKind::NoisyMax => format!("P({name}{given}), noisy-MAX: each cause alone"),
            kind => format!("P({name}{given}), {}", kind.name()),
        };
        if let Some(weight) = self.weight.filter(|&weight| weight != 1.0) {
            heading += &format!(", with weight {weight}");
        }
        if let Some(original) = &self.tied_to {
            heading += &format!(", tied to {original}");
        }
        heading
    }

    /// The format of each column. Probabilities share one.
    pub fn formats(&self) -> Vec<NumberFormat> {
        let LabelledTable { kind, columns, values, .. } = &self.table;
        if *kind != TableKind::Gaussian {
            return vec![NumberFormat::of(values.iter().copied()); columns.len()];
        }
        let of_column = |at: usize| NumberFormat::of(self.table.rows().map(|row| row[at]));
        (0..columns.len()).map(of_column).collect()
    }
}

impl Serialize for NodeTable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(9))?;
        map.serialize_entry("name", &self.name)?;
        map.serialize_entry("label", &self.label)?;
        map.serialize_entry("kind", self.table.kind.name())?;
        map.serialize_entry("parents", &self.parents)?;
        map.serialize_entry("tied_to", &self.tied_to)?;
        map.serialize_entry("weight", &self.weight)?;
        map.serialize_entry("keys", &Vec::from_iter(self.table.keys.iter().map(|key| &key.name)))?;
        map.serialize_entry("columns", &self.table.columns)?;
        map.serialize_entry("rows", &Rows(&self.table))?;
        map.end()
    }
}

/// Serialises a row at a time, since the labels of a large table take far more room than it does.
struct Rows<'a>(&'a LabelledTable);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Row<'a> {
            given: Vec<&'a str>,
            values: &'a [f64],
        }
        let rows = self.0.rows().enumerate();
        serializer.collect_seq(rows.map(|(row, values)| Row { given: self.0.given(row), values }))
    }
}
