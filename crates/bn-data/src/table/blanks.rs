//! Decides which markers in a column stand for missing values, once all its texts are known.

use super::typing::MAX_INTEGERS;
use super::{TableError, Type};
use crate::dialect::{Dialect, Quoting};
use crate::markers::NA;
use crate::numbers::looks_numeric;

/// Two letters that are a word, and so no sign that a column holds codes.
const WORDS: [&str; 8] = ["no", "ok", "on", "up", "hi", "lo", "si", "ja"];
/// Beside these, `NA` is likely North America.
const REGIONS: [&str; 9] = ["emea", "apac", "apj", "latam", "anz", "mena", "eur", "europe", "asia"];

/// Empties the texts that are markers, and counts their cells in the notes.
pub(super) fn erase_markers(
    column: usize,
    name: &str,
    texts: &mut [String],
    codes: &[u32],
    asked: Option<Type>,
    dialect: &Dialect,
) -> Result<(), TableError> {
    let may_be_marker = |text: &str| dialect.markers.contains(text.trim(), true);
    if !texts.iter().any(|text| may_be_marker(text)) {
        return Ok(());
    }
    let values = texts.iter().map(|text| text.trim());
    let values = Vec::from_iter(values.filter(|text| !text.is_empty() && !may_be_marker(text)));
    let numbers = values.iter().filter(|text| looks_numeric(text)).count();
    let words = values.len() - numbers;
    let among_numbers =
        matches!(asked, Some(Type::Continuous | Type::Binned(_) | Type::BinnedByTarget))
            || (numbers > 0 && words == 0)
            || (asked.is_none() && numbers > MAX_INTEGERS.max(words));

    let mut markers = Vec::new();
    for (code, text) in texts.iter().enumerate() {
        let text = text.trim();
        let is_marker = dialect.markers.contains(text, among_numbers);
        if is_marker && (among_numbers || !is_state(column, name, text, &values, dialect)?) {
            markers.push(code);
        }
    }
    for code in markers {
        let marker = std::mem::take(&mut texts[code]);
        count_marker(column, name, marker.trim(), code, codes, dialect);
    }
    Ok(())
}

/// Adds the cells that have `code` to the notes.
pub(super) fn count_marker(
    column: usize,
    name: &str,
    marker: &str,
    code: usize,
    codes: &[u32],
    dialect: &Dialect,
) {
    let count = codes.iter().filter(|&&own| own == code as u32).count();
    if count > 0 {
        dialect.notes.count_marker(column, name, marker, count as u64);
    }
}

/// Whether a marker among the words `values` is meant as a state. Only `NA` can be.
fn is_state(
    column: usize,
    name: &str,
    marker: &str,
    values: &[&str],
    dialect: &Dialect,
) -> Result<bool, TableError> {
    if !dialect.markers.are_usual() || !marker.eq_ignore_ascii_case(NA) {
        return Ok(false);
    }
    let code = values.iter().find(|value| is_code_like(value, marker));
    // Where text is quoted, the decoder has already taken each bare `NA` as blank.
    match (dialect.quoting, code) {
        (Quoting::Text, _) if marker == NA => Ok(true),
        (Quoting::All, _) if marker == NA => {
            Ok(code.is_some() || dialect.notes.has_marker(column, NA))
        }
        (_, Some(&code)) => Err(TableError::AmbiguousMarker {
            name: name.into(),
            marker: marker.into(),
            code: code.into(),
        }),
        (_, None) => Ok(false),
    }
}

/// Whether `value` is a region, or two letters in the same cases as `marker`: `EU` beside `NA`,
/// or `Cl` beside `Na`.
fn is_code_like(value: &str, marker: &str) -> bool {
    let lower = value.to_lowercase();
    let same_case = |(own, other): (u8, u8)| {
        own.is_ascii_alphabetic() && own.is_ascii_uppercase() == other.is_ascii_uppercase()
    };
    let is_pair = value.len() == 2 && value.bytes().zip(marker.bytes()).all(same_case);
    REGIONS.contains(&lower.as_str()) || (is_pair && !WORDS.contains(&lower.as_str()))
}
