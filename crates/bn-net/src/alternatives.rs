//! Findings of the forms "one of these states" and "none of these".
//!
//! Each is a likelihood of ones and zeros, so every engine takes it.

use crate::{Error, Evidence, Variables};

impl Variables {
    /// Adds the finding that `variable` is in one of `states`. If that leaves a single state, it is
    /// an ordinary observation.
    pub fn add_one_of(
        &self,
        evidence: &mut Evidence,
        variable: usize,
        states: &[usize],
    ) -> Result<(), Error> {
        self.restrict(evidence, variable, states, true)
    }

    /// Adds the finding that `variable` is in none of `states`.
    pub fn add_none_of(
        &self,
        evidence: &mut Evidence,
        variable: usize,
        states: &[usize],
    ) -> Result<(), Error> {
        self.restrict(evidence, variable, states, false)
    }

    fn restrict(
        &self,
        evidence: &mut Evidence,
        variable: usize,
        states: &[usize],
        are_allowed: bool,
    ) -> Result<(), Error> {
        self.check_variable(variable)?;
        if self.is_continuous(variable) {
            return Err(Error::Continuous { variable: self.name(variable).into() });
        }
        let mut weights = vec![f64::from(!are_allowed); self.state_counts()[variable]];
        for &state in states {
            self.check_finding(variable, state)?;
            weights[state] = f64::from(are_allowed);
        }
        let mut left = self.possible_states(evidence, variable);
        left.retain(|&state| weights[state] > 0.0);
        match left[..] {
            [] => return Err(Error::NoStateLeft { variable: self.name(variable).into() }),
            _ if evidence.is_known(variable) => {}
            [only] => evidence.observe(variable, only),
            _ => evidence.add_likelihood(variable, weights),
        }
        Ok(())
    }

    /// The states of `variable` that its own findings do not rule out.
    pub fn possible_states(&self, evidence: &Evidence, variable: usize) -> Vec<usize> {
        let mut states = Vec::from_iter(0..self.state_counts()[variable]);
        if let Some(known) = evidence.get(variable) {
            states.retain(|&state| state == known);
        }
        for weights in likelihoods_of(evidence, variable) {
            states.retain(|&state| weights.get(state) != Some(&0.0));
        }
        states
    }

    /// Reads `a|b` as those states. A state that is really named `a|b` wins.
    pub fn parse_states(&self, variable: usize, text: &str) -> Result<Vec<usize>, Error> {
        /// Keeps a long list from taking quadratic time.
        const MOST_BARS_IN_A_NAME: usize = 8;
        let whole = self.state(variable, text);
        if whole.is_ok() || !text.contains('|') {
            return whole.map(|state| vec![state]);
        }
        let pieces = Vec::from_iter(text.split('|'));
        let mut states = Vec::new();
        let mut rest = &pieces[..];
        while !rest.is_empty() {
            let name_of = |count: usize| rest[..count].join("|").trim().to_owned();
            let is_state =
                |&count: &usize| self.states(variable).index_of(&name_of(count)).is_some();
            let count = (1..=rest.len().min(MOST_BARS_IN_A_NAME + 1)).rfind(is_state).unwrap_or(1);
            states.push(self.state(variable, &name_of(count))?);
            rest = &rest[count..];
        }
        Ok(states)
    }

    /// The states that are left, as `a|b`, if `variable` has such findings and no other likelihood.
    pub(crate) fn alternatives(&self, evidence: &Evidence, variable: usize) -> Option<String> {
        let mut likelihoods = likelihoods_of(evidence, variable).peekable();
        likelihoods.peek()?;
        let left = self.possible_states(evidence, variable);
        (likelihoods.all(is_restriction) && !left.is_empty()).then(|| self.joined(variable, &left))
    }

    /// Each thing that is known of `variable`, for people: `X=a`, `do(X=a)`, `X=a|b`, `X!=a` or
    /// `likelihood(X)`.
    pub fn findings(&self, evidence: &Evidence, variable: usize) -> Vec<String> {
        let name = self.name(variable);
        if evidence.is_known(variable) {
            let finding =
                format!("{name}={}", self.finding(evidence, variable).unwrap_or_default());
            let is_forced = evidence.is_intervened(variable);
            return vec![if is_forced { format!("do({finding})") } else { finding }];
        }
        let spell = |weights| self.spell_likelihood(variable, weights);
        likelihoods_of(evidence, variable).map(spell).collect()
    }

    /// One likelihood for people: `X=a|b`, `X!=a` or `likelihood(X)`.
    pub fn spell_likelihood(&self, variable: usize, weights: &[f64]) -> String {
        let name = self.name(variable);
        let (allowed, excluded): (Vec<usize>, Vec<usize>) =
            (0..weights.len()).partition(|&state| weights[state] > 0.0);
        if !is_restriction(weights) || weights.len() != self.state_counts()[variable] {
            format!("likelihood({name})")
        } else if !excluded.is_empty() && excluded.len() < allowed.len() {
            format!("{name}!={}", self.joined(variable, &excluded))
        } else {
            format!("{name}={}", self.joined(variable, &allowed))
        }
    }

    fn joined(&self, variable: usize, states: &[usize]) -> String {
        Vec::from_iter(states.iter().map(|&state| &self.states(variable)[state])).join("|")
    }
}

fn likelihoods_of(evidence: &Evidence, variable: usize) -> impl Iterator<Item = &[f64]> {
    evidence.likelihoods().filter(move |own| own.0 == variable).map(|own| own.1)
}

fn is_restriction(weights: &[f64]) -> bool {
    weights.iter().all(|&weight| weight == 0.0 || weight == 1.0)
}
