//! Giving each variable of a Bayesian network its parents and its distribution.

use bn_cpd::{Absent, Cpd, Gaussian, GaussianError, Table, TableError};
use bn_graph::Dag;
use smallvec::SmallVec;

use crate::diagram::Choices;
use crate::labelled::wrong_size;
use crate::network::Parts;
use crate::origin::Origin;
use crate::variables::Kind;
use crate::{Builder, Error, Network, Variables};

type Shape = SmallVec<[usize; 8]>;

/// The part of a [`Builder`] that is particular to Bayesian networks.
#[derive(Clone, Debug, Default)]
pub struct Families {
    edges: Vec<(usize, usize)>,
    cpds: Vec<Cpd>,
    /// By variable, as far as the last one that is defined.
    cpd_of: Vec<Option<usize>>,
    pub(crate) origin: Origin,
    pub(crate) choices: Choices,
}

/// A custom distribution with more entries than this is taken on trust.
const CHECKED_ENTRIES: f64 = 1e6;

impl Default for Builder {
    fn default() -> Self {
        Self::new(Variables::default(), Families::default())
    }
}

impl Network {
    /// A builder that has this network's variables and all that is noted about them, such as labels,
    /// intervals and guesses, but no edges or distributions.
    pub fn to_declarations(&self) -> Builder {
        let parts = Families { origin: self.0.origin.clone(), ..Families::default() };
        Builder::new(self.0.variables.clone(), parts)
    }
}

impl Builder {
    /// Adds a variable and its table, and returns its index.
    ///
    /// This is [`declare`](Self::declare) followed by [`table`](Self::table).
    pub fn node(
        &mut self,
        name: &str,
        states: &[impl AsRef<str>],
        parents: &[usize],
        probabilities: impl Into<Vec<f64>>,
    ) -> Result<usize, Error> {
        let variable = self.declare(name, states)?;
        self.table(variable, parents, probabilities)?;
        Ok(variable)
    }

    /// Adds a continuous variable with `dimension` components, whose [`Gaussian`] will follow
    /// through [`cpd`](Self::cpd) or [`tie`](Self::tie), and returns its index.
    pub fn declare_continuous(&mut self, name: &str, dimension: usize) -> Result<usize, Error> {
        if dimension == 0 {
            return Err(Error::Gaussian { variable: name.into(), fault: GaussianError::Empty });
        }
        self.check_new(name)?;
        let variable = self.add(name, Kind::Real { dimension }, 0);
        self.variables.continuous.push(variable);
        Ok(variable)
    }

    /// Adds a scalar linear-Gaussian variable, and returns its index. `parents` pairs each parent,
    /// a continuous scalar, with its weight.
    pub fn gaussian(
        &mut self,
        name: &str,
        intercept: f64,
        parents: &[(usize, f64)],
        variance: f64,
    ) -> Result<usize, Error> {
        let (parents, weights): (Vec<_>, Vec<_>) = parents.iter().copied().unzip();
        let gaussian = Gaussian::scalar(intercept, &weights, variance)
            .map_err(|fault| Error::Gaussian { variable: name.into(), fault })?;
        let variable = self.declare_continuous(name, 1)?;
        self.cpd(variable, &parents, gaussian)?;
        Ok(variable)
    }

    /// Gives `variable` its parents and a table, laid out and rescaled as in [`Table::new`].
    pub fn table(
        &mut self,
        variable: usize,
        parents: &[usize],
        probabilities: impl Into<Vec<f64>>,
    ) -> Result<(), Error> {
        self.tabulate(variable, parents, probabilities.into(), Table::new)
    }

    /// Like [`table`](Self::table), but each row is divided by its sum, whatever that is.
    pub fn weights(
        &mut self,
        variable: usize,
        parents: &[usize],
        weights: impl Into<Vec<f64>>,
    ) -> Result<(), Error> {
        self.tabulate(variable, parents, weights.into(), Table::from_weights)
    }

    /// Gives `variable` its parents and a distribution of any kind.
    pub fn cpd(
        &mut self,
        variable: usize,
        parents: &[usize],
        cpd: impl Into<Cpd>,
    ) -> Result<(), Error> {
        let cpd = self.fitted(variable, parents, cpd.into())?;
        self.attach(variable, parents, self.parts.cpds.len());
        self.parts.cpds.push(cpd);
        Ok(())
    }

