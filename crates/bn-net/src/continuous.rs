//! Continuous variables, their findings, and the discrete network that is left without them.

use crate::variables::check_variable;
use crate::{Cpd, Error, Evidence, Gaussian, Network};

impl Network {
    /// Whether any variable is continuous.
    #[inline]
    pub fn has_continuous(&self) -> bool {
        self.0.discrete_part.is_some()
    }

    /// The distribution of `variable`, if it is continuous. Such a variable has no states.
    #[inline]
    pub fn gaussian(&self, variable: usize) -> Option<&Gaussian> {
        if let Cpd::Gaussian(gaussian) = self.cpd(variable) { Some(gaussian) } else { None }
    }

    /// How many real components `variable` has: 0 if it is discrete.
    #[inline]
    pub fn dimension(&self, variable: usize) -> usize {
        self.gaussian(variable).map_or(0, Gaussian::dimension)
    }

    /// The network with each continuous variable replaced by an isolated one that has a single
    /// state, so that indices carry over. No discrete variable has a continuous parent, so their
    /// joint distribution is the same.
    #[inline]
    pub fn discrete_part(&self) -> &Self {
        self.0.discrete_part.as_ref().unwrap_or(self)
    }

    pub(crate) fn without_continuous(&self) -> Result<Self, Error> {
        let mut part = Self::builder();
        for v in 0..self.len() {
            let mut states = Vec::from_iter(self.states(v).iter());
            states.resize(states.len().max(1), "any");
            part.declare(self.name(v), &states)?;
        }
        let mut owners = vec![None; self.cpds().len() + 1];
        for v in 0..self.len() {
            let (index, parents) = match self.gaussian(v) {
                Some(_) => (self.cpds().len(), &[][..]),
                None => (self.cpd_index(v), self.parents(v)),
            };
            match owners[index].replace(v) {
                Some(owner) => part.tie(v, parents, owner)?,
                None if index == self.cpds().len() => part.table(v, parents, [1.0])?,
                None => part.cpd(v, parents, self.cpd(v).clone())?,
            }
        }
        part.build()
    }

    /// Reads the value of a continuous variable: a number, or several with commas between them.
    pub fn parse_value(&self, variable: usize, text: &str) -> Result<Vec<f64>, Error> {
        check_variable(self.dag().names(), variable)?;
        let value: Result<Vec<f64>, _> = text.split(',').map(|part| part.trim().parse()).collect();
        let sound = value.ok().filter(|value| self.check_value(variable, value).is_ok());
        sound.ok_or_else(|| self.value_error(variable, text.into()))
    }

    pub(crate) fn add_value(
        &self,
        evidence: &mut Evidence,
        v: usize,
        text: &str,
    ) -> Result<(), Error> {
        let value = self.parse_value(v, text)?;
        if let Some(first) = evidence.value(v).filter(|&first| first != value) {
            let (variable, first) = (self.name(v).into(), spelled(first));
            return Err(Error::ConflictingFindings { variable, first, second: text.into() });
        }
        evidence.observe_value(v, value);
        Ok(())
    }

    pub(crate) fn check_value(&self, variable: usize, value: &[f64]) -> Result<(), Error> {
        check_variable(self.dag().names(), variable)?;
        let fits = !value.is_empty() && value.len() == self.dimension(variable);
        if fits && value.iter().all(|x| x.is_finite()) {
            return Ok(());
        }
        Err(self.value_error(variable, spelled(value)))
    }

    fn value_error(&self, variable: usize, found: String) -> Error {
        let expected = match self.dimension(variable) {
            0 => "one of its states".into(),
            1 => "a finite number, such as 1.5".into(),
            n => format!("{n} finite numbers separated by commas"),
        };
        Error::Value { variable: self.name(variable).into(), expected, found }
    }
}

pub(crate) fn spelled(value: &[f64]) -> String {
    Vec::from_iter(value.iter().map(f64::to_string)).join(",")
}
