//! Why a table could not be scored.

use crate::report::some_names;

/// Why a table could not be scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A plot would have too many panels to read.
    #[error("a plot has room for {most} variables; name some as targets")]
    LargePlot {
        /// How many it may have.
        most: usize,
    },
    #[error(transparent)]
    Read(#[from] bn_data::ReadError),
    #[error(transparent)]
    Inference(#[from] bn_pearl::Error),
    #[error("cannot write the result: {0}")]
    Write(#[from] std::io::Error),
    #[error(
        "no column is named after a variable; the header has {}, and the network has {}",
        some_names(.columns), some_names(.variables)
    )]
    NoVariable { columns: Vec<String>, variables: Vec<String> },
    #[error(
        "the column `{column}` could mean `{}` or `{}`; spell it as the network does",
        .variables[0], .variables[1]
    )]
    AmbiguousColumn { column: String, variables: [String; 2] },
    #[error(
        "the columns `{}` and `{}` both name the variable `{variable}`; rename one",
        .columns[0], .columns[1]
    )]
    RepeatedVariable { variable: String, columns: [String; 2] },
    #[error("the column `{column}`: {cause}")]
    Column { column: String, cause: Box<bn_net::Error> },
    #[error("the column `{column}` holds interventions, which do not go with {job}")]
    NoInterventions { column: String, job: &'static str },
    #[error("line {line} both observes `{variable}` and forces it, and the two cells differ")]
    Contradiction { line: u64, variable: String },
    #[error("line {line}: {cause}")]
    Intervention { line: u64, cause: Box<bn_pearl::Error> },
    #[error("the column `{0}` has the name of a result; rename or remove it")]
    ResultName(String),
    #[error("line {line}, column {} (`{name}`): {cause}", .column + 1)]
    UnknownState { line: u64, column: usize, name: String, cause: Box<bn_net::Error> },
    #[error("filling takes no targets; give a variable an empty column to have it filled")]
    FillTargets,
    #[error("an influence diagram recommends an option for each row, and does not fill blanks")]
    FillDiagram,
    #[error(
        "an influence diagram recommends an option for each row, so its target is one decision"
    )]
    AdviceTargets,
    #[error("only a dynamic network has {setting}, and this is {kind}")]
    NotDynamic { setting: &'static str, kind: &'static str },
    #[error("{0} and {1} do not go together")]
    Together(&'static str, &'static str),
    #[error("the column `{0}` holds a variable, so it cannot also tell the sequences apart")]
    SequenceVariable(String),
    #[error("line {line} does not say which option of `{decision}` was taken, as every step must")]
    Undecided { line: u64, decision: String },
    #[error("line {line}: {cause}")]
    Premature { line: u64, cause: bn_pearl::Error },
    #[error("the table's header is not the one that the predictor was made for")]
    OtherHeader,
}
