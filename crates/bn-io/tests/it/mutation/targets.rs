//! Feeds any bytes to the parsers, for the mutation test and for the fuzzer. Each function says
//! whether the bytes were accepted. Their length picks the options, so that plain files are seeds.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use bn_data::table::{Table, Typing};
use bn_data::{Block, Chunk, ReadError, Reader, Sequences, Want};
use bn_io::{
    Evidence, GraphFormat, MatrixConvention, MixedGraph, Need, Network, ParentOrder, ReadOptions,
    Source,
};
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

fn pick<T: Copy>(choices: &[T], bytes: &[u8]) -> T {
    choices[bytes.len() % choices.len()]
}

/// The limits are low, so that any large allocation is a fault.
fn options(bytes: &[u8]) -> ReadOptions {
    ReadOptions {
        normalize: pick(&[false, true], bytes),
        parent_order: pick(
            &[None, Some(ParentOrder::Standard), Some(ParentOrder::Reversed)],
            bytes,
        ),
        max_bytes: 1 << 20,
        max_entries: 1 << 16,
        ..ReadOptions::default()
    }
}

fn source(name: &str, bytes: &[u8]) -> Option<Source> {
    Source::from_bytes(name, bytes.to_vec(), &options(bytes)).ok()
}

/// A model of any kind, in any format. One that is accepted must survive being stored.
pub(crate) fn network(bytes: &[u8]) -> bool {
    let name = pick(&["n.bif", "n.xml", "n.net", "n.dne", "n.dsc", "n.uai", "n.json"], bytes);
    let Some(source) = source(name, bytes) else { return false };
    let template = bn_io::load_network(&source, &options(bytes), Need::Template);
    let graph = bn_io::load_network(&source, &options(bytes), Need::Graph);
    if let (Ok(template), Ok(graph)) = (template, graph) {
        assert!(template.network.dag() == graph.network.dag());
    }
    let Ok(model) = bn_io::parse_model(&source, &options(bytes)) else { return false };
    if let Some(net) = model.dynamic() {
        net.unroll(pick(&[1, 2, 3, 5], bytes)).unwrap();
    }
    let mut stored = Vec::new();
    bn_io::write_json(&model, &mut stored).unwrap();
    let stored = Source::new("stored.json", String::from_utf8(stored).unwrap());
    match (model, bn_io::parse_model(&stored, &ReadOptions::default()).unwrap()) {
        (bn_io::Model::Bayesian(net), bn_io::Model::Bayesian(again)) => {
            assert!(net.dag() == again.dag())
        }
        (model, again) => assert!(model == again),
    }
    true
}

/// A graph of any kind in any format, or knowledge.
pub(crate) fn graph(bytes: &[u8]) -> bool {
    use MatrixConvention::{Adjacency, Bnt, CausalLearn, Pcalg, PcalgPag};
    let name = pick(&["g.txt", "g.dot", "g.dagitty", "g.tetrad", "g.csv"], bytes);
    let Some(source) = source(name, bytes) else { return false };
    let mut is_accepted = bn_io::parse_knowledge(&source).is_ok();
    let conventions = [Adjacency, Bnt, CausalLearn, Pcalg, PcalgPag].map(Some);
    for matrix in [None].into_iter().chain(conventions) {
        let options = ReadOptions { matrix, ..options(bytes) };
        let plain = bn_io::parse_graph(&source, &options);
        let Ok(graph) = bn_io::parse_mixed_graph(&source, &options) else {
            assert!(plain.is_err());
            continue;
        };
        is_accepted = true;
        bn_io::parse_strengths(&source, graph.names());
        survives_as_text(&graph);
    }
    is_accepted
}

fn survives_as_text(graph: &MixedGraph) {
    if graph.names().is_empty() {
        return;
    }
    let mut stored = Vec::new();
    GraphFormat::Text.write_mixed(graph, &mut stored).unwrap();
    let stored = Source::new("stored.txt", String::from_utf8(stored).unwrap());
    let again = bn_io::parse_mixed_graph(&stored, &ReadOptions::default()).unwrap();
    assert_eq!(graph.is_pag(), again.is_pag());
    assert_eq!(graph.names().len(), again.names().len());
    assert_eq!(graph.edges().count(), again.edges().count());
}

/// A file of findings, and a single finding of each kind. What is accepted must fit the network.
pub(crate) fn findings(bytes: &[u8]) -> bool {
    static NETWORKS: LazyLock<[Network; 2]> = LazyLock::new(|| {
        [include_str!("../fixtures/version-1.json"), include_str!("../fixtures/kiln.xdsl")]
            .map(|text| bn_io::parse_network(&Source::new("n", text), &options(b"")).unwrap())
    });
    let Some(source) = source(pick(&["e.txt", "e.evid"], bytes), bytes) else { return false };
    let mut is_accepted = false;
    for net in &*NETWORKS {
        let mut evidence = Evidence::new();
        is_accepted |= bn_io::parse_findings(&source, net, &mut evidence).is_ok();
        is_accepted |= bn_io::parse_uai_query(&source, net).is_ok();
        for parse in [bn_io::parse_finding, bn_io::parse_intervention, bn_io::parse_likelihood] {
            is_accepted |= parse("option", source.text(), net, &mut evidence).is_ok();
        }
        net.check(&evidence).unwrap();
    }
    is_accepted
}

/// A table in CSV or a workbook, as cases and as steps.
pub(crate) fn table(bytes: &[u8]) -> bool {
    cases(bytes) | steps(bytes)
}

/// A workbook, given as the text of its parts. A damaged zip file seldom gets past its checksums.
pub(crate) fn workbook(parts: &[u8]) -> bool {
    table(&zipped(parts))
}

/// Each part is a line: its path, a space and its XML.
pub(crate) fn zipped(parts: &[u8]) -> Vec<u8> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for line in String::from_utf8_lossy(parts).lines() {
        if let Some((path, xml)) = line.split_once(' ')
            && zip.start_file(path, stored).is_ok()
        {
            zip.write_all(xml.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// The first column names the sequences.
fn steps(bytes: &[u8]) -> bool {
    let Ok(reader) = Reader::new(Cursor::new(bytes.to_vec()), &Default::default()) else {
        return false;
    };
    let header = reader.header();
    let sequences = header.first().and_then(|heading| Sequences::new(header, heading).ok());
    let name = |name: &str, slice| format!("{name}@{slice}");
    Table::read_lagged(reader, &Typing::default(), sequences, name).is_ok()
}

fn cases(bytes: &[u8]) -> bool {
    let read = || -> Result<(), ReadError> {
        let mut reader = Reader::new(Cursor::new(bytes.to_vec()), &Default::default())?;
        let states = || ["no", "yes", "1", "2.5"].map(String::from).to_vec();
        let wants = [
            Want::Text,
            Want::Codes(states()),
            Want::Number,
            Want::CodesAndText(states()),
            Want::Skip,
        ];
        let wants = wants.into_iter().cycle().skip(bytes.len() % 5).take(reader.header().len());
        let decoder = reader.decoder(wants.collect());
        let (mut chunk, mut block) = (Chunk::default(), Block::default());
        while reader.read_chunk(&mut chunk, pick(&[1, 3, 1024], bytes))? {
            decoder.decode(&chunk, &mut block)?;
            assert_eq!(block.rows(), chunk.rows());
        }
        Ok(())
    };
    read().is_ok()
}
