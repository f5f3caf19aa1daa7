//! Why a table gives no estimate.

/// Why a table gives no estimate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The question does not suit the table.
    #[error("the question does not suit the table: {0}")]
    Question(&'static str),
    /// There are too few complete cases, in all or with one of the two treatments.
    #[error(
        "too few cases have each treatment, and no blank in the columns that the estimate needs"
    )]
    FewCases,
    /// Some cases have nothing like them among those with one state of the treatment.
    #[error(
        "treated and untreated rows do not overlap: {:.0}% of the cases have no counterpart",
        100.0 * share
    )]
    NoOverlap {
        /// The state that they never have.
        state: u8,
        /// Their share of all the cases.
        share: f64,
    },
    /// Some kind of case always has a blank, so nothing stands for it.
    #[error("{:.0}% of the cases have a blank, and no complete row is like them", 100.0 * share)]
    AlwaysBlank {
        /// Their share of all the cases.
        share: f64,
    },
    /// The treatment never varies among cases that are otherwise alike.
    #[error("the rows do not overlap: the treatment is constant, or a function of the covariates")]
    Determined,
    /// The formula conditions on a combination of states that too few cases have.
    #[error("the rows do not overlap: the formula needs a combination that {cases:.0} cases have")]
    SparseCell {
        /// Columns, each with its state.
        states: Vec<(usize, u8)>,
        /// How many cases have them.
        cases: f64,
    },
    /// The formula has this column of numbers.
    #[error("the formula is estimated from frequencies, and `{0}` is continuous")]
    Continuous(String),
    /// The instrument says so little of the treatment that the interval has no ends.
    #[error("the instrument `{name}` is too weak to bound the effect: its first-stage F is {f:.1}")]
    WeakInstrument {
        /// Its name.
        name: String,
        /// Its first-stage F.
        f: f64,
    },
    /// There are too many terms, combinations of states or ways to direct the edges.
    #[error("the estimate would need too many terms, combinations of states or graphs")]
    TooLarge,
    /// Sums of squares overflowed.
    #[error("the numbers are too large to square; give them in larger units")]
    Overflow,
}
