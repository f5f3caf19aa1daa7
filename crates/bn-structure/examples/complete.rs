//! Completes a graph with background knowledge, and finds what to adjust for.

use std::error::Error;

use bn_structure::{Dag, Knowledge, complete, cpdag};

fn main() -> Result<(), Box<dyn Error>> {
    let truth = Dag::from_names(&[
        ("age", "dose"),
        ("age", "recovery"),
        ("dose", "level"),
        ("level", "recovery"),
    ])?;

    // Data alone can tell only the equivalence class.
    let class = complete(&cpdag(&truth))?;
    println!("{} DAGs fit the data:\n{}\n", class.count()?, class.graph());

    let known = class.with_knowledge(&Knowledge::new().with_required("age", "dose"))?;
    let names = known.graph().names();
    for step in known.steps() {
        println!("{}", step.display(names));
    }

    let dose = names.index_of("dose").ok_or("no such node")?;
    let recovery = names.index_of("recovery").ok_or("no such node")?;
    for node in known.adjustment(dose, recovery)?.best_set()? {
        println!("For the effect of dose on recovery, adjust for {}.", &names[node]);
    }
    Ok(())
}
