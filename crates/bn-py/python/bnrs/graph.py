"""Partially directed graphs, in and out."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias

from . import _core
from ._arguments import Drawing, FilePath, Names, Reading, names, pairs
from .results import Picture

Edges: TypeAlias = Iterable[Sequence[object]]
Convention: TypeAlias = Literal["adjacency", "pcalg", "causal-learn", "bnt"]
Format: TypeAlias = Literal["text", "dot", "dagitty", "tetrad", "edges"] | Convention

# A notebook draws nothing larger unless it is asked to.
MOST_SHOWN = 300


def load_graph(
    path: FilePath, *, matrix: Convention | None = None, encoding: str | None = None
) -> "Graph":
    """Reads a graph in any format, or a network's DAG. A matrix needs its convention."""
    return Graph._of(_core.Graph.read(Reading(path, encoding=encoding, matrix=matrix)))


class Graph:
    """Nodes with directed and undirected edges. It never changes.

    Names are strings, and `nodes` need only list those that no edge has.
    """

    def __init__(
        self, directed: Edges = (), undirected: Edges = (), nodes: Names = ()
    ) -> None:
        self._native = _core.Graph(names(nodes), pairs(directed), pairs(undirected), [])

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
        """In a directed graph, an edge that is there both ways is undirected."""
        if len(set(names(graph.nodes))) < len(graph):
            raise ValueError("two nodes have the same name as strings")
        edges = list(graph.edges())
        directed = [(a, b) for a, b in edges if not graph.has_edge(b, a)]
        return Graph(
            directed, [(a, b) for a, b in edges if graph.has_edge(b, a)], graph.nodes
        )

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph`, with each undirected edge both ways."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from(self.nodes)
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
        directed, undirected = (
            [(name[a], name[b]) for a, b in edges]
            for edges in (read.directed, read.undirected)
        )
        return Graph(directed, undirected, labels)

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
        return self._native.edges(True)

    @property
    def undirected(self) -> list[tuple[str, str]]:
        """Each undirected edge, once."""
        return self._native.edges(False)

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

    def _key(self) -> tuple[frozenset[object], ...]:
        undirected = map(frozenset, self.undirected)
        return frozenset(self.nodes), frozenset(self.directed), frozenset(undirected)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __getstate__(self) -> dict[str, Any]:
        own = self.nodes, self.directed, self.undirected, self._native.marks()
        return {**vars(self), "_native": own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_core.Graph(*state["_native"]))

    def __str__(self) -> str:
        return self.to_text().rstrip()

    def __repr__(self) -> str:
        counts = len(self.nodes), len(self.directed), len(self.undirected)
        return "<{} of {} nodes, {} arrows and {} undirected edges>".format(
            type(self).__name__, *counts
        )

    def _repr_svg_(self) -> str | None:
        return self.draw().text if len(self.nodes) <= MOST_SHOWN else None
