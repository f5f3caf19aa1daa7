//! Fitting a dynamic network, or a graph of two slices, to a table of steps.

use bn_data::table::Type;
use bn_data::{ReadError, Reader, Sequences};
use bn_graph::{Dag, Names, Pdag};
use bn_learn::fit::{SequenceFitter, template};
use bn_net::{DynamicNetwork, Network, name_in_slice, split_slice};

use super::cuts::FEWEST_INTERVALS;
use super::source::{Cutting, Source, directed, refuse_declared, used_columns};
use super::{Error, Job, Model, Note, Report, Stage};
use crate::predict::{self, Series, for_each_block};

/// Whether a graph's nodes are slices of the table's columns, such as `X@1` for `X`.
pub(super) fn is_over_steps(
    graph: &Pdag,
    open: &dyn Fn() -> Result<Reader, ReadError>,
) -> Result<bool, ReadError> {
    let sliced = Vec::from_iter(graph.names().iter().filter(|node| split_slice(node).is_some()));
    Ok(!sliced.is_empty() && !open()?.header().iter().any(|name| sliced.contains(&name.as_str())))
}

impl Job {
    pub(super) fn run_on_steps(
        &self,
        model: Model<'_>,
        open: &dyn Fn() -> Result<Reader, ReadError>,
        watch: &mut dyn FnMut(Stage),
    ) -> Result<Report, Error> {
        if self.folds.is_some() {
            return Err(Error::FoldsOfSteps);
        }
        let reader = open()?;
        if !reader.design()?.is_plain() {
            return Err(ReadError::DesignOfSteps.into());
        }
        let mut job = self.clone();
        if let Some(heading) = &self.sequence {
            let column = Sequences::new(reader.header(), heading)?.column();
            let heading = &reader.header()[column];
            job.types.retain(|(name, _)| name != heading);
            job.types.push((heading.clone(), Type::Ignored));
        }
        let mut notes = Vec::new();
        let net = match model {
            Model::Network(_) => return Err(Error::NotDynamic),
            Model::Graph(graph) => job.dynamic_template(graph, open, &mut notes)?,
            Model::Dynamic(net) => {
                refuse_declared(&job)?;
                net.clone()
            }
        };
        let named = predict::roles(&net, reader.header(), &[])?;
        let series = Series::new(reader.header(), &named, self.sequence.as_deref(), true)?;
        let mut later_notes = Vec::new();
        let is_needed = |variable| !net.is_terminal(variable);
        let roles = used_columns(&job, &net, is_needed, &reader, &mut later_notes)?;
        let read = reader.notes();
        let mut fitter = SequenceFitter::new(&net)?;
        for_each_block(reader, &net, &roles, Some(series), |cases, starts| {
            self.options.interrupt.check().map_err(bn_learn::fit::Error::from)?;
            fitter.add(cases, starts)?;
            watch(Stage::Reading(fitter.rows()));
            Ok::<_, Error>(())
        })?;
        // Typing a graph's columns has already met some of these.
        later_notes.extend(read.list().into_iter().map(Note::Table));
        later_notes.retain(|note| !notes.contains(note));
        notes.extend(later_notes);
        let fitted = fitter.fit_watched(&self.options, |i, l| watch(Stage::Iterating(i, l)))?;
        Ok(Report::of_sequences(&net, fitted, fitter.sequences(), notes))
    }

    /// A dynamic network with the graph's arrows, the table's types, and no numbers yet.
    fn dynamic_template(
        &self,
        graph: &Pdag,
        open: &dyn Fn() -> Result<Reader, ReadError>,
        notes: &mut Vec<Note>,
    ) -> Result<DynamicNetwork, Error> {
        if graph.names().iter().all(|node| split_slice(node).is_none()) {
            return Err(Error::NoSlices);
        }
        let (given, guessed) = directed(graph, &[], notes)?;
        let slices = TwoSlices::new(&given)?;
        let columns: Names = graph.names().iter().map(without_slice).collect();
        let mut columns = Pdag::new(columns, &[]).expect("no edge can be faulty");
        for (node, measure) in graph.roles().measures() {
            if let Some(column) = columns.names().index_of(without_slice(&graph.names()[node])) {
                columns.set_measure(column, measure.clone());
            }
        }
        let typed = self.typed_columns(&columns, &slices.dag, open, notes)?;

        let names = slices.dag.names();
        let column_of = |node: usize| typed.variable(without_slice(&names[node]));
        let columns = (0..names.len()).map(column_of).collect::<Result<Vec<_>, _>>()?;
        let untied = template(&slices.dag, |node| typed.states(columns[node]).clone())?;
        let mut net = Network::builder();
        for (name, &column) in names.iter().zip(&columns) {
            net.declare_like(name, &typed, column)?;
        }
        for node in 0..names.len() {
            match slices.repeats[node] {
                Some(first) => net.tie(node, untied.parents(node), first)?,
                None => net.cpd(node, untied.parents(node), untied.cpd(node).clone())?,
            }
        }
        for (parent, child) in guessed {
            for (parent, child) in slices.copies_of_arrow(&given, parent, child) {
                net.set_guessed(parent, child)?;
            }
        }
        Ok(DynamicNetwork::new(net.build()?)?)
    }