    /// `cpd`, checked against the family and oriented by the names of its states.
    pub(crate) fn fitted(
        &self,
        variable: usize,
        parents: &[usize],
        mut cpd: Cpd,
    ) -> Result<Cpd, Error> {
        self.check_fit(variable, parents, &cpd)?;
        if let Cpd::NoisyMax(gate) = &mut cpd {
            let absent = |v: usize| Absent::of(self.states(v).iter()).unwrap_or(Absent::First);
            gate.orient(absent(variable), parents.iter().map(|&parent| absent(parent)))
                .map_err(|fault| self.table_error(variable, parents, fault))?;
        }
        // The other kinds checked themselves when they were made.
        if matches!(cpd, Cpd::Custom(_)) && cpd.table_entries() <= CHECKED_ENTRIES {
            cpd.to_table().map_err(|fault| self.table_error(variable, parents, fault))?;
        }
        Ok(cpd)
    }

    /// Gives `variable` its own parents, and the very distribution that `original` already has.
    pub fn tie(
        &mut self,
        variable: usize,
        parents: &[usize],
        original: usize,
    ) -> Result<(), Error> {
        self.check_variable(original)?;
        let index = self.defined(original)?;
        self.check_fit(variable, parents, &self.parts.cpds[index])?;
        self.attach(variable, parents, index);
        Ok(())
    }

    /// Finishes the network, unless a variable lacks a distribution or the edges form a cycle.
    pub fn build(self) -> Result<Network, Error> {
        self.parts.choices.check_empty(&self)?;
        let cpd_of = (0..self.len()).map(|v| self.defined(v)).collect::<Result<_, _>>()?;
        let Self { variables, parts: Families { edges, cpds, origin, .. }, .. } = self;
        let dag = Dag::sharing(variables.names.clone(), &edges)?;
        origin.check(&dag)?;
        let discrete_part = Default::default();
        Ok(Network(Parts { variables, dag, cpds, cpd_of, origin, discrete_part }.into()))
    }

    /// The place of the distribution that `variable` has been given.
    fn defined(&self, variable: usize) -> Result<usize, Error> {
        let missing = || Error::MissingCpd { variable: self.name(variable).into() };
        self.cpd_index(variable).ok_or_else(missing)
    }

    fn cpd_index(&self, variable: usize) -> Option<usize> {
        self.parts.cpd_of.get(variable).copied().flatten()
    }

    /// Describes a row of a table for a message, as `P(child | parent=state, ...)`.
    ///
    /// # Panics
    /// If an index is not that of a variable.
    pub fn row_label(&self, variable: usize, parents: &[usize], mut row: usize) -> String {
        let mut conditions = Vec::new();
        for &parent in parents.iter().rev().filter(|&&parent| self.is_discrete(parent)) {
            let states = self.states(parent);
            conditions.push(format!("{}={}", self.name(parent), &states[row % states.len()]));
            row /= states.len();
        }
        conditions.reverse();
        let bar = if parents.is_empty() { "" } else { " | " };
        format!("P({}{bar}{})", self.name(variable), conditions.join(", "))
    }

    fn tabulate(
        &mut self,
        variable: usize,
        parents: &[usize],
        values: Vec<f64>,
        make: impl Fn(usize, &[usize], Vec<f64>) -> Result<Table, TableError>,
    ) -> Result<(), Error> {
        let shape = self.parent_states(variable, parents)?;
        if self.is_continuous(variable) {
            return Err(Error::Continuous { variable: self.name(variable).into() });
        }
        let table = make(self.state_counts()[variable], &shape, values)
            .map_err(|fault| self.table_error(variable, parents, fault))?;
        self.attach(variable, parents, self.parts.cpds.len());
        self.parts.cpds.push(table.into());
        Ok(())
    }

