//! Choosing a format for a graph, and writing in it.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use bn_structure::{Mark, MixedGraph, Names, Pdag, Role};

use super::dot::{self, Dialect};
use super::written::Written;
use super::{MatrixConvention, check_writable, edge_list, matrix, tetrad, text};
use crate::format_extension;

/// A format that a graph can be written in. It parses from names such as `dot` and `pcalg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphFormat {
    /// A line for each edge, such as `a -> b`, `a -- b` or `a o-> b`.
    Text,
    /// Graphviz's DOT.
    Dot,
    /// dagitty's language. Backslashes in names are replaced, as are the names `node` and `graph`.
    Dagitty,
    /// Tetrad's text. Spaces, commas and semicolons in names are replaced.
    Tetrad,
    /// CSV with the columns `from` and `to`. It leaves out the nodes that have no edge.
    EdgeList,
    /// A square matrix in CSV.
    Matrix(MatrixConvention),
}

impl FromStr for GraphFormat {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match &*name.to_lowercase() {
            "text" => Self::Text,
            "dot" => Self::Dot,
            "dagitty" => Self::Dagitty,
            "tetrad" => Self::Tetrad,
            "edges" => Self::EdgeList,
            other => Self::Matrix(other.parse().or(Err(
                "expected text, dot, dagitty, tetrad, edges, adjacency, pcalg, pcalg-pag, causal-learn or bnt",
            ))?),
        })
    }
}

impl GraphFormat {
    /// The format that a file's extension stands for: `.txt`, `.dot` or `.gv`, `.dagitty`,
    /// `.tetrad`, or `.csv` for a `from,to` list.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        match &*format_extension(path)? {
            "txt" => Some(Self::Text),
            "dot" | "gv" => Some(Self::Dot),
            "dagitty" => Some(Self::Dagitty),
            "tetrad" => Some(Self::Tetrad),
            "csv" => Some(Self::EdgeList),
            _ => None,
        }
    }

    /// Writes `graph`, and returns a sentence for each node that it had to rename or leave out,
    /// and for each [`Role`] that the format has no room for.
    ///
    /// # Errors
    /// Those of `out`, a name with a control character, a matrix of more than 20,000 nodes, and
    /// a `from,to` list with no edges.
    pub fn write(self, graph: &Pdag, out: &mut (impl Write + ?Sized)) -> io::Result<Vec<String>> {
        self.write_any(graph, out)
    }

    /// Whether it has bidirected edges and circles.
    pub fn has_marks(self) -> bool {
        match self {
            Self::Text | Self::Dot | Self::Dagitty | Self::Tetrad => true,
            Self::Matrix(convention) => convention.entries([Mark::Circle; 2]).is_some(),
            Self::EdgeList => false,
        }
    }

    /// Like [`write`](Self::write), for a graph that may have bidirected edges or be a PAG.
    ///
    /// # Errors
    /// Also a format that lacks the graph's marks: a `from,to` list, and every matrix but
    /// causal-learn's and pcalg's `amat.pag`.
    pub fn write_mixed(
        self,
        graph: &MixedGraph,
        out: &mut (impl Write + ?Sized),
    ) -> io::Result<Vec<String>> {
        // Without a circle, nothing in causal-learn's matrix would tell a PAG from a diagram.
        let loses_kind =
            self == Self::Matrix(MatrixConvention::CausalLearn) && graph.needs_pag_flag();
        if loses_kind || !self.has_marks() && graph.to_pdag().is_none() {
            let message = if graph.is_pag() {
                "this format cannot hold this PAG; use text, JSON, dot, dagitty, tetrad or pcalg-pag"
            } else {
                "this format has no bidirected edges; use text, JSON, dot, dagitty, tetrad or causal-learn"
            };
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.write_any(graph, out)
    }

    fn write_any(
        self,
        graph: &impl Written,
        out: &mut (impl Write + ?Sized),
    ) -> io::Result<Vec<String>> {
        let (names, mut notes) = (graph.names(), Vec::new());
        check_writable(names)?;
        match self {
            Self::Text => text::write(graph, out)?,
            Self::Matrix(convention) => matrix::write(graph, convention, out)?,
            Self::Dot => dot::write(graph, names, Dialect::Dot, out)?,
            Self::Dagitty => {
                let names = renamed(names, dot::legal_in_dagitty, &mut notes);
                dot::write(graph, &names, Dialect::Dagitty, out)?;
            }
            Self::Tetrad => tetrad::write(graph, &renamed(names, tetrad::legal, &mut notes), out)?,
            Self::EdgeList => {
                edge_list::write(graph, out)?;
                let alone = (0..names.len()).filter(|&v| graph.edges_at(v).next().is_none());
                notes.extend(alone.map(|v| format!("dropped `{}`, which has no edge", &names[v])));
            }
        }
        notes.extend(graph.roles().in_use().filter_map(|role| self.note_on_lost(graph, role)));
        if self != Self::Text && graph.roles().measures().len() > 0 {
            notes.push(
                "dropped the nodes' types and cut points: only the text form and JSON have room for them".into(),
            );
        }
        Ok(notes)
    }

    /// Says which nodes lose `role` in this format, if any do.
    fn note_on_lost(self, graph: &impl Written, role: Role) -> Option<String> {
        let is_kept = |node: usize| match self {
            Self::Text | Self::Dot | Self::Dagitty => true,
            Self::Tetrad => tetrad::written_role(graph, node) == Some(role),
            Self::EdgeList | Self::Matrix(_) => false,
        };
        let lost = graph.roles().nodes(role).filter(|&node| !is_kept(node));
        let lost: Vec<_> = lost.map(|node| format!("`{}`", &graph.names()[node])).collect();
        if lost.is_empty() {
            return None;
        }
        Some(format!(
            "dropped the flag `{}` from {}: this format has no room for it, unlike the text form, \
            JSON, dagitty and DOT",
            role.name(),
            lost.join(", ")
        ))
    }
}

fn renamed(names: &Names, legal: fn(&str) -> String, notes: &mut Vec<String>) -> Names {
    let mut new = Names::new();
    for (i, name) in names.iter().enumerate() {
        let mut chosen = legal(name);
        if chosen != name {
            while names.index_of(&chosen).or(new.index_of(&chosen)).is_some() {
                chosen = format!("{chosen}_{}", i + 1);
            }
            notes.push(format!("renamed `{name}` to `{chosen}`"));
        }
        new.intern(&chosen);
    }
    new
}
