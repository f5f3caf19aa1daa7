//! Changing a model: the [`Editor`] of `bn-net`, and the removals that need inference.
//!
//! ```
//! use bn_toolkit::edit::{self, Editor};
//!
//! let mut editor = Editor::default();
//! editor.add_node("Rain", &["no", "yes"])?.set_table("Rain", [0.75, 0.25])?;
//! editor.add_node("Grass", &["dry", "wet"])?.add_edge("Rain", "Grass")?;
//! editor.set_table("Grass", [1.0, 0.0, 0.0, 1.0])?;
//! let merge = edit::by_probability(&editor, "Rain")?;
//! assert_eq!(editor.remove_node("Rain", &merge)?.table("Grass")?.values, [0.75, 0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use bn_net::{Editor, Merge};
use bn_net::{Evidence, TableKind, name_in_slice};
use bn_pearl::{Error, Options, Query};

/// The [`Merge`] that weighs the states of `parent` by their probabilities without findings, or
/// holds a continuous one at its mean. Each option of a decision counts alike.
///
/// A discrete child whose other parents are independent of this one then keeps its marginal. A dynamic
/// network's variable that is named without a slice is weighed as in the first slice that has it.
pub fn by_probability(editor: &Editor, parent: &str) -> Result<Merge, Error> {
    if editor.table(parent).is_ok_and(|table| table.kind == TableKind::Utility) {
        // A utility has no children.
        return Ok(Merge::Weights(Vec::new()));
    }
    let model = editor.build_slices()?;
    let net = model.diagram().map(|diagram| diagram.network()).or(model.bayesian());
    let net = net.expect("an editor builds a network or a diagram");
    let in_slice = |slice| net.names().index_of(&name_in_slice(parent, slice));
    let variable =
        net.variable(parent).or_else(|error| in_slice(0).or(in_slice(1)).ok_or(error))?;
    let options = Options { targets: Some(vec![variable]), ..Options::default() };
    let beliefs = net.query_with(&Evidence::new(), &options)?;
    Ok(match beliefs.mean(variable) {
        Some(mean) => Merge::Value(mean.into()),
        None => Merge::Weights(beliefs.marginal(variable).unwrap_or_default().into()),
    })
}
