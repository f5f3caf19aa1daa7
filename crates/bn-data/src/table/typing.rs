//! Decides one column's type and states.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{BLANK, Cells, MAX_STATES, Note, TableError, Type, Values};
use crate::ReadError;
use crate::numbers::Notation;
use crate::states::tidy;

/// The most distinct integers that are states unasked.
pub(super) const MAX_INTEGERS: usize = 12;
/// The most distinct texts that are states unasked.
pub(super) const MAX_UNASKED: usize = 100;

/// What is known of the file's column that the cells came from.
pub(super) struct Origin<'a> {
    pub(super) lines: &'a [u64],
    pub(super) notation: Notation,
    pub(super) weights: Option<&'a [f64]>,
}

impl Origin<'_> {
    /// How many cases have a code that `is_counted`. A row is at least one, however little it weighs.
    fn cases(&self, codes: &[u32], is_counted: impl Fn(usize) -> bool) -> usize {
        let rows = (0..codes.len()).filter(|&row| is_counted(codes[row] as usize));
        match self.weights {
            Some(weights) => rows.map(|row| weights[row].max(1.0)).sum::<f64>() as usize,
            None => rows.count(),
        }
    }
}

/// One way in which a value is written.
struct Spelling<'a> {
    code: usize,
    text: &'a str,
    first_row: usize,
    number: Option<f64>,
}

pub(super) fn values(
    name: &str,
    cells: Cells,
    asked: Option<Type>,
    origin: &Origin,
    notes: &mut Vec<Note>,
) -> Result<Values, TableError> {
    let (texts, codes) = match cells {
        Cells::Numbers(numbers) => return of_numbers(name, numbers, asked, origin, notes),
        Cells::Coded { texts, codes } => (texts, codes),
    };
    let spellings = spellings(&texts, &codes, origin);
    let numeric = spellings.iter().filter(|spelling| spelling.number.is_some()).count();
    let parse = |spelling: &Spelling| {
        let line = origin.lines[spelling.first_row];
        spelling.number.ok_or_else(|| origin.notation.fault(name, spelling.text, line))
    };
    let is_numeric = match asked {
        Some(asked) => !matches!(asked, Type::Discrete | Type::Target),
        None if numeric == spellings.len() => {
            few_integers(spellings.iter().filter_map(|spelling| spelling.number)).is_none()
        }
        // A few words among many numbers are slips, not a sign that the numbers are states.
        None => {
            let is_text = |spelling| matches!(parse(spelling), Err(ReadError::NotNumber { .. }));
            let words = spellings.iter().filter(|&spelling| is_text(spelling)).count();
            let are_slips = spellings.len() - words > MAX_INTEGERS.max(words);
            words == 0 || (are_slips && !are_labels(&spellings, &codes))
        }
    };
    if is_numeric {
        let mut by_code = vec![f64::NAN; texts.len()];
        for spelling in &spellings {
            by_code[spelling.code] = parse(spelling)?;
        }
        let numbers = recode(&codes, by_code, f64::NAN);
        return of_numbers(name, numbers, asked, origin, notes);
    }

    let mut states = states(name, &spellings, &codes, origin, notes);
    let distinct = states.len();
    if asked.is_none() && distinct > MAX_INTEGERS {
        let rows = origin.cases(&codes, |code| code < texts.len());
        if distinct > MAX_UNASKED.min(rows / 2) {
            return Err(TableError::TooVaried { name: name.into(), distinct, rows });
        }
    }
    // States that differ only in letter case stand side by side.
    let is_ambiguous = |pair: &&[State]| pair[0].0.to_lowercase() == pair[1].0.to_lowercase();
    if asked.is_none()
        && let Some([(first, _), (second, _)]) = states.windows(2).find(is_ambiguous)
    {
        let name = name.into();
        return Err(TableError::AmbiguousCase {
            name,
            first: first.clone(),
            second: second.clone(),
        });
    }
    if distinct > MAX_STATES {
        return Err(TableError::TooManyStates { name: name.into(), distinct });
    }
    if numeric == spellings.len() {
        let value = |state: &State| state.1[0].number.unwrap_or_default();
        states.sort_by(|a, b| value(a).total_cmp(&value(b)));
    }
    let mut by_code = vec![BLANK; texts.len()];
    for (state, (_, spellings)) in states.iter().enumerate() {
        for spelling in spellings.iter() {
            by_code[spelling.code] = state as u8;
        }
    }
    let states = states.into_iter().map(|(state, _)| state).collect();
    Ok(Values::Discrete { states, codes: recode(&codes, by_code, BLANK) })
}

