//! Numbers, with points or commas for decimals and for thousands.

use std::str::FromStr;

use crate::ReadError;

/// The typeset sign, which comes with numbers pasted from a paper or a web page.
const MINUS: char = '\u{2212}';

/// The mark before a number's fraction. The other one may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

impl FromStr for Decimal {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("expected point or comma"),
        }
    }
}

impl Decimal {
    fn mark(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    /// `text` without its marks of thousands, if it is a number that has some.
    pub(crate) fn ungroup(self, text: &str) -> Option<String> {
        let thousands = self.other().mark();
        let unsigned = text.strip_prefix(['-', MINUS, '+']).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once(self.mark()).unwrap_or((unsigned, ""));
        let (first, rest) = whole.split_once(thousands)?;
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && is_digits(first)
            && rest.split(thousands).all(|group| group.len() == 3 && is_digits(group))
            && is_digits(fraction);
        is_grouped.then(|| text.replace(thousands, ""))
    }

    /// Whether `text` is a number in which this mark can only come before the fraction.
    pub(crate) fn is_shown_by(self, text: &str) -> bool {
        let ungrouped = self.ungroup(text);
        let plain = ungrouped.as_deref().unwrap_or(text);
        plain.contains(self.mark())
            && !plain.contains(self.other().mark())
            && with_either_mark(plain).is_some()
            && self.other().ungroup(text).is_none()
    }
}

/// What is known of how a column writes its numbers. `0.5` and `0,5` are read in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    /// Nothing speaks against decimal points: `1.234` is a fraction, and `1,234` is refused.
    #[default]
    Plain,
    Known(Decimal),
    /// Both `1.234` and `1,234` are refused.
    Unsure,
}

impl Notation {
    /// The finite number that `text` is, unless it is none or is ambiguous.
    #[inline]
    pub(crate) fn parse(self, text: &str) -> Option<f64> {
        match self {
            Self::Plain => finite(text).or_else(|| self.parse_marked(text)),
            _ => self.parse_marked(text),
        }
    }

    fn parse_marked(self, text: &str) -> Option<f64> {
        match self.ungroup(text) {
            Some(ungrouped) => with_either_mark(&ungrouped),
            None if self.is_ambiguous(text) => None,
            // `1,234.5` and `1,234,567` can be read in one way only.
            None => {
                with_either_mark(text).or_else(|| with_either_mark(&Decimal::Point.ungroup(text)?))
            }
        }
    }

    /// `text` without its marks of thousands, if it is known to have some.
    pub(crate) fn ungroup(self, text: &str) -> Option<String> {
        match self {
            Self::Known(decimal) => decimal.ungroup(text),
            Self::Plain | Self::Unsure => None,
        }
    }

    pub(crate) fn is_ambiguous(self, text: &str) -> bool {
        let may_group =
            |decimal: Decimal| decimal.ungroup(text).is_some() && with_either_mark(text).is_some();
        match self {
            Self::Plain => may_group(Decimal::Point),
            Self::Known(_) => false,
            Self::Unsure => may_group(Decimal::Point) || may_group(Decimal::Comma),
        }
    }

    /// Why [`Self::parse`] gives no number.
    pub(crate) fn fault(self, name: &str, text: &str, line: u64) -> ReadError {
        let name = name.to_owned();
        let value = text.to_owned();
        if self.is_ambiguous(text) {
            ReadError::AmbiguousNumber { line, name, value }
        } else {
            ReadError::NotNumber { line, name, value }
        }
    }
}

/// Whether `text` is a number in some notation.
pub(crate) fn looks_numeric(text: &str) -> bool {
    with_either_mark(text).is_some()
        || Decimal::Point.ungroup(text).is_some()
        || Decimal::Comma.ungroup(text).is_some()
}

/// A number without marks of thousands.
pub(crate) fn with_either_mark(text: &str) -> Option<f64> {
    if text.contains(',') || text.starts_with(MINUS) {
        finite(&text.replacen(',', ".", 1).replace(MINUS, "-"))
    } else {
        finite(text)
    }
}

#[inline]
fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typeset_minus_reads_as_a_hyphen_does() {
        assert_eq!(Notation::Plain.parse("−3.5"), Some(-3.5));
        for notation in [Notation::Plain, Notation::Unsure, Notation::Known(Decimal::Comma)] {
            for text in ["-3,5", "-1,234", "-1.234", "-1,234.5", "--1"] {
                assert_eq!(notation.parse(&text.replace('-', "−")), notation.parse(text));
            }
        }
    }
}
