"""Dynamic networks."""

from collections.abc import Callable
from typing import Any, Literal

from . import _cluster, _core
from ._arguments import (
    Evidence,
    FilePath,
    Likelihoods,
    Names,
    Settings,
    Source,
    TableReading,
    Unknown,
    optional_name,
    optional_names,
    whole,
)
from .diagram import InfluenceDiagram
from .model import Directed
from .network import Network
from .predictor import Predictor
from .results import Beliefs, Picture


def _of_window(method: str) -> Callable[..., Any]:
    """A method that unrolls a window, and passes its other arguments on to that."""

    def ask(
        self: "DynamicNetwork", *args: Any, slices: int | None = None, **kwargs: Any
    ) -> Any:
        window = self.unroll(slices)
        if not hasattr(window, method):
            kind = type(window).__name__
            raise TypeError(f"this network's window is a {kind}, with no `{method}`")
        return getattr(window, method)(*args, **kwargs)

    ask.__name__ = method
    ask.__doc__ = f"`unroll(slices).{method}(...)`, in which `X@t` is `X` in slice t."
    return ask


class DynamicNetwork(Directed):
    """A network that repeats in slices of time, from `load` or `Builder.build_dynamic`.

    Its `variables` are named without a slice. `parents` and `parameters` take a copy:
    `X@0` for the first slice, and `X@1` for every later one.

    `query`, `mpe` and the other questions are asked of a window of `slices`. In `predict`,
    `fill` and `sample`, a row is a step.
    """

    @property
    def slices(self) -> int | None:
        """How many slices a window has by default, if the author said."""
        return self._native.slices()

    @property
    def first_step(self) -> int:
        """The slice of a sequence's first step: 0, or 1 if slice 0 came before, as in Hugin."""
        return self._native.first_step()

    @property
    def decisions(self) -> list[str]:
        """The variables whose states are chosen."""
        return self._native.decisions()

    def unroll(self, slices: int | None = None) -> Network | InfluenceDiagram:
        """A window of so many slices, in which `X@t` is `X` in slice t."""
        native = self._native.unroll(slices)
        if native.kind() == "decision":
            return InfluenceDiagram(native)
        return Network(native)

    query = _of_window("query")
    mpe = _of_window("mpe")
    log_evidence = _of_window("log_evidence")
    uai_result = _of_window("uai_result")
    next = _of_window("next")
    why = _of_window("why")
    sensitivity = _of_window("sensitivity")
    decide = _of_window("decide")
    serve = _of_window("serve")
    load_evidence = _of_window("load_evidence")
    load_query = _of_window("load_query")
    scenarios = _of_window("scenarios")
    tornado = _of_window("tornado")
    report = _of_window("report")

    def draw(
        self,
        evidence: Evidence = None,
        path: FilePath | None = None,
        *,
        slices: int | None = None,
        **options: Any,
    ) -> Picture:
        """Each node once, with the temporal arrows. The `options` are those of `Model.draw`.

        With `slices` or any finding it is a window, with its posteriors.
        """
        given = evidence, options.get("likelihood"), options.get("do")
        if slices is None and all(each is None for each in given):
            return super().draw(None, path, **options)
        return self.unroll(slices).draw(evidence, path, **options)

    def plot(
        self,
        frame: Any,
        targets: Names | None = None,
        path: FilePath | None = None,
        *,
        sequence: str | None = None,
        smooth: bool = False,
        ahead: int | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
    ) -> Picture:
        """The answers of `predict` as beliefs over time, also written to the .svg `path`."""
        column = optional_name(sequence)
        reading = TableReading(missing=missing, unknown=unknown)
        source = Source(self._to_arrow(frame, column), reading)
        time = column, bool(smooth), whole(ahead)
        return Picture(
            _core.plot(self._native, source, optional_names(targets), time, path)
        )

    def filter(
        self,
        targets: Names | None = None,
        *,
        ahead: int = 0,
        memory: int | None = None,
    ) -> "Filter":
        """A filter that takes one step at a time, or forecasts so many steps `ahead`."""
        return Filter(self, targets, ahead=ahead, memory=memory)

    def predict(
        self,
        frame: Any,
        targets: Names | None = None,
        *,
        sequence: str | None = None,
        smooth: bool = False,
        ahead: int | None = None,
        keep_going: bool = False,
        memory: int | None = None,
        patience: float | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
    ) -> Any:
        """Posteriors for each step of a table, given the steps so far. See `Model.predict`.

        A new value in the `sequence` column starts a new sequence. With `smooth` a step's
        posteriors are given its whole sequence. With `ahead` they are those of so many
        steps later, and a target's own column is evidence. `log_likelihood` is that of a
        row, given the earlier ones.
        """
        if _cluster.is_distributed(frame):
            raise TypeError("steps must be in order, so collect the table first")
        predictor = Predictor(
            self,
            targets,
            keep_going,
            memory,
            missing=missing,
            unknown=unknown,
            patience=patience,
            sequence=sequence,
            smooth=smooth,
            ahead=ahead,
        )
        return predictor.predict(frame)

    def fill(
        self,
        frame: Any,
        *,
        sequence: str | None = None,
        keep_going: bool = False,
        memory: int | None = None,
        patience: float | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
    ) -> Any:
        """The table with its blanks set to each sequence's most probable path.

        Each row has the `log_probability` of its whole path.
        """
        reading = TableReading(missing=missing, unknown=unknown)
        column = optional_name(sequence)
        return self._fill(frame, reading, keep_going, (whole(memory), patience), column)

    def sample(
        self,
        rows: int,
        evidence: Evidence = None,
        *,
        sequence: str | None = None,
        steps: int | None = None,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        seed: int = 0,
        kind: Literal["pandas", "polars", "pyarrow"] = "pandas",
        memory: int | None = None,
        patience: float | None = None,
    ) -> Any:
        """So many steps in all, in sequences of `steps` that the column `sequence` numbers.

        By default they are one sequence. `do` holds at every step. To draw given
        `evidence`, sample from a window.
        """
        if steps is not None and sequence is None:
            raise ValueError("steps need a `sequence` column to tell them apart")
        sequences = None if sequence is None else (str(sequence), whole(steps))
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, patience=patience, seed=seed)
        return self._sample(findings, settings, rows, kind, sequences)


class Filter:
    """Follows a dynamic network one step at a time, in memory that does not grow."""

    def __init__(
        self,
        network: DynamicNetwork,
        targets: Names | None = None,
        *,
        ahead: int = 0,
        memory: int | None = None,
    ) -> None:
        self._network = network
        self._native = _core.Filter(
            network._native, optional_names(targets), int(ahead), whole(memory)
        )

    def step(self, evidence: Evidence = None) -> Beliefs:
        """Takes the next step's findings, and the option of each decision.

        `log_likelihood` is theirs, given the earlier steps. An impossible step raises
        `ImpossibleError`, and leaves the filter where it was.
        """
        findings = self._network._findings(evidence, None, None)
        return Beliefs._of(self._native.step(findings))

    def restart(self) -> None:
        """Makes the next step the first of a new sequence."""
        self._native.restart()
