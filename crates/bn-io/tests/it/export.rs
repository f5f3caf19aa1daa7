use bn_io::{
    Change, Export, Network, NetworkFormat, ReadOptions, Source, parse_network, read_network,
    write_network,
};
use bn_net::{Absent, Cpd, Deterministic, NoisyMax};
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const EXTENSIONS: [&str; 6] = ["bif", "xml", "net", "xdsl", "uai", "json"];

#[rustfmt::skip]
const NAMES: [&str; 30] = [
    "plain", "a b", "a_b", "(1,20]", "<5", ">5", "5-12", "12+", "1", "2", "0.5", "say \"no\"", "it's", "'quoted'",
    "發燒", "naïve", "back\\slash", "a;b", "{x}", "a|b", "// no", "/* c */", "100%", "#1", "table", "node",
    "<!--", "&amp;", "]]>", "=1+1",
];

fn awkward(rng: &mut ChaCha8Rng) -> Network {
    let (mut net, len) = (Network::builder(), rng.random_range(1..7));
    for name in NAMES.sample(rng, len).copied().collect::<Vec<_>>() {
        let count = rng.random_range(1..5);
        let v = net.declare(name, &Vec::from_iter(NAMES.sample(rng, count))).unwrap();
        if rng.random() {
            net.set_label(v, *NAMES.choose(rng).unwrap()).unwrap();
        }
        if rng.random() {
            net.set_position(v, [0, 1].map(|_| f64::from(rng.random_range(0..900)))).unwrap();
        }
    }
    let mut order = Vec::from_iter(0..len);
    order.shuffle(rng);
    for (i, &v) in order.iter().enumerate() {
        let count = rng.random_range(0..4);
        let mut parents = order[..i].iter().copied().sample(rng, count);
        parents.shuffle(rng);
        let (states, shape) =
            (net.states(v).len(), Vec::from_iter(parents.iter().map(|&p| net.states(p).len())));
        let (rows, kind) = (shape.iter().product::<usize>(), rng.random_range(0..5));
        let mut distributions = |rows: usize, inactive: f64| {
            let mut row = || match rng.random_bool(inactive) {
                true => {
                    Vec::from_iter((1..=states).map(|state| f64::from(u8::from(state == states))))
                }
                false => {
                    let weights = Vec::from_iter(
                        (0..states).map(|_| rng.random_range(0.01..1.0_f64).powi(9)),
                    );
                    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
                }
            };
            Vec::from_iter((0..rows).flat_map(|_| row()))
        };
        match kind {
            0 => {
                let effects = distributions(1 + shape.iter().sum::<usize>(), 0.6);
                let absent = if rng.random_bool(0.8) { Absent::Last } else { Absent::First };
                net.cpd(v, &parents, NoisyMax::new(states, &shape, absent, effects).unwrap())
            }
            1 => {
                let outcomes = Vec::from_iter((0..rows).map(|_| rng.random_range(0..states)));
                net.cpd(v, &parents, Deterministic::new(states, &shape, outcomes).unwrap())
            }
            _ => net.table(v, &parents, distributions(rows, 0.1)),
        }
        .unwrap();
    }
    net.build().unwrap()
}

fn written(net: &Network, extension: &str) -> (String, Vec<Change>) {
    let export =
        Export::new(net, NetworkFormat::of_path(format!("x.{extension}")).unwrap()).unwrap();
    let mut text = Vec::new();
    export.write(&mut text).unwrap();
    (String::from_utf8(text).unwrap(), export.changes().to_vec())
}

