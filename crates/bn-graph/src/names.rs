//! Unique names, numbered in order of arrival.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// A list of unique names with constant-time lookup. `&names[i]` is the name at `i`.
#[derive(Clone, Default)]
pub struct Names {
    // One buffer, so that a million names are not a million allocations.
    text: String,
    ends: Vec<usize>,
    /// Each name's key and index.
    lookup: HashTable<(u64, usize)>,
    hasher: RandomState,
}

impl Names {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many names there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The index of `name`, which is added at the end if it is new.
    pub fn intern(&mut self, name: &str) -> usize {
        let Self { text, ends, lookup, hasher } = self;
        let key = key_of(name, hasher);
        let same = |&entry: &_| is_entry_of(name, key, entry, text, ends);
        match lookup.entry(hasher.hash_one(key), same, |&(key, _)| hasher.hash_one(key)) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(place) => {
                place.insert((key, ends.len()));
                text.push_str(name);
                ends.push(text.len());
                ends.len() - 1
            }
        }
    }

    /// The index of `name`, if it is in the list.
    #[inline]
    pub fn index_of(&self, name: &str) -> Option<usize> {
        let key = key_of(name, &self.hasher);
        let same = |&entry: &_| is_entry_of(name, key, entry, &self.text, &self.ends);
        self.lookup.find(self.hasher.hash_one(key), same).map(|&(_, i)| i)
    }

    /// The name that a mistyped `name` most resembles, ignoring letter case.
    pub fn nearest(&self, name: &str) -> Option<&str> {
        // The comparison takes quadratic time, so only the start of a long name counts.
        let start = |name: &str| name[..name.floor_char_boundary(200)].to_lowercase();
        let typed = start(name);
        let likeness = |known: &str| strsim::jaro_winkler(&typed, &start(known));
        let scored = self.iter().rev().map(|known| (likeness(known), known));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|i| &self[i])
    }
}

/// A name of up to this many bytes is its own key, so finding it never reads the text.
const SHORT: usize = 7;

/// A short name's length and bytes, or a long name's hash with the top bit set.
#[inline]
fn key_of(name: &str, hasher: &RandomState) -> u64 {
    if name.len() > SHORT {
        return hasher.hash_one(name) | 1 << 63;
    }
    name.bytes().fold(name.len() as u64, |key, byte| key << 8 | u64::from(byte))
}

#[inline]
fn is_entry_of(name: &str, key: u64, entry: (u64, usize), text: &str, ends: &[usize]) -> bool {
    entry.0 == key && (name.len() <= SHORT || name_at(text, ends, entry.1) == name)
}

#[inline]
fn name_at<'a>(text: &'a str, ends: &[usize], i: usize) -> &'a str {
    &text[if i == 0 { 0 } else { ends[i - 1] }..ends[i]]
}

impl Index<usize> for Names {
    type Output = str;

    #[inline]
    fn index(&self, i: usize) -> &str {
        name_at(&self.text, &self.ends, i)
    }
}

/// A repeated name is kept once.
impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut names = Self::new();
        for name in items {
            names.intern(name.as_ref());
        }
        names
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.ends == other.ends && self.text == other.text
    }
}

impl Eq for Names {}

impl fmt::Debug for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
