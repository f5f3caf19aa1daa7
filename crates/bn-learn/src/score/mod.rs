//! Decomposable scores, and the cache that every search reads them through.

mod cache;
mod criterion;
pub(crate) mod discrete;
pub(crate) mod families;
pub(crate) mod gaussian;
pub(crate) mod mixed;
mod pilot;

pub use criterion::Criterion;

/// A score in fixed point. Sums are then exact, so equivalent graphs tie exactly, searches cannot
/// cycle on rounding, and the order in which threads fill a cache does not matter.
pub(crate) type Points = i128;

pub(crate) const POINTS_PER_NAT: f64 = (1_u64 << 28) as f64;

/// The most that one term of a score can be, so that sums of them cannot overflow.
const MOST_POINTS: f64 = 1e30;

#[inline]
pub(crate) fn points(nats: f64) -> Points {
    /// Below this an `i64` will do. Its conversion is an instruction, and an `i128`'s is a call.
    const SHORT: f64 = 9e18;
    let points = nats * POINTS_PER_NAT;
    if points.abs() < SHORT {
        (points as i64).into()
    } else {
        points.clamp(-MOST_POINTS, MOST_POINTS) as Points
    }
}

/// Points in the unit and precision of an [`Addition`]'s gain.
pub(crate) fn nats(points: Points) -> f32 {
    (points as f64 / POINTS_PER_NAT) as f32
}

/// A further parent for a family. It is small, since the cache holds very many.
#[derive(Clone, Copy)]
pub(crate) struct Addition {
    pub(crate) parent: u32,
    /// About how many nats it would add to the score.
    pub(crate) gain: f32,
}

/// A score that is a sum over families, each the difference of a function of two sets of variables.
pub(crate) trait Score: Sync {
    /// That function, of ascending `variables`. `None` if the data cannot tell.
    fn of_set(&self, variables: &[usize]) -> Option<Points>;

    /// The rest of a family's score.
    fn of_size(&self, _child: usize, _parents: usize) -> Points {
        0
    }

    /// Reports about what each of `candidates` would add as a further parent. It may leave out
    /// those that would clearly lose.
    fn gains(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<Addition>;

    /// Whether all the DAGs of a class score the same. If not, only [`of_family`](Self::of_family) counts.
    fn is_equivalent(&self) -> bool {
        true
    }

    /// Whether the parents' effects are modelled together, and not merely added up.
    fn interacts(&self, _child: usize, _parents: &[usize]) -> bool {
        false
    }

    /// About how many nanoseconds [`gains`](Self::gains) takes for each candidate.
    fn gain_cost(&self, child: usize, parents: &[usize]) -> f64;

    /// About how many nanoseconds [`of_set`](Self::of_set) takes on a large set.
    fn set_cost(&self) -> f64;

    /// `parents` ascend.
    fn of_family(&self, child: usize, parents: &[usize]) -> Option<Points> {
        let family = families::with(parents, child);
        Some(self.of_set(&family)? - self.of_set(parents)? + self.of_size(child, parents.len()))
    }
}

/// The score of each child's families. A child that experiments forced has its own, on the other rows.
pub(crate) struct Scores<'d> {
    shared: Box<dyn Score + 'd>,
    natural: Vec<Option<Box<dyn Score + 'd>>>,
}

impl<'d> Scores<'d> {
    /// One score for all of so many `children`.
    fn new(shared: Box<dyn Score + 'd>, children: usize) -> Self {
        Self { shared, natural: (0..children).map(|_| None).collect() }
    }

    pub(crate) fn shared(&self) -> &dyn Score {
        &*self.shared
    }

    pub(crate) fn of(&self, child: usize) -> &dyn Score {
        self.natural[child].as_deref().unwrap_or(&*self.shared)
    }

    /// Whether the families of `child` are differences of the shared score's sets.
    pub(crate) fn is_shared(&self, child: usize) -> bool {
        self.natural[child].is_none() && self.shared.is_equivalent()
    }

    /// Whether all the DAGs of a class score the same.
    pub(crate) fn is_equivalent(&self) -> bool {
        self.count() == 1 && self.shared.is_equivalent()
    }

    /// How many different scores there are.
    pub(crate) fn count(&self) -> usize {
        1 + self.natural.iter().flatten().count()
    }
}
