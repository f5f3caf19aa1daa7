//! Netica's DNET-1.
//!
//! ```text
//! bnet NAME {
//!     node NAME { states = (STATE, ...); parents = (NAME, ...); probs = ((P, ...), ...); };
//! };
//! ```

use std::borrow::Cow;

use bn_net::{Names, Network};

use crate::assembler::{Assembler, Draft, Looks, Part};
use crate::scanner::{Scanner, Stops};
use crate::{Error, ReadOptions, Source};

const ITEM_END: Stops = Stops::of(b" \t\r\n(){},;\"");
const FIELDS: [&str; 16] = [
    "kind",
    "discrete",
    "states",
    "statetitles",
    "levels",
    "numstates",
    "parents",
    "probs",
    "functable",
    "equation",
    "eqndirty",
    "delays",
    "persist",
    "title",
    "value",
    "visual",
];

/// Whether the text opens with a net.
pub(crate) fn opens(source: &Source) -> bool {
    let mut scanner = Scanner::new(source);
    scanner.word().eq_ignore_ascii_case("bnet")
        && scanner.key("a name").is_ok()
        && scanner.eat(b'{')
}

pub(crate) fn parse(source: &Source, options: &ReadOptions) -> Result<Network, Error> {
    let scanner = &mut Scanner::new(source);
    let mut assembler = Assembler::new(source, options);
    scanner.keyword(&["bnet"], "`bnet`")?;
    assembler.entitle(scanner.key("the net's name")?);
    let mut nodes = Vec::new();
    scanner.block(&["node", "param", "title", "define"], |scanner, key, at| {
        match key {
            "title" => assembler.entitle(&scanner.label()?),
            "define" => return Err(scanner.unsupported(at, "classes (`define`)")),
            _ => {
                let mut node = Node::read(scanner)?;
                if node.is_variable(scanner)? {
                    node.declare(scanner, &mut assembler)?;
                    nodes.push(node);
                }
            }
        }
        Ok(())
    })?;
    scanner.eat(b';');
    if scanner.peek().is_some() {
        return Err(scanner.unexpected("the end of the file after its one net"));
    }
    // A node may come before its parents.
    let mut draft = Draft::default();
    for node in nodes {
        node.define(scanner, &mut assembler, &mut draft)?;
    }
    assembler.finish()
}

/// Reads a list in which an entry may be left out, as in `(, b)`.
fn list<'a>(scanner: &mut Scanner<'a>) -> Result<Vec<Cow<'a, str>>, Error> {
    scanner.expect(b'(')?;
    scanner.items(b')', |scanner| match scanner.peek() {
        Some(b',') => Ok("".into()),
        _ => scanner.text(&ITEM_END, "an entry or `)`"),
    })
}

