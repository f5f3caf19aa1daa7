//! Feeds any bytes to the parsers of questions, for the mutation test and for the fuzzer. Each
//! function says whether the bytes were accepted. What is accepted is also answered.

// The server's own module, so that no socket stands between the fuzzer and the parser.
#[path = "../../../src/findings.rs"]
mod findings;

use std::io::Cursor;
use std::sync::LazyLock;

use bn_toolkit::data::Reader;
use bn_toolkit::pearl::Options;
use bn_toolkit::scenarios::{self, Scenario};
use bn_toolkit::tornado::{Ranges, tornado};
use bn_toolkit::{Evidence, Network};

/// Its names hold the marks that the grammars use.
static NET: LazyLock<Network> = LazyLock::new(|| {
    let mut net = Network::builder();
    let sun = net.node("Sun", &["no", "yes"], &[], [0.25, 0.75]).unwrap();
    let roof = [0.5, 0.5, 0.0, 0.125, 0.125, 0.75];
    let roof = net.node("Roof", &["shut", "a|b", "(1,20]"], &[sun], roof).unwrap();
    net.node("é: x=1", &["0", "1"], &[roof], [1.0, 0.0, 0.5, 0.5, 0.25, 0.75]).unwrap();
    net.gaussian("Heat", 20.0, &[], 4.0).unwrap();
    net.build().unwrap()
});

/// Whether the scenarios have an answer, which must then be made of numbers.
fn answer(scenarios: &[Scenario]) -> bool {
    let report = scenarios::compare(&*NET, &Evidence::new(), scenarios, &Options::default());
    let Ok(report) = report else { return false };
    for line in report.lines() {
        assert!(line.values.iter().all(|value| !value.is_nan()));
    }
    true
}

/// One scenario on a line.
pub(crate) fn scenario(bytes: &[u8]) -> bool {
    let Ok(scenario) = Scenario::parse(&String::from_utf8_lossy(bytes), &NET) else { return false };
    NET.check(&scenario.evidence).unwrap();
    answer(&[scenario])
}

/// A table with a scenario in each row.
pub(crate) fn scenario_table(bytes: &[u8]) -> bool {
    let Ok(reader) = Reader::new(Cursor::new(bytes.to_vec()), &Default::default()) else {
        return false;
    };
    Scenario::read(reader, &*NET).is_ok_and(|scenarios| answer(&scenarios))
}

/// A tornado's ranges, one on each line.
pub(crate) fn ranges(bytes: &[u8]) -> bool {
    let mut ranges = Ranges::default();
    for line in String::from_utf8_lossy(bytes).lines() {
        if ranges.add(line).is_err() {
            return false;
        }
    }
    let Ok(report) = tornado(&*NET, &Evidence::new(), 2, 1, &ranges, &Options::default()) else {
        return false;
    };
    for swing in &report.tornado.swings {
        assert!(swing.range.iter().all(|end| (0.0..=1.0).contains(end)));
    }
    assert!(report.figure(3).svg().contains("</svg>"));
    true
}

/// The query of the live page's address. What it holds must survive being spelled again.
pub(crate) fn address(bytes: &[u8]) -> bool {
    let reading = findings::read(&String::from_utf8_lossy(bytes), &NET);
    NET.check(&reading.evidence).unwrap();
    let mut spelled = findings::observations(&reading.evidence, &NET);
    spelled.extend(findings::standing(&reading.evidence, &NET));
    let again = findings::read(findings::query(&spelled).trim_start_matches('?'), &NET);
    // Findings that contradict each other are refused by the parser or, in another order, by the query.
    if NET.discrete().all(|variable| !NET.possible_states(&reading.evidence, variable).is_empty()) {
        assert_eq!(again.faults.into_iter().flatten().next(), None);
    }
    reading.faults.iter().all(Option::is_none)
}
