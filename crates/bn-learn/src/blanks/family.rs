//! One column's distribution given its parents, fitted to a completed table.

use super::Cells;
use crate::regression::{Moments, dot, solve};

/// The cases that each row of a table gets from the child's own frequencies.
const PRIOR_ROWS: f64 = 1.0;

/// No variance is less than this share of the column's own, so that every density is finite.
const LEAST_VARIANCE: f64 = 1e-8;

pub(super) struct Family {
    pub(super) child: usize,
    /// The discrete parents whose states choose a row of the model.
    selectors: Vec<usize>,
    /// The other parents. A discrete one enters through an indicator for each state but the first.
    inputs: Vec<usize>,
    model: Model,
}

enum Model {
    /// The logarithms of the probabilities.
    Table(Vec<f64>),
    /// By state: its log-odds, as linear discriminant analysis gives them.
    Logistic(Vec<Linear>),
    /// By row: the mean, and the variance.
    Gaussian(Vec<(Linear, f64)>),
}

#[derive(Clone)]
struct Linear {
    intercept: f64,
    slopes: Vec<f64>,
}

/// A Gaussian child's distribution in one row.
pub(super) struct Normal {
    pub(super) mean: f64,
    pub(super) variance: f64,
}

impl Normal {
    pub(super) fn log_density(&self, value: f64) -> f64 {
        -0.5 * ((std::f64::consts::TAU * self.variance).ln()
            + (value - self.mean).powi(2) / self.variance)
    }
}

impl Family {
    /// With `interacts`, each combination of the discrete parents has a row of its own, if it can.
    pub(super) fn fit(cells: &Cells<'_>, child: usize, parents: &[usize], interacts: bool) -> Self {
        let (discrete, continuous): (Vec<_>, Vec<_>) =
            parents.iter().partition(|&&v| cells.states[v] > 0);
        let combinations: f64 = discrete.iter().map(|&v| cells.states[v] as f64).product();
        let is_gaussian = cells.states[child] == 0;
        let has_rows = combinations <= cells.len() as f64;
        let is_split =
            has_rows && (interacts || parents.len() < 2) && (is_gaussian || continuous.is_empty());
        let (selectors, inputs) =
            if is_split { (discrete, continuous) } else { (Vec::new(), parents.to_vec()) };
        let mut family = Self { child, selectors, inputs, model: Model::Table(Vec::new()) };
        let rows = if is_split { combinations as usize } else { 1 };
        family.model = match (is_gaussian, is_split) {
            (true, _) => family.fit_gaussian(cells, rows),
            (false, true) => family.fit_table(cells, rows),
            (false, false) => family.fit_logistic(cells),
        };
        family
    }

    fn fit_table(&self, cells: &Cells<'_>, rows: usize) -> Model {
        let states = cells.states[self.child];
        let mut counts = vec![0.0; rows * states];
        let mut overall = vec![PRIOR_ROWS / states as f64; states];
        for (row, weight) in cells.natural_rows(self.child) {
            let state = cells.get(row, self.child) as usize;
            counts[self.selected(cells, row) * states + state] += weight;
            overall[state] += weight;
        }
        let cases: f64 = overall.iter().sum();
        for counts in counts.chunks_mut(states) {
            let total = counts.iter().sum::<f64>() + PRIOR_ROWS;
            for (count, overall) in counts.iter_mut().zip(&overall) {
                *count = ((*count + PRIOR_ROWS * overall / cases) / total).ln();
            }
        }
        Model::Table(counts)
    }

    fn fit_gaussian(&self, cells: &Cells<'_>, rows: usize) -> Model {
        let width = self.width(cells);
        let mut moments = vec![Moments::new(width + 1); rows];
        let mut pooled = Moments::new(width + 1);
        let mut point = vec![0.0; width + 1];
        for (row, weight) in cells.natural_rows(self.child) {
            for own in [&mut moments[self.selected(cells, row)], &mut pooled].into_iter().take(rows)
            {
                self.write_inputs(cells, row, &mut point);
                point[width] = cells.get(row, self.child);
                own.add(&mut point, weight);
            }
        }
        let regress = |own: &Moments| {
            let right = Vec::from_iter((0..width).map(|i| own.scatter(i, width)));
            let slopes = solve(|i, j| own.scatter(i, j), &right);
            let residual = own.scatter(width, width) - dot(&slopes, &right);
            let freedom = own.weight - (width + 1) as f64;
            let variance =
                if freedom > 0.0 { (residual / freedom).max(LEAST_VARIANCE) } else { 1.0 };
            (Linear { intercept: own.means[width] - dot(&slopes, &own.means), slopes }, variance)
        };
        // A row with few cases would fit them too well.
        let is_filled = |own: &Moments| rows == 1 || own.weight > 2.0 * (width + 2) as f64;
        let fitted = moments.iter().map(|own| regress(if is_filled(own) { own } else { &pooled }));
        Model::Gaussian(fitted.collect())
    }

