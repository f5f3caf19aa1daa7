//! Real values as text. A vector is one cell, with commas between its components.

use bn_data::Texts;

/// The form that [`bn_net::Variables::parse_value`] reads. A blank is empty.
pub(crate) fn spell(value: &[f64]) -> String {
    Vec::from_iter(value.iter().filter(|x| !x.is_nan()).map(|x| format!("{x:?}"))).join(",")
}

/// A column of vectors as text, with commas between the components.
pub fn spell_column(values: &[f64], dimension: usize) -> Texts {
    let mut texts = Texts::default();
    values.chunks(dimension).for_each(|value| texts.push(&spell(value)));
    texts
}
