//! Plans once, and then answers requests on several threads.

use std::error::Error;
use std::thread;

use bn_pearl::{Cases, Network, NoisyMax, Options, Plan, Workload};

fn main() -> Result<(), Box<dyn Error>> {
    let states = &["no", "yes"];
    let mut net = Network::builder();
    let flu = net.node("Flu", states, &[], [0.9, 0.1])?;
    let cold = net.node("Cold", states, &[], [0.7, 0.3])?;
    net.node("Sneezing", states, &[cold], [0.95, 0.05, 0.2, 0.8])?;
    let fever = net.declare("Fever", states)?;
    net.cpd(fever, &[flu, cold], NoisyMax::or(0.01, &[0.8, 0.2])?)?;
    let net = net.build()?;

    let requests = [
        net.evidence([("Fever", "yes")])?,
        net.evidence([("Fever", "yes"), ("Sneezing", "yes")])?,
        net.evidence([("Sneezing", "no")])?,
    ];

    // The plan is fastest on requests like the examples, and right on all others too.
    let examples = &Cases::from(&requests[..]);
    let workload = Workload { examples, cases: 1_000_000, in_batches: false };
    let options = Options { targets: Some(vec![flu]), ..Options::default() };
    let plan = Plan::new(&net, &options, &workload)?;

    // Threads share the plan, and each has a workspace of its own.
    thread::scope(|scope| {
        for (number, request) in requests.iter().enumerate() {
            let mut workspace = plan.workspace();
            scope.spawn(move || match workspace.query(request) {
                Ok(beliefs) => {
                    let posterior = beliefs.marginal(flu).expect("it is a target");
                    println!("request {number}: P(Flu=yes) = {:.4}", posterior[1]);
                }
                Err(error) => println!("request {number}: {error}"),
            });
        }
    });
    Ok(())
}