    fn fit_logistic(&self, cells: &Cells<'_>) -> Model {
        let width = self.width(cells);
        let mut classes = vec![Moments::new(width); cells.states[self.child]];
        let mut point = vec![0.0; width];
        for (row, weight) in cells.natural_rows(self.child) {
            self.write_inputs(cells, row, &mut point);
            classes[cells.get(row, self.child) as usize].add(&mut point, weight);
        }
        let cases = classes.iter().map(|class| class.weight).sum::<f64>() + PRIOR_ROWS;
        // The prior's row keeps the odds finite where an input separates the states.
        let within = |i: usize, j: usize| {
            let scatter: f64 = classes.iter().map(|class| class.scatter(i, j)).sum();
            (scatter + if i == j { PRIOR_ROWS } else { 0.0 }) / cases
        };
        let odds = |class: &Moments| {
            let slopes = solve(within, &class.means);
            let share = (class.weight + PRIOR_ROWS / classes.len() as f64) / cases;
            Linear { intercept: share.ln() - 0.5 * dot(&slopes, &class.means), slopes }
        };
        Model::Logistic(classes.iter().map(odds).collect())
    }

    #[inline]
    fn selected(&self, cells: &Cells<'_>, row: usize) -> usize {
        self.selectors.iter().fold(0, |at, &v| at * cells.states[v] + cells.get(row, v) as usize)
    }

    fn width(&self, cells: &Cells<'_>) -> usize {
        self.inputs.iter().map(|&v| cells.width(v)).sum()
    }

    /// Gives `visit` the place and the value of each input that is not a zero indicator.
    #[inline]
    fn each_input(&self, cells: &Cells<'_>, row: usize, mut visit: impl FnMut(usize, f64)) {
        let mut place = 0;
        for &v in &self.inputs {
            let value = cells.get(row, v);
            if cells.states[v] == 0 {
                visit(place, value);
            } else if value > 0.0 {
                visit(place + value as usize - 1, 1.0);
            }
            place += cells.width(v);
        }
    }

    fn write_inputs(&self, cells: &Cells<'_>, row: usize, point: &mut [f64]) {
        point.fill(0.0);
        self.each_input(cells, row, |place, value| point[place] = value);
    }

    fn evaluate(&self, linear: &Linear, cells: &Cells<'_>, row: usize) -> f64 {
        let mut sum = linear.intercept;
        self.each_input(cells, row, |place, value| sum += linear.slopes[place] * value);
        sum
    }

    /// The child's distribution in a row, if it is continuous.
    pub(super) fn normal(&self, cells: &Cells<'_>, row: usize) -> Option<Normal> {
        let Model::Gaussian(regressions) = &self.model else { return None };
        let (linear, variance) = &regressions[self.selected(cells, row)];
        Some(Normal { mean: self.evaluate(linear, cells, row), variance: *variance })
    }

    /// The logarithm of the probability, or the density, of the child's value in a row.
    pub(super) fn log_likelihood(&self, cells: &Cells<'_>, row: usize) -> f64 {
        let value = cells.get(row, self.child);
        match &self.model {
            Model::Table(logs) => {
                logs[self.selected(cells, row) * cells.states[self.child] + value as usize]
            }
            Model::Logistic(states) => {
                let own = self.evaluate(&states[value as usize], cells, row);
                let odds =
                    states.iter().map(|state| (self.evaluate(state, cells, row) - own).exp());
                -odds.sum::<f64>().min(f64::MAX).ln()
            }
            Model::Gaussian(_) => self.normal(cells, row).map_or(0.0, |own| own.log_density(value)),
        }
    }
}
