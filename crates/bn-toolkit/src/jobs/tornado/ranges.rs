//! Ranges as people write them.

use bn_net::Network;
use bn_pearl::{Entry, Spread, Spreads};

use super::Error;
use crate::report::probability_name;

/// The ranges of a tornado, by name. With none, every probability moves by 20%.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranges {
    all: Option<Spread>,
    named: Vec<(String, Spread)>,
}

impl Ranges {
    /// Adds `RANGE` for every probability, `VAR=RANGE` for those of one variable, or
    /// `P(c=s | a=x)=RANGE` for a single one. A range is `20%`, `0.05` or `0.1..0.3`.
    pub fn add(&mut self, text: &str) -> Result<(), Error> {
        match text.rsplit_once('=') {
            Some((name, range)) => self.named.push((name.trim().into(), parse_spread(range)?)),
            None => self.all = Some(parse_spread(text)?),
        }
        Ok(())
    }

    pub(super) fn spreads(&self, net: &Network) -> Result<Spreads, Error> {
        const USUAL: Spread = Spread::Relative(0.2);
        let all = if self.named.is_empty() { self.all.or(Some(USUAL)) } else { self.all };
        let mut spreads = Spreads { all, ..Spreads::default() };
        for (name, spread) in &self.named {
            match net.variable(name) {
                Ok(variable) if Entry::all(net, variable).next().is_none() => {
                    return Err(Error::NoParameters(name.clone()));
                }
                Ok(variable) => spreads.variables.push((variable, *spread)),
                Err(unknown) if !name.starts_with("P(") => return Err(unknown.into()),
                Err(_) => spreads.entries.push((entry_named(net, name)?, *spread)),
            }
        }
        Ok(spreads)
    }
}

fn parse_spread(text: &str) -> Result<Spread, Error> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let bare = text.trim().trim_start_matches('±');
    let spread = if let Some((low, high)) = bare.split_once("..") {
        number(low).zip(number(high)).map(|(low, high)| Spread::Between(low, high))
    } else if let Some(percent) = bare.strip_suffix('%') {
        number(percent).map(|percent| Spread::Relative(percent / 100.0))
    } else {
        number(bare).map(Spread::Absolute)
    };
    spread.filter(|spread| spread.is_valid()).ok_or_else(|| Error::Range(text.trim().into()))
}

/// An exact name wins. Otherwise spaces and the order of the conditions do not matter.
fn entry_named(net: &Network, name: &str) -> Result<Entry, Error> {
    let wanted = loosened(name);
    let mut candidates = Vec::new();
    for variable in net.discrete() {
        if wanted[0].starts_with(&format!("P({}=", net.name(variable).replace(' ', ""))) {
            let named =
                |entry: Entry| (entry, probability_name(net, variable, entry.row, entry.state));
            candidates.extend(Entry::all(net, variable).map(named));
        }
    }
    let exact = candidates.iter().find(|(_, own)| own == name);
    if let Some((entry, _)) =
        exact.or_else(|| candidates.iter().find(|(_, own)| loosened(own) == wanted))
    {
        return Ok(*entry);
    }
    let likeness = |own: &str| strsim::sorensen_dice(own, name);
    let hint = match candidates.iter().max_by(|a, b| likeness(&a.1).total_cmp(&likeness(&b.1))) {
        Some((_, nearest)) => format!("the nearest is `{nearest}`"),
        None => "it should start with a variable that has probabilities, as in `P(VAR=STATE | PARENT=STATE)`".into(),
    };
    Err(Error::Parameter { name: name.into(), hint })
}

/// The outcome and then the conditions in sorted order, without spaces.
fn loosened(name: &str) -> Vec<String> {
    let bare = name.strip_suffix(')').unwrap_or(name).replace(' ', "");
    let mut parts = Vec::from_iter(bare.split(['|', ',']).map(String::from));
    parts[1..].sort_unstable();
    parts
}
