//! Matching a model to a table, and passing over its rows.

use bn_data::table::{BLANK, Column, Table, Type, Typing, Values};
use bn_data::{Notes, ReadError, Reader, composed};
use bn_graph::{Dag, Names, Pdag};
use bn_learn::fit::{annotated, template};
use bn_net::{Cases, Closed, Intervals, Network, Variables};

use super::cuts::{interval_counts, numbers_above_categories, sparing_extension};
use super::{Error, Job, Model, Note};
use crate::jobs::declared::Declared;
use crate::predict::{Role, for_each_block, roles};

pub(super) struct Source<'a> {
    pub(super) template: Network,
    roles: Vec<Role>,
    open: &'a dyn Fn() -> Result<Reader, ReadError>,
    /// A reader that has given only its header.
    unread: Option<Reader>,
    /// The used columns, if typing them took every row.
    whole: Option<Table>,
    /// What the reader noted in the last pass over the rows.
    read: Notes,
}

/// Which of a graph's numbers are cut into intervals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cutting {
    /// Those that the graph or the user says, for a table that may be only a sample of the rows.
    AsGiven,
    /// Also those that are ancestors of a category.
    AsNeeded,
}

impl<'a> Source<'a> {
    pub(super) fn new(
        job: &Job,
        model: Model<'_>,
        cutting: Cutting,
        open: &'a dyn Fn() -> Result<Reader, ReadError>,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let reader = open()?;
        let graph = match model {
            Model::Graph(graph) => graph,
            Model::Dynamic(_) => return Err(Error::PartsOfSteps),
            Model::Network(net) => {
                refuse_declared(job)?;
                let roles = used_columns(job, net, |_| true, &reader, notes)?;
                let (template, unread) = (net.clone(), Some(reader));
                return Ok(Self {
                    template,
                    roles,
                    open,
                    unread,
                    whole: None,
                    read: Notes::default(),
                });
            }
        };
        refuse_selection(graph)?;
        let nodes = Dag::new(graph.names().clone(), &[]).expect("no edge makes no cycle");
        let untyped = template(&nodes, |_| Names::new())?;
        let mut later_notes = Vec::new();
        let roles = used_columns(job, &untyped, |_| true, &reader, &mut later_notes)?;
        let header = reader.header().to_vec();
        let mut headings = vec![None; nodes.node_count()];
        for (heading, role) in header.iter().zip(&roles) {
            if let Some(v) = role.variable() {
                headings[v] = Some(heading.as_str());
            }
        }
        let declared = Declared::new(job.types.clone(), graph, |v| headings[v]);
        let only = Some(headings.iter().flatten().map(|&heading| heading.into()).collect());
        let typing = Typing { types: declared.types.clone(), only };
        let (mut table, mut is_whole) = Table::outline(reader, &typing)?;
        declared.cut(&mut table, str::to_owned)?;

        let lists = states(job, graph.names(), &table, &roles)?;
        let counts = Vec::from_iter(lists.iter().map(|states| states.len()));
        let is_number = Vec::from_iter(counts.iter().map(|&count| count == 0));
        let (dag, guessed) = directed(graph, &is_number, notes)?;
        let cut = numbers_above_categories(&dag, &is_number);
        if cutting == Cutting::AsNeeded && !cut.is_empty() {
            if !is_whole {
                table = Table::read(open()?, &typing)?;
                declared.cut(&mut table, str::to_owned)?;
                is_whole = true;
            }
            let mut done = Vec::new();
            for (&v, count) in cut.iter().zip(interval_counts(&dag, &counts, &cut, table.cases())) {
                // A hidden number has nothing to be cut by, and the template will refuse it.
                if let Some(heading) = headings[v] {
                    let points = table.even_cuts(heading, count);
                    table.cut(heading, &points)?;
                    done.push((graph.names()[v].to_owned(), points.len() + 1));
                }
            }
            notes.push(Note::Cut(done));
        }
        notes.extend(later_notes);
        notes.extend(table.notes().iter().cloned().map(Note::Table));
        let lists = states(job, graph.names(), &table, &roles)?;
        let typed = template(&dag, |v| lists[v].iter().map(String::as_str).collect())?;
        let template = annotated(&typed, |net| {
            for (v, column) in columns(&table, &roles) {
                if let Some(cuts) = table.cuts(&column.name) {
                    net.set_intervals(v, Intervals::from_cuts(cuts, Closed::High)?)?;
                }
            }
            guessed.iter().try_for_each(|&(parent, child)| net.set_guessed(parent, child))
        })?;
        Ok(Self {
            template,
            roles,
            open,
            unread: None,
            whole: is_whole.then_some(table),
            read: Notes::default(),
        })
    }

    /// What [`Self::scan`] left out or read as blank, unless typing the columns has said so already.
    pub(super) fn read_notes(&self) -> impl Iterator<Item = Note> {
        self.read.list().into_iter().map(Note::Table)
    }

