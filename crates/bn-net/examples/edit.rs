//! Builds a network by names, changes one row, and reads a table back.

use std::error::Error;

use bn_net::Editor;

fn main() -> Result<(), Box<dyn Error>> {
    let mut editor = Editor::default();
    editor.add_node("Storm", &["no", "yes"])?.set_table("Storm", [0.9, 0.1])?;
    editor.add_node("Flood", &["no", "yes"])?.set_table("Flood", [0.999, 0.001])?;

    // A new edge has no effect until its rows are set.
    editor.add_edge("Storm", "Flood")?;
    editor.set_row("Flood", &[("Storm", "yes")], &[0.8, 0.2])?;

    let table = editor.table("Flood")?;
    for (row, probabilities) in table.rows().enumerate() {
        println!("P(Flood | Storm={}) = {probabilities:?}", table.given(row)[0]);
    }

    // A faulty edit says why, and changes nothing.
    if let Err(error) = editor.add_edge("Flood", "Storm") {
        println!("Refused: {error}");
    }
    println!("The model has {} variables.", editor.build()?.len());
    Ok(())
}
