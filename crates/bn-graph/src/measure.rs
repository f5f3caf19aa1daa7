//! How a node's column of data is read.

/// The type of a node's variable. A learned graph keeps it, so that a fit reads the table alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Each distinct value is a state.
    Discrete,
    /// Numbers.
    Continuous,
    /// Numbers, whose states are the intervals between these points.
    Cut(CutPoints),
}

/// Finite, rising numbers. A value that equals one lies in the lower interval.
#[derive(Clone, Debug, PartialEq)]
pub struct CutPoints(Vec<f64>);

// No point is NaN.
impl Eq for CutPoints {}

impl CutPoints {
    /// The most points. Their intervals are as many as a column's states may be.
    pub const MAX: usize = 254;

    /// `None` unless the points are finite, rising and at most [`MAX`](Self::MAX).
    pub fn new(points: Vec<f64>) -> Option<Self> {
        let are_sound = points.iter().all(|x| x.is_finite()) && points.is_sorted_by(|a, b| a < b);
        (are_sound && points.len() <= Self::MAX).then_some(Self(points))
    }

    /// The points.
    pub fn as_slice(&self) -> &[f64] {
        &self.0
    }
}