/// A node's fields. Those with a slice of the source beside them are placed by it.
#[derive(Default)]
struct Node<'a> {
    name: &'a str,
    kind: Option<&'a str>,
    is_continuous: bool,
    has_value: bool,
    states: Vec<Cow<'a, str>>,
    titles: Vec<Cow<'a, str>>,
    /// The number that each state stands for, or the bounds of a continuous node's intervals.
    levels: Vec<Cow<'a, str>>,
    count: Option<(usize, &'a str)>,
    parents: Vec<&'a str>,
    probabilities: Option<(Vec<f64>, &'a str)>,
    function: Option<(Vec<&'a str>, &'a str)>,
    equation: Option<&'a str>,
    /// Whether the equation has changed since the table was made from it.
    is_stale: bool,
    looks: Looks<'a>,
}

impl<'a> Node<'a> {
    fn read(scanner: &mut Scanner<'a>) -> Result<Self, Error> {
        let mut node = Self { name: scanner.key("the node's name")?, ..Self::default() };
        scanner.block(&FIELDS, |scanner, key, at| node.field(scanner, key, at))?;
        Ok(node)
    }

    fn field(&mut self, scanner: &mut Scanner<'a>, key: &str, at: &'a str) -> Result<(), Error> {
        let flag = |scanner: &mut Scanner| {
            scanner.keyword(&["TRUE", "FALSE"], "`TRUE` or `FALSE`").map(|word| word.0 == "TRUE")
        };
        match key {
            "kind" => self.kind = Some(scanner.key("a kind of node")?),
            "discrete" => self.is_continuous = !flag(scanner)?,
            "eqndirty" => self.is_stale = flag(scanner)?,
            "states" => self.states = list(scanner)?,
            "statetitles" => self.titles = list(scanner)?,
            "levels" => self.levels = list(scanner)?,
            "numstates" => self.count = Some(scanner.count("the number of states")?),
            "parents" => scanner.nested_words(&mut self.parents)?,
            "probs" => {
                scanner.nested_numbers(&mut self.probabilities.insert((Vec::new(), at)).0)?
            }
            "functable" => scanner.nested_words(&mut self.function.insert((Vec::new(), at)).0)?,
            "title" => self.looks.label = Some(scanner.label()?),
            "equation" => {
                self.equation = Some(at);
                scanner.skip_value()?;
            }
            "value" => {
                self.has_value = true;
                scanner.skip_value()?;
            }
            "visual" => {
                scanner.word();
                scanner.block(&["center"], |scanner, _, _| {
                    self.looks.position.get_or_insert(scanner.point()?);
                    Ok(())
                })?;
            }
            _ => return Err(scanner.unsupported(at, format_args!("time slices (`{key}`)"))),
        }
        Ok(())
    }

    /// Whether this is a chance node rather than a caption. Other kinds are refused.
    fn is_variable(&self, scanner: &Scanner) -> Result<bool, Error> {
        let Some(kind) = self.kind else { return Ok(true) };
        let is_text = !self.has_value && self.states.is_empty() && self.equation.is_none();
        match kind.to_ascii_uppercase().as_str() {
            "NATURE" => Ok(true),
            // Netica stores the text on a drawing as constants without a value.
            "CONSTANT" | "ASSUME" if is_text && self.levels.is_empty() => Ok(false),
            _ => {
                Err(scanner
                    .unsupported(kind, format_args!("{kind} nodes, such as `{}`,", self.name)))
            }
        }
    }

    fn declare(&mut self, scanner: &Scanner, assembler: &mut Assembler<'a>) -> Result<(), Error> {
        let mut states = std::mem::take(&mut self.states);
        if states.is_empty() {
            states = if self.is_continuous && self.levels.is_empty() {
                return Err(scanner.unsupported(self.name, "continuous nodes without `levels`"));
            } else if self.is_continuous {
                self.levels
                    .windows(2)
                    .map(|ends| format!("{} to {}", ends[0], ends[1]).into())
                    .collect()
            } else if self.levels.is_empty() {
                let (count, at) = self.count.unwrap_or((self.titles.len(), self.name));
                assembler.numbered_states(at, count)?.into_iter().map(Into::into).collect()
            } else {
                self.levels.clone()
            };
            let titled = states.iter_mut().zip(self.titles.drain(..));
            titled.filter(|(_, title)| !title.is_empty()).for_each(|(state, title)| *state = title);
        } else if states.iter().any(|state| state.is_empty()) {
            return Err(
                scanner.error(self.name, format_args!("a state of `{}` has no name", self.name))
            );
        }
        assembler.declare_at(self.name, self.name, &states)?;
        assembler.decorate(std::mem::take(&mut self.looks))
    }

    fn define(
        mut self,
        scanner: &Scanner,
        assembler: &mut Assembler<'a>,
        draft: &mut Draft<'a>,
    ) -> Result<(), Error> {
        let has_table = self.probabilities.is_some() || self.function.is_some();
        if let Some(at) = self.equation.filter(|_| self.is_stale || !has_table) {
            return Err(scanner.unsupported(at, "equations that are not yet converted to a table"));
        }
        assembler.begin(draft, self.name, &self.parents)?;
        if let Some((numbers, at)) = self.probabilities.take() {
            let (states, rows) = draft.shape();
            let is_short = states > 1 && numbers.len() == rows * (states - 1);
            draft.numbers = if is_short { complete_rows(&numbers, states - 1) } else { numbers };
            assembler.add(draft, Part::ChildFastest, at)?;
            return assembler.end(draft);
        }
        let Some((words, at)) = &self.function else {
            let message = format!("`{}` has neither `probs` nor a `functable`", self.name);
            return Err(scanner.error(self.name, message));
        };
        let states = assembler.declared().states(draft.child);
        let levels: Vec<f64> = self.levels.iter().map(|l| l.parse().unwrap_or(f64::NAN)).collect();
        let outcome = |word: &&str| {
            self.outcome(word, states, &levels).ok_or_else(|| {
                scanner.error(
                    word,
                    format_args!("expected a state of `{}`, found `{word}`", self.name),
                )
            })
        };
        let outcomes = words.iter().map(outcome).collect::<Result<_, _>>()?;
        assembler.end_function(draft, outcomes, at)
    }

    /// The state that an entry of a `functable` gives by index, by name or by value.
    fn outcome(&self, word: &str, states: &Names, levels: &[f64]) -> Option<usize> {
        if let Some(index) = word.strip_prefix('#') {
            return index.parse().ok();
        }
        let Some(value) = word.parse().ok().filter(|x: &f64| x.is_finite()) else {
            return states.index_of(word);
        };
        if levels.is_empty() {
            word.parse().ok()
        } else if self.is_continuous {
            // An interval holds its lower bound, and the highest holds both. Levels may descend.
            let within =
                |ends: &[f64]| (ends[0].min(ends[1])..ends[0].max(ends[1])).contains(&value);
            let intervals = || levels.windows(2);
            intervals()
                .position(within)
                .or_else(|| intervals().position(|ends| ends.contains(&value)))
        } else {
            levels.iter().position(|&level| level == value)
        }
    }
}

/// Gives each row of `width` numbers the last probability, which early files leave out.
fn complete_rows(numbers: &[f64], width: usize) -> Vec<f64> {
    /// Less than this is what rounding leaves of a zero.
    const ROUNDING: f64 = 1e-14;
    let last = |row: &[f64]| Some(1.0 - row.iter().sum::<f64>()).filter(|&rest| rest > ROUNDING);
    numbers
        .chunks(width)
        .flat_map(|row| row.iter().copied().chain([last(row).unwrap_or(0.0)]))
        .collect()
}
