//! What a writer tells the user.

use std::fmt;

/// A way in which a written network differs from the original, or will for another tool. None
/// changes a probability in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are names, as the messages show")]
pub enum Change {
    /// The format does not allow the variable's name.
    RenamedVariable { from: String, to: String },
    /// The format does not allow the state's name.
    RenamedState { variable: String, from: String, to: String },
    /// The format does not allow a character of the label, or of the title if there is no variable.
    Relabelled { variable: Option<String> },
    /// The format lacks the variable's kind of distribution, which became a table.
    Expanded { variable: String },
    /// The format has no place for something.
    Dropped(&'static str),
    /// pyAgrum reverses the parents in this format, which changes the table of this variable at least.
    MisreadByAgrum { variable: String },
    /// pyAgrum reads a UAI factor with its variables in another order, which changes some factor.
    FactorsMisreadByAgrum,
    /// The format has no place for the utility's weight, which was multiplied into its values.
    Weighted { utility: String },
    /// Hugin lets a decision see only its parents, and this one at least would otherwise remember more.
    ForgetsInHugin { decision: String },
    /// The format's own tool starts a sequence in the other slice. A property keeps this one's.
    FirstStep(usize),
    /// The format needs a number of slices, and the network had none, so it got this one.
    Slices(usize),
    /// The format needs the node in slice 0, where it got a copy that affects nothing.
    StandIn { node: String },
    /// The format needs the node to have more parents, which make no difference to it.
    IdleParents { node: String },
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RenamedVariable { from, to } => {
                write!(f, "renamed the variable {from:?} to {to:?}")
            }
            Self::RenamedState { variable, from, to } => {
                write!(f, "renamed the state {from:?} of {variable:?} to {to:?}")
            }
            Self::Relabelled { variable: Some(name) } => {
                write!(f, "replaced characters in the label of {name:?}")
            }
            Self::Relabelled { variable: None } => write!(f, "replaced characters in the title"),
            Self::Expanded { variable } => write!(f, "expanded {variable:?} into a table"),
            Self::Weighted { utility } => {
                write!(f, "multiplied the values of {utility:?} by its weight")
            }
            Self::ForgetsInHugin { decision } => write!(
                f,
                "Hugin lets a decision such as {decision:?} see only its parents, so its strategy is that of --limited-memory"
            ),
            Self::FirstStep(0) => write!(
                f,
                "slice 0 became Hugin's temporal clones, so Hugin itself counts one slice fewer; `bn` reads the file as before"
            ),
            Self::FirstStep(_) => write!(
                f,
                "GeNIe counts slice 0, which came before the first step, so it needs one slice more; `bn` reads the file as before"
            ),
            Self::Slices(slices) => {
                write!(f, "gave the network a default of {slices} slices, as the format needs one")
            }
            Self::StandIn { node } => {
                write!(f, "gave {node:?} a copy in slice 0, which affects nothing")
            }
            Self::IdleParents { node } => write!(
                f,
                "gave {node:?} parents that make no difference to it, as the format's slices need"
            ),
            Self::Dropped(what) => write!(f, "dropped {what}"),
            Self::FactorsMisreadByAgrum => write!(
                f,
                "pyAgrum does not read UAI factors with the last variable fastest, and may get these wrong"
            ),
            Self::MisreadByAgrum { variable } => write!(
                f,
                "pyAgrum reads this format with the parents reversed, and would get tables such as that of {variable:?} wrong; give it .bif or .net"
            ),
        }
    }
}
