//! The answers to a table of cases.

mod rows;

use std::ops::Range;

use super::Moments;
use super::beliefs::Places;
use crate::allocation::{resize, zeros};
use crate::plan::LANES;
use crate::{Beliefs, Error};

/// Each case's log-likelihood, and its posterior for each target.
///
/// An impossible case has a log-likelihood of −∞, and probabilities, means and variances of 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Posteriors {
    len: usize,
    /// Where each distribution is among the probabilities.
    places: Places,
    /// How many numbers each case has: its log-likelihood, and then the probabilities.
    width: usize,
    /// Cases stay in the tiles in which vectors produce them.
    tiles: Vec<[f64; LANES]>,
    moments: MomentTiles,
}

/// Each case's means and covariances, in tiles like those of the probabilities.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MomentTiles {
    layout: Moments,
    pub(crate) width: usize,
    pub(crate) tiles: Vec<[f64; LANES]>,
}

/// One number for each case.
#[derive(Clone, Copy, Debug)]
pub struct Column<'p> {
    tiles: &'p [[f64; LANES]],
    width: usize,
    len: usize,
}

impl Posteriors {
    /// Makes room, and returns the tiles and how many items of the slice each takes.
    pub(crate) fn reset(
        &mut self,
        len: usize,
        places: &Places,
    ) -> Result<(&mut [[f64; LANES]], usize), Error> {
        let width = 1 + places.len;
        let size = len.div_ceil(LANES) * width;
        if size > self.tiles.capacity() {
            self.tiles = zeros(size)?;
        }
        self.tiles.resize(size, [0.0; LANES]);
        self.moments.layout = Moments::default();
        self.moments.width = 0;
        self.moments.tiles.clear();
        self.places.clone_from(places);
        self.len = len;
        self.width = width;
        Ok((&mut self.tiles, width))
    }

    /// Zeroed room for moments of this `layout`, to be filled and given to [`Self::add_gaussian`].
    pub(crate) fn take_moment_tiles(&mut self, layout: &Moments) -> Result<MomentTiles, Error> {
        let mut tiles = std::mem::take(&mut self.moments.tiles);
        let width = layout.values.len();
        resize(&mut tiles, self.len.div_ceil(LANES) * width, [0.0; LANES])?;
        Ok(MomentTiles { layout: layout.clone(), width, tiles })
    }

    /// Takes the moments, and adds each case's number in `log_scales` to its log-likelihood.
    pub(crate) fn add_gaussian(
        &mut self,
        mut moments: MomentTiles,
        log_scales: &[f64],
    ) -> Result<(), Error> {
        for (case, log_scale) in log_scales.iter().enumerate() {
            let (tile, lane) = (case / LANES, case % LANES);
            let total = &mut self.tiles[tile * self.width][lane];
            let is_padding = case >= self.len;
            if !is_padding && !log_scale.is_finite() {
                return Err(Error::Overflow);
            } else if is_padding || *total == f64::NEG_INFINITY {
                let own = &mut moments.tiles[tile * moments.width..][..moments.width];
                own.iter_mut().for_each(|lanes| lanes[lane] = 0.0);
            } else {
                *total += log_scale;
            }
        }
        // There is no early exit, so that the loop is vectorised.
        let is_finite =
            moments.tiles.as_flattened().iter().fold(true, |all, x| all & x.is_finite());
        self.moments = moments;
        if is_finite { Ok(()) } else { Err(Error::Overflow) }
    }

    /// The posterior of one of the factors that are read, in each case of a tile.
    #[inline(always)]
    pub(crate) fn read_factor(&self, read: usize, tile: usize) -> &[[f64; LANES]] {
        &self.tiles[tile * self.width + 1..][self.places.factors[read].1.clone()]
    }

    /// Writes the answer to one case, or that it is impossible.
    pub(super) fn store(&mut self, case: usize, beliefs: Option<&Beliefs>) {
        let (tile, lane) = (case / LANES, case % LANES);
        let write = |out: &mut [[f64; LANES]], numbers: Option<&Vec<f64>>| {
            let numbers = numbers.into_iter().flatten().copied().chain(std::iter::repeat(0.0));
            out.iter_mut().zip(numbers).for_each(|(lanes, number)| lanes[lane] = number);
        };
        let own = &mut self.tiles[tile * self.width..][..self.width];
        own[0][lane] = beliefs.map_or(f64::NEG_INFINITY, Beliefs::log_likelihood);
        write(&mut own[1..], beliefs.map(|beliefs| &beliefs.values));
        let MomentTiles { tiles, width, .. } = &mut self.moments;
        write(
            &mut tiles[tile * *width..][..*width],
            beliefs.map(|beliefs| &beliefs.moments.values),
        );
    }