/// Whether whole numbers label groups, of which a few were split by a letter, as in `136` and `136A`.
/// A slip of the finger would not repeat, and `K` or `M` would be a magnitude.
fn are_labels(spellings: &[Spelling<'_>], codes: &[u32]) -> bool {
    spellings.iter().all(|spelling| {
        let digits = spelling.text.strip_suffix(['A', 'B', 'C', 'D']).unwrap_or(spelling.text);
        let repeats = || codes[spelling.first_row + 1..].contains(&(spelling.code as u32));
        let is_whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_whole && (spelling.number.is_some() || repeats())
    })
}

/// The texts that occur and are not missing, as they first occur.
fn spellings<'a>(texts: &'a [String], codes: &[u32], origin: &Origin) -> Vec<Spelling<'a>> {
    let mut is_new = vec![true; texts.len()];
    let mut found = Vec::new();
    for (first_row, &code) in codes.iter().enumerate() {
        let code = code as usize;
        if is_new.get(code) == Some(&true) {
            is_new[code] = false;
            let text = texts[code].trim();
            let number = origin.notation.parse(text);
            found.push(Spelling { code, text, first_row, number });
            if found.len() == texts.len() {
                break;
            }
        }
    }
    found.retain(|spelling| !spelling.text.is_empty());
    found
}

type State<'a> = (String, Vec<&'a Spelling<'a>>);

/// Groups spellings into states, in alphabetical order.
fn states<'a>(
    name: &str,
    spellings: &'a [Spelling<'a>],
    codes: &[u32],
    origin: &Origin,
    notes: &mut Vec<Note>,
) -> Vec<State<'a>> {
    let mut groups: BTreeMap<String, BTreeMap<String, Vec<_>>> = BTreeMap::new();
    for spelling in spellings {
        let tidy = tidy(origin.notation.ungroup(spelling.text).as_deref().unwrap_or(spelling.text))
            .into_owned();
        groups.entry(tidy.to_lowercase()).or_default().entry(tidy).or_default().push(spelling);
    }
    let mut states = Vec::new();
    for (lower, cases) in groups {
        let mut cases = Vec::from_iter(cases);
        // Case is all that tells `AA` from `Aa` and `aa`, but `YES`, `Yes` and `yes` are one word.
        let is_word = (lower.chars().filter(|c| c.is_alphabetic()).count() > 2 || lower == "no")
            && cases.iter().all(|(text, _)| has_plain_case(text));
        if cases.len() > 1 && cases.len() + states.len() <= MAX_STATES && is_word {
            cases.sort_by_cached_key(|(_, own)| {
                Reverse(origin.cases(codes, |code| own.iter().any(|s| s.code == code)))
            });
        }
        if is_word {
            for (spelling, own) in cases.split_off(1) {
                notes.push(Note::Merged { name: name.into(), spelling, state: cases[0].0.clone() });
                cases[0].1.extend(own);
            }
        }
        states.extend(cases);
    }
    states
}

/// Whether each word is in capitals, or has none after its first letter.
fn has_plain_case(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).all(|word| {
        !word.chars().any(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase)
    })
}

fn recode<T: Copy>(codes: &[u32], mut by_code: Vec<T>, blank: T) -> Vec<T> {
    let last = by_code.len();
    by_code.push(blank);
    codes.iter().map(|&code| by_code[last.min(code as usize)]).collect()
}

/// The distinct numbers, if they are few enough integers to be states.
fn few_integers(numbers: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut seen = Vec::new();
    for number in numbers {
        if !seen.contains(&number) {
            (number.fract() == 0.0 && seen.len() < MAX_INTEGERS).then(|| seen.push(number))?;
        }
    }
    Some(seen)
}

fn of_numbers(
    name: &str,
    numbers: Vec<f64>,
    asked: Option<Type>,
    origin: &Origin,
    notes: &mut Vec<Note>,
) -> Result<Values, TableError> {
    if let Some(row) = numbers.iter().position(|x| x.is_infinite()) {
        let line = origin.lines[row];
        let value = numbers[row].to_string();
        return Err(ReadError::NotNumber { line, name: name.into(), value }.into());
    }
    // Adding zero makes -0 the same state as 0.
    let present = || numbers.iter().filter(|x| !x.is_nan()).map(|x| x + 0.0);
    let found = match asked {
        None => few_integers(present()),
        Some(Type::Discrete | Type::Target) => Some(present().collect()),
        Some(_) => None,
    };
    let Some(mut sorted) = found else {
        if asked.is_none() && numbers.len() > 2 && numbers.is_sorted_by(|a, b| b - a == 1.0) {
            notes.push(Note::RowNumbers(name.into()));
        }
        return Ok(Values::Continuous(numbers));
    };
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.dedup();
    if sorted.len() > MAX_STATES {
        return Err(TableError::TooManyStates { name: name.into(), distinct: sorted.len() });
    }
    let states = sorted.iter().map(f64::to_string).collect();
    let code = |x: &f64| if x.is_nan() { BLANK } else { sorted.partition_point(|y| y < x) as u8 };
    Ok(Values::Discrete { states, codes: numbers.iter().map(code).collect() })
}
