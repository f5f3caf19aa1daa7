//! The cells of a table, with its weights and experiments.

use bn_data::stats::Correlations;
pub use bn_data::table::BLANK;
use rand::{Rng, RngExt};

use crate::score::gaussian::dependent_columns;

/// One variable's value in each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// States, or [`BLANK`].
    Discrete(Vec<u8>),
    /// Numbers, or NaN for a blank.
    Continuous(Vec<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct Rows {
    /// A discrete one has the states from 0 to its largest.
    pub(crate) columns: Vec<Column>,
    /// All are above zero.
    pub(crate) weights: Option<Vec<f64>>,
    /// By column: whether each row forced it. Empty if none did.
    pub(crate) is_forced: Vec<Vec<bool>>,
    /// How many times noisier than a sample of its size the completed table is. It is above 1 where
    /// one draw of a blank stands for many cases.
    pub(crate) draw_noise: f64,
}

/// Whole weights become repeated rows up to this many cells. Counting those is quicker than weighing,
/// and each blank in them gets a draw of its own.
const MOST_REPEATED_CELLS: f64 = 5e7;

/// Otherwise the rows with blanks are split into parts of about one case, up to this many cells.
const MOST_SPLIT_CELLS: f64 = 3e5;

impl Column {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Discrete(states) => states.len(),
            Self::Continuous(numbers) => numbers.len(),
        }
    }

    pub(crate) fn is_continuous(&self) -> bool {
        matches!(self, Self::Continuous(_))
    }

    pub(crate) fn has_infinity(&self) -> bool {
        matches!(self, Self::Continuous(numbers) if numbers.iter().any(|x| x.is_infinite()))
    }

    #[inline]
    pub(crate) fn is_blank(&self, row: usize) -> bool {
        match self {
            Self::Discrete(states) => states[row] == BLANK,
            Self::Continuous(numbers) => numbers[row].is_nan(),
        }
    }

    pub(crate) fn blanks(&self) -> usize {
        match self {
            Self::Discrete(states) => states.iter().filter(|&&state| state == BLANK).count(),
            Self::Continuous(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
        }
    }

    /// Whether it has at most one value, besides blanks.
    pub(crate) fn is_constant(&self) -> bool {
        fn all_equal<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
            values.next().is_none_or(|first| values.all(|value| value == first))
        }
        match self {
            Self::Discrete(states) => all_equal(states.iter().filter(|&&state| state != BLANK)),
            Self::Continuous(numbers) => all_equal(numbers.iter().filter(|x| !x.is_nan())),
        }
    }

    /// How many states it has. A continuous one has none.
    pub(crate) fn states(&self) -> usize {
        let Self::Discrete(states) = self else { return 0 };
        // Adding 1 wraps a blank to 0.
        states.iter().map(|state| usize::from(state.wrapping_add(1))).max().unwrap_or(0).max(1)
    }

    pub(crate) fn picked(&self, rows: &[usize]) -> Self {
        match self {
            Self::Discrete(states) => Self::Discrete(pick(states, rows)),
            Self::Continuous(numbers) => Self::Continuous(pick(numbers, rows)),
        }
    }
}

fn pick<T: Copy>(column: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| column[row]).collect()
}

/// Numbers the states that occur from 0, in their order.
fn renumber_without_gaps(states: &mut [u8]) {
    let mut occurs = [false; 256];
    for &state in states.iter() {
        occurs[usize::from(state)] = true;
    }
    let mut numbers = [BLANK; 256];
    let present = (0..BLANK).filter(|&state| occurs[usize::from(state)]);
    let mut has_gaps = false;
    for (state, number) in present.zip(0..) {
        numbers[usize::from(state)] = number;
        has_gaps |= state != number;
    }
    if has_gaps {
        for state in states {
            *state = numbers[usize::from(*state)];
        }
    }
}

