"""A model's answers for a table of cases, and the tables that it draws."""

import os
from typing import Any, Literal

from . import _cluster, _core, _frames
from ._arguments import (
    Decimal,
    Evidence,
    Findings,
    Likelihoods,
    Names,
    Settings,
    Source,
    TableReading,
    Unknown,
    names,
    whole,
)
from ._variables import Variables
from .predictor import Predictor
from .results import Validation


class Tabular(Variables):
    """The methods of `Model` that take or give a table."""

    def predict(
        self,
        frame: Any,
        targets: Names | None = None,
        *,
        keep_going: bool = False,
        memory: int | None = None,
        patience: float | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
    ) -> Any:
        """Posteriors for each row of a pandas, Polars, Arrow, Dask or Spark table.

        A column named after a variable is evidence, unless that variable is a target.
        A cell "a|b" means one of those states, and a column "do(X)" holds interventions.
        The result is the same kind of table, with the other columns, `log_likelihood`,
        and `P(VAR=STATE)` for each target. An impossible row has -inf and blanks, and
        with `keep_going` a row with an unknown state has only blanks. With
        `unknown="blank"` such a cell is unobserved, as are the texts in `missing`.
        A Markov network gives `log_partition` in place of `log_likelihood`.
        """
        if _cluster.is_distributed(frame):
            predictor = Predictor(
                self,
                targets,
                keep_going,
                memory,
                _cluster.ROWS_PLANNED,
                missing,
                unknown,
                patience,
            )
            return _cluster.predict(predictor, frame)
        predictor = Predictor(
            self, targets, keep_going, memory, None, missing, unknown, patience
        )
        return predictor.predict(frame)

    def fill(
        self,
        frame: Any,
        *,
        keep_going: bool = False,
        memory: int | None = None,
        patience: float | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
    ) -> Any:
        """The table with each row's most probable completion, and its `log_probability`.

        A Markov network gives `log_weight` instead.
        """
        reading = TableReading(missing=missing, unknown=unknown)
        return self._fill(frame, reading, keep_going, (whole(memory), patience))

    def validate(
        self,
        table: Any,
        targets: Names,
        *,
        weights: str | None = None,
        sequence: str | None = None,
        memory: int | None = None,
        patience: float | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        missing: Names | None = None,
        decimal: Decimal | None = None,
        unknown: Unknown = "error",
    ) -> Validation:
        """How well the `targets` are predicted from the other columns of a table or file.

        Each row stands for as many cases as its cell in the column `weights`. For a
        dynamic network, a new value in the column `sequence` starts a new sequence.
        """
        reading = TableReading(
            encoding=encoding,
            sheet=sheet,
            missing=missing,
            decimal=decimal,
            unknown=unknown,
            weights=weights,
        )
        if not isinstance(table, str | os.PathLike):
            table = self._to_arrow(table, sequence)
        report, svg = _core.validate(
            self._native,
            Source(table, reading),
            names(targets),
            (whole(memory), patience),
            sequence,
        )
        return Validation(**report, svg=svg)

    def _to_arrow(self, frame: Any, sequence: str | None) -> Any:
        """A level of a pandas index is a column if it is a variable or names the sequences."""
        others = [] if sequence is None else [sequence]
        return _frames.to_arrow(frame, [*self.variables, *others])

    def _fill(
        self,
        frame: Any,
        reading: TableReading,
        keep_going: bool,
        limits: tuple[int | None, float | None],
        sequence: str | None = None,
    ) -> Any:
        table = self._to_arrow(frame, sequence)
        source = Source(table, reading)
        filled = _core.fill(self._native, source, keep_going, limits, sequence)
        real = {
            _frames.loosely(name) for name in self.variables if not self.states(name)
        }
        return _frames.refill(frame, table, filled, real)

    def sample(
        self,
        rows: int,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        seed: int = 0,
        kind: Literal["pandas", "polars", "pyarrow"] = "pandas",
        memory: int | None = None,
        patience: float | None = None,
    ) -> Any:
        """A table of independent cases, exact given the findings, that fits in `memory`."""
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, patience=patience, seed=seed)
        return self._sample(findings, settings, rows, kind)

    def _sample(
        self,
        findings: Findings,
        settings: Settings,
        rows: int,
        kind: str,
        sequences: tuple[str, int | None] | None = None,
    ) -> Any:
        import pyarrow as pa

        batches = self._native.sample(findings, settings, int(rows), sequences)
        return _frames.from_arrow(pa.Table.from_batches(batches), kind)
