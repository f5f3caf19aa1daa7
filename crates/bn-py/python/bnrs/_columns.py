"""Prepares a table for learning: its categorical columns are declared discrete."""

from typing import Any

from . import _cluster, _core, _frames
from ._arguments import Columns, Source, TableReading


def source(
    table: Any,
    reading: TableReading,
    columns: Columns,
    graph: _core.Graph | None = None,
) -> Source:
    """A table in this process, or a file, once its `columns` have been declared."""
    found = _frames.source(table, reading)
    declare(columns, found, graph)
    return found


def header(frame: Any, reading: TableReading) -> Source:
    """A Dask or Spark table without its rows."""
    return Source(_frames.to_arrow(_cluster.empty(frame)), reading)


def column_names(graph: _core.Graph) -> set[str]:
    """The names of the columns that the nodes may stand for, with or without a slice."""
    nodes = {_frames.loosely(node) for node in graph.nodes()}
    return nodes | {node[:-2] for node in nodes if node.endswith(("@0", "@1"))}


def declare(columns: Columns, source: Source, graph: _core.Graph | None = None) -> None:
    """Makes each categorical column in use discrete, unless it was given another type."""
    table = source.table
    typed = {*columns.continuous, *columns.ignore, *dict(columns.bins)}
    typed.update(filter(None, [source.reading.weights, source.reading.intervened]))
    nodes = None if graph is None else column_names(graph)
    if graph is None:
        # A search uses an index only when asked to.
        typed.update(_frames.index_columns(table))
    columns.discrete += _frames.categorical(
        table,
        lambda name: (
            name not in typed and (nodes is None or _frames.loosely(name) in nodes)
        ),
    )
