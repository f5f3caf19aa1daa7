//! A few weighted rows that a score cannot tell from the many that they stand for.
//!
//! A score reads only the count, means and covariances of each combination of states. So the
//! complete rows of a combination give way to [`stand_ins`] with the same moments. Digests merge by
//! joining their rows and doing that again. A row with a blank is kept as it is, because a search
//! draws each blank from the rest of its row.

use std::collections::{BTreeMap, HashMap};

use bn_data::table::{BLANK, Cells, MAX_STATES, Table, TableError, Type, Typing, Values};
use bn_learn::fit::stand_ins;
use serde::{Deserialize, Serialize};

use super::Error;
use super::redundant::ties_avoided;

/// The most cells in a digest. As numbers, they take 2 GiB.
const MOST_CELLS: usize = 1 << 28;

/// What a search needs of some parts of a table. Another process of the same version can send one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Digest {
    columns: Vec<(String, Digested)>,
    weights: Vec<f64>,
    /// By the name of a column that some row forced: whether each row did.
    forced: BTreeMap<String, Vec<bool>>,
    /// How many rows were left when it was last condensed.
    condensed_rows: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Digested {
    States { states: Vec<String>, codes: Vec<u8> },
    Numbers { numbers: Vec<f64>, traits: Traits },
}

/// What a column of numbers showed that its stand-ins do not.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Traits {
    are_whole: bool,
    /// The sum of [`ties_avoided`] over the parts, if none of them has a tie.
    ties_avoided: Option<f64>,
}

impl Digest {
    pub(super) fn new(table: Table) -> Result<Self, Error> {
        let mut digest = Self {
            weights: table.weights().map_or_else(|| vec![1.0; table.rows()], Vec::from),
            ..Self::default()
        };
        for column in table.columns() {
            if let Some(rows) = table.forced(&column.name) {
                digest.forced.insert(column.name.clone(), rows.to_vec());
            }
        }
        let has_repeats = digest.weights.iter().any(|&weight| weight >= 2.0);
        for column in table.into_columns() {
            let digested = match column.values {
                Values::Discrete { states, codes } => Digested::States { states, codes },
                Values::Continuous(numbers) => {
                    let traits = Traits {
                        are_whole: numbers.iter().all(|x| x.is_nan() || x.fract() == 0.0),
                        ties_avoided: if has_repeats { None } else { ties_avoided(&numbers) },
                    };
                    Digested::Numbers { numbers, traits }
                }
            };
            digest.columns.push((column.name, digested));
        }
        digest.condense()?;
        Ok(digest)
    }

