//! A start for a mixture: each state of a hidden parent of Gaussians takes one cluster of the rows.
//!
//! The clusters come from k-means on the standardised children, seeded as in k-means++ (Arthur and
//! Vassilvitskii 2007). A random start often leaves EM with two states on one cluster.

use std::collections::BTreeMap;

use bn_net::{Network, Regression};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::rows::Block;
use super::survey::Survey;

/// The best of this many runs is kept.
const RUNS: usize = 8;
/// A start need not have converged.
const ROUNDS: usize = 10;

/// By hidden variable and Gaussian child: for each state, how far its centre is from the child's mean.
pub(super) struct Clusters(BTreeMap<(usize, usize), Vec<Vec<f64>>>);

type Point = Vec<f64>;

impl Clusters {
    /// Clusters the children of each discrete variable that `is_symmetric`.
    pub(super) fn new(data: &Survey, is_symmetric: &[bool], rng: &mut Xoshiro256PlusPlus) -> Self {
        let net = &data.template;
        let mut offsets = BTreeMap::new();
        for hidden in net.discrete().filter(|&v| is_symmetric[v]) {
            let children = net.dag().children(hidden).iter().copied();
            let children = Vec::from_iter(children.filter(|&child| net.is_continuous(child)));
            if children.is_empty() {
                continue;
            }
            let mut points = points(data, &children);
            let deviations = standardise(&mut points);
            let runs = (0..RUNS).map(|_| k_means(&points, net.state_counts()[hidden], rng));
            let (_, centres) = runs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are runs");
            let mut start = 0;
            for child in children {
                let own = start..start + net.dimension(child);
                let offset =
                    |centre: &Point| own.clone().map(|i| centre[i] * deviations[i]).collect();
                offsets.insert((hidden, child), centres.iter().map(offset).collect());
                start = own.end;
            }
        }
        Self(offsets)
    }

    /// Whether the states of `hidden` have clusters.
    pub(super) fn has(&self, hidden: usize) -> bool {
        self.0.range((hidden, 0)..(hidden + 1, 0)).next().is_some()
    }

    /// Moves each regression of `child` to the clusters of its hidden parents' states.
    pub(super) fn separate(&self, net: &Network, child: usize, regressions: &mut [Regression]) {
        let mut run = 1;
        for parent in net.discrete_parents(child).rev() {
            let states = net.state_counts()[parent];
            if let Some(offsets) = self.0.get(&(parent, child)) {
                for (index, regression) in regressions.iter_mut().enumerate() {
                    let offset = &offsets[index / run % states];
                    for (mean, by) in regression.intercept.iter_mut().zip(offset) {
                        *mean += by;
                    }
                }
            }
            run *= states;
        }
    }
}

/// Some rows' values of `children`, with NaN for a blank. There is at least one row.
fn points(data: &Survey, children: &[usize]) -> Vec<Point> {
    let net = &data.template;
    let mut points = Vec::new();
    for cases in data.sample.blocks() {
        let columns = Block::new(net, &cases);
        for row in 0..cases.len() {
            let mut point = Vec::new();
            for &child in children {
                let end = point.len() + net.dimension(child);
                point.extend(columns.value(child, row).unwrap_or_default());
                point.resize(end, f64::NAN);
            }
            points.push(point);
        }
    }
    points
}

/// Centres and scales each coordinate, and returns its standard deviation.
fn standardise(points: &mut [Point]) -> Vec<f64> {
    let mut deviations = Vec::new();
    for i in 0..points[0].len() {
        let mean = average(points.iter().map(|point| point[i]));
        let deviation = average(points.iter().map(|point| (point[i] - mean).powi(2))).sqrt();
        // A constant becomes NaN, which counts as blank.
        for point in points.iter_mut() {
            point[i] = (point[i] - mean) / deviation;
        }
        deviations.push(deviation);
    }
    deviations
}

/// The mean of the numbers that are not blank, or 0.
fn average(numbers: impl Iterator<Item = f64>) -> f64 {
    let present = numbers.filter(|x| !x.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    if count > 0.0 { sum / count } else { 0.0 }
}

/// The nearest centre to `point`, and the square of its distance in the coordinates that are present.
fn nearest(centres: &[Point], point: &Point) -> (usize, f64) {
    let distance = |centre: &Point| {
        let squares = centre.iter().zip(point).map(|(a, b)| (a - b).powi(2));
        squares.filter(|square| !square.is_nan()).sum::<f64>()
    };
    let distances = centres.iter().map(distance).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 1.0))
}

/// The sum of squared distances, and the centres.
fn k_means(points: &[Point], count: usize, rng: &mut Xoshiro256PlusPlus) -> (f64, Vec<Point>) {
    let mut centres: Vec<Point> = Vec::new();
    for _ in 0..count {
        // Each next seed is drawn in proportion to its squared distance from the others.
        let distances = Vec::from_iter(points.iter().map(|point| nearest(&centres, point).1));
        let mut rest = rng.random::<f64>() * distances.iter().sum::<f64>();
        let mut chosen = 0;
        while chosen + 1 < points.len() && rest >= distances[chosen] {
            rest -= distances[chosen];
            chosen += 1;
        }
        centres.push(points[chosen].iter().map(|&x| if x.is_nan() { 0.0 } else { x }).collect());
    }
    for _ in 0..ROUNDS {
        let mut members = vec![Vec::new(); count];
        for point in points.iter() {
            members[nearest(&centres, point).0].push(point);
        }
        for (centre, members) in centres.iter_mut().zip(members).filter(|(_, own)| !own.is_empty())
        {
            for (i, coordinate) in centre.iter_mut().enumerate() {
                *coordinate = average(members.iter().map(|point| point[i]));
            }
        }
    }
    (points.iter().map(|point| nearest(&centres, point).1).sum(), centres)
}