    /// How many cases there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no cases.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The natural logarithm of each case's probability or, in a Markov network, its total weight.
    pub fn log_likelihoods(&self) -> Column<'_> {
        self.column(0)
    }

    /// Each case's posterior probability of one state, if the variable was a target and has it.
    pub fn probabilities(&self, variable: usize, state: usize) -> Option<Column<'_>> {
        Some(self.column(1 + self.places.marginals.get(variable)?.clone().nth(state)?))
    }

    /// Each case's posterior mean of one component of a Gaussian target. A scalar's component is 0.
    pub fn means(&self, variable: usize, component: usize) -> Option<Column<'_>> {
        Some(self.moment(self.moments.layout.place(variable)?.0.nth(component)?))
    }

    /// Each case's posterior variance of one component of a Gaussian target.
    pub fn variances(&self, variable: usize, component: usize) -> Option<Column<'_>> {
        let (mean, covariance) = self.moments.layout.place(variable)?;
        Some(self.moment(covariance.step_by(mean.len() + 1).nth(component)?))
    }

    fn moment(&self, index: usize) -> Column<'_> {
        let MomentTiles { tiles, width, .. } = &self.moments;
        Column { tiles: tiles.get(index..).unwrap_or_default(), width: *width, len: self.len }
    }

    /// One case's posterior for a variable, if there is such a case and such a target.
    #[inline]
    pub fn marginal(
        &self,
        case: usize,
        variable: usize,
    ) -> Option<impl ExactSizeIterator<Item = f64> + Clone> {
        self.distribution(case, self.places.marginals.get(variable)?)
    }

    /// One case's joint distribution of the targets, the last of them changing fastest, if there is
    /// such a case and [`Options::joint`](crate::Options::joint) asked for it.
    pub fn joint(&self, case: usize) -> Option<impl ExactSizeIterator<Item = f64> + Clone> {
        self.distribution(case, &self.places.joint)
    }

    #[inline]
    fn distribution(
        &self,
        case: usize,
        place: &Range<usize>,
    ) -> Option<impl ExactSizeIterator<Item = f64> + Clone> {
        if place.is_empty() || case >= self.len {
            return None;
        }
        let tile = &self.tiles[case / LANES * self.width + 1..];
        Some(tile[place.clone()].iter().map(move |lanes| lanes[case % LANES]))
    }

    /// A target's expected counts: its family's posterior summed over the cases, laid out like its
    /// table. It is there if [`Options::families`](crate::Options::families) asked for it.
    pub fn family_totals(&self, variable: usize) -> Option<Vec<f64>> {
        let place = self.places.families.get(variable).filter(|place| !place.is_empty())?;
        let mut totals = vec![[0.0; LANES]; place.len()];
        for tile in self.tiles.chunks_exact(self.width) {
            for (total, lanes) in totals.iter_mut().zip(&tile[1 + place.start..]) {
                (0..LANES).for_each(|lane| total[lane] += lanes[lane]);
            }
        }
        Some(totals.iter().map(|lanes| lanes.iter().sum()).collect())
    }

    fn column(&self, index: usize) -> Column<'_> {
        Column {
            tiles: self.tiles.get(index..).unwrap_or_default(),
            width: self.width,
            len: self.len,
        }
    }
}

impl<'p> Column<'p> {
    /// The number for one case.
    ///
    /// # Panics
    /// If there is no such case.
    #[inline]
    pub fn get(self, case: usize) -> f64 {
        assert!(case < self.len, "there is no case {case}");
        self.tiles[case / LANES * self.width][case % LANES]
    }

    /// Fills `out` with the numbers of the cases from `first` on, more quickly than one by one.
    ///
    /// # Panics
    /// If there are too few cases.
    pub fn copy_to(self, first: usize, out: &mut [f64]) {
        assert!(first + out.len() <= self.len, "there are only {} cases", self.len);
        let aligned = first.next_multiple_of(LANES).min(first + out.len());
        let (head, body) = out.split_at_mut(aligned - first);
        let (tiles, tail) = body.as_chunks_mut::<LANES>();
        for (tile, cells) in (aligned / LANES..).zip(&mut *tiles) {
            *cells = self.tiles[tile * self.width];
        }
        let rest = (aligned + tiles.len() * LANES..).zip(tail);
        for (case, cell) in (first..).zip(head).chain(rest) {
            *cell = self.get(case);
        }
    }

    /// The sum over some cases, which is −∞ if any of them has that.
    pub(crate) fn sum(self, cases: Range<usize>) -> f64 {
        let mut totals = [0.0; LANES];
        for case in cases {
            totals[case % LANES] += self.tiles[case / LANES * self.width][case % LANES];
        }
        totals.iter().sum()
    }

    /// The numbers, case by case.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = f64> + Clone + 'p {
        (0..self.len).map(move |case| self.get(case))
    }
}
