//! Reading and writing each network format in memory, in bytes per second.

use std::fmt::Write;

use bn_benches::inputs;
use bn_benches::networks::{FORMATS, Shape, table, text_of, wide};
use bn_io::{Network, NetworkFormat, ReadOptions, Source, parse_network};
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (options, wide) = (ReadOptions::default(), wide());
    // Throughput needs each text's length beforehand, so a filter cannot skip making these.
    let written = FORMATS.map(|(format, extension)| (extension, text_of(&wide, format)));
    let mut group = criterion.benchmark_group("write");
    for ((format, extension), (_, text)) in FORMATS.into_iter().zip(&written) {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(extension, |bencher| bencher.iter(|| text_of(&wide, format)));
    }
    group.finish();

    let formats = written.into_iter().chain([("dsc", dsc(&wide)), ("dne", dne(&wide))]);
    let formats = formats.map(|(extension, text)| {
        (extension.into(), Source::new(format!("wide.{extension}"), text))
    });
    let shapes: [(_, &[_]); 2] =
        [(Shape::Chain, &[1_000, 100_000]), (Shape::Loopy, &[1_000, 10_000])];
    let generated = inputs::generated(&shapes)
        .map(|(name, net)| (name, Source::new("generated.bif", text_of(&net, NetworkFormat::Bif))));
    let given = inputs::files().into_iter().map(|(name, path)| {
        (name, Source::open(path, &options).unwrap_or_else(|error| panic!("{error}")))
    });
    let mut group = criterion.benchmark_group("read");
    for (name, source) in formats.chain(generated).chain(given) {
        group.throughput(Throughput::Bytes(source.text().len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                parse_network(&source, &options).unwrap_or_else(|error| panic!("{error}"))
            });
        });
    }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// One of the two formats that are read and not written.
fn dsc(net: &Network) -> String {
    let mut text = String::from("belief network \"wide\"\n");
    for v in 0..net.len() {
        let (count, states) =
            (net.state_counts()[v], list(net.states(v).iter().map(|s| format!("\"{s}\""))));
        _ = writeln!(
            text,
            "node {} {{\n  type : discrete [ {count} ] = {{ {states} }};\n}}",
            net.name(v)
        );
    }
    for v in 0..net.len() {
        let (parents, bar) = (net.parents(v), if net.parents(v).is_empty() { "" } else { " | " });
        _ = writeln!(
            text,
            "probability ( {}{bar}{} ) {{",
            net.name(v),
            list(parents.iter().map(|&p| net.name(p)))
        );
        for (row, values) in table(net, v).chunks(net.state_counts()[v]).enumerate() {
            let counts = parents.iter().rev().map(|&parent| net.state_counts()[parent]);
            let label = Vec::from_iter(
                counts.scan(row, |row, count| Some(std::mem::replace(row, *row / count) % count)),
            );
            let label = if parents.is_empty() {
                String::new()
            } else {
                format!("({}) :", list(label.iter().rev()))
            };
            _ = writeln!(text, "  {label} {};", list(values));
        }
        text += "}\n";
    }
    text
}

fn dne(net: &Network) -> String {
    let mut text = String::from("// ~->[DNET-1]->~\nbnet wide {\n");
    for v in 0..net.len() {
        let (states, parents) =
            (list(net.states(v).iter()), list(net.parents(v).iter().map(|&p| net.name(p))));
        _ = writeln!(
            text,
            "node {} {{\n  kind = NATURE;\n  discrete = TRUE;\n  states = ({states});",
            net.name(v)
        );
        _ = writeln!(text, "  parents = ({parents});\n  probs = ({});\n  }};", list(table(net, v)));
    }
    text + "};\n"
}