#[test]
fn what_is_written_reads_back_equal_but_for_the_reported_changes() {
    for (seed, extension) in (0..300).flat_map(|seed| EXTENSIONS.map(|extension| (seed, extension)))
    {
        let net = awkward(&mut ChaCha8Rng::seed_from_u64(seed));
        let (text, changes) = written(&net, extension);
        let copy =
            parse_network(&Source::new(format!("x.{extension}"), &text), &ReadOptions::default());
        let copy = copy.unwrap_or_else(|error| panic!("{error}\n{text}"));
        let twin = |v: usize| {
            let renamed = changes.iter().find_map(|change| match change {
                Change::RenamedVariable { from, to } if from == net.name(v) => Some(&**to),
                _ => None,
            });
            if extension == "uai" {
                v
            } else {
                copy.variable(renamed.unwrap_or(net.name(v))).unwrap()
            }
        };
        assert_eq!(copy.len(), net.len());
        for (v, w) in (0..net.len()).map(|v| (v, twin(v))) {
            let variable = net.name(v).to_owned();
            assert!(
                net.parents(v).iter().map(|&p| twin(p)).eq(copy.parents(w).iter().copied()),
                "{text}"
            );
            match changes.contains(&Change::Expanded { variable: variable.clone() }) {
                true => assert_eq!(
                    &Cpd::from(net.cpd(v).to_table().unwrap().into_owned()),
                    copy.cpd(w),
                    "{text}"
                ),
                false => assert_eq!(net.cpd(v), copy.cpd(w), "{text}"),
            }
            if extension == "uai" {
                continue;
            }
            for (from, to) in
                net.states(v).iter().zip(copy.states(w).iter()).filter(|(from, to)| from != to)
            {
                let change = Change::RenamedState {
                    variable: variable.clone(),
                    from: from.into(),
                    to: to.into(),
                };
                assert!(changes.contains(&change), "{change}\n{text}");
            }
            assert!(net.position(v).is_none() || net.position(v) == copy.position(w), "{text}");
            let is_mended = changes.contains(&Change::Relabelled { variable: Some(variable) });
            let label = copy.label(w).unwrap_or(copy.name(w));
            assert!(
                is_mended || net.label(v).is_none_or(|own| own == label),
                "{variable:?}\n{text}",
                variable = net.name(v)
            );
        }
    }
}

fn clinic() -> Network {
    let mut net = Network::builder();
    let sign = net.declare("Sign <b>", &["present", "absent"]).unwrap();
    let age = net.node("Age", &["<5", "5-12", "12+"], &[], [0.2, 0.3, 0.5]).unwrap();
    let flu =
        net.node("Flu", &["yes", "no"], &[age], [0.3, 0.7, 0.2, 0.8, 1e-9, 0.999999999]).unwrap();
    let gate = NoisyMax::new(2, &[2], Absent::Last, [0.5, 0.5, 0.0, 1.0, 0.25, 0.75]).unwrap();
    net.cpd(sign, &[flu], gate).unwrap();
    net.set_label(flu, "Has \"flu\" & more").unwrap();
    net.set_position(flu, [120.0, 80.0]).unwrap();
    net.build().unwrap()
}

#[test]
fn each_format_looks_as_its_tools_expect() {
    for extension in &EXTENSIONS[..5] {
        let (text, changes) = written(&clinic(), extension);
        let changes = String::from_iter(changes.iter().map(|change| format!("{change}\n")));
        insta::assert_snapshot!(format!("written_{extension}"), changes + "\n" + &text);
    }
}

#[test]
fn a_refused_conversion_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.BIF.gz");
    write_network(&path, &clinic()).unwrap();
    let before = std::fs::read(&path).unwrap();
    write_network(&path, &read_network(&path, &ReadOptions::default()).unwrap()).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), before);

    let mut net = Network::builder();
    let causes = Vec::from_iter(
        (0..40).map(|i| net.node(&format!("c{i}"), &["no", "yes"], &[], [0.5, 0.5]).unwrap()),
    );
    let effect = net.declare("effect", &["no", "yes"]).unwrap();
    net.cpd(effect, &causes, NoisyMax::or(0.1, &[0.5; 40]).unwrap()).unwrap();
    let error = write_network(&path, &net.build().unwrap()).unwrap_err();
    assert!(error.message().contains("`effect` as a table of 2.2e12 entries"), "{error}");
    assert_eq!(std::fs::read(&path).unwrap(), before);
}
