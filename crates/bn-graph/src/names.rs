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
    lookup: HashTable<usize>,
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
        let same = |&i: &usize| name_at(text, ends, i) == name;
        let rehash = |&i: &usize| hasher.hash_one(name_at(text, ends, i));
        match lookup.entry(hasher.hash_one(name), same, rehash) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                place.insert(ends.len());
                text.push_str(name);
                ends.push(text.len());
                ends.len() - 1
            }
        }
    }

    /// The index of `name`, if it is in the list.
    #[inline]
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.lookup.find(self.hasher.hash_one(name), |&i| &self[i] == name).copied()
    }

    /// The name that a mistyped `name` most resembles, ignoring letter case.
    pub fn nearest(&self, name: &str) -> Option<&str> {
        let typed = name.to_lowercase();
        let likeness = |known: &str| strsim::jaro_winkler(&typed, &known.to_lowercase());
        let scored = self.iter().rev().map(|known| (likeness(known), known));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|i| &self[i])
    }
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