    /// Takes in the digest of other rows of the same table.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        if other.weights.is_empty() {
            return Ok(());
        } else if self.weights.is_empty() {
            *self = other;
            return Ok(());
        } else if self.columns.len() != other.columns.len() {
            return Err(Error::OtherColumns);
        }
        for ((name, own), (other_name, theirs)) in self.columns.iter_mut().zip(other.columns) {
            if *name != other_name {
                return Err(Error::OtherColumns);
            }
            own.append(name, theirs)?;
        }
        for (name, theirs) in other.forced {
            let own = self.forced.entry(name).or_insert_with(|| vec![false; self.weights.len()]);
            own.extend(theirs);
        }
        self.weights.extend(other.weights);
        for rows in self.forced.values_mut() {
            rows.resize(self.weights.len(), false);
        }
        // Waiting for the rows to double keeps the work linear where few of them are alike.
        if self.weights.len() >= 2 * self.condensed_rows || self.cells() > MOST_CELLS {
            self.condense()?;
        }
        Ok(())
    }

    fn cells(&self) -> usize {
        self.weights.len() * self.columns.len()
    }

    fn has_blank(&self, row: usize) -> bool {
        self.columns.iter().any(|(_, column)| match column {
            Digested::States { codes, .. } => codes[row] == BLANK,
            Digested::Numbers { numbers, .. } => numbers[row].is_nan(),
        })
    }

    /// The rows that have the same states and experiment, in order. One with a blank is alone.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut places: HashMap<Vec<u8>, usize> = HashMap::new();
        let mut pattern = Vec::new();
        for row in 0..self.weights.len() {
            if self.has_blank(row) {
                groups.push(vec![row]);
                continue;
            }
            pattern.clear();
            for (_, column) in &self.columns {
                if let Digested::States { codes, .. } = column {
                    pattern.push(codes[row]);
                }
            }
            pattern.extend(self.forced.values().map(|rows| u8::from(rows[row])));
            if let Some(&place) = places.get(&pattern) {
                groups[place].push(row);
            } else {
                places.insert(pattern.clone(), groups.len());
                groups.push(vec![row]);
            }
        }
        groups
    }

    /// Replaces each group by its stand-ins, where those are fewer.
    fn condense(&mut self) -> Result<(), Error> {
        let numeric = Vec::from_iter(self.columns.iter().filter_map(|(_, column)| match column {
            Digested::Numbers { numbers, .. } => Some(&numbers[..]),
            Digested::States { .. } => None,
        }));
        let width = numeric.len();
        let enough = (2 * width).max(1);
        // By new row: an old one with its states, its weight, and its numbers.
        let mut origins = Vec::new();
        let mut weights = Vec::new();
        let mut points = Vec::new();
        for group in self.groups() {
            if group.len() > enough {
                let total: f64 = group.iter().map(|&row| self.weights[row]).sum();
                origins.extend(std::iter::repeat_n(group[0], enough));
                weights.extend(std::iter::repeat_n(total / enough as f64, enough));
                points.extend(stand_ins(&numeric, &self.weights, &group));
                continue;
            }
            for row in group {
                origins.push(row);
                weights.push(self.weights[row]);
                points.extend(numeric.iter().map(|numbers| numbers[row]));
            }
        }

        let mut coordinate = 0;
        for (_, column) in &mut self.columns {
            match column {
                Digested::States { codes, .. } => *codes = pick(codes, &origins),
                Digested::Numbers { numbers, .. } => {
                    *numbers = points.iter().skip(coordinate).step_by(width).copied().collect();
                    coordinate += 1;
                }
            }
        }
        for rows in self.forced.values_mut() {
            *rows = pick(rows, &origins);
        }
        self.condensed_rows = weights.len();
        self.weights = weights;
        if self.cells() > MOST_CELLS {
            return Err(Error::LargeDigest(MOST_CELLS));
        }
        Ok(())
    }

    /// The columns of whole numbers that repeat in no part, each with its [`ties_avoided`].
    pub(super) fn unrepeated(&self) -> HashMap<String, f64> {
        self.traits()
            .filter_map(|(name, traits)| Some((name.clone(), traits.ties_avoided?)))
            .collect()
    }

    /// The continuous columns whose numbers were all whole.
    pub(super) fn whole_numbers(&self) -> impl Iterator<Item = &String> {
        self.traits().filter(|(_, traits)| traits.are_whole).map(|(name, _)| name)
    }

    fn traits(&self) -> impl Iterator<Item = (&String, Traits)> {
        self.columns.iter().filter_map(|(name, column)| match column {
            Digested::Numbers { traits, .. } => Some((name, *traits)),
            Digested::States { .. } => None,
        })
    }

    /// The rows as a table, in which the parts' spellings of a state are one.
    pub(super) fn into_table(mut self) -> Result<Table, Error> {
        self.condense()?;
        let mut typing = Typing::default();
        let mut columns = Vec::new();
        for (name, column) in self.columns {
            let (kind, cells) = match column {
                Digested::Numbers { numbers, .. } => (Type::Continuous, Cells::Numbers(numbers)),
                Digested::States { states, codes } => {
                    let codes = codes.into_iter().map(u32::from).collect();
                    (Type::Discrete, Cells::Coded { texts: states, codes })
                }
            };
            typing.types.push((name.clone(), kind));
            columns.push((name, cells));
        }
        let is_weighted = self.weights.iter().any(|&weight| weight != 1.0);
        let table = Table::from_columns(columns, &typing)?;
        Ok(table.with_design(is_weighted.then_some(self.weights), self.forced)?)
    }
}

impl Digested {
    fn append(&mut self, name: &str, other: Self) -> Result<(), Error> {
        match (self, other) {
            (
                Self::Numbers { numbers, traits },
                Self::Numbers { numbers: more, traits: theirs },
            ) => {
                numbers.extend(more);
                traits.are_whole &= theirs.are_whole;
                let both = traits.ties_avoided.zip(theirs.ties_avoided);
                traits.ties_avoided = both.map(|(own, theirs)| own + theirs);
            }
            (Self::States { states, codes }, Self::States { states: theirs, codes: more }) => {
                let mut recoded = [BLANK; MAX_STATES + 1];
                for (code, state) in recoded.iter_mut().zip(theirs) {
                    let place = states.iter().position(|own| *own == state).unwrap_or(states.len());
                    if place == states.len() {
                        states.push(state);
                    }
                    *code = place as u8;
                }
                if states.len() > MAX_STATES {
                    let distinct = states.len();
                    return Err(TableError::TooManyStates { name: name.into(), distinct }.into());
                }
                codes.extend(more.iter().map(|&code| recoded[usize::from(code)]));
            }
            _ => return Err(Error::OtherColumns),
        }
        Ok(())
    }
}

fn pick<T: Copy>(column: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| column[row]).collect()
}
