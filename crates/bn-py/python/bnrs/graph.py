"""Graphs, in and out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias, get_args

from . import _core
from ._arguments import Drawing, FilePath, Names, Reading, names, pairs
from .results import Picture

Edges: TypeAlias = Iterable[Sequence[object]]
Convention: TypeAlias = Literal[
    "adjacency", "pcalg", "pcalg-pag", "causal-learn", "bnt"
]
Format: TypeAlias = Literal["text", "dot", "dagitty", "tetrad", "edges"] | Convention
Role: TypeAlias = Literal["latent", "selected", "exposure", "outcome", "adjusted"]

# The kinds of edge that only a diagram or a PAG has, and then all of them.
MIXED_KINDS = ("bidirected", "partly_directed", "nondirected", "partly_undirected")
KINDS = ("directed", "undirected", *MIXED_KINDS)
SYMMETRIC_KINDS = ("undirected", "bidirected", "nondirected")

# A notebook draws nothing larger unless it is asked to.
MOST_SHOWN = 300


def load_graph(
    path: FilePath, *, matrix: Convention | None = None, encoding: str | None = None
) -> "Graph":
    """Reads a graph in any format, or a network's. A matrix needs its convention."""
    return Graph._of(_core.Graph.read(Reading(path, encoding=encoding, matrix=matrix)))


def _with_roles(native: _core.Graph, roles: Mapping[str, Names]) -> _core.Graph:
    for role, nodes in roles.items():
        if named := names(nodes):
            native = native.with_role(role, named)
    return native


