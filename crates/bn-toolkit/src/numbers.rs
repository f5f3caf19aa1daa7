//! Numbers for people to read, in one format for a whole column.

/// How to write the numbers of a column, so that they can be compared at a glance.
///
/// It has four decimals, or as many more as give each number two digits. Past eight, every number
/// gets an exponent. Nothing possible shows as 0, and nothing just short of 1 as 1.
///
/// ```
/// use bn_toolkit::numbers::NumberFormat;
///
/// let column = [0.9996, 0.0004];
/// let format = NumberFormat::of(column);
/// assert_eq!(column.map(|number| format.text(number)), ["0.99960", "0.00040"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberFormat {
    /// `None` stands for an exponent.
    decimals: Option<usize>,
}

const FEWEST_DECIMALS: usize = 4;
const MOST_DECIMALS: usize = 8;

/// Beside the largest number of its column, a smaller one may be only rounding error.
const ROUNDING: f64 = 1e-13;

/// A larger number has more digits than a person takes in.
const LARGEST_PLAIN: f64 = 1e12;

impl NumberFormat {
    /// Four decimals, whatever the numbers are.
    pub const USUAL: Self = Self { decimals: Some(FEWEST_DECIMALS) };

    /// The format that suits all of `column`.
    pub fn of(column: impl IntoIterator<Item = f64>) -> Self {
        let sizes = Vec::from_iter(column.into_iter().map(f64::abs).filter(|x| x.is_finite()));
        let largest = sizes.iter().copied().fold(0.0, f64::max);
        let shown = sizes.iter().copied().filter(|&size| size > ROUNDING * largest);
        let least = shown.fold(f64::INFINITY, f64::min);
        let has_two_digits = |&decimals: &usize| least * 10_f64.powi(decimals as i32) >= 9.5;
        let decimals = (FEWEST_DECIMALS..=MOST_DECIMALS).find(has_two_digits);
        Self { decimals: if largest < LARGEST_PLAIN { decimals } else { None } }
    }

    /// The same, with the decimals to show a `difference` between two numbers, if there is room.
    pub fn showing(column: impl IntoIterator<Item = f64>, difference: f64) -> Self {
        let fits = Self::of([difference]).decimals.is_some();
        Self::of(column.into_iter().chain(fits.then_some(difference)))
    }

    /// One number in this format.
    pub fn text(self, number: f64) -> String {
        // Adding zero turns −0 into 0.
        let number = number + 0.0;
        let Some(decimals) = self.decimals else { return with_exponent(number) };
        let unit = 10_f64.powi(-(decimals as i32));
        if number != 0.0 && number.abs() < unit / 2.0 {
            let bound = if number > 0.0 { "<" } else { ">-" };
            format!("{bound}{unit:.decimals$}")
        } else if (1.0 - unit / 2.0..1.0 - 10.0 * ROUNDING).contains(&number) {
            format!(">{:.decimals$}", 1.0 - unit)
        } else {
            format!("{number:.decimals$}")
        }
    }
}

/// A number that stands alone.
pub fn number(number: f64) -> String {
    NumberFormat::of([number]).text(number)
}

/// The exponent has a sign and two digits, so that a column lines up.
fn with_exponent(number: f64) -> String {
    let text = format!("{number:.3e}");
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column<const N: usize>(numbers: [f64; N]) -> [String; N] {
        numbers.map(|number| NumberFormat::of(numbers).text(number))
    }

    #[test]
    fn a_column_has_one_format_and_hides_nothing() {
        assert_eq!(column([0.999, 0.001, 0.0]), ["0.9990", "0.0010", "0.0000"]);
        assert_eq!(column([-12.5, 3e-6]), ["-12.5000000", "0.0000030"]);
        assert_eq!(column([0.5, 2e-9]), ["5.000e-01", "2.000e-09"]);
        assert_eq!(column([0.5, 1e-17, -1e-17, -0.0]), ["0.5000", "<0.0001", ">-0.0001", "0.0000"]);
        assert_eq!(column([0.99999, 1.0]), [">0.9999", "1.0000"]);
        assert_eq!(column([3e15, f64::INFINITY]), ["3.000e+15", "inf"]);
        assert_eq!(column([0.0]), ["0.0000"]);
    }
}
