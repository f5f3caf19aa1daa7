//! The flags that give a node its roles and its type, as in `soil [latent]` or `age [cuts 30 50]`.

use bn_structure::{CutPoints, Measure, Role, Roles};

pub(super) const BAD_CUTS: &str = "cut points must be finite numbers that rise, and at most 254";
pub(super) const TWO_TYPES: &str = "this node already has another type";

/// What a flag says.
pub(super) enum Flag {
    Role(Role),
    Measure(Measure),
}

/// The flag that is a single word.
pub(super) fn named(word: &str) -> Option<Flag> {
    match &*word.to_ascii_lowercase() {
        "discrete" => Some(Flag::Measure(Measure::Discrete)),
        "continuous" => Some(Flag::Measure(Measure::Continuous)),
        _ => role_of(word).map(Flag::Role),
    }
}

/// The flag for some numbers with spaces between.
pub(super) fn cuts(numbers: &str) -> Option<Flag> {
    let points: Option<_> = numbers.split_whitespace().map(|word| word.parse().ok()).collect();
    Some(Flag::Measure(Measure::Cut(CutPoints::new(points?)?)))
}

/// [`listed`], and then the node's type.
pub(super) fn listed_with_type(roles: &Roles, node: usize) -> String {
    let mut flags = listed(roles, node);
    let Some(measure) = roles.measure(node) else { return flags };
    if !flags.is_empty() {
        flags.push(',');
    }
    match measure {
        Measure::Discrete => flags.push_str("discrete"),
        Measure::Continuous => flags.push_str("continuous"),
        Measure::Cut(points) => {
            flags.push_str("cuts");
            for point in points.as_slice() {
                // `Debug` uses an exponent where the digits would be many.
                flags.push_str(format!(" {point:?}").trim_end_matches(".0"));
            }
        }
    }
    flags
}

/// The role that a flag stands for, in any of dagitty's spellings and any letter case.
pub(super) fn role_of(flag: &str) -> Option<Role> {
    match &*flag.to_ascii_lowercase() {
        "l" | "unobserved" | "u" => Some(Role::Latent),
        "s" => Some(Role::Selected),
        "e" | "source" => Some(Role::Exposure),
        "o" | "target" => Some(Role::Outcome),
        "a" => Some(Role::Adjusted),
        name => Role::named(name),
    }
}

/// The flags of `node` with commas between, which is empty if it has no role.
pub(super) fn listed(roles: &Roles, node: usize) -> String {
    roles.of(node).map(Role::name).collect::<Vec<_>>().join(",")
}
