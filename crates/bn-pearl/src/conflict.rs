//! Which findings are to blame when the evidence is impossible.

use crate::query::answer;
use crate::request::{Request, Role};
use crate::{Engine, Error};

/// Narrows impossible findings to a minimal set, by Junker's QuickXplain: about k·log(n) queries
/// for k culprits among n findings.
pub(crate) fn explain(mut request: Request<'_>, engine: Engine) -> Error {
    let net = request.net;
    let roles = std::mem::replace(&mut request.roles, vec![Role::Hidden; net.len()]);
    request.targets.clear();
    let suspects: Vec<usize> = (0..net.len()).filter(|&v| roles[v] != Role::Hidden).collect();
    let mut variables = Search { request, engine, roles: &roles }.culprits(&suspects, false);
    variables.sort_unstable();
    let describe = |&variable: &usize| match roles[variable] {
        Role::Observed(state) => {
            format!("{}={}", net.name(variable), &net.states(variable)[state as usize])
        }
        _ => net.name(variable).to_owned(),
    };
    Error::Impossible { findings: variables.iter().map(describe).collect(), variables }
}

struct Search<'a> {
    /// Holds the findings that are assumed at the moment.
    request: Request<'a>,
    engine: Engine,
    roles: &'a [Role],
}

impl Search<'_> {
    /// A minimal part of `suspects` that is impossible together with what is assumed, as all of it is.
    fn culprits(&mut self, suspects: &[usize], assumed_more: bool) -> Vec<usize> {
        // A query that has grown too large to answer clears nobody.
        if assumed_more && matches!(answer(&self.request, self.engine), Ok(None)) {
            return Vec::new();
        } else if suspects.len() <= 1 {
            return suspects.to_vec();
        }
        let (first, second) = suspects.split_at(suspects.len() / 2);
        let mut found = self.assuming(first, second);
        found.extend(self.assuming(&found, first));
        found
    }

    fn assuming(&mut self, assumed: &[usize], suspects: &[usize]) -> Vec<usize> {
        assumed.iter().for_each(|&v| self.request.roles[v] = self.roles[v]);
        let found = self.culprits(suspects, !assumed.is_empty());
        assumed.iter().for_each(|&v| self.request.roles[v] = Role::Hidden);
        found
    }
}