class Graph:
    """Nodes and edges. It never changes.

    Besides `->` and `--`, an edge may be `bidirected` (`<->`), `partly_directed` (`o->`) or
    `nondirected` (`o-o`). A graph with a circle is a PAG, and `pag=True` makes any graph one.

    Names are strings, and `nodes` need only list those that no edge has. A `latent`
    node was not measured, and the sample is conditioned on a `selected` one.
    """

    def __init__(
        self,
        directed: Edges = (),
        undirected: Edges = (),
        nodes: Names = (),
        *,
        bidirected: Edges = (),
        partly_directed: Edges = (),
        nondirected: Edges = (),
        pag: bool = False,
        latent: Names = (),
        selected: Names = (),
    ) -> None:
        given = directed, undirected, bidirected, partly_directed, nondirected
        lists = list(zip(KINDS, map(pairs, given), strict=False))
        native = _core.Graph(names(nodes), lists, pag, [])
        self._native = _with_roles(native, {"latent": latent, "selected": selected})

    @classmethod
    def _of(cls, native: _core.Graph, **fields: object) -> Self:
        graph = cls.__new__(cls)
        vars(graph).update(fields, _native=native)
        return graph

    @staticmethod
    def parse(text: str, *, matrix: Convention | None = None) -> "Graph":
        """Reads the text of a graph file, such as "a -> b -- c"."""
        return Graph._of(_core.Graph.read(Reading("<text>", text, matrix=matrix)))

    @staticmethod
    def from_networkx(graph: Any) -> "Graph":
        """In a directed graph, an edge that is there both ways is undirected.

        A node attribute such as `latent=True` gives the node that role.
        """
        if len(set(names(graph.nodes))) < len(graph):
            raise ValueError("two nodes have the same name as strings")
        edges = list(graph.edges())
        directed = [(a, b) for a, b in edges if not graph.has_edge(b, a)]
        undirected = [(a, b) for a, b in edges if graph.has_edge(b, a)]
        roles = {
            role: [node for node, flag in graph.nodes(data=role) if flag == 1]
            for role in get_args(Role)
        }
        native = Graph(directed, undirected, graph.nodes)._native
        return Graph._of(_with_roles(native, roles))

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph`, with each undirected edge both ways, and roles as attributes."""
        import networkx

        if self.is_pag or self.bidirected:
            raise ValueError("networkx has no bidirected edges and no circle marks")
        graph = networkx.DiGraph()
        graph.add_nodes_from(self.nodes)
        for role, nodes in self.roles.items():
            graph.add_nodes_from(nodes, **{role: True})
        graph.add_edges_from(self.directed)
        graph.add_edges_from(
            edge for a, b in self.undirected for edge in ((a, b), (b, a))
        )
        return graph

    @staticmethod
    def from_numpy(
        matrix: Any, convention: Convention, nodes: Names | None = None
    ) -> "Graph":
        """Reads a square matrix. Its nodes are "0", "1" and so on, or a frame's columns.

        `a -> b` is m[a, b] = 1 for "adjacency", m[b, a] = 1 for "pcalg", m[a, b] = -1 with
        m[b, a] = 1 for "causal-learn", and m[a, b] = -1 for "bnt".
        """
        import numpy as np

        if hasattr(matrix, "loc") and set(matrix.index) == set(matrix.columns):
            matrix = matrix.loc[matrix.columns]
        entries = np.asarray(matrix, dtype=float)
        labels = names(
            getattr(matrix, "columns", map(str, range(len(entries))))
            if nodes is None
            else nodes
        )
        if not entries.shape == (len(labels),) * 2 == (len(set(labels)),) * 2:
            raise ValueError(
                "expected a square matrix, and a distinct name for each row"
            )
        values, places = np.unique(entries, return_inverse=True)
        cells = np.array([f"{x:g}" for x in values], object)[
            places.reshape(entries.shape)
        ]
        read = Graph.parse("\n".join(map(",".join, cells.tolist())), matrix=convention)
        name = dict(zip(read.nodes, labels, strict=True))
        lists = [
            (kind, [(name[a], name[b]) for a, b in edges])
            for kind, edges in read._lists()
        ]
        return Graph._of(_core.Graph(labels, lists, read.is_pag, []))

    def to_numpy(self, convention: Convention = "adjacency") -> Any:
        """The matrix, with its rows and columns in the order of `nodes`."""
        import numpy as np

        count = len(self.nodes)
        rows = self.to_text(convention).split("\n")[-count - 1 : -1]
        return np.loadtxt(rows, np.int8, delimiter=",", ndmin=2).reshape(count, count)

    @property
    def nodes(self) -> list[str]:
        """The nodes' names."""
        return self._native.nodes()

    @property
    def directed(self) -> list[tuple[str, str]]:
        """Each arrow's tail and head."""
        return self._native.edges("directed")

    @property
    def undirected(self) -> list[tuple[str, str]]:
        """Each undirected edge, once."""
        return self._native.edges("undirected")

    @property
    def bidirected(self) -> list[tuple[str, str]]:
        """Each `a <-> b`, once."""
        return self._native.edges("bidirected")

    @property
    def partly_directed(self) -> list[tuple[str, str]]:
        """Each `a o-> b` of a PAG."""
        return self._native.edges("partly_directed")

    @property
    def nondirected(self) -> list[tuple[str, str]]:
        """Each `a o-o b` of a PAG, once."""
        return self._native.edges("nondirected")

    @property
    def is_pag(self) -> bool:
        """Whether its marks speak of ancestors, and it stands for many causal diagrams."""
        return self._native.is_pag()

    def _lists(self) -> list[tuple[str, list[tuple[str, str]]]]:
        return [(kind, self._native.edges(kind)) for kind in KINDS]

    @property
    def roles(self) -> dict[str, list[str]]:
        """The nodes of each role in use: latent, selected, exposure, outcome or adjusted."""
        return self._native.roles()

    @property
    def types(self) -> dict[str, str | list[float]]:
        """How `fit` reads a node's column: `discrete`, `continuous`, or by these cut points."""
        return self._native.types()

    @property
    def latent(self) -> list[str]:
        """The nodes that were not measured."""
        return self.roles.get("latent", [])

    @property
    def selected(self) -> list[str]:
        """The nodes that the sample is conditioned on."""
        return self.roles.get("selected", [])

    def to_text(self, format: Format = "text") -> str:
        """The text of a graph file."""
        return self._native.write(format, None)

    def save(self, path: FilePath, format: Format | None = None) -> None:
        """Writes .txt, .dot, .dagitty, .tetrad, .csv or .json, or the given format."""
        if format is None and os.fspath(path).lower().endswith((".json", ".json.gz")):
            self._native.write_json(path)
        else:
            self._native.write(format, path)

    def draw(
        self,
        path: FilePath | None = None,
        *,
        around: Names = (),
        radius: int = 2,
        format: Literal["svg", "html", "dot"] = "svg",
    ) -> Picture:
        """A picture, with the rules of `complete` and the strengths of a bootstrap."""
        return Picture(self._native.draw(Drawing(names(around), radius, format, path)))

    def _key(self) -> tuple[object, ...]:
        roles = [(role, frozenset(nodes)) for role, nodes in self.roles.items()]
        edges = [
            frozenset(map(frozenset, ends) if kind in SYMMETRIC_KINDS else ends)
            for kind, ends in self._lists()
        ]
        return frozenset(self.nodes), *edges, frozenset(roles), self.is_pag

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __getstate__(self) -> dict[str, Any]:
        own = self.nodes, self.directed, self.undirected, self._native.marks()
        others = [(kind, self._native.edges(kind)) for kind in MIXED_KINDS]
        return {
            **vars(self),
            "_native": own,
            "_mixed": (others, self.is_pag),
            "_roles": self.roles,
            "_types": self.types,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        fields = dict(state)
        nodes, directed, undirected, marks = fields.pop("_native")
        others, is_pag = fields.pop("_mixed", ([], False))
        lists = [("directed", directed), ("undirected", undirected), *others]
        native = _core.Graph(nodes, lists, is_pag, marks)
        native = _with_roles(native, fields.pop("_roles", {}))
        native = native.with_types(fields.pop("_types", {}))
        vars(self).update(fields, _native=native)

    def __str__(self) -> str:
        return self.to_text().rstrip()

    def __repr__(self) -> str:
        if self.is_pag or self.bidirected:
            kind = "a PAG" if self.is_pag else "a diagram"
            count = sum(len(edges) for _, edges in self._lists())
            return f"<{type(self).__name__}: {kind} of {len(self.nodes)} nodes and {count} edges>"
        counts = len(self.nodes), len(self.directed), len(self.undirected)
        return "<{} of {} nodes, {} arrows and {} undirected edges>".format(
            type(self).__name__, *counts
        )

    def _repr_svg_(self) -> str | None:
        return self.draw().text if len(self.nodes) <= MOST_SHOWN else None
