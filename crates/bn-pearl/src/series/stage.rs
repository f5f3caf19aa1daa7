//! The plans for one kind of step: a sequence's first, or any later one.
//!
//! The slice's network gets two factors that vary with the row. One is the belief *before* the
//! step. The other, *after* it, is how well each state explains the rows to come, or all ones.

use bn_cpd::Wide;
use bn_cpd::kernel::Reduce;

use super::belief::{divide, multiply, normalise, sum_out_first};
use super::slice::Slice;
use super::{Division, Job};
use crate::allocation::get_or_make;
use crate::api::Places;
use crate::conditioning::{combinations, possible};
use crate::lower::hybrid::table::Sites;
use crate::lower::{Goal, Request};
use crate::plan::{Case, Draft, Joint, LANES, Link, Messages, Traceback, Walk};
use crate::problem::{Kind, Potential, dims};
use crate::{Cases, Copies, DynamicNetwork, Error, Evidence, Options};

pub(super) struct Stage {
    pub(super) slice: Slice,
    pub(super) sites: Option<Sites>,
    /// The layout of a row's answer.
    pub(super) places: Places,
    /// The question, with the factors of the sites and then those of the two beliefs.
    request: Request,
    /// The layout of what `reading` gives, but for the belief.
    read_places: Places,
    /// The variables of the two beliefs. A first step has none before it.
    before: Vec<usize>,
    after: Vec<usize>,
    /// About how many steps will run.
    runs: u64,
    links: Links,
    tracing: Option<Traceback>,
    /// Whether smoothing asks about nothing but the interface.
    asks_only_interface: bool,
    findings: Vec<[u32; 1]>,
    /// The sites' weights, and then the two beliefs.
    weights: Vec<[f64; 1]>,
    joint: Joint,
    /// Room for the interface's posterior, and for that of one of its variables.
    posterior: Vec<f64>,
    marginal: Vec<f64>,
    messages: Messages,
    walk: Walk,
}

/// Each plan is made when it is first needed.
#[derive(Default)]
struct Links {
    /// This one gives only the next belief.
    carrying: Option<Link<1>>,
    /// This one gives only the weights of the belief before.
    returning: Option<Link<1>>,
    /// This one gives the answer too.
    reading: Option<Link<1>>,
}

impl Links {
    fn get(&mut self, reads: bool, belief: Belief) -> &mut Option<Link<1>> {
        match (reads, belief) {
            (true, _) => &mut self.reading,
            (false, Belief::After) => &mut self.carrying,
            (false, Belief::Before) => &mut self.returning,
        }
    }
}

/// One of the two factors that join a step to its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Belief {
    Before,
    After,
}

/// What the rows of a table bring to a stage.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) cases: &'a Cases<'a>,
    /// For each tile of rows, the weights of the sites.
    pub(super) weights: &'a [[f64; LANES]],
}

impl Stage {
    /// `options` names the targets, which are variables of the dynamic network.
    pub(super) fn new(
        net: &DynamicNetwork,
        division: &Division,
        options: &Options,
        job: Job,
        is_first: bool,
    ) -> Result<Self, Error> {
        let slice = Slice::new(net, division, is_first)?;
        let mut request = Request::new(&(&slice.net).into(), &Evidence::new(), options)?;
        let sizes = slice.net.state_counts();
        let after = division.carried.clone();
        let mut before = Vec::new();
        if !is_first {
            before.extend(after.iter().filter_map(|&variable| slice.previous[variable]));
        }
        request.limits.afford(Self::BYTES_PER_STATE * combinations(sizes, &after))?;

        request.families = job == Job::Expect;
        let mut sites = None;
        if slice.net.has_continuous() {
            let too_large = Error::Setting("the Gaussians of a slice have too many hidden parents");
            sites = Some(Sites::new(&slice.net, &slice.roles, 2, &mut request).ok_or(too_large)?);
        }
        let places = Places::new(&Request { families: false, ..request.clone() });
        for variable in slice.net.discrete() {
            request.roles[variable] = slice.roles[variable];
            request.is_forced[variable] = slice.patterns[variable].is_none();
            let is_defined = !request.is_forced[variable];
            if (job == Job::Expect && is_defined)
                || (job == Job::Path && !is_terminal(net, variable))
            {
                request.targets.push(variable);
            }
        }
        let read_places = Places::new(&request);
        let mut width = sites.as_ref().map_or(0, Sites::width);
        for scope in [&before, &after].into_iter().filter(|scope| !scope.is_empty()) {
            let belief = Potential::blank(
                dims(sizes, scope.iter().copied()),
                Kind::Varying { start: width },
            );
            width += belief.size();
            request.factors.push(belief);
        }
        let asks_only_interface = job == Job::Smooth
            && !before.is_empty()
            && sites.is_none()
            && places.joint.is_empty()
            && request.targets.iter().all(|target| after.contains(target));
        Ok(Self {
            findings: vec![[Cases::BLANK]; slice.net.len()],
            weights: vec![[1.0]; width],
            slice,
            sites,
            places,
            request,
            read_places,
            before,
            after,
            runs: 1,
            links: Links::default(),
            asks_only_interface,
            tracing: None,
            joint: Joint::Plain(Vec::new()),
            posterior: Vec::new(),
            marginal: Vec::new(),
            messages: Messages::default(),
            walk: Walk::default(),
        })
    }

