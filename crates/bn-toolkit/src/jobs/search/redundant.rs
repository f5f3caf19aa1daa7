//! Finds the columns that say nothing of their own: ids, and exact functions of other columns.

use std::collections::HashMap;

use bn_data::table::{BLANK, Column, Table, Values};

use super::Note;

/// Ties that chance would have to avoid, or repeats that it would have to match, before it is ruled out.
const COINCIDENCES: f64 = 10.0;

/// A note for each column to leave out, with that column's name. Linear functions are found later.
/// A column that `is_asked_for` may be a function, but is no id.
pub(super) fn find(table: &Table, is_asked_for: impl Fn(&str) -> bool) -> Vec<(String, Note)> {
    let has_repeats = table.weights().is_some_and(|all| all.iter().any(|&weight| weight >= 2.0));
    let categories = Vec::from_iter(table.columns().iter().filter_map(Category::of));
    let mut found = Vec::new();
    for (v, Column { name, values }) in table.columns().iter().enumerate() {
        let Values::Continuous(numbers) = values else { continue };
        if !has_repeats
            && !is_asked_for(name)
            && ties_avoided(numbers).is_some_and(|ties| is_id(table, v, ties))
        {
            found.push((name.clone(), Note::Id(name.clone())));
        } else if let Some(category) = categories.iter().find(|own| own.determines(numbers, table))
        {
            let of = vec![category.name.to_owned()];
            found.push((name.clone(), Note::Function { name: name.clone(), of }));
        }
    }
    found
}

/// From `groups` of collinear columns, the one in each that was likeliest computed from the others.
/// A total is correlated with all of its parts, and they need not be with one another. Between
/// equals, a name such as `length_cm` goes before `length`. One that `is_asked_for` goes last.
pub(super) fn derived(
    table: &Table,
    groups: &[Vec<usize>],
    is_asked_for: impl Fn(&str) -> bool,
) -> Vec<(String, Note)> {
    /// Correlations that agree to so many parts differ only by rounding.
    const RESOLUTION: f64 = 1e6;
    let columns = table.columns();
    let mut is_gone = vec![false; columns.len()];
    let mut found = Vec::new();
    for group in groups {
        if group.iter().any(|&v| is_gone[v]) {
            continue;
        }
        let rank = |&v: &usize| {
            let shared: f64 = group.iter().map(|&other| squared_correlation(table, v, other)).sum();
            let name = &columns[v].name;
            (!is_asked_for(name), (shared * RESOLUTION).round() as u64, name.len(), name)
        };
        let Some(derived) = group.iter().copied().max_by_key(rank) else { continue };
        is_gone[derived] = true;
        let name = columns[derived].name.clone();
        let others = group.iter().filter(|&&v| v != derived);
        let of = others.map(|&v| columns[v].name.clone()).collect();
        found.push((name.clone(), Note::Function { name, of }));
    }
    found
}

/// Of two continuous columns, in the rows that have both.
fn squared_correlation(table: &Table, a: usize, b: usize) -> f64 {
    let (Values::Continuous(a), Values::Continuous(b)) =
        (&table.columns()[a].values, &table.columns()[b].values)
    else {
        return 0.0;
    };
    let rows = (0..a.len()).filter(|&row| !a[row].is_nan() && !b[row].is_nan());
    let total = |term: &dyn Fn(usize) -> f64| -> f64 {
        rows.clone().map(|row| table.weight(row) * term(row)).sum()
    };
    let cases = total(&|_| 1.0);
    let mean_a = total(&|row| a[row]) / cases;
    let mean_b = total(&|row| b[row]) / cases;
    let joint = total(&|row| (a[row] - mean_a) * (b[row] - mean_b));
    joint / total(&|row| (a[row] - mean_a).powi(2)) * joint
        / total(&|row| (b[row] - mean_b).powi(2))
}

/// If these are whole numbers that never repeat: how many ties measurements would have had.
pub(super) fn ties_avoided(numbers: &[f64]) -> Option<f64> {
    if numbers.iter().any(|x| x.fract() != 0.0) {
        return None;
    }
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    if !sorted.is_sorted_by(|a, b| a < b) {
        return None;
    }
    // The middle half, since ids often come in distant blocks.
    let middle = &sorted[sorted.len() / 4..sorted.len() - sorted.len() / 4];
    let range = middle.last()? - middle.first()? + 1.0;
    Some((middle.len() * sorted.len()) as f64 / range / 2.0)
}

