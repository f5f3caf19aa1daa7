"""Learning and fitting from the statistics of a Dask or Spark table's partitions."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from . import _cluster, _core, _frames
from ._arguments import Columns, Fitting, Source, TableReading
from .errors import warn
from .network import Network

# What a worker keeps of a partition, and its notes on reading it.
Kept = tuple[bytes, list[str]]


def merged(
    frame: Any, columns: Columns, reading: TableReading, resamples: bool
) -> _core.Merged:
    """What a search needs of the table."""
    if columns.are_steps or columns.bins:
        raise ValueError("sequences and bins need the whole table in one process")
    used = {*map(str, frame.columns), *columns.discrete, *columns.continuous}
    small = _cluster.miniature(frame, used - set(columns.ignore), reading)
    outline = _core.Outline(Source(small, reading), columns, resamples)
    with closing(_cluster.keep(frame, _digest, (outline.columns(), reading))) as parts:
        return outline.merge(_with_warnings(parts.fetch()))


def _digest(shared: tuple[list[tuple[str, bool]], TableReading], part: Any) -> Kept:
    columns, reading = shared
    return _core.digest(Source(part, reading), columns)


def _with_warnings(parts: Iterator[Kept]) -> Iterator[bytes]:
    for number, (part, notes) in enumerate(parts):
        _warn(number, notes)
        yield part


def _warn(number: int, notes: list[str]) -> None:
    """A worker's own warnings would not reach the user."""
    for note in notes:
        warn(f"in partition {number + 1}: {note}")


def fit(
    fitting: Fitting,
    model: _core.Graph | _core.Network,
    frame: Any,
    typed: set[str],
    reading: TableReading,
) -> tuple[_core.Network, dict[str, Any]]:
    """The `typed` columns take their types and states from the table."""
    if fitting.folds is not None or fitting.columns.bins:
        raise ValueError("folds and bins need the whole table in one process")
    if typed:
        small = _cluster.miniature(frame, typed, reading)
    else:
        small = _frames.to_arrow(_cluster.empty(frame))
    job = _core.Fit(fitting)
    template = job.template(model, Source(small, reading))
    shared = fitting, Network(template), reading
    with closing(_cluster.keep(frame, _tally, shared)) as parts:
        for number, notes in enumerate(parts.map(_notes, None)):
            _warn(number, notes)
        return job.finish(template, lambda asked: parts.map(_answer, (fitting, asked)))


def _tally(shared: tuple[Fitting, Network, TableReading], part: Any) -> Kept:
    fitting, template, reading = shared
    return _core.Fit(fitting).tally(template._native, Source(part, reading))


def _notes(_shared: None, _number: int, kept: Kept) -> list[str]:
    return kept[1]


def _answer(shared: tuple[Fitting, bytes], number: int, kept: Kept) -> bytes:
    fitting, question = shared
    return _core.Fit(fitting).answer(kept[0], number, question)
