//! Matching a header to a network's variables.

use std::collections::HashMap;

use bn_data::composed;
use bn_net::Variables;

use super::Error;
use crate::report::some_names;

/// What is done with a column of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It holds findings for this variable.
    Evidence(usize),
    /// It holds this target's true states, which are scored and copied to the output.
    Truth(usize),
    /// It is named `do(X)`, and holds the states or values into which this variable is forced.
    Forced(usize),
    /// It names no variable, and is copied to the output.
    Other,
}

impl Role {
    /// The variable that the column names.
    pub fn variable(self) -> Option<usize> {
        match self {
            Self::Evidence(variable) | Self::Truth(variable) | Self::Forced(variable) => {
                Some(variable)
            }
            Self::Other => None,
        }
    }

    /// Whether the column is copied to the output.
    pub fn is_kept(self) -> bool {
        !matches!(self, Self::Evidence(_) | Self::Forced(_))
    }
}

/// The role of each column of a table of observations.
pub(crate) fn roles(
    net: &Variables,
    header: &[String],
    targets: &[usize],
) -> Result<Vec<Role>, Error> {
    refuse_unrelated(net, header, matched(net, header, targets)?)
}

/// The same for a table that may have columns of interventions. A variable named `do(X)` wins.
pub(super) fn scenario_roles(
    net: &Variables,
    header: &[String],
    targets: &[usize],
) -> Result<Vec<Role>, Error> {
    let mut roles = matched(net, header, targets)?;
    let mut columns = Vec::new();
    let mut names = Vec::new();
    for (column, heading) in header.iter().enumerate() {
        if let (Role::Other, Some(name)) = (roles[column], crate::text::argument("do", heading)) {
            columns.push(column);
            names.push(name.to_owned());
        }
    }
    for ((column, name), role) in columns.into_iter().zip(&names).zip(matched(net, &names, &[])?) {
        let unknown = |cause: bn_net::Error| Error::Column {
            column: header[column].clone(),
            cause: cause.into(),
        };
        let variable = role.variable().map_or_else(|| net.variable(name).map_err(unknown), Ok)?;
        roles[column] = Role::Forced(variable);
    }
    refuse_unrelated(net, header, roles)
}

fn refuse_unrelated(
    net: &Variables,
    header: &[String],
    roles: Vec<Role>,
) -> Result<Vec<Role>, Error> {
    if roles.iter().all(|&role| role == Role::Other) {
        let variables = net.names().iter().map(Into::into).collect();
        return Err(Error::NoVariable { columns: header.to_vec(), variables });
    }
    Ok(roles)
}

/// Exact names match first. The rest match if they differ only in letter case, outer spaces or
/// the encoding of accents.
fn matched(net: &Variables, header: &[String], targets: &[usize]) -> Result<Vec<Role>, Error> {
    if header.is_empty() {
        return Ok(Vec::new());
    }
    let names = net.names();
    let exact: Vec<_> = header.iter().map(|name| names.index_of(name)).collect();
    let mut is_free = vec![true; net.len()];
    exact.iter().flatten().for_each(|&variable| is_free[variable] = false);
    let loosen = |name: &str| composed(name.trim()).to_lowercase();
    let mut free: HashMap<String, Vec<usize>> = HashMap::new();
    for variable in (0..net.len()).filter(|&variable| is_free[variable]) {
        free.entry(loosen(net.name(variable))).or_default().push(variable);
    }
    let mut role_of: Vec<_> = (0..net.len()).map(Role::Evidence).collect();
    targets.iter().for_each(|&target| role_of[target] = Role::Truth(target));

    let mut column_of = vec![None; net.len()];
    let mut roles = Vec::new();
    for (name, exact) in header.iter().zip(exact) {
        let variable = match (exact, free.get(&loosen(name)).map(Vec::as_slice)) {
            (Some(variable), _) | (None, Some(&[variable])) => variable,
            (None, Some(&[a, b, ..])) => {
                let variables = [a, b].map(|variable| net.name(variable).to_owned());
                return Err(Error::AmbiguousColumn { column: name.clone(), variables });
            }
            _ => {
                roles.push(Role::Other);
                continue;
            }
        };
        if let Some(first) = column_of[variable].replace(name) {
            let (variable, columns) = (net.name(variable).into(), [first.clone(), name.clone()]);
            return Err(Error::RepeatedVariable { variable, columns });
        }
        roles.push(role_of[variable]);
    }
    Ok(roles)
}

