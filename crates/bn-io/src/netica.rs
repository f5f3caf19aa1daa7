//! Netica's DNET-1.
//!
//! ```text
//! bnet NAME {
//!     node NAME { states = (STATE, ...); parents = (NAME, ...); probs = ((P, ...), ...); };
//! };
//! ```

use std::borrow::Cow;
use std::collections::HashSet;

use bn_net::Names;

use crate::assembler::{Assembler, Details, Draft, Part};
use crate::scanner::{NO_NUMBER, Scanner, Stops};
use crate::{Error, ErrorKind, LoadedModel, Need, NoteKind, ReadOptions, Source};

const ITEM_END: Stops = Stops::of(b" \t\r\n(){},;\"");
const UNCONVERTED: &str = "has an equation that Netica has not yet converted to a table";
const FIELDS: [&str; 18] = [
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
    "evidence",
    "likelihood",
];

/// Whether the text opens with a net.
pub(crate) fn opens(source: &Source) -> bool {
    let mut scanner = Scanner::new(source);
    scanner.word().eq_ignore_ascii_case("bnet")
        && scanner.key("a name").is_ok()
        && scanner.eat(b'{')
}

pub(crate) fn parse(
    source: &Source,
    options: &ReadOptions,
    need: Need,
) -> Result<LoadedModel, Error> {
    let scanner = &mut Scanner::new(source);
    let mut assembler = Assembler::new(source, options, need);
    scanner.keyword(&["bnet"], "`bnet`")?;
    assembler.entitle(scanner.key("the net's name")?);
    let mut nodes = Vec::new();
    scanner.block(&["node", "param", "title", "define"], |scanner, key, at| {
        match key {
            "title" => assembler.entitle(&scanner.label()?),
            "define" => return Err(scanner.unsupported(at, "classes (`define`)")),
            _ => nodes.push(Node::read(scanner)?),
        }
        Ok(())
    })?;
    scanner.eat(b';');
    if scanner.peek().is_some() {
        return Err(scanner.unexpected("the end of the file after its one net"));
    }
    let parents: HashSet<&str> = nodes.iter().flat_map(|node| node.parents.clone()).collect();
    // Constants are captions, or feed equations, whose tables are read instead.
    nodes.retain(|node| !node.is_constant() || parents.contains(node.name));
    for node in &mut nodes {
        node.declare(scanner, &mut assembler)?;
    }
    // A node may come before its parents.
    let has_numbers = nodes.iter().any(|node| !node.is("DECISION") && node.has_table());
    let mut draft = Draft::default();
    for node in nodes {
        if let Some(utility) = assembler.utility(node.name) {
            assembler.find_all(&node.parents, &mut draft.parents)?;
            let values = node.utilities(scanner, need)?;
            assembler.define_utility(utility, node.name, &draft.parents, values)?;
        } else if node.is("DECISION") {
            // Its `functable` is only the policy that Netica last computed.
            draft.child = assembler.variable(node.name, node.name)?;
            assembler.find_all(&node.parents, &mut draft.parents)?;
            assembler.end_decision(&draft, node.name)?;
        } else {
            assembler.begin(&mut draft, node.name, &node.parents)?;
            node.define(scanner, &mut assembler, &mut draft, has_numbers)?;
        }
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
    states: Vec<Cow<'a, str>>,
    titles: Vec<Cow<'a, str>>,
    /// The number that each state stands for, or the bounds of a continuous node's intervals.
    levels: Vec<Cow<'a, str>>,
    count: Option<(usize, &'a str)>,
    parents: Vec<&'a str>,
    probabilities: Option<(Vec<f64>, &'a str)>,
    function: Option<(Vec<&'a str>, &'a str)>,
    has_equation: bool,
    /// Whether the equation has changed since the table was made from it.
    is_stale: bool,
    details: Details<'a>,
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
            "functable" => {
                scanner.one_or_nested_words(&mut self.function.insert((Vec::new(), at)).0)?
            }
            "title" => self.details.label = Some(scanner.label()?),
            "equation" => {
                self.has_equation = true;
                scanner.skip_value()?;
            }
            "value" | "evidence" | "likelihood" => {
                self.details.has_evidence = true;
                scanner.skip_value()?;
            }
            "visual" => {
                scanner.word();
                scanner.block(&["center"], |scanner, _, _| {
                    self.details.position.get_or_insert(scanner.point()?);
                    Ok(())
                })?;
            }
            _ => return Err(scanner.unsupported(at, format_args!("time slices (`{key}`)"))),
        }
        Ok(())
    }

    fn is(&self, kind: &str) -> bool {
        self.kind.unwrap_or("NATURE").eq_ignore_ascii_case(kind)
    }

    fn is_constant(&self) -> bool {
        self.is("CONSTANT") || self.is("ASSUME")
    }

    /// The values of a utility. There are none if the file has none.
    fn utilities(&self, scanner: &Scanner, need: Need) -> Result<Vec<f64>, Error> {
        let name = self.name;
        if self.has_equation && (self.is_stale || !self.has_table()) && need == Need::Probabilities
        {
            let error = scanner.error(name, format_args!("`{name}` {UNCONVERTED}"));
            return Err(error.of_kind(ErrorKind::NoNumbers));
        }
        let mut values = Vec::new();
        let Some((words, _)) = &self.function else { return Ok(values) };
        if !self.has_table() || need == Need::Graph {
            return Ok(values);
        }
        for &word in words {
            // Parents' states that cannot occur together add nothing, whatever their value.
            let value = if word == "@imposs" { Ok(0.0) } else { word.parse() };
            let message = format_args!("expected a value of the utility `{name}`, found `{word}`");
            values.push(value.map_err(|_| scanner.error(word, message))?);
        }
        Ok(values)
    }

    /// Whether the file gives any row of the table.
    fn has_table(&self) -> bool {
        match (&self.probabilities, &self.function) {
            (Some((numbers, _)), _) => numbers.iter().any(|number| !number.is_nan()),
            (None, Some((words, _))) => words.iter().any(|word| !NO_NUMBER.contains(word)),
            (None, None) => false,
        }
    }

    fn declare(&mut self, scanner: &Scanner, assembler: &mut Assembler<'a>) -> Result<(), Error> {
        if self.is("UTILITY") {
            let utility = assembler.declare_utility(self.name, self.name)?;
            assembler.decorate_utility(utility, std::mem::take(&mut self.details));
            return Ok(());
        }
        if let Some(kind) = self.kind
            && !self.is("NATURE")
            && !self.is("DECISION")
        {
            let what = format!("{kind} nodes, such as `{}`,", self.name);
            return Err(scanner.unsupported(kind, what));
        }
        let mut states = std::mem::take(&mut self.states);
        if assembler.rules.need == Need::Graph && states.is_empty() && self.levels.is_empty() {
            // A graph can do without the states, which a continuous node may not have yet.
            states.push("any".into());
        }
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
        if self.is_continuous && !self.levels.is_empty() {
            assembler.set_bounds(&self.levels)?;
        }
        assembler.decorate(std::mem::take(&mut self.details))
    }

    /// `has_numbers` says whether any node of the net has a table.
    fn define(
        mut self,
        scanner: &Scanner,
        assembler: &mut Assembler<'a>,
        draft: &mut Draft<'a>,
        has_numbers: bool,
    ) -> Result<(), Error> {
        let has_table = self.has_table();
        if self.has_equation && (self.is_stale || !has_table) {
            return assembler.end_without_numbers(draft, UNCONVERTED);
        }
        if !has_numbers || assembler.rules.need == Need::Graph {
            return assembler.end_without_numbers(draft, "has neither `probs` nor a `functable`");
        }
        match (self.probabilities.take(), self.function.take()) {
            (Some((numbers, at)), _) if has_table => define_table(assembler, draft, numbers, at),
            (None, Some((words, at))) if has_table => {
                self.define_function(scanner, assembler, draft, &words, at)
            }
            _ => assembler.end_uniform(draft, NoteKind::Undefined),
        }
    }

    fn define_function(
        &self,
        scanner: &Scanner,
        assembler: &mut Assembler<'a>,
        draft: &mut Draft<'a>,
        words: &[&str],
        at: &'a str,
    ) -> Result<(), Error> {
        let states = assembler.declared().states(draft.child);
        let levels: Vec<f64> = self.levels.iter().map(|l| l.parse().unwrap_or(f64::NAN)).collect();
        let mut outcomes = Vec::new();
        for word in words {
            let outcome = self.outcome(word, states, &levels).filter(|&state| state < states.len());
            if outcome.is_none() && !NO_NUMBER.contains(word) {
                let message = format!("expected a state of `{}`, found `{word}`", self.name);
                return Err(scanner.error(word, message));
            }
            outcomes.push(outcome);
        }
        let (states, rows) = draft.shape();
        if outcomes.len() != rows || !outcomes.contains(&None) {
            let outcomes = outcomes.into_iter().map(Option::unwrap_or_default).collect();
            return assembler.end_function(draft, outcomes, at);
        }
        // A function with undefined entries needs a table.
        let mut numbers = vec![0.0; rows * states];
        for (row, outcome) in numbers.chunks_exact_mut(states).zip(outcomes) {
            match outcome {
                Some(state) => row[state] = 1.0,
                None => row.fill(f64::NAN),
            }
        }
        define_table(assembler, draft, numbers, at)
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

/// Ends a table in which NaN stands for `@undef` or `@imposs`.
fn define_table<'a>(
    assembler: &mut Assembler<'a>,
    draft: &mut Draft<'a>,
    numbers: Vec<f64>,
    at: &'a str,
) -> Result<(), Error> {
    let (states, rows) = draft.shape();
    let is_short = states > 1 && numbers.len() == rows * (states - 1);
    draft.numbers = if is_short { complete_rows(&numbers, states - 1) } else { numbers };
    for row in draft.numbers.chunks_exact_mut(states) {
        if row.iter().all(|entry| entry.is_nan()) {
            row.fill(1.0 / states as f64);
            assembler.note(NoteKind::Undefined, draft.child);
        }
    }
    assembler.add(draft, Part::ChildFastest, at)?;
    assembler.end(draft)
}

/// Gives each row of `width` numbers the last probability, which early files leave out.
fn complete_rows(numbers: &[f64], width: usize) -> Vec<f64> {
    /// Less than this is what rounding leaves of a zero.
    const ROUNDING: f64 = 1e-14;
    let mut completed = Vec::new();
    for row in numbers.chunks(width) {
        let rest = 1.0 - row.iter().sum::<f64>();
        completed.extend(row);
        completed.push(if rest <= ROUNDING { 0.0 } else { rest });
    }
    completed
}
