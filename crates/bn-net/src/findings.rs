//! Reading findings by name, and checking them.

use crate::{Error, Evidence, Variables};

impl Variables {
    /// Evidence from `(variable, state)` names. Two different states of one variable are an error.
    pub fn evidence(
        &self,
        findings: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Evidence, Error> {
        let mut evidence = Evidence::new();
        for (variable, state) in findings {
            self.add_finding(&mut evidence, variable.as_ref(), state.as_ref())?;
        }
        Ok(evidence)
    }

    /// Adds one named finding to `evidence`, unless it contradicts one that is already there.
    /// For a continuous variable, `state` is read by [`parse_value`](Self::parse_value).
    ///
    /// The state `a|b` means one of those. The variable `X!` means that `X` is in none of them, as
    /// in `X!=a`. A state or a variable that really has such a name wins.
    pub fn add_finding(
        &self,
        evidence: &mut Evidence,
        variable: &str,
        state: &str,
    ) -> Result<(), Error> {
        let Some(v) = self.names().index_of(variable) else {
            let v = self.variable(variable.strip_suffix('!').map_or(variable, str::trim_end))?;
            return self.add_none_of(evidence, v, &self.parse_states(v, state)?);
        };
        if self.is_discrete(v) && state.contains('|') && self.states(v).index_of(state).is_none() {
            return self.add_one_of(evidence, v, &self.parse_states(v, state)?);
        }
        self.add_observation(evidence, v, state)
    }

    fn add_observation(&self, evidence: &mut Evidence, v: usize, state: &str) -> Result<(), Error> {
        if self.is_continuous(v) {
            return self.add_value(evidence, v, state);
        }
        let index = self.state(v, state)?;
        if let Some(first) = evidence.get(v)
            && first != index
        {
            self.check_finding(v, first)?;
            return Err(Error::ConflictingFindings {
                variable: self.name(v).into(),
                first: self.states(v)[first].into(),
                second: state.into(),
            });
        }
        evidence.observe(v, index);
        Ok(())
    }

    /// Like [`add_finding`](Self::add_finding), but forces the variable into one state.
    pub fn add_intervention(
        &self,
        evidence: &mut Evidence,
        variable: &str,
        state: &str,
    ) -> Result<(), Error> {
        let v = self.variable(variable)?;
        self.add_observation(evidence, v, state)?;
        match evidence.value(v).map(<[f64]>::to_vec) {
            Some(value) => evidence.intervene_value(v, value),
            None => evidence.intervene(v, self.state(v, state)?),
        }
        Ok(())
    }

    /// The state, states or value that `evidence` gives `variable`, as
    /// [`add_finding`](Self::add_finding) takes it.
    pub fn finding(&self, evidence: &Evidence, variable: usize) -> Option<String> {
        let state = evidence.get(variable).map(|state| self.states(variable)[state].to_owned());
        let known = state.or_else(|| evidence.value(variable).map(spelled));
        known.or_else(|| self.alternatives(evidence, variable))
    }

    /// Checks that every variable and state in `evidence` exists in this model, and that its
    /// likelihoods are sound.
    pub fn check(&self, evidence: &Evidence) -> Result<(), Error> {
        evidence.iter().try_for_each(|(variable, state)| self.check_finding(variable, state))?;
        evidence.values().try_for_each(|(variable, value)| self.check_value(variable, value))?;
        evidence
            .likelihoods()
            .try_for_each(|(variable, weights)| self.check_likelihood(variable, weights))
    }

    fn check_likelihood(&self, variable: usize, weights: &[f64]) -> Result<(), Error> {
        self.check_variable(variable)?;
        let states = self.state_counts()[variable];
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let fault = if self.is_continuous(variable) {
            "cannot be given, because the variable is continuous".to_owned()
        } else if weights.len() != states {
            format!("needs {states} weights, one for each state, but has {}", weights.len())
        } else if let Some(weight) =
            weights.iter().find(|weight| !(0.0..=f64::MAX).contains(*weight))
        {
            format!("holds {weight}, but weights must be finite and not negative")
        } else if largest == 0.0 {
            "needs a weight that is not zero".to_owned()
        } else if weights.iter().any(|&weight| weight > 0.0 && weight / largest < 1e-300) {
            "has weights that differ by more than a factor of 1e300".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Likelihood { variable: self.name(variable).into(), fault })
    }

    pub(crate) fn check_finding(&self, variable: usize, index: usize) -> Result<(), Error> {
        self.check_variable(variable)?;
        let count = self.state_counts[variable];
        if self.is_continuous(variable) {
            return Err(Error::Continuous { variable: self.name(variable).into() });
        } else if index >= count {
            let variable = self.name(variable).into();
            return Err(Error::StateOutOfRange { variable, index, count });
        }
        Ok(())
    }

    /// Reads the value of a continuous variable: a number, or several with commas between them.
    pub fn parse_value(&self, variable: usize, text: &str) -> Result<Vec<f64>, Error> {
        self.check_variable(variable)?;
        let value: Result<Vec<f64>, _> = text.split(',').map(|part| part.trim().parse()).collect();
        let sound = value.ok().filter(|value| self.check_value(variable, value).is_ok());
        sound.ok_or_else(|| self.value_error(variable, text.into()))
    }

    fn add_value(&self, evidence: &mut Evidence, v: usize, text: &str) -> Result<(), Error> {
        let value = self.parse_value(v, text)?;
        if let Some(first) = evidence.value(v).filter(|&first| first != value) {
            let variable = self.name(v).into();
            let first = spelled(first);
            return Err(Error::ConflictingFindings { variable, first, second: text.into() });
        }
        evidence.observe_value(v, value);
        Ok(())
    }

    pub(crate) fn check_value(&self, variable: usize, value: &[f64]) -> Result<(), Error> {
        self.check_variable(variable)?;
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

fn spelled(value: &[f64]) -> String {
    Vec::from_iter(value.iter().map(f64::to_string)).join(",")
}
