//! Checks that every dependency can be used under permissive terms.

use crate::Result;
use crate::workspace::Workspace;

const PERMISSIVE: &[&str] = &[
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];

pub(crate) fn check(workspace: &Workspace) -> Result {
    let mut refused = String::new();
    for package in &workspace.packages {
        let field = |key: &str| package[key].as_str().unwrap_or("not stated");
        if !is_permissive(field("license")) {
            refused += &format!("\n  {} {}: {}", field("name"), field("version"), field("license"));
        }
    }
    if !refused.is_empty() {
        return Err(format!("these licences are not on the list in {}:{refused}", file!()).into());
    }
    println!("All {} packages have a permissive licence.", workspace.packages.len());
    Ok(())
}

/// Evaluates an SPDX expression. Older crates write `/` for `OR`.
fn is_permissive(expression: &str) -> bool {
    let spaced = expression.replace('(', " ( ").replace(')', " ) ").replace('/', " OR ");
    evaluate(&mut spaced.split_whitespace())
}

/// Reads up to a closing bracket or the end. `AND` binds tighter than `OR`.
fn evaluate(words: &mut std::str::SplitWhitespace) -> bool {
    let mut earlier_choice = false;
    let mut choice = None;
    while let Some(word) = words.next() {
        match word {
            ")" => break,
            "AND" => {}
            "OR" => earlier_choice |= choice.take() == Some(true),
            _ => {
                let allowed = match word {
                    "(" => evaluate(words),
                    "WITH" => words.next() == Some("LLVM-exception"),
                    licence => PERMISSIVE.contains(&licence),
                };
                choice = Some(allowed && choice != Some(false));
            }
        }
    }
    earlier_choice || choice == Some(true)
}

#[test]
fn one_choice_must_be_wholly_permissive() {
    for (expression, permissive) in [
        ("MIT", true),
        ("Unlicense/MIT", true),
        ("MIT OR Apache-2.0 OR LGPL-2.1-or-later", true),
        ("(MIT OR GPL-2.0) AND Unicode-3.0", true),
        ("Apache-2.0 WITH LLVM-exception", true),
        ("MIT OR Zlib AND GPL-3.0", true),
        ("(MIT OR Zlib) AND GPL-3.0", false),
        ("MPL-2.0 AND MIT", false),
        ("Apache-2.0 WITH Commons-Clause", false),
        ("not stated", false),
        ("", false),
    ] {
        assert_eq!(is_permissive(expression), permissive, "{expression}");
    }
}