    /// For each state of the interface: the copies of a belief that a step holds outside its plans.
    const BYTES_PER_STATE: f64 = 64.0;

    /// Says that so many steps are ahead. Far more than were planned for deserve better plans.
    pub(super) fn expect_steps(&mut self, steps: u64) {
        /// So that a stream is planned again only a few times.
        const OUTGROWN: u64 = 16;
        if steps > OUTGROWN * self.runs {
            self.runs = steps;
            self.links = Links::default();
        }
    }

    /// How many states the interface has.
    pub(super) fn states(&self) -> usize {
        combinations(self.slice.net.state_counts(), &self.after) as usize
    }

    /// How many weights the sites have in each row.
    pub(super) fn site_width(&self) -> usize {
        self.sites.as_ref().map_or(0, Sites::width)
    }

    /// Takes a row's findings, the belief `before` it, and the weights `after` it if there are any.
    pub(super) fn load(
        &mut self,
        rows: Rows<'_>,
        row: usize,
        before: &[f64],
        after: Option<&[f64]>,
    ) {
        self.findings.fill([Cases::BLANK]);
        for (variable, states) in rows.cases.columns() {
            self.findings[variable] = [states[row]];
        }
        let (site_width, states) = (self.site_width(), self.states());
        let (own, mut beliefs) = self.weights.as_flattened_mut().split_at_mut(site_width);
        for (weight, lanes) in own.iter_mut().zip(&rows.weights[row / LANES * site_width..]) {
            *weight = lanes[row % LANES];
        }
        if !self.before.is_empty() {
            beliefs[..states].copy_from_slice(&before[..states]);
            beliefs = &mut beliefs[states..];
        }
        match after {
            Some(after) => beliefs.copy_from_slice(&after[..beliefs.len()]),
            None => beliefs.fill(1.0),
        }
    }

    /// Writes the belief after the loaded step, and returns the step's probability. In filtering it
    /// also `reads` the answer.
    pub(super) fn forward(
        &mut self,
        reduce: Reduce,
        reads: bool,
        next: &mut [f64],
    ) -> Result<Wide, Error> {
        let total = self.run(reduce, reads, Belief::After)?;
        if !self.has(Belief::After) {
            next[0] = 1.0;
        } else if !total.is_zero() {
            normalise(&self.joint, reduce, next);
        }
        Ok(total)
    }

    /// Gives `found` the posterior of each target, as its place in the answer and its probabilities,
    /// if the `filtered` belief and the weights `after` a row tell them all. That spares the backward
    /// step its outward pass.
    pub(super) fn read_interface(
        &mut self,
        filtered: &[f64],
        after: &[f64],
        mut found: impl FnMut(usize, &[f64]),
    ) -> bool {
        let states = self.states();
        if !self.asks_only_interface || !multiply(&filtered[..states], after, &mut self.posterior) {
            return false;
        }
        let mut rest = &mut self.posterior[..];
        for &variable in &self.after {
            self.marginal.resize(self.slice.net.state_counts()[variable], 0.0);
            rest = sum_out_first(rest, &mut self.marginal);
            let place = &self.places.marginals[variable];
            if !place.is_empty() {
                found(place.start, &self.marginal);
            }
        }
        true
    }

    /// Writes how well each state of the belief `before` the loaded step explains this row and the
    /// later ones. It also `reads` the answer, if asked to.
    pub(super) fn backward(
        &mut self,
        before: &[f64],
        after: &mut [f64],
        reads: bool,
    ) -> Result<(), Error> {
        self.run(Reduce::Sum, reads, Belief::Before)?;
        if self.has(Belief::Before) {
            divide(&mut self.joint, before);
            normalise(&self.joint, Reduce::Max, after);
        }
        Ok(())
    }

    /// Runs a plan, and leaves the posterior weights of `belief` in `joint`.
    fn run(&mut self, reduce: Reduce, reads: bool, belief: Belief) -> Result<Wide, Error> {
        if self.links.get(reads, belief).is_none() {
            *self.links.get(reads, belief) = Some(self.compile(reduce, reads, belief)?);
        }
        let link = self.links.get(reads, belief);
        let case = Case { findings: &self.findings, weights: &self.weights };
        link.as_mut().expect("it has been compiled").run(case, &mut self.joint)
    }

