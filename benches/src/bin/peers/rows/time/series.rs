//! Dynamic networks of known shapes, each with a sequence drawn from it.

use bn_net::{Builder, Cases, DynamicNetwork, Gaussian, Network, Regression, SequenceSampler};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::Result;

/// How many readings a chain's sensor has.
const SYMBOLS: usize = 8;

pub(super) struct Series {
    pub(super) net: DynamicNetwork,
    /// The variables named `X…`. Those named `Y…` are observed.
    pub(super) hidden: Vec<usize>,
    pub(super) cases: Cases<'static>,
    /// The model and its readings, as the peers take them.
    pub(super) job: Value,
}

impl Series {
    /// A hidden Markov model.
    pub(super) fn chain(states: usize, steps: usize) -> Result<Self> {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let mut net = Network::builder();
        let first = add_discrete(&mut net, "X@0", states, &[], rng)?;
        add_discrete(&mut net, "X@1", states, &[first], rng)?;
        add_discrete(&mut net, "Y@0", SYMBOLS, &[first], rng)?;
        Self::draw(net, steps, 0.0)
    }

    /// Binary chains with a sensor each. Each also depends on the last state of the one before it.
    pub(super) fn coupled(chains: usize, steps: usize) -> Result<Self> {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let mut net = Network::builder();
        let mut firsts = Vec::new();
        for chain in 0..chains {
            let first = add_discrete(&mut net, &format!("X{chain}@0"), 2, &[], rng)?;
            firsts.push(first);
            let parents = &firsts[chain.saturating_sub(1)..];
            add_discrete(&mut net, &format!("X{chain}@1"), 2, parents, rng)?;
            add_discrete(&mut net, &format!("Y{chain}@0"), 2, &[first], rng)?;
        }
        Self::draw(net, steps, 0.0)
    }

    /// A state and a reading of `dimension` components each. A share of the readings are `blanks`.
    pub(super) fn kalman(dimension: usize, steps: usize, blanks: f64) -> Result<Self> {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let mut net = Network::builder();
        let first = net.declare_continuous("X@0", dimension)?;
        let later = net.declare_continuous("X@1", dimension)?;
        let reading = net.declare_continuous("Y@0", dimension)?;
        for (variable, parents) in [(first, &[][..]), (later, &[first]), (reading, &[first])] {
            let inputs = vec![dimension; parents.len()];
            let regression = regression(dimension, inputs.iter().sum(), rng);
            net.cpd(variable, parents, Gaussian::new(&inputs, &[], [regression])?)?;
        }
        Self::draw(net, steps, blanks)
    }

    fn draw(net: Builder, steps: usize, blanks: f64) -> Result<Self> {
        let rng = &mut ChaCha8Rng::seed_from_u64(2);
        let net = DynamicNetwork::new(net.build()?)?;
        let is_hidden = |variable: usize| net.name(variable).starts_with('X');
        let drawn = SequenceSampler::new(&net, 1).next_cases(steps);
        let mut cases = Cases::new(steps);
        let mut job = json!({ "steps": steps, "families": families(net.two_slices().network()) });
        for (variable, states) in drawn.columns().filter(|column| !is_hidden(column.0)) {
            job["readings"][net.name(variable)] = json!(states);
            cases = cases.with_column(variable, states.to_vec());
        }
        for (variable, values) in drawn.value_columns().filter(|column| !is_hidden(column.0)) {
            let mut values = values.to_vec();
            for value in values.chunks_mut(net.dimension(variable)) {
                if rng.random_bool(blanks) {
                    value.fill(f64::NAN);
                }
            }
            job["readings"][net.name(variable)] = json!(values);
            cases = cases.with_values(variable, values);
        }
        let hidden = Vec::from_iter((0..net.len()).filter(|&variable| is_hidden(variable)));
        job["hidden"] = hidden.iter().map(|&variable| net.name(variable)).collect();
        let mut series = Self { net, hidden, cases, job };
        series.job["rows"] = series.compared_rows().collect();
        Ok(series)
    }

    /// The rows whose posteriors are compared: the first, the last and some between.
    pub(super) fn compared_rows(&self) -> impl Iterator<Item = usize> {
        const GAPS: usize = 7;
        (0..=GAPS).map(|gap| gap * (self.cases.len() - 1) / GAPS)
    }
}

fn add_discrete(
    net: &mut Builder,
    name: &str,
    states: usize,
    parents: &[usize],
    rng: &mut ChaCha8Rng,
) -> Result<usize> {
    let rows: usize = parents.iter().map(|&parent| net.state_counts()[parent]).product();
    let names = Vec::from_iter((0..states).map(|state| format!("s{state}")));
    let weights = Vec::from_iter((0..rows * states).map(|_| rng.random_range(0.1..1.0)));
    let variable = net.declare(name, &names)?;
    net.weights(variable, parents, weights)?;
    Ok(variable)
}

/// Dense weights whose largest eigenvalue is about 0.7, so that the state stays bounded.
fn regression(dimension: usize, inputs: usize, rng: &mut ChaCha8Rng) -> Regression {
    const CORRELATION: f64 = 0.2;
    let most = 1.2 / (dimension as f64).sqrt();
    let entry = |at: usize| if at / dimension == at % dimension { 1.0 } else { CORRELATION };
    Regression {
        intercept: vec![0.0; dimension],
        weights: (0..dimension * inputs).map(|_| rng.random_range(-most..most)).collect(),
        covariance: (0..dimension * dimension).map(entry).collect(),
    }
}

/// By name: each variable's parents and parameters.
fn families(net: &Network) -> Value {
    let mut families = json!({});
    for variable in 0..net.len() {
        let family = &mut families[net.name(variable)];
        family["parents"] = net.parents(variable).iter().map(|&parent| net.name(parent)).collect();
        if let Some(gaussian) = net.gaussian(variable) {
            family["dimension"] = json!(gaussian.dimension());
            family["weights"] = json!(gaussian.regressions()[0].weights);
            family["covariance"] = json!(gaussian.regressions()[0].covariance);
        } else {
            family["states"] = json!(net.state_counts()[variable]);
            family["table"] = json!(bn_benches::networks::table(net, variable));
        }
    }
    families
}
