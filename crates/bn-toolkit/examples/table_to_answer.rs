//! Goes from a CSV table to a graph, to a network, and to the effect of an intervention.

use std::error::Error;
use std::io::Cursor;

use bn_toolkit::data::table::{Table, Typing};
use bn_toolkit::data::{ReadOptions, Reader};
use bn_toolkit::structure::{Knowledge, Tier};
use bn_toolkit::{Evidence, Query, fit, search};

fn main() -> Result<(), Box<dyn Error>> {
    let csv = made_up_patients();
    let open = || Reader::new(Cursor::new(csv.clone()), &ReadOptions::default());

    let order_of_events = Knowledge::new()
        .with_tier(Tier::new(1), ["Age"])
        .with_tier(Tier::new(2), ["Drug"])
        .with_tier(Tier::new(3), ["Cured"]);
    let options = search::Options { knowledge: Some(&order_of_events), ..Default::default() };
    let table = search::Prepared::new(Table::read(open()?, &Typing::default())?)?;
    let graph = table.learn(&options)?.graph;
    println!("{graph}\n");

    let net = fit::Job::default().run(fit::Model::Graph(&graph), open, |_stage| {})?.network;
    let cured = net.variable("Cured")?;
    let yes = net.state(cured, "yes")?;
    for drug in ["no", "yes"] {
        let mut evidence = Evidence::new();
        net.add_intervention(&mut evidence, "Drug", drug)?;
        let beliefs = net.query(&evidence)?;
        let posterior = beliefs.marginal(cured).expect("every variable is a target");
        println!("P(Cured=yes | do(Drug={drug})) = {:.3}", posterior[yes]);
    }
    Ok(())
}

/// The drug helps at any age, but it goes mostly to the old, who are cured less often.
fn made_up_patients() -> String {
    let mut csv = String::from("Age,Drug,Cured\n");
    for (patient, cured, not_cured) in
        [("young,no", 280, 120), ("young,yes", 90, 10), ("old,no", 20, 80), ("old,yes", 160, 240)]
    {
        csv += &format!("{patient},yes\n").repeat(cured);
        csv += &format!("{patient},no\n").repeat(not_cured);
    }
    csv
}