impl Rows {
    pub(crate) fn new(mut columns: Vec<Column>) -> Self {
        for column in &mut columns {
            if let Column::Discrete(states) = column {
                renumber_without_gaps(states);
            }
        }
        Self { is_forced: vec![Vec::new(); columns.len()], columns, weights: None, draw_noise: 1.0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    #[inline]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The total weight.
    pub(crate) fn cases(&self) -> f64 {
        self.weights.as_ref().map_or(self.len() as f64, |weights| weights.iter().sum())
    }

    pub(crate) fn has_blanks(&self) -> bool {
        self.columns.iter().any(|column| column.blanks() > 0)
    }

    pub(crate) fn has_experiments(&self) -> bool {
        self.is_forced.iter().any(|rows| !rows.is_empty())
    }

    /// Whether the value of `column` in `row` came from its parents, and not from an experiment.
    #[inline]
    pub(crate) fn is_natural(&self, column: usize, row: usize) -> bool {
        self.is_forced[column].get(row) != Some(&true)
    }

    pub(crate) fn is_discrete(&self) -> bool {
        self.columns.iter().all(|column| !column.is_continuous() || column.is_constant())
    }

    pub(crate) fn is_continuous(&self) -> bool {
        self.columns.iter().all(|column| column.is_continuous() || column.is_constant())
    }

    /// The given rows, which may repeat.
    pub(crate) fn picked(&self, rows: &[usize]) -> Self {
        let mut picked = Self::new(self.columns.iter().map(|column| column.picked(rows)).collect());
        picked.draw_noise = self.draw_noise;
        picked.weights = self.weights.as_ref().map(|weights| pick(weights, rows));
        for (own, is_forced) in picked.is_forced.iter_mut().zip(&self.is_forced) {
            if !is_forced.is_empty() && rows.iter().any(|&row| is_forced[row]) {
                *own = pick(is_forced, rows);
            }
        }
        picked
    }

    /// The same rows with these weights, in place of any that they had.
    pub(crate) fn weighted(&self, weights: &[f64]) -> Self {
        let cells = weights.iter().sum::<f64>() * self.columns.len() as f64;
        let repeats = cells <= MOST_REPEATED_CELLS && weights.iter().all(|w| w.fract() == 0.0);
        let is_incomplete = |row: usize| self.columns.iter().any(|column| column.is_blank(row));
        let incomplete = (0..self.len()).filter(|&row| is_incomplete(row)).count();
        let most_parts = (MOST_SPLIT_CELLS / (incomplete * self.columns.len()) as f64).max(1.0);
        let (mut rows, mut shares) = (Vec::new(), Vec::new());
        let mut drawn_squares = 0.0;
        for (row, &weight) in weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0) {
            let mut parts = if repeats { weight } else { 1.0 };
            if !repeats && is_incomplete(row) {
                parts = weight.ceil().min(most_parts).floor();
                drawn_squares += weight * weight / parts;
            }
            rows.extend(std::iter::repeat_n(row, parts as usize));
            shares.resize(rows.len(), weight / parts);
        }
        Self {
            weights: (!repeats).then_some(shares),
            draw_noise: (drawn_squares / weights.iter().sum::<f64>()).max(1.0),
            ..self.picked(&rows)
        }
    }

    /// A bootstrap sample: as many cases again, drawn with replacement.
    pub(crate) fn resampled(&self, rng: &mut impl Rng) -> Self {
        let Some(weights) = &self.weights else {
            return self
                .picked(&Vec::from_iter((0..self.len()).map(|_| rng.random_range(0..self.len()))));
        };
        self.weighted(&Vec::from_iter(weights.iter().map(|&weight| poisson(weight, rng))))
    }

    /// [`dependent_columns`] among the continuous columns at `places`.
    pub(crate) fn linear_functions(&self, places: &[usize]) -> Vec<Vec<usize>> {
        /// A column is looked at while this share of the rows would still have all that are.
        const COMPLETE: f64 = 0.5;
        let mut fullest = Vec::from_iter(0..places.len());
        fullest.sort_by_cached_key(|&at| self.columns[places[at]].blanks());
        let mut rows = Vec::from_iter(0..self.len());
        let mut kept = Vec::new();
        for at in fullest {
            let mut left = rows.clone();
            left.retain(|&row| !self.columns[places[at]].is_blank(row));
            if left.len() as f64 >= COMPLETE * self.len() as f64 {
                rows = left;
                kept.push(at);
            }
        }
        kept.sort_unstable();
        let numbers = |&at: &usize| match &self.columns[places[at]] {
            Column::Continuous(numbers) => pick(numbers, &rows),
            Column::Discrete(_) => unreachable!("only continuous columns are asked about"),
        };
        let correlations = Correlations::new(rows.len(), &Vec::from_iter(kept.iter().map(numbers)));
        let groups = dependent_columns(&correlations, &Vec::from_iter(0..kept.len()));
        groups.iter().map(|group| pick(&kept, group)).collect()
    }
}

/// How many times a row of this weight turns up in a resampling.
fn poisson(mean: f64, rng: &mut impl Rng) -> f64 {
    /// Above this, the normal distribution is near enough.
    const LARGE: f64 = 100.0;
    if mean > LARGE {
        let noise = bn_net::standard_normal(rng.random(), 0);
        return (mean + mean.sqrt() * noise).round().max(0.0);
    }
    let mut count = 0.0;
    let mut product: f64 = rng.random();
    while product > (-mean).exp() {
        product *= rng.random::<f64>();
        count += 1.0;
    }
    count
}
