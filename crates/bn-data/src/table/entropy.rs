//! Cuts a column of numbers where a discrete target changes (Fayyad and Irani 1993).

use std::collections::VecDeque;

use super::bins::round_number_between;
use super::{BLANK, MAX_STATES};

#[derive(Clone, Copy)]
struct Case {
    number: f64,
    class: usize,
    weight: f64,
}

/// The rising cut points that pay for themselves by minimum description length, in telling apart
/// the `classes`. There are none if the numbers say nothing of them. Rows with a blank are skipped.
pub fn target_cuts(numbers: &[f64], weights: Option<&[f64]>, classes: &[u8]) -> Vec<f64> {
    let mut cases = Vec::new();
    for (row, (&number, &class)) in numbers.iter().zip(classes).enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[row]);
        if !number.is_nan() && class != BLANK && weight > 0.0 {
            cases.push(Case { number, class: class.into(), weight });
        }
    }
    cases.sort_by(|a, b| a.number.total_cmp(&b.number));
    let class_count = cases.iter().map(|case| case.class + 1).max().unwrap_or(0);
    let mut cuts = Vec::new();
    let mut intervals = VecDeque::from([&cases[..]]);
    while let Some(interval) = intervals.pop_front()
        && cuts.len() + 1 < MAX_STATES
    {
        if let Some(at) = worthwhile_split(interval, class_count) {
            cuts.push(round_number_between(interval[at - 1].number, interval[at].number));
            intervals.extend([&interval[..at], &interval[at..]]);
        }
    }
    cuts.sort_by(f64::total_cmp);
    cuts
}

/// How mixed the classes of an interval are.
#[derive(Clone, Copy)]
struct Mixture {
    cases: f64,
    /// In nats.
    entropy: f64,
    /// How many occur.
    classes: f64,
}

impl Mixture {
    fn of(counts: impl Iterator<Item = f64> + Clone) -> Self {
        let cases: f64 = counts.clone().sum();
        let present = counts.filter(|&count| count > 0.0);
        let entropy = present.clone().map(|count| count / cases * (cases / count).ln()).sum();
        Self { cases, entropy, classes: present.count() as f64 }
    }
}

/// Where the upper part begins, in the split that leaves the least entropy.
fn worthwhile_split(sorted: &[Case], class_count: usize) -> Option<usize> {
    let mut totals = vec![0.0; class_count];
    for case in sorted {
        totals[case.class] += case.weight;
    }
    let whole = Mixture::of(totals.iter().copied());
    let mut below = vec![0.0; class_count];
    let mut best = None;
    let mut largest_gain = 0.0;
    for at in 1..sorted.len() {
        below[sorted[at - 1].class] += sorted[at - 1].weight;
        if sorted[at - 1].number == sorted[at].number {
            continue;
        }
        let low = Mixture::of(below.iter().copied());
        let high = Mixture::of(totals.iter().zip(&below).map(|(all, low)| all - low));
        let gain =
            whole.cases * whole.entropy - low.cases * low.entropy - high.cases * high.entropy;
        if gain > largest_gain {
            best = Some((at, low, high));
            largest_gain = gain;
        }
    }
    let (at, low, high) = best?;
    let cost_of_place = (whole.cases - 1.0).max(1.0).ln();
    let cost_of_classes = (3f64.powf(whole.classes) - 2.0).ln() - whole.classes * whole.entropy
        + low.classes * low.entropy
        + high.classes * high.entropy;
    (largest_gain > cost_of_place + cost_of_classes).then_some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_where_the_class_changes_and_nowhere_else() {
        let numbers = Vec::from_iter((0..90).map(f64::from));
        let band = Vec::from_iter((0..90).map(|row| u8::from((30..60).contains(&row))));
        assert_eq!(target_cuts(&numbers, None, &band), [29.0, 59.0]);
        let alternating = Vec::from_iter((0..90).map(|row| row % 2));
        assert!(target_cuts(&numbers, None, &alternating).is_empty());
    }

    #[test]
    fn weights_count_as_cases_and_blanks_as_nothing() {
        let numbers = [1.0, 1.0, 2.0, 2.0, f64::NAN, 3.0];
        let classes = [0, 1, 0, 1, 0, BLANK];
        assert!(target_cuts(&numbers, Some(&[3.0, 1.0, 1.0, 3.0, 9.0, 9.0]), &classes).is_empty());
        assert_eq!(
            target_cuts(&numbers, Some(&[90.0, 30.0, 30.0, 90.0, 9.0, 9.0]), &classes),
            [1.0]
        );
    }
}