    fn table_error(&self, variable: usize, parents: &[usize], fault: TableError) -> Error {
        match fault {
            TableError::Row { row, fault } => {
                Error::Row { label: self.row_label(variable, parents, row), row, fault }
            }
            TableError::Length { expected, found } if !parents.is_empty() => {
                let width = self.state_counts()[variable];
                let label = |row| self.row_label(variable, parents, row);
                let fault = wrong_size(expected / width, width, found, label);
                Error::Rows { variable: self.name(variable).into(), fault }
            }
            fault => Error::Table { variable: self.name(variable).into(), fault },
        }
    }

    /// The parents' state counts, if `variable` is still undefined and the parents can be its own.
    fn parent_states(&self, variable: usize, parents: &[usize]) -> Result<Shape, Error> {
        self.check_variable(variable)?;
        self.check_distinct_parents(self.name(variable), parents)?;
        let name = |v: usize| self.name(v).to_owned();
        if self.cpd_index(variable).is_some() {
            return Err(Error::RepeatedCpd { variable: name(variable) });
        }
        if self.is_discrete(variable)
            && let Some(&parent) = parents.iter().find(|&&parent| self.is_continuous(parent))
        {
            return Err(Error::ContinuousParent { variable: name(variable), parent: name(parent) });
        }
        let discrete = parents.iter().filter(|&&parent| self.is_discrete(parent));
        Ok(discrete.map(|&parent| self.state_counts()[parent]).collect())
    }

    pub(crate) fn check_distinct_parents(
        &self,
        name: &str,
        parents: &[usize],
    ) -> Result<(), Error> {
        parents.iter().try_for_each(|&parent| self.check_variable(parent))?;
        let mut sorted = Shape::from_slice(parents);
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::RepeatedParent {
                variable: name.into(),
                parent: self.name(pair[0]).into(),
            }),
            None => Ok(()),
        }
    }

    fn check_fit(&self, variable: usize, parents: &[usize], cpd: &Cpd) -> Result<(), Error> {
        let shape = self.parent_states(variable, parents)?;
        let variable_name = || self.name(variable).to_owned();
        if let Some(cpd) = cpd.discrete()
            && self.is_discrete(variable)
        {
            let states = self.state_counts()[variable];
            if cpd.states() == states && cpd.parent_states() == &shape[..] {
                return Ok(());
            }
            return Err(Error::Shape {
                variable: variable_name(),
                expected: [&shape[..], &[states]].concat(),
                found: [cpd.parent_states(), &[cpd.states()]].concat(),
            });
        }
        let continuous = parents.iter().filter(|&&parent| self.is_continuous(parent));
        let parent_dimensions: Shape = continuous.map(|&parent| self.dimension(parent)).collect();
        let expected = self.is_continuous(variable).then(|| GaussianShape {
            dimension: self.dimension(variable),
            parent_dimensions: &parent_dimensions,
            parent_states: &shape,
        });
        let found = GaussianShape::of(cpd);
        if expected == found {
            return Ok(());
        }
        let [expected, found] = [expected, found].map(GaussianShape::describe);
        Err(Error::Kind { variable: variable_name(), expected, found })
    }

    fn attach(&mut self, variable: usize, parents: &[usize], cpd: usize) {
        self.parts.cpd_of.resize(self.variables.len(), None);
        self.parts.cpd_of[variable] = Some(cpd);
        self.parts.edges.extend(parents.iter().map(|&parent| (parent, variable)));
    }
}

#[derive(PartialEq)]
struct GaussianShape<'a> {
    dimension: usize,
    parent_dimensions: &'a [usize],
    parent_states: &'a [usize],
}

impl<'a> GaussianShape<'a> {
    fn of(cpd: &'a Cpd) -> Option<Self> {
        let Cpd::Gaussian(gaussian) = cpd else { return None };
        Some(Self {
            dimension: gaussian.dimension(),
            parent_dimensions: gaussian.parent_dimensions(),
            parent_states: gaussian.parent_states(),
        })
    }

    fn describe(shape: Option<Self>) -> String {
        let Some(Self { dimension, parent_dimensions, parent_states }) = shape else {
            return "discrete states".to_owned();
        };
        format!(
            "dimension {dimension}, continuous parents of dimensions {parent_dimensions:?} and discrete parents with {parent_states:?} states"
        )
    }
}
