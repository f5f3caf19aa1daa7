//! Follows one case while its findings come and go.

use std::error::Error;

use bn_pearl::{Network, Options, Session};

fn main() -> Result<(), Box<dyn Error>> {
    let mut net = Network::builder();
    let battery = net.node("Battery", &["charged", "flat"], &[], [0.95, 0.05])?;
    let fuel = net.node("Fuel", &["enough", "none"], &[], [0.98, 0.02])?;
    let lights = net.node("Lights", &["on", "off"], &[battery], [0.99, 0.01, 0.1, 0.9])?;
    let rows = [[0.99, 0.01], [0.0, 1.0], [0.05, 0.95], [0.0, 1.0]];
    let engine = net.node("Engine", &["starts", "dead"], &[battery, fuel], rows.concat())?;
    let net = net.build()?;
    let no_fuel = net.state(fuel, "none")?;

    // A session recomputes only the messages that a change has made stale.
    let mut session = Session::new(&net, &Options::default())?;
    session.observe(engine, net.state(engine, "dead")?)?;
    println!("The engine is dead: P(no fuel) = {:.3}", session.marginal(fuel)?[no_fuel]);

    session.observe(lights, net.state(lights, "on")?)?;
    println!("But the lights work: P(no fuel) = {:.3}", session.marginal(fuel)?[no_fuel]);

    session.withdraw(engine);
    println!("The lights alone: P(no fuel) = {:.3}", session.marginal(fuel)?[no_fuel]);
    Ok(())
}
