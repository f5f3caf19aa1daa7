//! Tetrad's knowledge files.

use std::path::Path;

use bn_structure::{Knowledge, Tier};

use super::{MAX_GROUP_EDGES, TITLE_LINES};
use crate::error::LINE_ENDS;
use crate::{Error, ReadOptions, Source};

#[derive(Clone, Copy)]
enum Section {
    Tiers,
    /// A line for each arrow.
    Arrows(State),
    /// A line of tails, then a line of heads.
    Groups(State),
}

type State = fn(&mut Knowledge, &str, &str, u32);

const OPENING: &str = "/knowledge";
const SECTIONS: [(&str, Section); 5] = [
    ("addtemporal", Section::Tiers),
    ("forbiddirect", Section::Arrows(Knowledge::forbid)),
    ("requiredirect", Section::Arrows(Knowledge::require)),
    ("forbiddengroup", Section::Groups(Knowledge::forbid)),
    ("requiredgroup", Section::Groups(Knowledge::require)),
];

pub(super) fn opens(source: &Source) -> bool {
    source.lines().take(TITLE_LINES).any(|line| line.eq_ignore_ascii_case(OPENING))
}

/// Reads a Tetrad knowledge file, gzipped or not.
pub fn read_knowledge(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Knowledge, Error> {
    parse_knowledge(&Source::open(path, options)?)
}

/// Parses Tetrad's knowledge: the sections `addtemporal`, `forbiddirect`, `requiredirect`,
/// `forbiddengroup` and `requiredgroup`. Whether it can hold is for [`Knowledge::resolve`] to say.
pub fn parse_knowledge(source: &Source) -> Result<Knowledge, Error> {
    let mut knowledge = Knowledge::new();
    let (mut section, mut tails, mut expanded) = (None, None::<Vec<&str>>, 0usize);
    let unpaired = |tails: Option<Vec<&str>>| match tails {
        Some(tails) => Err(source.error(tails[0], "expected a line of heads after these tails")),
        None => Ok(()),
    };
    let mut in_title = opens(source);
    let lines = source.text().split("\r\n").flat_map(|part| part.split(LINE_ENDS));
    for (line, number) in lines.map(str::trim).zip(1..) {
        if in_title || line.starts_with('#') || line.starts_with("//") {
            in_title &= !line.eq_ignore_ascii_case(OPENING);
            continue;
        }
        let words = words(source, line)?;
        let heading =
            |word: &str| SECTIONS.iter().find(|(name, _)| word.eq_ignore_ascii_case(name));
        match (section, &words[..]) {
            (_, []) => {}
            (_, [word]) if heading(word).is_some() => {
                unpaired(tails.take())?;
                section = heading(word).map(|&(_, section)| section);
            }
            (None, _) | (Some(Section::Arrows(_)), [_]) => {
                let message = "expected `addtemporal`, `forbiddirect` or `requiredirect`, \
                    or under the last two a pair of names";
                return Err(source.error(line, message));
            }
            (Some(Section::Tiers), [label, members @ ..]) => {
                let message = "expected a tier's number, such as `1` or `1*`, or a new section";
                let tier = tier(label).ok_or_else(|| source.error(label, message))?;
                knowledge.add_tier(tier, checked(source, members)?, number);
            }
            (Some(Section::Arrows(state)), [from, to] | [from, "->" | "-->", to]) => {
                checked(source, &words)?;
                state(&mut knowledge, from, to, number);
            }
            (Some(Section::Arrows(_)), _) => {
                return Err(source.error(line, "expected two names; quote a name that has spaces"));
            }
            (Some(Section::Groups(state)), _) => {
                checked(source, &words)?;
                let Some(tails) = tails.take() else {
                    tails = Some(words);
                    continue;
                };
                expanded = expanded.saturating_add(tails.len().saturating_mul(words.len()));
                if expanded > MAX_GROUP_EDGES {
                    return Err(super::too_many_edges(source, line));
                }
                for from in tails {
                    words.iter().for_each(|to| state(&mut knowledge, from, to, number));
                }
            }
        }
    }
    unpaired(tails)?;
    if section.is_none() {
        return Err(source.file_error("expected `addtemporal`, `forbiddirect` or `requiredirect`"));
    }
    Ok(knowledge)
}

fn words<'a>(source: &Source, line: &'a str) -> Result<Vec<&'a str>, Error> {
    let (mut words, mut is_quoted) = (Vec::new(), true);
    for part in line.split('"') {
        is_quoted = !is_quoted;
        words.extend(part.split(|c: char| !is_quoted && (c.is_whitespace() || ",;".contains(c))));
    }
    if is_quoted {
        return Err(source.error(line, "a quote is not closed on this line"));
    }
    words.retain(|word| !word.is_empty());
    Ok(words)
}

fn tier(label: &str) -> Option<Tier> {
    Some(Tier {
        number: label.trim_end_matches(['*', '-']).parse().ok()?,
        forbids_within: label.contains('*'),
        causes_only_next: label.contains('-'),
    })
}

fn checked<'a>(source: &Source, names: &'a [&'a str]) -> Result<&'a [&'a str], Error> {
    for name in names {
        source.check_name(name)?;
        if name.contains('*') {
            return Err(source.error(name, "wildcards are not supported; list the names"));
        }
    }
    Ok(names)
}
