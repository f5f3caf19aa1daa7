//! Reads a network in BIF, and prints it in Hugin's format.

use std::error::Error;
use std::io;

use bn_io::{Export, Need, NetworkFormat, ReadOptions, Source, load_network};

const BIF: &str = r#"
    variable Rain { type discrete [ 2 ] { no, yes }; }
    variable "Wet grass" { type discrete [ 2 ] { no, yes }; }
    probability ( Rain ) { table 0.8, 0.2; }
    probability ( "Wet grass" | Rain ) { (no) 0.9, 0.1; (yes) 0.05, 0.95; }"#;

fn main() -> Result<(), Box<dyn Error>> {
    // `Source::open` takes a path instead.
    let source = Source::new("lawn.bif", BIF);
    let loaded = load_network(&source, &ReadOptions::default(), Need::Probabilities)?;
    for note in &loaded.notes {
        eprintln!("on reading: {note}");
    }

    // Hugin's names have no spaces, so one variable is renamed.
    let export = Export::new(&loaded.network, NetworkFormat::Hugin)?;
    for change in export.changes() {
        eprintln!("on writing: {change}");
    }
    export.write(&mut io::stdout())?;
    Ok(())
}