    fn compile(&self, reduce: Reduce, reads: bool, belief: Belief) -> Result<Link<1>, Error> {
        let limits = &self.request.limits;
        if reduce == Reduce::Sum {
            let request = self.asking(reads, belief);
            let problem = request.problem(Goal::Marginals)?;
            return Link::new(&problem, limits, self.runs, self.has(belief));
        }
        let mut problem = self.request.problem(Goal::MostProbable)?;
        problem.outputs.states.clear();
        if self.has(belief) {
            problem.outputs.joints.push(problem.potentials.len() - 1);
        }
        Link::new(&problem, limits, self.runs, self.has(belief))
    }

    /// A circuit for so many `runs` of the step, if one is worth having.
    pub(super) fn in_lanes(
        &self,
        reads: bool,
        belief: Belief,
        runs: usize,
    ) -> Result<Option<Link<LANES>>, Error> {
        let request = self.asking(reads, belief);
        Link::in_lanes(&request.problem(Goal::Marginals)?, &request.limits, runs as u64)
    }

    /// The question whose last joint is `belief`, and that `reads` the answer before it or not.
    fn asking(&self, reads: bool, belief: Belief) -> Request {
        let mut request = self.request.clone();
        if !reads {
            request.families = false;
            request.read_factors.clear();
            request.targets.clear();
        }
        if self.has(belief) {
            let from_end = if belief == Belief::After { 1 } else { 2 };
            request.read_factors.push(request.factors.len() - from_end);
        }
        request
    }

    /// Whether `belief` has any variable.
    pub(super) fn has(&self, belief: Belief) -> bool {
        match belief {
            Belief::Before => !self.before.is_empty(),
            Belief::After => !self.after.is_empty(),
        }
    }

    /// How many weights a step takes: the sites', and the two beliefs'.
    pub(super) fn weight_count(&self) -> usize {
        self.weights.len()
    }

    /// What was last read.
    pub(super) fn values(&self) -> &[[f64; 1]] {
        self.links.reading.as_ref().map_or(&[], Link::values)
    }

    /// The marginals, and then the sites' posteriors, in one lane of what was read.
    pub(super) fn answer<const W: usize>(
        &self,
        values: &[[f64; W]],
        lane: usize,
    ) -> impl Iterator<Item = f64> {
        let sites = &values[self.read_places.joint.end..self.read_places.len];
        values[..self.places.joint.end].iter().chain(sites).map(move |lanes| lanes[lane])
    }

    /// Adds each family of what was read to `counts`, which are by variable of the two slices.
    pub(super) fn count<const W: usize>(&self, values: &[[f64; W]], counts: &mut [Vec<f64>]) {
        for (place, pattern) in self.read_places.families.iter().zip(&self.slice.patterns) {
            let Some(pattern) = *pattern else { continue };
            for (count, lanes) in counts[pattern].iter_mut().zip(&values[place.clone()]) {
                *count += lanes.iter().sum::<f64>();
            }
        }
    }

    /// Gives `found` the best state of each discrete variable in the loaded step, and puts all the
    /// weight of `after` on the states that it chose for the step before.
    pub(super) fn trace(
        &mut self,
        after: &mut [f64],
        mut found: impl FnMut(usize, u32),
    ) -> Result<(), Error> {
        let Self { request, runs, .. } = self;
        let tracing = get_or_make(&mut self.tracing, || {
            let problem = request.problem(Goal::MostProbable)?;
            Traceback::new(&mut Draft::for_runs(&problem, &request.limits, *runs as f64, false)?)
        })?;
        let case = Case { findings: &self.findings, weights: &self.weights };
        possible(tracing.inward(case, &mut self.messages, &request.limits))?;
        let states = tracing.walk(&self.messages, &mut self.walk, || None);
        for (&variable, state) in request.targets.iter().zip(states) {
            let [finding] = &mut self.findings[variable];
            if *finding == Cases::BLANK {
                *finding = state;
            }
            found(variable, *finding);
        }
        let sizes = self.slice.net.state_counts();
        let entry = |entry, &v: &usize| entry * sizes[v] + self.findings[v][0] as usize;
        after.fill(0.0);
        after[self.before.iter().fold(0, entry)] = 1.0;
        Ok(())
    }
}

/// `variable` is one of a slice, so it may be beyond the dynamic network's own.
fn is_terminal(net: &DynamicNetwork, variable: usize) -> bool {
    variable < net.len() && matches!(net.copies(variable), Copies::Terminal(_))
}
