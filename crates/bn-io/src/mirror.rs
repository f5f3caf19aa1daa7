//! Hugin and SamIam measure y upwards, and a model measures it downwards.

/// Turns a drawing upside down within its own bounds, so that doing it twice changes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Mirror {
    middle: f64,
}

impl Mirror {
    pub(crate) fn of(positions: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let mut least = f64::INFINITY;
        let mut most = f64::NEG_INFINITY;
        for [_, y] in positions {
            least = least.min(y);
            most = most.max(y);
        }
        Self { middle: least.midpoint(most) }
    }

    pub(crate) fn image(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x, self.middle + (self.middle - y)]
    }
}
