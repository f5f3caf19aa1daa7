//! Matching a model to a table, and passing over its rows.

use bn_data::table::{BLANK, Table, Type, Typing, Values};
use bn_data::{Notes, ReadError, Reader, composed};
use bn_graph::{Dag, Names, Pdag};
use bn_learn::fit::{annotated, template};
use bn_net::{Cases, Closed, Intervals, Network, Variables};

use super::{Error, Job, Model, Note};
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

impl<'a> Source<'a> {
    pub(super) fn new(
        job: &Job,
        model: Model<'_>,
        open: &'a dyn Fn() -> Result<Reader, ReadError>,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let reader = open()?;
        let graph = match model {
            Model::Graph(graph) => graph,
            Model::Dynamic(_) => return Err(Error::PartsOfSteps),
            Model::Network(net) => {
                refuse_declared(job)?;
                let roles = used_columns(job, net, |_| true, reader.header(), notes)?;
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
        let (dag, guessed) = directed(graph, notes)?;
        let untyped = template(&dag, |_| Names::new())?;
        let roles = used_columns(job, &untyped, |_| true, reader.header(), notes)?;
        let used = reader.header().iter().zip(&roles).filter(|(_, role)| **role != Role::Other);
        let only = Some(used.map(|(name, _)| name.clone()).collect());
        let typing = Typing { types: job.types.clone(), only };
        let (table, is_whole) = Table::outline(reader, &typing)?;
        notes.extend(table.notes().iter().cloned().map(Note::Table));
        let template = annotated(&typed(job, &dag, &table, &roles)?, |net| {
            for (v, column) in roles.iter().filter_map(|role| role.variable()).zip(table.columns())
            {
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
        mut visit: impl FnMut(&Cases<'_>) -> Result<(), Error>,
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
            for (v, values) in variables(table, &self.roles) {
                cases = match values {
                    Values::Continuous(numbers) => cases.with_values(v, &numbers[rows.clone()]),
                    Values::Discrete { codes, .. } => {
                        cases.with_column(v, Vec::from_iter(codes[rows.clone()].iter().map(widen)))
                    }
                };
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

/// A DAG that `graph` stands for, and its arrows whose direction is a guess.
pub(super) fn directed(
    graph: &Pdag,
    notes: &mut Vec<Note>,
) -> Result<(Dag, Vec<(usize, usize)>), Error> {
    // An arrow that Meek's rules compel is no guess.
    let completed = bn_structure::complete(graph)?.into_graph();
    if let Some(v) = graph.roles().nodes(bn_graph::Role::Selected).next() {
        return Err(Error::Selected(graph.names()[v].into()));
    }
    let dag = bn_structure::extend(graph)?;
    let guessed = Vec::from_iter(dag.edges().filter(|&(a, b)| completed.has_undirected(a, b)));
    if !guessed.is_empty() {
        let names = dag.names();
        let arrows = guessed.iter().map(|&(a, b)| format!("{} -> {}", &names[a], &names[b]));
        notes.push(Note::Directions(arrows.collect()));
    }
    Ok((dag, guessed))
}

fn variables<'a>(table: &'a Table, roles: &[Role]) -> impl Iterator<Item = (usize, &'a Values)> {
    let values = table.columns().iter().map(|column| &column.values);
    roles.iter().filter_map(|role| role.variable()).zip(values)
}

/// What each column is for. Every variable that `is_needed` must have one, or be declared hidden.
pub(super) fn used_columns(
    job: &Job,
    net: &Variables,
    is_needed: impl Fn(usize) -> bool,
    header: &[String],
    notes: &mut Vec<Note>,
) -> Result<Vec<Role>, Error> {
    let (mut roles, mut is_hidden) = (roles(net, header, &[])?, vec![false; net.len()]);
    for (name, _) in &job.hidden {
        is_hidden[net.variable(name)?] = true;
    }
    let (mut is_covered, mut unused) = (is_hidden.clone(), Vec::new());
    for (role, name) in roles.iter_mut().zip(header) {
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

/// The template with the types and states that the table has.
fn typed(job: &Job, dag: &Dag, table: &Table, roles: &[Role]) -> Result<Network, Error> {
    if table.rows() == 0 {
        return Err(bn_learn::fit::Error::NoRows.into());
    }
    let mut lists: Vec<&[String]> = vec![&[]; dag.node_count()];
    for (name, states) in &job.hidden {
        if let Some(variable) = dag.names().index_of(name) {
            lists[variable] = states;
        }
    }
    for (v, values) in variables(table, roles) {
        if values.blanks() == table.rows() {
            return Err(Error::NoStates(dag.names()[v].into()));
        } else if let Values::Discrete { states, .. } = values {
            lists[v] = states;
        }
    }
    Ok(template(dag, |v| lists[v].iter().map(String::as_str).collect())?)
}
