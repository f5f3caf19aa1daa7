//! Times one feature through the crates: `features NAME`. `interfaces.py` runs it in the folder of
//! its inputs. It prints the least of three runs on one thread, in milliseconds.

use std::hint::black_box;
use std::io::sink;
use std::time::{Duration, Instant};

use bn_toolkit::causal::{self, Ends};
use bn_toolkit::data::{self, Reader};
use bn_toolkit::document::{Contents, Target};
use bn_toolkit::estimate::{Asked, Study, estimate};
use bn_toolkit::graph::{AnyGraph, MixedGraph, Pdag, Role};
use bn_toolkit::io::{ReadOptions, read_model, read_network, write_network};
use bn_toolkit::pearl::Options;
use bn_toolkit::picture::Drawing;
use bn_toolkit::predict::{self, Filler, Predictor};
use bn_toolkit::scenarios::{self, Scenario};
use bn_toolkit::search::{self, Prepared, Uncut};
use bn_toolkit::tornado::{Ranges, tornado};
use bn_toolkit::{
    Evidence, Model, Network, Sample, ancestral, ask, check, decide, draw, fit, separation, show,
    strength, structure, validate,
};

// The allocator that the command and the module use.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let name = std::env::args().nth(1).ok_or("name a feature")?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let mut time = on_model(&name)?;
    if time.is_none() {
        time = on_table(&name)?;
    }
    println!("{}", 1000.0 * time.ok_or("no such feature")?.as_secs_f64());
    Ok(())
}

fn least<T>(mut job: impl FnMut() -> Result<T>) -> Result<Option<Duration>> {
    /// Once the runs have taken this long, there is no further one.
    const LONG: Duration = Duration::from_secs(1);
    let mut times: Vec<Duration> = Vec::new();
    while times.len() < 3 && times.iter().sum::<Duration>() < LONG {
        let start = Instant::now();
        black_box(job()?);
        times.push(start.elapsed());
    }
    Ok(times.into_iter().min())
}

fn network(path: &str) -> Result<Network> {
    Ok(read_network(path, &ReadOptions::default())?)
}

fn table(path: &str) -> std::result::Result<Reader, data::ReadError> {
    Reader::open(path, &data::ReadOptions::default())
}

/// The features whose work grows with the number of variables.
fn on_model(name: &str) -> Result<Option<Duration>> {
    let net = &network("net.bif")?;
    let choice = &read_model("choice.json", &ReadOptions::default())?;
    let act = choice.variable("act")?;
    let findings = std::fs::read_to_string("seen.txt")?;
    let seen = &net.evidence(findings.lines().filter_map(|line| line.split_once('=')))?;
    let nothing = &Evidence::new();
    let options = &Options::default();
    let target = net.variable(&format!("v{}", net.len() / 2))?;
    let last = format!("v{}", net.len() - 1);
    let mut ranges = Ranges::default();
    ranges.add("20%")?;
    let mut cases = Vec::new();
    for state in ["a", "b"] {
        cases.push(Scenario { name: state.into(), evidence: net.evidence([(&last, state)])? });
    }
    let contents =
        Contents { targets: vec![Target { variable: target, state: None }], ..Contents::default() };
    let plain = Pdag::from(net.dag());
    let any = &AnyGraph::from(plain.clone());
    let mut latent = any.clone();
    causal::add_role_to_any(&mut latent, &["v1".into()], Role::Latent)?;
    let mixed = &MixedGraph::from(net.dag());
    let outcome = [last];
    let ends = &Ends::new(mixed, &[net.name(target).into()], &outcome)?;
    match name {
        "load" => least(|| Ok(ask::describe(&network("net.bif")?)?)),
        "save" => least(|| Ok(write_network("out.net", net)?)),
        "show" => least(|| Ok(show::tables(net, &[""; 0])?)),
        "query" => least(|| Ok(ask::query(net, seen, options)?)),
        "mpe" => least(|| Ok(ask::mpe(net, seen, options)?)),
        "next" => least(|| Ok(ask::next(net, seen, target, &[], options)?)),
        "why" => least(|| Ok(ask::why(net, seen, target, options)?)),
        "sensitivity" => least(|| Ok(ask::sensitivity(net, seen, target, 0, options)?)),
        "tornado" => least(|| Ok(tornado(net, seen, target, 0, &ranges, options)?)),
        "scenarios" => least(|| Ok(scenarios::compare(net, seen, &cases, options)?)),
        "strength" => least(|| Ok(strength::arcs(net, options)?)),
        "report" => least(|| Ok(contents.write(net, seen, options)?.html())),
        "draw" => least(|| {
            let picture = Drawing::default().model(net, seen, options)?;
            Ok(draw::Layout::new(&picture)?.svg(&picture))
        }),
        "decide" => least(|| Ok(decide::strategy(choice, nothing, options)?)),
        "value of information" => {
            least(|| Ok(decide::value_of_information(choice, nothing, act, &[], options)?))
        }
        "cpdag" => least(|| Ok(structure::cpdag(net.dag()))),
        "complete" => least(|| Ok(structure::complete(&plain)?)),
        "pag" => least(|| Ok(ancestral::pag(&latent)?)),
        "dsep" => least(|| Ok(separation::dsep(any, &["v0".into()], &outcome, &[])?)),
        "adjust" => least(|| Ok(causal::adjust_any(mixed, ends, None, None)?)),
        "identify" => least(|| Ok(causal::identify(mixed, ends)?)),
        _ => Ok(None),
    }
}

