//! Beliefs over time, gathered while a table of steps is answered.

use bn_draw::{Chart, Panel, Trace};
use bn_net::Model;
use bn_pearl::Posteriors;

use super::{Error, Options, Outcome, Role};

/// More would not fit on a few pages.
const MOST_PANELS: usize = 40;
/// With more sequences than this, the rules between them would hide the lines.
const MOST_BREAKS: usize = 50;
/// A normal distribution has 95% of its mass within so many standard deviations of its mean.
const BAND: f64 = 1.96;

pub(super) struct Plot {
    /// The variable, and a state's probability or a component's mean.
    traces: Vec<(usize, Outcome, Trace)>,
    /// The first few rows that begin a sequence.
    starts: Vec<usize>,
    rows: usize,
    title: String,
    first_slice: usize,
    /// The variables whose beliefs are mostly their own cells.
    observed: Vec<usize>,
}

impl Plot {
    pub(super) fn new(
        model: &Model,
        outcomes: &[(usize, Outcome)],
        roles: &[Role],
        options: &Options,
    ) -> Result<Self, Error> {
        let Some(net) = model.dynamic() else {
            return Err(Error::NotDynamic { setting: "plots", kind: model.description() });
        };
        let opens_panel = |(_, outcome): &&(usize, Outcome)| {
            matches!(outcome, Outcome::Probability(0) | Outcome::Mean(_))
        };
        if outcomes.iter().filter(opens_panel).count() > MOST_PANELS {
            return Err(Error::LargePlot { most: MOST_PANELS });
        }
        let drawn = outcomes.iter().filter(|(_, outcome)| !matches!(outcome, Outcome::Variance(_)));
        let ahead = options.ahead.unwrap_or(0);
        let title = match ahead {
            0 if options.smooth => "Beliefs given the whole sequence".to_owned(),
            0 => "Beliefs given the steps so far".to_owned(),
            _ => format!("Forecasts {} ahead", crate::report::counted(ahead as u64, "step")),
        };
        let mut observed = Vec::new();
        if ahead == 0 {
            observed.extend(
                roles.iter().filter(|role| !role.is_kept()).filter_map(|role| role.variable()),
            );
        }
        Ok(Self {
            observed,
            traces: drawn
                .map(|&(variable, outcome)| (variable, outcome, Trace::default()))
                .collect(),
            starts: Vec::new(),
            rows: 0,
            title,
            first_slice: net.first_step().saturating_add(ahead),
        })
    }

    /// Takes the next block of rows, of which `starts` begin a sequence.
    pub(super) fn add(&mut self, posteriors: &Posteriors, is_answered: &[bool], starts: &[usize]) {
        let room = MOST_BREAKS + 1 - self.starts.len();
        let starts = starts.iter().map(|start| self.rows + start);
        self.starts.extend(starts.filter(|&row| row > 0).take(room));
        self.rows += is_answered.len();
        for (variable, outcome, trace) in &mut self.traces {
            let (values, variances) = match *outcome {
                Outcome::Probability(state) => (posteriors.probabilities(*variable, state), None),
                Outcome::Mean(at) | Outcome::Variance(at) => {
                    (posteriors.means(*variable, at), posteriors.variances(*variable, at))
                }
            };
            for (row, &is_answered) in is_answered.iter().enumerate() {
                let value = match values {
                    Some(values) if is_answered => values.get(row),
                    _ => f64::NAN,
                };
                trace.push(value, variances.map_or(0.0, |column| BAND * column.get(row).sqrt()));
            }
        }
    }

    pub(super) fn chart(&self, model: &Model) -> Chart {
        let (mut x_label, first) = if self.starts.is_empty() {
            ("step".to_owned(), self.first_slice as f64)
        } else {
            ("row of the table".to_owned(), 1.0)
        };
        let merged = self.traces.first().map_or(1, |(.., trace)| trace.steps_per_point());
        if merged > 1 {
            x_label +=
                &format!(" (each point is the mean of {merged}, and the shading covers them all)");
        }
        let mut panels = Vec::new();
        let mut stacked = Vec::new();
        for own in self.traces.chunk_by(|a, b| a.0 == b.0) {
            let variable = own[0].0;
            let traces = own.iter().map(|(.., trace)| trace);
            if model.is_discrete(variable) {
                if self.observed.contains(&variable) {
                    stacked.push(panels.len());
                }
                panels.push(states_panel(model, variable, traces.collect(), first));
                continue;
            }
            for (title, trace) in model.component_names(variable).zip(traces) {
                let lines = vec![trace.line(format!("mean ± {BAND} sd"), first)];
                panels.push(Panel { title: title.to_string(), range: None, lines });
            }
        }
        let mut breaks = Vec::new();
        if self.starts.len() <= MOST_BREAKS {
            breaks.extend(self.starts.iter().map(|&row| first + row as f64 - 0.5));
        }
        Chart { title: self.title.clone(), x_label, has_whole_x: true, breaks, panels, stacked }
    }
}

/// A line for each state, or for the most probable ones if there are more than colours.
fn states_panel(model: &Model, variable: usize, traces: Vec<&Trace>, first: f64) -> Panel {
    let mut title = format!("P({})", model.label(variable).unwrap_or(model.name(variable)));
    let mut states = Vec::from_iter(0..traces.len());
    if states.len() > Chart::COLOURS {
        title += &format!(": the {} likeliest of {} states", Chart::COLOURS, states.len());
        let totals = Vec::from_iter(traces.iter().map(|trace| trace.total()));
        states.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        states.truncate(Chart::COLOURS);
        states.sort_unstable();
    }
    let line = |&state: &usize| traces[state].line(&model.states(variable)[state], first);
    Panel { title, range: Some([0.0, 1.0]), lines: states.iter().map(line).collect() }
}
