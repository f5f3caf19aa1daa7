"""Posteriors for every row of a table."""

import threading
from typing import TYPE_CHECKING, Any

from . import _core, _frames
from ._arguments import (
    Names,
    Source,
    TableReading,
    Unknown,
    optional_name,
    optional_names,
    whole,
)
from .results import Score, Summary

if TYPE_CHECKING:
    from ._tabular import Tabular


class Predictor:
    """`Network.predict` for a stream of tables, which keeps its plan between them.

    With `rows`, the number expected in all, it plans once for any pattern of blanks.
    `summary` has the counts, accuracy and log loss so far. A pickled copy starts afresh.
    `weights` names a column that says how many cases each row counts as in those scores.

    `sequence`, `smooth` and `ahead` are those of `DynamicNetwork.predict`. Each table
    begins a new sequence; a `Filter` goes on from step to step.
    """

    def __init__(
        self,
        network: "Tabular",
        targets: Names | None = None,
        keep_going: bool = False,
        memory: int | None = None,
        rows: int | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
        patience: float | None = None,
        sequence: str | None = None,
        smooth: bool = False,
        ahead: int | None = None,
        weights: str | None = None,
    ) -> None:
        self._network = network
        limits = whole(memory), patience
        self._options = (optional_names(targets), keep_going, limits, whole(rows))
        self._time = optional_name(sequence), smooth, whole(ahead)
        self._reading = TableReading(missing=missing, unknown=unknown, weights=weights)
        self._lock = threading.Lock()
        self._planned: tuple[list[str], _core.Predictor] | None = None
        self.summary = Summary(0, 0, 0, {})

    def __reduce__(self) -> tuple[Any, ...]:
        reading = self._reading.missing, self._reading.unknown
        targets, keep_going, (memory, patience), rows = self._options
        options = targets, keep_going, memory, rows, *reading, patience, *self._time
        return Predictor, (self._network, *options, self._reading.weights)

    def predict(self, frame: Any) -> Any:
        """Answers a table. One with other columns than the last starts a new summary."""
        table = self._network._to_arrow(frame, self._time[0])
        header = table.column_names
        with self._lock:
            if self._planned is None or self._planned[0] != header:
                native = _core.Predictor(
                    self._network._native, header, *self._options, self._time
                )
                self._planned = header, native
            native = self._planned[1]
        source = Source(table, self._reading)
        results, (rows, impossible, skipped, scores) = native.predict(source)
        by_name = {name: Score(accuracy, loss, n) for name, accuracy, loss, n in scores}
        self.summary = Summary(rows, impossible, skipped, by_name)
        return _frames.beside(frame, table, native.kept, results)
