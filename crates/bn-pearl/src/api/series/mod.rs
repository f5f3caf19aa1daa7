//! Questions about a table whose rows are steps in time.

mod filter;
mod smoother;

pub use filter::Filter;
pub use smoother::{Expectations, Path, Smoother};

use super::plan::roles_in;
use crate::problem::Role;
use crate::{Cases, Copies, DynamicNetwork, Error, Options};

/// `options`, with the targets listed. By default they are all but the terminal variables.
fn with_targets(net: &DynamicNetwork, options: &Options) -> Result<Options, Error> {
    options.check_compiled("a table of steps")?;
    if options.joint {
        return Err(Error::Setting(
            "a table of steps gives no joint distribution; unroll a window",
        ));
    }
    let is_terminal = |variable: usize| matches!(net.copies(variable), Copies::Terminal(_));
    let all = || (0..net.len()).filter(|&variable| !is_terminal(variable)).collect();
    let targets: Vec<usize> = options.targets.clone().unwrap_or_else(all);
    for &target in &targets {
        if target >= net.len() {
            return Err(Error::Target(target));
        } else if is_terminal(target) {
            return Err(Error::Terminal { variable: net.name(target).into() });
        }
    }
    Ok(Options { targets: Some(targets), ..options.clone() })
}

fn without_targets(options: &Options) -> Options {
    Options { targets: Some(Vec::new()), ..options.clone() }
}

/// Checks a table of steps, and finds what it observes of each variable.
fn roles_in_steps(net: &DynamicNetwork, cases: &Cases<'_>) -> Result<Vec<Role>, Error> {
    cases.check(net)?;
    cases.check_observed()?;
    let mut roles = roles_in(net.len(), cases);
    let columns = cases.by_variable(net.len());
    for (variable, role) in roles.iter_mut().enumerate() {
        let is_blank = |&row: &usize| {
            columns.state(variable, row).is_none() && columns.value(variable, row).is_none()
        };
        if *role == Role::Optional && (0..cases.len()).all(|row| is_blank(&row)) {
            *role = Role::Hidden;
        }
        if *role != Role::Hidden && matches!(net.copies(variable), Copies::Terminal(_)) {
            return Err(Error::Terminal { variable: net.name(variable).into() });
        } else if *role != Role::Given
            && net.is_decision(variable)
            && let Some(row) = (0..cases.len()).find(is_blank)
        {
            return Err(Error::Undecided { decision: net.name(variable).into(), row });
        }
    }
    Ok(roles)
}

/// The rows that start a sequence, with row 0 among them if it `must_open` one.
fn checked_starts(starts: &[usize], rows: usize, must_open: bool) -> Result<Vec<usize>, Error> {
    if !starts.is_sorted_by(|a, b| a < b) || starts.last().is_some_and(|&last| last >= rows.max(1))
    {
        return Err(Error::Setting("the starts of the sequences must be rows, in ascending order"));
    }
    let mut checked = if rows > 0 { starts.to_vec() } else { Vec::new() };
    if must_open && rows > 0 && starts.first() != Some(&0) {
        checked.insert(0, 0);
    }
    Ok(checked)
}
