//! XMLBIF 0.3.

use std::io::{self, Write};

use quick_xml::escape::partial_escape as escape;

use super::plate::weighted;
use super::spelling::{Rule, Spelling};
use super::{Export, Out, Property, numbers, text};

/// Weka's own quotes are taken off a name when it is read.
const NAME: Rule = Rule { starts: |c| c != '\'', ..Rule::TEXT };
pub(super) const SPELLING: Spelling =
    Spelling { variables: NAME, states: NAME, labels: Rule::TEXT };

pub(super) fn write(export: &Export<'_>, out: &mut Out<'_>) -> io::Result<()> {
    text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<BIF VERSION=\"0.3\">\n<NETWORK>\n")?;
    writeln!(out, "<NAME>{}</NAME>", escape(export.title.as_deref().unwrap_or("unknown")))?;
    for v in export.nodes() {
        let kind = match export.utility(v) {
            Some(_) => "utility",
            None if export.is_decision(v) => "decision",
            None => "nature",
        };
        writeln!(out, "<VARIABLE TYPE=\"{kind}\">\n  <NAME>{}</NAME>", escape(&export.names[v]))?;
        // Other readers expect a utility to have one outcome.
        let states = export.states.get(v).map_or(vec!["0"], |states| states.iter().collect());
        for state in states {
            writeln!(out, "  <OUTCOME>{}</OUTCOME>", escape(state))?;
        }
        if let Some(label) = &export.labels[v] {
            writeln!(out, "  <PROPERTY>label = {}</PROPERTY>", escape(&**label))?;
        }
        if let Some([x, y]) = export.position(v) {
            writeln!(out, "  <PROPERTY>position = ({x}, {y})</PROPERTY>")?;
        }
        for Property { key, value } in export.properties(v) {
            writeln!(out, "  <PROPERTY>{key} = {value}</PROPERTY>")?;
        }
        text(out, "</VARIABLE>\n")?;
    }
    for (v, name) in export.names.iter().enumerate() {
        writeln!(out, "<DEFINITION>\n  <FOR>{}</FOR>", escape(name))?;
        export
            .parents(v)
            .try_for_each(|parent| writeln!(out, "  <GIVEN>{}</GIVEN>", escape(parent)))?;
        if !export.is_decision(v) {
            text(out, "  <TABLE>")?;
            // Some readers split on spaces alone.
            match export.utility(v) {
                Some(utility) => numbers(out, " ", &weighted(utility))?,
                None => numbers(out, " ", export.table(v)?.values())?,
            }
            text(out, "</TABLE>\n")?;
        }
        text(out, "</DEFINITION>\n")?;
    }
    text(out, "</NETWORK>\n</BIF>\n")
}
