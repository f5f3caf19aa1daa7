//! The page's summary: a line for each kind of work, and the targets that are missed.

use std::collections::BTreeSet;

use crate::report::{Line, times};
use crate::{Result, chart};

const PAGE: &str = "docs/performance.md";

/// Each kind of work in plain words, with the kinds of row that measure it against a peer.
const WORKS: &[(&str, &[&str])] = &[
    ("Every marginal, for a table of cases", &["batch"]),
    ("The same, one case at a time", &["single"]),
    ("The same, from file to file", &["predict"]),
    ("One target, planning included", &["target"]),
    ("The most probable explanation", &["mpe"]),
    ("From a file to every marginal", &["file-to-marginals"]),
    ("Competition problems: every marginal", &["hard-marginals"]),
    ("The same, against the partition function alone", &["hard-partition"]),
    ("Competition problems: the best explanation", &["hard-mpe"]),
    ("The best strategy of an influence diagram", &["decide", "decide-command", "python-decide"]),
    ("Filtering, smoothing, decoding and EM in time", &["filter", "smooth", "path", "em-step"]),
    ("Smoothing from file to file, and in Python", &["smooth-process", "python-smooth"]),
    ("A query from Python", &["python-query"]),
    ("Reading a network", &["read"]),
    ("Sampling, fitting and EM", &["sample", "fit", "em"]),
    ("Meek completion", &["completion", "complete-process"]),
    ("Equivalence classes and their sizes", &["cpdag", "counting"]),
    ("Identifying and estimating an effect", &["identify", "front-door", "instrument", "effect"]),
    ("PC, GES and tabu search", &["pc", "ges", "tabu", "pc-process", "ges-process"]),
    ("Order search and the default search", &["order", "default-search", "default-process"]),
    ("Learning from mixed columns, or with blanks", &["mixed", "blanks"]),
    ("Learning with hidden causes", &["hidden-causes"]),
];

/// Rewrites the chart, and the two tables between their markers.
pub(crate) fn write(lines: &[Line]) -> Result {
    let mut works = "| Work | Peers | Inputs | Times as fast | From | To |\n".to_owned();
    works += "|---|---|---|---|---|---|\n";
    let mut bars = Vec::new();
    for &(work, kinds) in WORKS {
        let mut peers = BTreeSet::new();
        let mut ratios = Vec::new();
        for line in lines.iter().filter(|line| kinds.contains(&line.kind())) {
            if let Some(outcome) = line.outcome.as_ref().filter(|own| !own.is_lower_bound) {
                peers.insert(outcome.rival.split([' ', ',', '\'']).next().unwrap_or_default());
                ratios.extend(line.ratio);
            }
        }
        ratios.sort_by(f64::total_cmp);
        let (Some(&least), Some(&most)) = (ratios.first(), ratios.last()) else { continue };
        let count = ratios.len();
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / count as f64).exp();
        let peers = Vec::from_iter(peers).join(", ");
        let figures = [mean, least, most].map(times).join(" | ");
        works += &format!("| {work} | {peers} | {count} | {figures} |\n");
        bars.push(chart::Bar { name: work, mean, least, most });
    }
    let page = std::fs::read_to_string(PAGE)?;
    let page = replaced(&replaced(&page, "works", &works)?, "misses", &misses(lines))?;
    std::fs::write("docs/performance.svg", chart::svg(&bars))?;
    Ok(std::fs::write(PAGE, page)?)
}

fn misses(lines: &[Line]) -> String {
    let count = |verdict: &str| lines.iter().filter(|line| line.verdict() == verdict).count();
    let (met, missed, unknown) = (count("yes"), count("NO"), count("unknown"));
    let mut text = format!(
        "{met} targets are met and {missed} are missed. {unknown} cannot be told, since the peer did not finish.\n\n"
    );
    text += "| Row | Ratio | Target |\n|---|---|---|\n";
    for line in lines.iter().filter(|line| line.verdict() == "NO") {
        let [ratio, target] = [line.ratio, line.target].map(|x| x.map(times).unwrap_or_default());
        let is_worse = line.outcome.as_ref().is_some_and(|outcome| outcome.is_worse);
        let quality = if is_worse { ", with a worse answer" } else { "" };
        text += &format!("| {} | {ratio}{quality} | {target} |\n", line.name);
    }
    text
}

/// `page`, with `text` between the markers of this `name`.
fn replaced(page: &str, name: &str, text: &str) -> Result<String> {
    let (start, end) = (format!("<!-- {name} -->\n"), format!("<!-- end of {name} -->"));
    let missing = || format!("{PAGE} has lost the markers around its {name}");
    let (before, rest) = page.split_once(&start).ok_or_else(missing)?;
    let (_, after) = rest.split_once(&end).ok_or_else(missing)?;
    Ok([before, &start, text, &end, after].concat())
}
