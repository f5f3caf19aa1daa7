//! From a cell's text to a state's code.

use foldhash::HashMap;

use crate::{MISSING, Texts};

const MISSING_MARKS: [&str; 5] = ["", "?", "*", "NA", "NaN"];

pub(crate) fn is_missing(text: &str) -> bool {
    MISSING_MARKS.contains(&text) || text == "nan"
}

/// A fixed list of states, and the other ways in which people spell them.
#[derive(Clone, Debug)]
pub(crate) struct States {
    exact: HashMap<String, u32>,
    /// `None` where several states share the spelling.
    loose: HashMap<String, Option<u32>>,
}

impl States {
    pub(crate) fn new(names: &[String]) -> Self {
        let mut exact: HashMap<_, _> =
            MISSING_MARKS.iter().map(|&mark| (mark.to_owned(), MISSING)).collect();
        let mut loose = HashMap::default();
        for (name, code) in names.iter().zip(0..) {
            exact.insert(name.clone(), code);
            loose.entry(loosen(name)).and_modify(|shared| *shared = None).or_insert(Some(code));
        }
        Self { exact, loose }
    }

    pub(crate) fn exact(names: &[String]) -> Self {
        Self { loose: HashMap::default(), ..Self::new(names) }
    }

    pub(crate) fn code(&self, text: &str) -> Option<u32> {
        let loose = || {
            self.loose
                .get(&loosen(text))
                .copied()
                .unwrap_or(is_missing(text.trim()).then_some(MISSING))
        };
        self.exact.get(text).copied().or_else(loose)
    }

    /// The spellings that most files use.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.exact.keys().chain(self.loose.keys()).map(String::as_str)
    }
}

/// Drops what does not tell states apart: spaces around, letter case, and the `.0` of a whole number.
fn loosen(text: &str) -> String {
    without_zeros(text.trim()).to_lowercase()
}

/// Drops the `.0` of a whole number.
pub(crate) fn without_zeros(text: &str) -> &str {
    if let Some((whole, fraction)) = text.split_once(['.', ','])
        && whole.parse::<i64>().is_ok()
        && fraction.bytes().all(|digit| digit == b'0')
        // `1,000` may be a thousand.
        && !(fraction.len() == 3 && text.contains(','))
    {
        return whole;
    }
    text
}

/// Codes for a column whose states are not known beforehand, numbered as they first occur.
#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    names: Vec<String>,
    codes: HashMap<String, u32>,
}

impl Dictionary {
    /// Appends each text's code, or [`MISSING`], to `codes`.
    pub fn encode(&mut self, texts: &Texts, codes: &mut Vec<u32>) {
        codes.extend(texts.iter().map(|text| self.code(text)));
    }

    pub(crate) fn code(&mut self, text: &str) -> u32 {
        match self.codes.get(text) {
            Some(&code) => code,
            None if is_missing(text) => MISSING,
            None => {
                let code = self.names.len() as u32;
                self.names.push(text.to_owned());
                self.codes.insert(text.to_owned(), code);
                code
            }
        }
    }

    /// The states seen so far, by code.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}
