//! A graph, and the questions that it answers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bn_toolkit::draw::{LinkKind, Picture};
use bn_toolkit::io::{self, GraphFormat};
use bn_toolkit::picture::{Annotated, AnnotatedGraph};
use bn_toolkit::report::{CompletionReport, GraphReport, MixedGraphReport, PagReport, some_names};
use bn_toolkit::structure::{
    self, AnyGraph, Completion, CutPoints, Dag, Measure, MixedEdge, MixedGraph, Names, Pdag, Role,
    Roles,
};
use bn_toolkit::{ancestral, causal, separation};
use pyo3::prelude::*;

use crate::drawing::Drawing;
use crate::fault::{Fault, Result, warn};
use crate::knowledge::Knowledge;
use crate::reading::{Reading, choice};
use crate::work::{plain, run};

type Pair = (String, String);
/// An edge's ends, its rule with the reason, and its strength.
type Mark = (usize, usize, Option<Pair>, Option<f64>);

/// `discrete` or `continuous`, or cut points.
#[derive(FromPyObject, IntoPyObject)]
enum NodeType {
    Word(String),
    Cuts(Vec<f64>),
}

#[derive(Clone)]
#[pyclass(frozen, module = "bnrs._core")]
pub(crate) struct Graph {
    annotated: Annotated,
    /// What the annotations put on the picture of a graph that has since been pickled.
    marks: Vec<Mark>,
}

impl From<Annotated> for Graph {
    fn from(annotated: Annotated) -> Self {
        Self { annotated, marks: Vec::new() }
    }
}

impl From<AnnotatedGraph> for Graph {
    fn from(annotated: AnnotatedGraph) -> Self {
        Annotated::Plain(annotated).into()
    }
}

impl From<MixedGraph> for Graph {
    fn from(graph: MixedGraph) -> Self {
        Annotated::new(graph.into(), Vec::new()).into()
    }
}

impl From<Pdag> for Graph {
    fn from(graph: Pdag) -> Self {
        AnnotatedGraph::from(graph).into()
    }
}

impl Graph {
    fn plain(&self) -> Result<&AnnotatedGraph> {
        let Annotated::Plain(plain) = &self.annotated else {
            let message = "this graph has bidirected edges or is a PAG, and one with only `->` and \
                `--` is needed here; pag, dsep, blanket, adjust, effect, check and compare take it";
            return Err(Fault::new("GraphError", message));
        };
        Ok(plain)
    }

    /// The graph, unless it has bidirected edges or is a PAG.
    pub(crate) fn pdag(&self) -> Result<&Pdag> {
        Ok(&self.plain()?.graph)
    }

    /// The graph, of whichever kind it is.
    pub(crate) fn any(&self) -> AnyGraph {
        match &self.annotated {
            Annotated::Plain(plain) => AnyGraph::Plain(plain.graph.clone()),
            Annotated::Mixed { graph, .. } => AnyGraph::Mixed(graph.clone()),
        }
    }

    pub(crate) fn names(&self) -> &Names {
        match &self.annotated {
            Annotated::Plain(plain) => plain.graph.names(),
            Annotated::Mixed { graph, .. } => graph.names(),
        }
    }

    fn node_roles(&self) -> &Roles {
        match &self.annotated {
            Annotated::Plain(plain) => plain.graph.roles(),
            Annotated::Mixed { graph, .. } => graph.roles(),
        }
    }

    fn picture(&self) -> Picture {
        let mut picture = self.annotated.picture();
        // They are in the order of the links.
        let mut marks = self.marks.iter().cloned().peekable();
        for link in &mut picture.links {
            if let Some((.., rule, strength)) =
                marks.next_if(|m| (m.0, m.1) == (link.from, link.to))
            {
                link.strength = strength;
                if let Some((rule, reason)) = rule {
                    link.kind = LinkKind::Compelled { rule, reason };
                }
            }
        }
        picture
    }

    pub(crate) fn class(
        &self,
        py: Python<'_>,
        knowledge: Option<&Knowledge>,
    ) -> Result<Completion> {
        let knowledge = knowledge.map(|known| known.about(py, self.names())).transpose()?;
        run(py, |_| {
            let done = structure::complete(self.pdag()?)?;
            Ok(if let Some(knowledge) = knowledge { done.with_knowledge(knowledge)? } else { done })
        })
    }
}

/// The marks of the edges in a list such as `bidirected`.
fn marks_of(kind: &str) -> Result<[structure::Mark; 2]> {
    let found = MixedEdge::KINDS.into_iter().find(|&(name, _)| name == kind);
    Ok(found.ok_or_else(|| Fault::value("there is no such kind of edge"))?.1)
}

fn graph_of(dag: &Dag) -> Graph {
    Pdag::from(dag).into()
}