    /// A network without edges that has the types of the `columns`. A number is cut if it is an
    /// ancestor of a category at any step.
    fn typed_columns(
        &self,
        columns: &Pdag,
        slices: &Dag,
        open: &dyn Fn() -> Result<Reader, ReadError>,
        notes: &mut Vec<Note>,
    ) -> Result<Network, Error> {
        let model = Model::Graph(columns);
        let typed = Source::new(self, model, Cutting::AsGiven, open, notes)?.template;
        let column_of = |node: usize| typed.variable(without_slice(&slices.names()[node]));
        let mut edges = Vec::new();
        for (parent, child) in slices.edges() {
            edges.push((column_of(parent)?, column_of(child)?));
        }
        let mut is_number = Vec::from_iter((0..typed.len()).map(|v| typed.is_continuous(v)));
        let mut job = self.clone();
        let mut cut = Vec::new();
        while let Some(&(parent, _)) = edges.iter().find(|&&(a, b)| is_number[a] && !is_number[b]) {
            is_number[parent] = false;
            let name = typed.name(parent);
            if self.hidden.iter().all(|(hidden, _)| hidden != name) {
                job.types.retain(|(other, _)| other != name);
                job.types.push((name.into(), Type::Binned(FEWEST_INTERVALS)));
                cut.push(parent);
            }
        }
        if cut.is_empty() {
            return Ok(typed);
        }
        let typed = Source::new(&job, model, Cutting::AsGiven, open, &mut Vec::new())?.template;
        let counted = cut.iter().map(|&v| (typed.name(v).to_owned(), typed.states(v).len()));
        notes.push(Note::Cut(counted.collect()));
        Ok(typed)
    }
}

fn without_slice(node: &str) -> &str {
    split_slice(node).map_or(node, |(name, _)| name)
}

/// A graph with both copies of each variable that is in a slice, that of slice 0 just before the other.
///
/// A search finds arrows only into slice 1, and people draw only those. So a node that has no
/// parent in slice 0 takes the arrows within the step that it has in slice 1. One that slice 1 lacks
/// repeats slice 0.
struct TwoSlices {
    dag: Dag,
    /// By node of slice 1: its copy in slice 0, if the two have the same parents in their own step.
    repeats: Vec<Option<usize>>,
}

impl TwoSlices {
    fn new(given: &Dag) -> Result<Self, Error> {
        let mut names = Names::new();
        for node in given.names().iter() {
            if let Some((name, 0 | 1)) = split_slice(node) {
                names.intern(&name_in_slice(name, 0));
                names.intern(&name_in_slice(name, 1));
            } else {
                names.intern(node);
            }
        }
        let parents_of = |node: &str| {
            let parents = given.parents(given.names().index_of(node)?).iter();
            Some(Vec::from_iter(parents.map(|&parent| given.names()[parent].to_owned())))
        };
        let mut parents = Vec::from_iter(names.iter().map(parents_of));
        let mut repeats = vec![None; names.len()];
        for (later, node) in names.iter().enumerate() {
            if !matches!(split_slice(node), Some((_, 1))) {
                continue;
            }
            let first = later - 1;
            let mut earlier = parents[first].take().unwrap_or_default();
            let own = parents[later].get_or_insert_with(|| moved_all(&earlier, 1));
            let within_step = Vec::from_iter(own.iter().filter(|p| !is_in_slice_zero(p)).cloned());
            if earlier.is_empty() {
                earlier = moved_all(&within_step, 0);
            }
            own.sort_by_key(|parent| names.index_of(parent));
            earlier.sort_by_key(|parent| names.index_of(parent));
            if *own == moved_all(&earlier, 1) {
                repeats[later] = Some(first);
            }
            parents[first] = Some(earlier);
        }
        let mut edges = Vec::new();
        for (child, parents) in parents.iter().enumerate() {
            let parents = parents.iter().flatten().filter_map(|parent| names.index_of(parent));
            edges.extend(parents.map(|parent| (parent, child)));
        }
        let dag = Dag::new(names, &edges).map_err(Error::CycleInSlice)?;
        Ok(Self { dag, repeats })
    }

    /// The arrows here that stand for one of the `given` graph.
    fn copies_of_arrow(&self, given: &Dag, parent: usize, child: usize) -> Vec<(usize, usize)> {
        let node =
            |own: usize, slice| self.dag.names().index_of(&moved(&given.names()[own], slice));
        let copies =
            [0, 1].into_iter().filter_map(|slice| node(parent, slice).zip(node(child, slice)));
        copies.filter(|&(parent, child)| self.dag.has_edge(parent, child)).collect()
    }
}

fn is_in_slice_zero(node: &str) -> bool {
    matches!(split_slice(node), Some((_, 0)))
}

/// The node's copy in a slice, or itself if it is in none.
fn moved(node: &str, slice: usize) -> String {
    split_slice(node).map_or_else(|| node.to_owned(), |(name, _)| name_in_slice(name, slice))
}

fn moved_all(nodes: &[String], slice: usize) -> Vec<String> {
    nodes.iter().map(|node| moved(node, slice)).collect()
}
