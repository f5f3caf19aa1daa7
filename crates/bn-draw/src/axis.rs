//! A chart's axis: from numbers to pixels, with ticks at round numbers.

pub(crate) struct Axis {
    low: f64,
    high: f64,
    /// Where `low` and `high` are drawn.
    pixels: [f64; 2],
}

impl Axis {
    /// The shortest axis that holds those of `values` that are finite.
    pub(crate) fn over(values: impl IntoIterator<Item = f64>, pixels: [f64; 2]) -> Self {
        /// Differences of numbers up to this size do not overflow.
        const LARGEST: f64 = 1e300;
        /// A shorter axis, relative to its numbers, would only show their rounding.
        const SHORTEST: f64 = 1e-9;
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values.into_iter().filter(|value| value.abs() < LARGEST) {
            low = low.min(value);
            high = high.max(value);
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        } else if high - low <= SHORTEST * high.abs() + 1.0 / LARGEST {
            let reach = (0.01 * high.abs()).max(1.0);
            (low, high) = (low - reach, high + reach);
        }
        Self { low, high, pixels }
    }

    /// The same with a little room at each end.
    pub(crate) fn padded(self) -> Self {
        let room = 0.05 * (self.high - self.low);
        Self { low: self.low - room, high: self.high + room, ..self }
    }

    /// A value beyond an end is drawn at that end.
    pub(crate) fn pixel(&self, value: f64) -> f64 {
        let [from, to] = self.pixels;
        from + (to - from) * crate::card::share((value - self.low) / (self.high - self.low))
    }

    /// The pixel and the label of about `count` ticks, at multiples of 1, 2, 2.5 or 5 times a power
    /// of ten. They are multiples of `unit` too, if that is 1.
    pub(crate) fn ticks(&self, count: f64, unit: f64) -> Vec<(f64, String)> {
        let wanted = ((self.high - self.low) / count).max(unit);
        let exponent = wanted.log10().floor();
        let power = 10f64.powf(exponent);
        let suits = |&factor: &f64| {
            factor * power >= wanted && (unit == 0.0 || (factor * power).fract() == 0.0)
        };
        let factor = [1.0, 2.0, 2.5, 5.0].into_iter().find(suits).unwrap_or(10.0);
        let step = factor * power;
        let last_digit = match factor {
            2.5 => exponent - 1.0,
            10.0 => exponent + 1.0,
            _ => exponent,
        };
        let size = self.low.abs().max(self.high.abs());
        let mut ticks = Vec::new();
        for multiple in (self.low / step).ceil() as i64..=(self.high / step).floor() as i64 {
            let value = multiple as f64 * step;
            let label = if size < 1e8 && last_digit > -6.0 {
                format!("{value:.*}", (-last_digit).max(0.0) as usize)
            } else {
                format!("{value:.*e}", (size.log10().floor() - last_digit).max(0.0) as usize)
            };
            ticks.push((self.pixel(value), label));
        }
        ticks
    }
}