#[pymethods]
impl Graph {
    #[new]
    fn new(
        nodes: Vec<String>,
        lists: Vec<(String, Vec<Pair>)>,
        is_pag: bool,
        marks: Vec<Mark>,
    ) -> Result<Self> {
        let mut names = Names::from_iter(nodes);
        let mut edges = Vec::new();
        for (kind, pairs) in &lists {
            let marks = marks_of(kind)?;
            for (a, b) in pairs {
                edges.push(MixedEdge { nodes: [names.intern(a), names.intern(b)], marks });
            }
        }
        let build = if is_pag { MixedGraph::pag } else { MixedGraph::new };
        Ok(Self { marks, ..build(names, &edges)?.into() })
    }

    fn is_pag(&self) -> bool {
        matches!(&self.annotated, Annotated::Mixed { graph, .. } if graph.is_pag())
    }

    /// The same graph, in which the nodes called `names` also have `role`.
    fn with_role(&self, role: &str, names: Vec<String>) -> Result<Self> {
        let role = Role::named(role).ok_or_else(|| Fault::value("there is no such role"))?;
        let mut marked = self.clone();
        for name in &names {
            let node = causal::node_among(self.names(), name)?;
            match &mut marked.annotated {
                Annotated::Plain(plain) => plain.graph.add_role(node, role),
                Annotated::Mixed { graph, .. } => graph.add_role(node, role),
            }
        }
        Ok(marked)
    }

