//! The names that a format allows, and the nearest allowed ones for those that it does not.

use std::borrow::Cow;

use bn_net::Names;

pub(super) struct Spelling {
    pub(super) variables: Rule,
    pub(super) states: Rule,
    pub(super) labels: Rule,
}

#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub(super) allows: fn(char) -> bool,
    /// Which of the allowed characters may come first.
    pub(super) starts: fn(char) -> bool,
    pub(super) reserved: &'static [&'static str],
}

impl Rule {
    /// Any line of text that XML can hold. Readers trim names, so none starts or ends with a space.
    pub(super) const TEXT: Self = Self { allows: is_printable, starts: |_| true, reserved: &[] };

    pub(super) fn mend<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let fits = |(at, c): (usize, char)| {
            (self.allows)(c) && !(c.is_whitespace() && (at == 0 || at + c.len_utf8() == name.len()))
        };
        let is_reserved = self.reserved.iter().any(|word| word.eq_ignore_ascii_case(name));
        if name.starts_with(self.starts) && name.char_indices().all(fits) && !is_reserved {
            return name.into();
        }
        let mut mended = String::new();
        for (at, c) in name.char_indices() {
            match c {
                _ if fits((at, c)) => mended.push(c),
                // These tell states such as `<5` and `>5` apart.
                '<' => mended.push_str("lt"),
                '>' => mended.push_str("gt"),
                '=' => mended.push_str("eq"),
                '+' => mended.push_str("plus"),
                '"' if (self.allows)('\'') => mended.push('\''),
                _ => mended.push('_'),
            }
        }
        if is_reserved || !mended.starts_with(self.starts) {
            mended.insert(0, 'x');
        }
        mended.into()
    }

    /// Distinct names in the same order. Those that are allowed stay, whatever the others become.
    pub(super) fn apply<'n>(
        &self,
        names: &'n Names,
        mut renamed: impl FnMut(&str, &str),
    ) -> Cow<'n, Names> {
        if names.iter().all(|name| self.mend(name) == name) {
            return Cow::Borrowed(names);
        }
        let mut mended = Names::new();
        for (i, name) in names.iter().enumerate() {
            let mut new = self.mend(name);
            if new != name {
                while names.index_of(&new).or(mended.index_of(&new)).is_some() {
                    new = format!("{new}_{}", i + 1).into();
                }
                renamed(name, &new);
            }
            mended.intern(&new);
        }
        Cow::Owned(mended)
    }
}

pub(super) fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{FFFD}'..='\u{FFFF}')
}

pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
