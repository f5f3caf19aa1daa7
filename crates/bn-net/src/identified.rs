//! Interventions on a network whose hidden variables were fitted from a graph alone.
//!
//! Many sets of numbers for such a variable fit the data equally well, and EM ends at any one of
//! them. An answer means something only if it is the same for all.

use bn_graph::Confounding;

use crate::{Error, Evidence, Network};

impl Network {
    /// Refuses a question under interventions that the observed variables do not determine. It is
    /// about each of the `targets`, or about all together if `is_joint`.
    pub(crate) fn check_identified(
        &self,
        evidence: &Evidence,
        targets: &[usize],
        is_joint: bool,
    ) -> Result<(), Error> {
        if !self.has_arbitrary_variables() || evidence.is_plain() {
            return Ok(());
        }
        let question = Question::new(self, evidence);
        if question.forced.is_empty() {
            return Ok(());
        }
        for &target in targets {
            self.check_variable(target)?;
        }
        let mut open = targets.to_vec();
        open.retain(|&target| !evidence.is_known(target));
        // Every answer says how probable the findings are.
        question.check(&question.given, &[])?;
        let together = question.check(&open, &question.given);
        if is_joint || together.is_ok() {
            return together;
        }
        // An observed variable makes the clearer message.
        open.sort_by_key(|&target| self.is_arbitrary(target));
        open.iter().try_for_each(|&target| question.check(&[target], &question.given))
    }
}

struct Question<'a> {
    net: &'a Network,
    confounding: Confounding<'a>,
    forced: Vec<usize>,
    given: Vec<usize>,
    /// The variables with a likelihood, whose joint distribution with the targets is needed.
    weighted: Vec<usize>,
    is_affected: Vec<bool>,
}

impl<'a> Question<'a> {
    fn new(net: &'a Network, evidence: &Evidence) -> Self {
        let known = (0..net.len()).filter(|&v| evidence.is_known(v));
        let (forced, given): (Vec<_>, Vec<_>) = known.partition(|&v| evidence.is_intervened(v));
        let weighted = evidence.likelihoods().map(|(variable, _)| variable);
        Self {
            net,
            confounding: Confounding::new(net.dag(), |v| net.is_arbitrary(v)),
            is_affected: net.dag().descendants(&forced),
            weighted: weighted.filter(|&v| !evidence.is_known(v)).collect(),
            forced,
            given,
        }
    }

    /// Checks `P(targets | do(forced), given)`.
    fn check(&self, targets: &[usize], given: &[usize]) -> Result<(), Error> {
        let net = self.net;
        let is_arbitrary = |v: &usize| net.is_arbitrary(*v);
        let mut outcomes = [targets, &self.weighted].concat();
        let asked = [&outcomes, given].concat();
        let Some(&affected) = asked.iter().find(|&&v| self.is_affected[v]) else { return Ok(()) };

        // No data say what a hidden variable's own states mean.
        let is_cause = net.dag().ancestors(&asked);
        let mut hidden = Vec::from_iter(self.forced.iter().copied().filter(|&v| is_cause[v]));
        hidden.extend(given.iter().chain(&self.weighted));
        let is_informed = given.iter().chain(&self.weighted).any(|&v| self.is_affected[v]);
        hidden.extend(targets.iter().filter(|&&v| is_informed || self.is_affected[v]));
        hidden.retain(is_arbitrary);
        if !hidden.is_empty() {
            return Err(self.refusal(&self.forced, affected, &hidden));
        }

        outcomes.retain(|v| !is_arbitrary(v));
        let Some(hedge) = self.confounding.hedge(&self.forced, &outcomes, given) else {
            return Ok(());
        };
        let mut forced = self.forced.clone();
        forced.retain(|v| hedge.outer.contains(v));
        Err(self.refusal(&forced, affected, &self.confounding.common_causes(&hedge.outer)))
    }

    fn refusal(&self, forced: &[usize], affected: usize, hidden: &[usize]) -> Error {
        let names =
            |variables: &[usize]| variables.iter().map(|&v| self.net.name(v).into()).collect();
        Error::Unidentified {
            forced: names(forced),
            affected: self.net.name(affected).into(),
            hidden: names(hidden),
        }
    }
}
