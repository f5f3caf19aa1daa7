//! What a network remembers about a variable, as the text properties that most formats allow.
//!
//! ```text
//! bn_intervals = "(] -inf 2.5 inf"    which end is closed, and the bounds
//! bn_guessed = "Age Blood%20pressure" the parents whose edge was directed by a guess
//! bn_hidden = "true"
//! ```
//!
//! No value holds a character that any of the formats would have to escape.

use bn_net::{Builder, Closed, Intervals, Network};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub(crate) const INTERVALS: &str = "bn_intervals";
pub(crate) const GUESSED: &str = "bn_guessed";
pub(crate) const HIDDEN: &str = "bn_hidden";
/// The value for a hidden variable whose first numbers were given.
const ANCHORED: &str = "anchored";

/// Of a dynamic network: its first step, where the format's own rule would give another.
pub(crate) const FIRST_STEP: &str = "bn_first_step";
/// Of a dynamic network: how many slices a window has, where the format has no place for it.
pub(crate) const SLICES: &str = "bn_slices";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

#[derive(Clone)]
pub(crate) struct Property {
    pub(crate) key: &'static str,
    pub(crate) value: String,
}

impl Property {
    /// The property, if the key is one of ours.
    pub(crate) fn read(key: &str, value: &str) -> Option<Self> {
        let key = [INTERVALS, GUESSED, HIDDEN].into_iter().find(|ours| *ours == key)?;
        Some(Self { key, value: value.into() })
    }

    /// The properties of `variable`. `names` are those that the file uses.
    pub(crate) fn all_of(net: &Network, names: &[String], variable: usize) -> Vec<Self> {
        let mut properties = Vec::new();
        if let Some(intervals) = net.intervals(variable) {
            let mut value = String::from(match intervals.closed() {
                Closed::Low => "[)",
                Closed::High => "(]",
            });
            for bound in intervals.bounds() {
                value += &format!(" {bound:?}");
            }
            properties.push(Self { key: INTERVALS, value });
        }
        let guessed = guessed_parents(net, variable);
        if !guessed.is_empty() {
            let escaped =
                |&parent: &usize| utf8_percent_encode(&names[parent], ESCAPED).to_string();
            let value = Vec::from_iter(guessed.iter().map(escaped)).join(" ");
            properties.push(Self { key: GUESSED, value });
        }
        if net.is_hidden(variable) {
            let value = if net.is_anchored(variable) { ANCHORED } else { "true" };
            properties.push(Self { key: HIDDEN, value: value.into() });
        }
        properties
    }

    /// Records the property of a `variable` that has these `parents`.
    pub(crate) fn apply(
        &self,
        builder: &mut Builder,
        variable: usize,
        parents: &[usize],
    ) -> Result<(), Box<dyn std::error::Error>> {
        let mut words = self.value.split_whitespace();
        match self.key {
            INTERVALS => {
                let closed = match words.next() {
                    Some("[)") => Closed::Low,
                    Some("(]") => Closed::High,
                    _ => return Err("expected `[)` or `(]`, and then the bounds".into()),
                };
                builder.set_intervals(variable, intervals(words, closed)?)?;
            }
            GUESSED => {
                for word in words {
                    let parent = builder.variable(&percent_decode_str(word).decode_utf8()?)?;
                    // An edge that was removed or turned round by hand is a guess no longer.
                    if parents.contains(&parent) {
                        builder.set_guessed(parent, variable)?;
                    }
                }
            }
            _ => {
                if self.value.trim() == ANCHORED {
                    builder.set_anchored(variable)?;
                } else if self.value.trim().parse()? {
                    builder.set_hidden(variable)?;
                }
            }
        }
        Ok(())
    }
}

/// The parents of `variable` whose edge is a guess.
pub(crate) fn guessed_parents(net: &Network, variable: usize) -> Vec<usize> {
    let parents = net.parents(variable).iter().copied();
    parents.filter(|&parent| net.is_guessed(parent, variable)).collect()
}

/// Intervals from the text of their bounds. `inf` and `infinity` may be in any letter case.
pub(crate) fn intervals(
    bounds: impl IntoIterator<Item: AsRef<str>>,
    closed: Closed,
) -> Result<Intervals, bn_net::IntervalsError> {
    let numbers = bounds.into_iter().map(|bound| bound.as_ref().parse());
    let numbers = numbers.collect::<Result<_, _>>().map_err(|_| bn_net::IntervalsError)?;
    Intervals::new(numbers, closed)
}