/// Whether its name says why a column never repeats, or measurements would have.
pub(super) fn is_id(table: &Table, v: usize, ties_avoided: f64) -> bool {
    /// Numbers that explain this share of another column's variance are a dose or a year.
    const TREND: f64 = 0.25;
    let name = &table.columns()[v].name;
    let last_word = name.rsplit(['_', ' ', '.']).next().unwrap_or(name);
    let is_named_so = last_word.eq_ignore_ascii_case("id") || name.ends_with("Id");
    // A counter's own next step is no trend.
    let sets_trend = |other: usize| {
        let squared = squared_correlation(table, v, other);
        (TREND..1.0 - 1e-9).contains(&squared)
    };
    is_named_so || (ties_avoided >= COINCIDENCES && !(0..table.columns().len()).any(sets_trend))
}

/// A discrete column that varies.
struct Category<'a> {
    name: &'a str,
    states: usize,
    codes: &'a [u8],
}

impl<'a> Category<'a> {
    fn of(column: &'a Column) -> Option<Self> {
        match &column.values {
            Values::Discrete { states, codes } if states.len() > 1 => {
                Some(Self { name: &column.name, states: states.len(), codes })
            }
            _ => None,
        }
    }

    /// Whether the numbers vary, but never within a state.
    fn determines(&self, numbers: &[f64], table: &Table) -> bool {
        let mut by_state = vec![f64::NAN; self.states];
        let mut cases = 0.0;
        for (row, (&code, &number)) in self.codes.iter().zip(numbers).enumerate() {
            if code == BLANK || number.is_nan() {
                continue;
            }
            let known = &mut by_state[usize::from(code)];
            if !known.is_nan() && *known != number {
                return false;
            }
            *known = number;
            cases += table.weight(row);
        }
        by_state.retain(|number| !number.is_nan());
        let varies = by_state.iter().any(|&number| number != by_state[0]);
        varies && cases - by_state.len() as f64 >= COINCIDENCES
    }
}

/// A discrete column that repeats another.
pub(super) struct Copied {
    pub(super) name: String,
    pub(super) of: String,
}

/// Each varying discrete column that repeats another, whatever its states are called, with the one
/// of them whose name sorts first. Those that are asked for sort before the rest.
pub(super) fn copies(table: &Table, is_asked_for: impl Fn(&str) -> bool) -> Vec<Copied> {
    /// So many rows tell most columns apart.
    const FIRST_ROWS: usize = 1024;
    let mut categories = Vec::from_iter(table.columns().iter().filter_map(Category::of));
    categories.sort_by_key(|category| (!is_asked_for(category.name), category.name));
    let mut alike: HashMap<_, Vec<&Category<'_>>> = HashMap::new();
    let mut found = Vec::new();
    for category in &categories {
        let start = pattern(&category.codes[..category.codes.len().min(FIRST_ROWS)]);
        let suspects = alike.entry(start).or_default();
        let is_original = |other: &&&Category<'_>| {
            // A state that lasts from step to step needs its arrow.
            slice_of(other.name) == slice_of(category.name)
                && pattern(other.codes) == pattern(category.codes)
                && table.forced(other.name) == table.forced(category.name)
        };
        match suspects.iter().find(is_original) {
            Some(original) if !could_match_by_chance(category, table, categories.len()) => {
                found.push(Copied { name: category.name.into(), of: original.name.into() });
            }
            _ => suspects.push(category),
        }
    }
    found
}

fn slice_of(name: &str) -> Option<usize> {
    bn_net::split_slice(name).map(|(_, slice)| slice)
}

/// Whether, among so many `columns`, two unrelated ones like this might agree in every row. Two rare
/// events that each happened once often do.
fn could_match_by_chance(category: &Category<'_>, table: &Table, columns: usize) -> bool {
    let mut counts = vec![0.0; category.states];
    for (row, &code) in category.codes.iter().enumerate().filter(|&(_, &code)| code != BLANK) {
        counts[usize::from(code)] += table.weight(row);
    }
    let total: f64 = counts.iter().sum();
    let present = counts.iter().filter(|&&count| count > 0.0);
    let surprise: f64 = present.map(|count| count * (total / count).ln()).sum();
    surprise < 2.0 * (columns as f64).ln() + COINCIDENCES
}

/// The states, renumbered as they first occur. A blank stays one.
fn pattern(codes: &[u8]) -> Vec<u8> {
    let mut numbers = [BLANK; 256];
    let mut next = 0;
    let mut renumbered = Vec::with_capacity(codes.len());
    for &code in codes {
        if code != BLANK && numbers[usize::from(code)] == BLANK {
            numbers[usize::from(code)] = next;
            next += 1;
        }
        renumbered.push(numbers[usize::from(code)]);
    }
    renumbered
}