/// The features whose work grows with the number of rows. Each reads its table from a file.
fn on_table(name: &str) -> Result<Option<Duration>> {
    let net = &network("small.bif")?;
    let series = &read_model("chain.json", &ReadOptions::default())?;
    let rows = std::fs::read_to_string("full.csv")?.lines().count() as u64 - 1;
    let target = net.variable("v10")?;
    let of_target = &predict::Options { targets: Some(vec![target]), ..Default::default() };
    let filtering =
        &predict::Options { targets: Some(vec![series.variable("X")?]), ..Default::default() };
    let smoothing = &predict::Options { smooth: true, ..filtering.clone() };
    let graph = &Pdag::from(net.dag());
    let mixed = &MixedGraph::from(net.dag());
    let search = &search::Options::default();
    let prepared = |path| -> Result<Prepared> { Ok(Prepared::read(table(path)?, vec![], None)?) };
    let fitted = |path| -> Result<fit::Report> {
        Ok(fit::Job::default().run(fit::Model::Network(net), || table(path), |_| {})?)
    };
    match name {
        "sample" => least(|| {
            let sample = Sample::new(net, &Evidence::new(), 0, &Options::default())?;
            Ok(sample.write(rows, data::write::Format::Csv, &mut sink(), |_| {})?)
        }),
        "predict" => least(|| predicted(&net.into(), "gappy.csv", of_target)),
        "fill" => least(|| {
            let reader = table("gappy.csv")?;
            Ok(Filler::new(net, reader.header(), &Default::default())?.collect(reader)?)
        }),
        "validate" => least(|| Ok(validate::validate(net, table("full.csv")?, of_target)?)),
        "fit" => least(|| fitted("full.csv")),
        "fit with blanks" => least(|| fitted("gappy.csv")),
        "score" => least(|| Ok(prepared("full.csv")?.score(graph, Default::default())?)),
        "learn" => least(|| Ok(prepared("full.csv")?.learn(search)?)),
        "learn with blanks" => least(|| Ok(prepared("gappy.csv")?.learn(search)?)),
        "learn for a target" => {
            least(
                || Ok(Uncut::read(table("full.csv")?, vec![], Some("v10"))?.choose(search, None)?),
            )
        }
        "learn hidden causes" => least(|| Ok(prepared("full.csv")?.learn_pag(search, None)?)),
        "check" => least(|| Ok(check::check(mixed, &prepared("full.csv")?, check::ALPHA)?)),
        "effect" => least(|| {
            let study = Study::read(table("full.csv")?, vec![], mixed)?;
            Ok(estimate(mixed, &study, &net.parents(target)[..1], &[target], &Asked::default())?)
        }),
        "filter" => least(|| predicted(series, "steps.csv", filtering)),
        "smooth" => least(|| predicted(series, "steps.csv", smoothing)),
        _ => Ok(None),
    }
}

fn predicted(model: &Model, path: &str, options: &predict::Options) -> Result<Vec<Vec<f64>>> {
    let reader = table(path)?;
    Ok(Predictor::new(model, reader.header(), options)?.collect(reader)?)
}
