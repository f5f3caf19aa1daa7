//! `bn show`, and findings of several states.

use crate::folder::Folder;

#[test]
fn every_kind_of_node_is_shown() {
    insta::assert_snapshot!(Folder::new().transcript(&[
        "show NET Beans Flow",
        "show NET Crema --json",
        "show NET Flw",
        "show docs/examples/greenhouse.json",
        "show docs/examples/orchard.xdsl",
        "show docs/examples/pump.xdsl",
        "show docs/examples/neighbours.uai",
    ]));
}

#[test]
fn a_finding_may_name_several_states_or_rule_some_out() {
    let bars = "variable X { type discrete [ 4 ] { \"a|b\", a, b, c }; }
        probability ( X ) { table 0.1, 0.2, 0.3, 0.4; }";
    let folder = Folder::with(&[("bars.bif", bars), ("known.txt", "Grind != fine\n")]);
    insta::assert_snapshot!(folder.transcript(&[
        "query NET -t Grind -e Grind=right|coarse",
        "query NET -t Grind -e Grind!=fine",
        "query NET -t Grind --evidence known.txt -e Grind=fine|right",
        "why NET -t Beans -e Flow!=fast -e Crema!=thin",
        "query NET -e Grind!=fine|right|coarse",
        "query NET -e Grind!=fine -e Grind=fine",
        "query NET -e Grind=fine|corse",
        "query NET --do Grind!=fine",
        "query NET --do Grind=fine|right",
        "query docs/examples/greenhouse.json -e Inside!=3",
        "query bars.bif -t X -e X=a|b",
        "query bars.bif -t X -e X=b|a",
        "query bars.bif -t X -e X!=a|b",
    ]));
}