/// Notes on the columns that name no variable: a list of them, and the variable that each may be a misspelling of.
pub fn unused_column_notes(net: &Variables, header: &[String], roles: &[Role]) -> Vec<String> {
    unused_column_notes_but(net, header, roles, None)
}

/// [`unused_column_notes`] for a table of steps, whose column of sequences has a use.
pub fn unused_column_notes_but(
    net: &Variables,
    header: &[String],
    roles: &[Role],
    sequence: Option<&str>,
) -> Vec<String> {
    UnusedColumns::find(net, header, roles, sequence).notes("Not variables, only copied")
}

/// The columns that name no variable, and the variables that have no column.
pub(crate) struct UnusedColumns<'a> {
    columns: Vec<&'a String>,
    lacking: Vec<&'a str>,
}

impl<'a> UnusedColumns<'a> {
    /// The column `in_use` has some other use.
    pub(crate) fn find(
        net: &'a Variables,
        header: &'a [String],
        roles: &[Role],
        in_use: Option<&str>,
    ) -> Self {
        let mut has_column = vec![false; net.len()];
        let mut columns = Vec::new();
        for (name, role) in header.iter().zip(roles) {
            match role.variable() {
                Some(variable) => has_column[variable] = true,
                None if in_use == Some(name) => {}
                None => columns.push(name),
            }
        }
        let lacking = (0..net.len()).filter(|&v| !has_column[v]).map(|v| net.name(v)).collect();
        Self { columns, lacking }
    }

    /// Their list after a `title`, and the likely misspellings.
    pub(crate) fn notes(&self, title: &str) -> Vec<String> {
        /// Keeps the search for misspellings under a second, however wide the table.
        const MAX_COMPARISONS: usize = 1_000_000;

        if self.columns.is_empty() {
            return Vec::new();
        }
        let mut notes = vec![format!("{title}: {}", some_names(&self.columns))];
        for column in self.columns.iter().take(MAX_COMPARISONS / self.lacking.len().max(1)) {
            if let Some(variable) = misspelt(column, &self.lacking) {
                notes
                    .push(format!("The column `{column}` is not used; did you mean `{variable}`?"));
            }
        }
        notes
    }
}

/// The variable that `column` most resembles, if it is close enough to be a slip.
fn misspelt<'a>(column: &str, variables: &[&'a str]) -> Option<&'a str> {
    /// Jaro-Winkler similarity. One slip in four letters scores about this, and unrelated words far less.
    const CLOSE: f64 = 0.8;
    /// The comparison takes quadratic time, so only the start of a long name counts.
    const COMPARED: usize = 64;

    let start = |name: &str| name[..name.floor_char_boundary(COMPARED)].to_lowercase();
    let column = start(column);
    let scored = variables.iter().map(|&name| (strsim::jaro_winkler(&column, &start(name)), name));
    let (likeness, nearest) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= CLOSE).then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelling_is_matched_to_a_variable_that_has_no_column() {
        let mut net = bn_net::Network::builder();
        for name in ["Fever", "Cough"] {
            net.node(name, &["no", "yes"], &[], [0.5, 0.5]).unwrap();
        }
        let net = net.build().unwrap();
        let header = ["id", "Fevr", "Cough", "Coughs"].map(String::from);
        assert_eq!(
            unused_column_notes(&net, &header, &roles(&net, &header, &[]).unwrap()),
            [
                "Not variables, only copied: `id`, `Fevr`, `Coughs`",
                "The column `Fevr` is not used; did you mean `Fever`?"
            ]
        );
    }
}