    pub(super) fn scan(
        &mut self,
        visit: &mut dyn FnMut(&Cases<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const BLOCK: usize = 1 << 14;
        let Some(table) = &self.whole else {
            let reader = self.unread.take().map_or_else(self.open, Ok)?;
            self.read = reader.notes();
            return for_each_block(reader, &self.template, &self.roles, None, |cases, _| {
                visit(cases)
            });
        };
        for start in (0..table.rows()).step_by(BLOCK) {
            let rows = start..table.rows().min(start + BLOCK);
            let widen = |&code: &u8| if code == BLANK { Cases::BLANK } else { code.into() };
            let mut cases = Cases::new(rows.len());
            for (v, column) in columns(table, &self.roles) {
                cases = match &column.values {
                    Values::Continuous(numbers) => cases.with_values(v, &numbers[rows.clone()]),
                    Values::Discrete { codes, .. } => {
                        cases.with_column(v, Vec::from_iter(codes[rows.clone()].iter().map(widen)))
                    }
                };
            }
            if let Some(weights) = table.weights() {
                cases = cases.with_weights(&weights[rows.clone()]);
            }
            for (v, column) in columns(table, &self.roles) {
                if let Some(is_forced) = table.forced(&column.name) {
                    cases = cases.with_forced(v, &is_forced[rows.clone()]);
                }
            }
            visit(&cases)?;
        }
        Ok(())
    }
}

/// Refuses types and states for a network, which has its own.
pub(super) fn refuse_declared(job: &Job) -> Result<(), Error> {
    let typed = job.types.iter().filter(|(_, asked)| *asked != Type::Ignored);
    let stated = job.hidden.iter().filter(|(_, states)| !states.is_empty());
    let mut names = typed.map(|(name, _)| name).chain(stated.map(|(name, _)| name));
    names.next().map_or(Ok(()), |name| Err(Error::Declared(name.clone())))
}

fn refuse_selection(graph: &Pdag) -> Result<(), Error> {
    let selected = graph.roles().nodes(bn_graph::Role::Selected).next();
    selected.map_or(Ok(()), |v| Err(Error::Selected(graph.names()[v].into())))
}

/// A DAG that `graph` stands for, and its arrows whose direction is a guess. Given which nodes
/// are numbers, it spares them from being ancestors of categories.
pub(super) fn directed(
    graph: &Pdag,
    is_number: &[bool],
    notes: &mut Vec<Note>,
) -> Result<(Dag, Vec<(usize, usize)>), Error> {
    // An arrow that Meek's rules compel is no guess.
    let completed = bn_structure::complete(graph)?.into_graph();
    refuse_selection(graph)?;
    let mut dag = bn_structure::extend(graph)?;
    if is_number.contains(&true) {
        let cuts = |dag: &Dag| numbers_above_categories(dag, is_number).len();
        if cuts(&dag) > 0
            && let Some(sparing) = sparing_extension(&completed, is_number)
            && cuts(&sparing) < cuts(&dag)
        {
            dag = sparing;
        }
    }
    let guessed = Vec::from_iter(dag.edges().filter(|&(a, b)| completed.has_undirected(a, b)));
    if !guessed.is_empty() {
        let names = dag.names();
        let arrows = guessed.iter().map(|&(a, b)| format!("{} -> {}", &names[a], &names[b]));
        notes.push(Note::Directions(arrows.collect()));
    }
    Ok((dag, guessed))
}

fn columns<'a>(table: &'a Table, roles: &[Role]) -> impl Iterator<Item = (usize, &'a Column)> {
    roles.iter().filter_map(|role| role.variable()).zip(table.columns())
}

/// What each column is for. Every variable that `is_needed` must have one, or be declared hidden.
pub(super) fn used_columns(
    job: &Job,
    net: &Variables,
    is_needed: impl Fn(usize) -> bool,
    reader: &Reader,
    notes: &mut Vec<Note>,
) -> Result<Vec<Role>, Error> {
    let header = reader.header();
    let design = reader.design()?;
    let (mut roles, mut is_hidden) = (roles(net, header, &[])?, vec![false; net.len()]);
    for (name, _) in &job.hidden {
        is_hidden[net.variable(name)?] = true;
    }
    let (mut is_covered, mut unused) = (is_hidden.clone(), Vec::new());
    for (at, (role, name)) in roles.iter_mut().zip(header).enumerate() {
        if design.columns().any(|column| column == at) {
            if *role != Role::Other {
                return Err(ReadError::TwoUses(name.clone()).into());
            }
            continue;
        }
        let is_ignored = job
            .types
            .iter()
            .any(|(id, asked)| composed(id) == composed(name) && *asked == Type::Ignored);
        match role.variable().filter(|&v| !is_hidden[v] && !is_ignored) {
            Some(v) => is_covered[v] = true,
            None => {
                *role = Role::Other;
                if !is_ignored && !name.is_empty() {
                    unused.push(name.clone());
                }
            }
        }
    }
    let lacking =
        (0..net.len()).filter(|&v| is_needed(v) && !is_covered[v]).map(|v| net.name(v).to_owned());
    let variables = Vec::from_iter(lacking);
    if !variables.is_empty() {
        return Err(Error::NoColumn { variables, columns: header.to_vec() });
    }
    if !unused.is_empty() {
        notes.push(Note::Unused(unused));
    }
    Ok(roles)
}

/// Each node's states, as the table or the job has them. A number has none.
fn states<'a>(
    job: &'a Job,
    nodes: &Names,
    table: &'a Table,
    roles: &[Role],
) -> Result<Vec<&'a [String]>, Error> {
    if table.rows() == 0 {
        return Err(bn_learn::fit::Error::NoRows.into());
    }
    let mut lists: Vec<&[String]> = vec![&[]; nodes.len()];
    for (name, states) in &job.hidden {
        if let Some(variable) = nodes.index_of(name) {
            lists[variable] = states;
        }
    }
    for (v, Column { values, .. }) in columns(table, roles) {
        if values.blanks() == table.rows() {
            return Err(Error::NoStates(nodes[v].into()));
        } else if let Values::Discrete { states, .. } = values {
            lists[v] = states;
        }
    }
    Ok(lists)
}
