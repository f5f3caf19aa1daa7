//! What passes from one step to the next.
//!
//! A belief's weights are [packed](crate::problem::pack). So a state that a long run of findings
//! has made less probable than `f64` can hold is not lost, and later findings can bring it back.

use bn_cpd::Wide;
use bn_cpd::kernel::Reduce;

use crate::problem::pack;
use crate::{Evidence, Variables};

/// Where a filter stands between two tables.
#[derive(Clone, Debug, Default)]
pub(crate) enum Carried {
    /// The next row starts a sequence.
    #[default]
    Nothing,
    Belief {
        /// The variables that it is over, ascending. The last changes fastest.
        variables: Vec<usize>,
        weights: Vec<f64>,
        /// The findings of the last row.
        last: Evidence,
    },
    /// A step of this sequence was impossible.
    Impossible,
}

impl Carried {
    /// The findings of the row before, if the sequence goes on.
    pub(crate) fn last(&self) -> Option<&Evidence> {
        if let Self::Belief { last, .. } = self { Some(last) } else { None }
    }

    /// Writes the belief over `wanted`, which may also have variables that the last row observed.
    pub(super) fn write(&self, net: &Variables, wanted: &[usize], out: &mut [f64]) {
        let Self::Belief { variables, weights, last } = self else { return };
        if variables == wanted {
            out[..weights.len()].copy_from_slice(weights);
            return;
        }
        out.fill(0.0);
        let sizes = net.state_counts();
        for (mut entry, &weight) in weights.iter().enumerate() {
            let mut place = 0;
            let mut stride = 1;
            for &variable in wanted.iter().rev() {
                let mut state = last.get(variable).unwrap_or(0);
                if variables.contains(&variable) {
                    state = entry % sizes[variable];
                    entry /= sizes[variable];
                }
                place += state * stride;
                stride *= sizes[variable];
            }
            out[place] = weight;
        }
    }
}

/// Packs `weights`, divided by their sum or by the largest.
pub(super) fn normalise(weights: &[Wide], reduce: Reduce, out: &mut [f64]) {
    /// A smaller share may have lost digits.
    const LEAST_PLAIN: f64 = 1e-300;
    let total = match reduce {
        Reduce::Sum => weights.iter().copied().sum(),
        Reduce::Max => weights.iter().fold(Wide::ZERO, |a, &b| if b > a { b } else { a }),
    };
    let scale = total.reciprocal();
    for (packed, &weight) in out.iter_mut().zip(weights) {
        *packed = weight.ratio(total);
        if *packed < LEAST_PLAIN && !weight.is_zero() {
            *packed = pack((weight * scale).ln());
        }
    }
}
