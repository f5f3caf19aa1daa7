//! Cuts a column of numbers into intervals of about equal frequency.

use super::{BLANK, Values};

/// The binned column. A number on one of the rising `cuts` is in the lower interval.
pub(super) fn cut(numbers: &[f64], cuts: &[f64]) -> Values {
    let states = if numbers.iter().all(|x| x.is_nan()) { Vec::new() } else { names(cuts) };
    Values::Discrete { states, codes: interval_codes(numbers, cuts) }
}

/// Each number's interval among at most 254 rising `cuts`, or [`BLANK`] for NaN.
pub fn interval_codes(numbers: &[f64], cuts: &[f64]) -> Vec<u8> {
    let code = |x: &f64| if x.is_nan() { BLANK } else { cuts.partition_point(|cut| cut < x) as u8 };
    numbers.iter().map(code).collect()
}

/// A number, and how many cases have it.
#[derive(Clone, Copy)]
struct Weighted {
    number: f64,
    cases: f64,
}

/// The cut points of at most `count` bins. Equal numbers share a bin, and the rest share the others.
pub fn even_points(numbers: &[f64], weights: Option<&[f64]>, count: usize) -> Vec<f64> {
    let mut distinct = Vec::new();
    for (row, &number) in numbers.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
        distinct.push(Weighted { number, cases: weights.map_or(1.0, |weights| weights[row]) });
    }
    distinct.sort_unstable_by(|a, b| a.number.total_cmp(&b.number));
    distinct.dedup_by(|next, kept| {
        let is_same = next.number == kept.number;
        if is_same {
            kept.cases += next.cases;
        }
        is_same
    });
    let mut rest = &distinct[..];
    let mut cuts = Vec::new();
    while rest.len() > 1 && cuts.len() + 1 < count {
        let share = rest.iter().map(|each| each.cases).sum::<f64>() / (count - cuts.len()) as f64;
        let mut top = 0;
        let mut cases = rest[0].cases;
        // A common greatest value gets a bin to itself, or it would swallow all the rest.
        while cases < share && top + 2 < rest.len() {
            top += 1;
            cases += rest[top].cases;
        }
        cuts.push(round_number_between(rest[top].number, rest[top + 1].number));
        rest = &rest[top + 1..];
    }
    cuts
}

/// A number with few digits that is at least `low`, and in the middle half of the gap to `high`.
/// Between whole numbers that follow each other, it is `low`.
pub(super) fn round_number_between(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    let slack = high / 4.0 - low / 4.0;
    if low.fract() != 0.0 || high != low + 1.0 {
        for decimals in 0..f64::DIGITS as usize {
            let rounded = format!("{middle:.decimals$e}").parse().unwrap_or(low);
            if (rounded - middle).abs() <= slack && rounded < high {
                return rounded + 0.0;
            }
        }
    }
    low + 0.0
}

/// Identifiers, so that every format can hold them and every tool parse them.
fn names(cuts: &[f64]) -> Vec<String> {
    let mut names = Vec::new();
    for bin in 0..=cuts.len() {
        let low = bin.checked_sub(1).map(|below| spell(cuts[below]));
        names.push(match (low, cuts.get(bin).copied().map(spell)) {
            (None, None) => "any".to_owned(),
            (None, Some(high)) => format!("upto_{high}"),
            (Some(low), None) => format!("over_{low}"),
            (Some(low), Some(high)) => format!("over_{low}_upto_{high}"),
        });
    }
    names
}

fn spell(number: f64) -> String {
    // `Debug` uses an exponent where the digits would be many.
    let text = format!("{number:?}");
    text.strip_suffix(".0").unwrap_or(&text).replace('.', "p").replace('-', "minus")
}