    /// The nodes of each role that some node has.
    fn roles(&self) -> BTreeMap<&'static str, Vec<&str>> {
        let roles = self.node_roles();
        let named = |role| roles.nodes(role).map(|v| &self.names()[v]).collect();
        roles.in_use().map(|role| (role.name(), named(role))).collect()
    }

    /// The same graph, with these types for some of its nodes.
    fn with_types(&self, types: BTreeMap<String, NodeType>) -> Result<Self> {
        let mut typed = self.clone();
        for (name, given) in types {
            let measure = match given {
                NodeType::Word(word) if word == "discrete" => Some(Measure::Discrete),
                NodeType::Word(word) => (word == "continuous").then_some(Measure::Continuous),
                NodeType::Cuts(points) => CutPoints::new(points).map(Measure::Cut),
            };
            let Some(measure) = measure else {
                let expected = "discrete, continuous, or up to 254 finite cut points that rise";
                return Err(Fault::value(format!("the type of `{name}` must be {expected}")));
            };
            let Some(node) = self.names().index_of(&name) else {
                return Err(Fault::value(format!("the graph has no node `{name}`")));
            };
            match &mut typed.annotated {
                Annotated::Plain(plain) => plain.graph.set_measure(node, measure),
                Annotated::Mixed { graph, .. } => graph.set_measure(node, measure),
            }
        }
        Ok(typed)
    }

    fn types(&self) -> BTreeMap<&str, NodeType> {
        let mut types = BTreeMap::new();
        for (node, measure) in self.node_roles().measures() {
            let own = match measure {
                Measure::Discrete => NodeType::Word("discrete".into()),
                Measure::Continuous => NodeType::Word("continuous".into()),
                Measure::Cut(points) => NodeType::Cuts(points.as_slice().to_vec()),
            };
            types.insert(&self.names()[node], own);
        }
        types
    }

    fn marks(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        for link in self.picture().links {
            let rule = match link.kind {
                LinkKind::Compelled { rule, reason } => Some((rule, reason)),
                _ => None,
            };
            if rule.is_some() || link.strength.is_some() {
                marks.push((link.from, link.to, rule, link.strength));
            }
        }
        marks
    }

    #[staticmethod]
    fn read(py: Python<'_>, reading: Reading) -> Result<Self> {
        run(py, |_| {
            let (source, options) = reading.open()?;
            Ok(Annotated::parse(&source, &options)?.into())
        })
    }

    /// The text of a format, which is also written to `path`, whose extension may then choose it.
    fn write(&self, py: Python<'_>, format: Option<&str>, path: Option<PathBuf>) -> Result<String> {
        let format = match (format, &path) {
            (Some(name), _) => choice(name)?,
            (None, Some(path)) => GraphFormat::of_path(path).ok_or_else(|| {
                Fault::value("a graph is .txt, .dot, .gv, .dagitty, .tetrad, .csv or .json")
            })?,
            (None, None) => GraphFormat::Text,
        };
        let mut bytes = Vec::new();
        let notes = match &self.annotated {
            Annotated::Plain(plain) => format.write(&plain.graph, &mut bytes)?,
            Annotated::Mixed { graph, .. } => format.write_mixed(graph, &mut bytes)?,
        };
        warn(py, notes)?;
        if let Some(path) = &path {
            io::write_file(path, |out| out.write_all(&bytes))?;
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn write_json(&self, path: PathBuf) -> Result<()> {
        Ok(io::write_file(path, |out| {
            Ok(match &self.annotated {
                Annotated::Plain(plain) => serde_json::to_writer(out, &GraphReport(&plain.graph)),
                Annotated::Mixed { graph, .. } => {
                    serde_json::to_writer(out, &MixedGraphReport(graph))
                }
            }?)
        })?)
    }

    fn nodes(&self) -> Vec<&str> {
        self.names().iter().collect()
    }

    fn edges(&self, kind: &str) -> Result<Vec<(&str, &str)>> {
        let marks = marks_of(kind)?;
        let all: Vec<MixedEdge> = match &self.annotated {
            Annotated::Plain(plain) => plain.graph.edges().map(MixedEdge::from).collect(),
            Annotated::Mixed { graph, .. } => graph.edges().collect(),
        };
        let wanted = all.into_iter().filter(|edge| edge.marks == marks);
        Ok(wanted.map(|edge| edge.nodes.map(|node| &self.names()[node]).into()).collect())
    }

    /// The PAG, and its steps.
    fn pag(&self, py: Python<'_>) -> Result<(Self, Py<PyAny>)> {
        let orientation = run(py, |_| Ok(ancestral::pag(&self.any())?))?;
        let steps = plain(py, &PagReport::from(&orientation).steps)?;
        Ok((orientation.into_graph().into(), steps))
    }

    fn complete(&self, py: Python<'_>, knowledge: Option<&Knowledge>) -> Result<Self> {
        let done = self.class(py, knowledge)?;
        let steps = done.steps().to_vec();
        Ok(self.plain()?.oriented(done.into_graph(), steps).into())
    }

    /// The graph, and each conflict.
    fn complete_best_effort(&self, py: Python<'_>) -> Result<(Self, Vec<String>)> {
        let done = run(py, |_| Ok(structure::complete_best_effort(self.pdag()?)))?;
        let conflicts = done.conflicts.iter().map(ToString::to_string).collect();
        Ok((self.plain()?.oriented(done.graph, done.steps).into(), conflicts))
    }

    /// The report of the completion that gave it.
    fn explain(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        plain(
            py,
            &CompletionReport {
                graph: self.pdag()?,
                steps: Some(&self.plain()?.steps),
                conflicts: None,
            },
        )
    }

    fn cpdag(&self, py: Python<'_>) -> Result<Self> {
        let class = self.class(py, None)?;
        run(py, |_| Ok(structure::cpdag(&class.dag()).into()))
    }

    fn extend(&self, py: Python<'_>, knowledge: Option<&Knowledge>) -> Result<Self> {
        Ok(graph_of(&self.class(py, knowledge)?.dag()))
    }

    /// `count` random DAGs if there is a `seed`, and otherwise all, if they are no more.
    fn dags(
        &self,
        py: Python<'_>,
        knowledge: Option<&Knowledge>,
        count: u32,
        seed: Option<u64>,
    ) -> Result<Vec<Self>> {
        let class = self.class(py, knowledge)?;
        run(py, |interrupt| {
            let keep = |dag: Dag| Ok(interrupt.check().map(|()| graph_of(&dag))?);
            match seed {
                Some(seed) => class.sampler()?.draws(seed).take(count as usize).map(keep).collect(),
                None => causal::all_dags(&class, count)?.map(keep).collect(),
            }
        })
    }

    /// Its bytes, the least significant first.
    fn count(&self, py: Python<'_>, knowledge: Option<&Knowledge>) -> Result<Vec<u8>> {
        let class = self.class(py, knowledge)?;
        run(py, |_| Ok(class.count()?.to_bytes_le()))
    }

    /// The report, and the marks along its path.
    fn dsep(
        &self,
        py: Python<'_>,
        xs: Vec<String>,
        ys: Vec<String>,
        given: Vec<String>,
    ) -> Result<(Py<PyAny>, Vec<&'static str>)> {
        let graph = self.any();
        let answer = run(py, |_| Ok(separation::dsep(&graph, &xs, &ys, &given)?))?;
        Ok((plain(py, &answer)?, answer.links))
    }

    fn blanket(&self, py: Python<'_>, node: &str) -> Result<Py<PyAny>> {
        let graph = self.any();
        let report = run(py, |_| Ok(separation::blanket(&graph, node)?))?;
        warn(py, separation::blanket_note(&graph))?;
        plain(py, &report.blanket)
    }

    fn compare(&self, py: Python<'_>, reference: &Self) -> Result<Py<PyAny>> {
        let [estimate, reference] = [self, reference].map(Self::any);
        let report = run(py, |_| Ok(ancestral::compare(&estimate, &reference)?))?;
        for (which, alone) in
            [("estimate", &report.only_in_estimate), ("reference", &report.only_in_reference)]
        {
            if !alone.is_empty() {
                warn(py, [format!("only in the {which}: {}", some_names(alone))])?;
            }
        }
        plain(py, &report)
    }

    fn draw(&self, py: Python<'_>, drawing: Drawing) -> Result<String> {
        run(py, |_| drawing.render(&drawing.job().part_of(self.picture())?))
    }
}
