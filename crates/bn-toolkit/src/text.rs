//! Lists and counts in messages.

/// A list of names for a message, cut short if it is long.
pub fn some_names(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = names.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref()));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 row`, `2 rows` and the like.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What stands between the brackets of `text`, if that has the form `function(..)` in any letter case.
pub(crate) fn argument<'a>(function: &str, text: &'a str) -> Option<&'a str> {
    let (name, rest) = text.trim().strip_suffix(')')?.split_once('(')?;
    name.trim_end().eq_ignore_ascii_case(function).then_some(rest)
}

/// The author's label for a variable, or else its name.
pub(crate) fn shown(variables: &bn_net::Variables, variable: usize) -> &str {
    variables.label(variable).unwrap_or(variables.name(variable))
}
