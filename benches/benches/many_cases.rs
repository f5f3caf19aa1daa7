//! Many cases on one network: in batches, one at a time, and as changes to a session.

use std::cell::LazyCell;

use bn_benches::inputs;
use bn_benches::networks::{Shape, cases};
use bn_pearl::{Cases, Options, Plan, Posteriors, Session, Workload};
use criterion::{Criterion, Throughput};

const TABLE: usize = 256;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let shapes: [(_, &[_]); 3] =
        [(Shape::Polytree, &[1_000]), (Shape::Loopy, &[40, 1_000]), (Shape::Grid, &[100])];
    let options = &Options::default();
    for (name, net) in inputs::generated(&shapes).chain(inputs::given()) {
        let cases = LazyCell::new(|| cases(&net, TABLE));
        let table = LazyCell::new(|| Cases::from(&cases[..]));
        let plan = |in_batches| {
            let workload = Workload { examples: &table, cases: 100_000, in_batches };
            Plan::new(&net, options, &workload).expect("the cases fit the network")
        };
        let (batched, alone) = (LazyCell::new(|| plan(true)), LazyCell::new(|| plan(false)));

        let mut group = criterion.benchmark_group("batch");
        group.throughput(Throughput::Elements(TABLE as u64)).bench_function(&name, |bencher| {
            let (plan, mut posteriors) = (&*batched, Posteriors::default());
            bencher.iter(|| plan.run(&table, &mut posteriors).expect("the plan fits memory"));
        });
        group.finish();

        criterion.bench_function(&format!("single/{name}"), |bencher| {
            let (mut workspace, mut turns) = (alone.workspace(), cases.iter().cycle());
            bencher.iter(|| {
                let case = turns.next().expect("a cycle has no end");
                workspace.query(case).expect("a sampled case has an answer").log_likelihood()
            });
        });

        let mut session = None;
        criterion.bench_function(&format!("session/{name}"), |bencher| {
            let session =
                session.get_or_insert_with(|| Session::new(&net, options).expect("it fits"));
            let mut findings = Vec::from_iter(cases[0].iter()).into_iter().cycle();
            bencher.iter(|| {
                let (variable, state) = findings.next().expect("a cycle has no end");
                if session.withdraw(variable).is_none() {
                    session.observe(variable, state).expect("the state exists");
                }
                session.marginal(0).expect("a sampled case has an answer")[0]
            });
        });
    }
}
