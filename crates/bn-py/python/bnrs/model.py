"""The questions that every kind of network answers."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _cluster, _core, _frames
from ._arguments import (
    Decimal,
    Drawing,
    Evidence,
    FilePath,
    Findings,
    Likelihoods,
    Names,
    Not,
    Reading,
    Seen,
    Settings,
    Source,
    TableReading,
    Unknown,
    names,
    numbers,
    optional_names,
    whole,
)
from ._labelled import to_frame
from .errors import TooLargeError
from .graph import MOST_SHOWN
from .predictor import Predictor
from .presenting import Presenting
from .results import Beliefs, Explanation, Influences, Information, Picture, Validation

if TYPE_CHECKING:
    from .editor import Editor

Engine: TypeAlias = Literal[
    "auto", "polytree", "junction-tree", "cutset", "loopy", "sampling"
]


def _given(findings: Evidence) -> list[tuple[str, object]]:
    return [
        (str(name), state)
        for name, state in (() if findings is None else findings.items())
        if type(state) is str or str(state) not in ("None", "nan", "<NA>")
    ]


class Model(Presenting):
    """What every kind of model shares. It never changes.

    Its questions share these arguments:

    - `evidence`: a state or a number for each observed variable. `None` and NaN
      are no finding. A set or a list means one of those states, and `Not` any other.
    - `likelihood`: a weight for each state, in order or by name. It does not fix the marginal.
    - `do`: the states that interventions force, in a Bayesian network.
    - `memory`: the bytes that inference may take, 4 GiB by default.
    - `patience`: about how many seconds to work on a question that does not fit in
      `memory`, 100 by default.
    """

    def __init__(self, native: _core.Network) -> None:
        self._native = native

    @property
    def variables(self) -> list[str]:
        """The variables' names."""
        return self._native.names()

    def states(self, variable: str) -> list[str]:
        """The names of a variable's states. A Gaussian one has none."""
        return self._native.states(str(variable))

    def table(self, node: str) -> Any:
        """A node's numbers as a pandas frame, with a level of the index for each parent.

        A gate has a row for each cause, and a Gaussian variable the numbers of its regressions.
        """
        found = self.tables(str(node))
        if len(found) != 1:
            raise ValueError(f"`{node}` has the tables {list(found)}; call `tables`")
        return found.popitem()[1]

    def tables(self, nodes: Names = ()) -> dict[str, Any]:
        """The `table` of each of these nodes, or of all. A Markov network has factors."""
        found = _core.tables(self._native, names(nodes))
        return {name: to_frame(name, table) for name, table in found}

    def edit(self) -> "Editor":
        """Starts changing a copy of this model."""
        from .editor import Editor

        return Editor(self)

    def info(self) -> dict[str, Any]:
        """Its size, and the engine and memory that a query for every marginal takes."""
        return self._native.info()

    def save(self, path: FilePath) -> None:
        """Writes .json, or .bif, .xml, .net, .xdsl or .uai if that can hold this kind of model.

        A `Note` tells of any change.
        """
        self._native.save(path)

    def load_evidence(
        self, path: FilePath, *, encoding: str | None = None
    ) -> dict[str, str]:
        """The findings in a file of `VAR=STATE` lines, or in a UAI evidence file."""
        return dict(self._native.read_evidence(Reading(path, encoding=encoding)))

    def load_query(self, path: FilePath, *, encoding: str | None = None) -> list[str]:
        """The targets in a UAI .query file."""
        return self._native.read_query(Reading(path, encoding=encoding))

    def query(
        self,
        evidence: Evidence = None,
        targets: Names | None = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        joint: bool = False,
        families: bool = False,
        quantiles: Iterable[float] | float | None = None,
        components: bool = False,
        engine: Engine = "auto",
        memory: int | None = None,
        patience: float | None = None,
        damping: float | None = None,
        tolerance: float | None = None,
        max_iterations: int | None = None,
        samples: int | None = None,
        seed: int = 0,
    ) -> Beliefs:
        """The posterior of each target, or of every unobserved variable.

        `joint` adds the targets' joint posterior, and `families` that of each with its
        parents. A Gaussian target has the `quantiles` of its exact mixture, by default
        0.025, 0.5 and 0.975, and with `components` each normal distribution in it.
        Only two engines approximate: "loopy" takes `damping`, `tolerance` and
        `max_iterations`, and "sampling" takes `samples` and `seed`.
        """
        findings = self._findings(evidence, likelihood, do)
        levels = None if quantiles is None else numbers(quantiles)
        optional = (
            targets,
            levels,
            memory,
            patience,
            damping,
            tolerance,
            max_iterations,
            samples,
        )
        is_everyday = (
            engine == "auto"
            and all(setting is None for setting in optional)
            and not (joint or families or components)
        )
        if is_everyday and (report := self._native.query_quickly(findings)):
            return Beliefs._of(report)
        settings = Settings(
            memory,
            optional_names(targets),
            engine,
            joint,
            families,
            damping=damping,
            tolerance=tolerance,
            max_iterations=max_iterations,
            samples=samples,
            seed=seed,
            patience=patience,
        )
        return Beliefs._of(self._native.query(findings, settings, levels, components))

    def mpe(
        self,
        evidence: Evidence = None,
        targets: Names | None = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
        engine: Literal["auto", "junction-tree", "search"] = "auto",
        best_so_far: bool = False,
    ) -> Explanation:
        """The most probable states of all variables, or of `targets` (marginal MAP).

        With `best_so_far`, a search that runs out of `patience` or gets Ctrl-C gives the
        best states that it has found. Then `exact` is false, and there is a `log_bound`.
        """
        settings = Settings(
            memory,
            optional_names(targets),
            engine,
            patience=patience,
            best_so_far=best_so_far,
        )
        findings = self._findings(evidence, likelihood, do)
        return Explanation._of(self._native.mpe(findings, settings))

    def log_evidence(
        self,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> float:
        """The natural logarithm of P(findings) alone, which is faster than `query`.

        For a Markov network it is the `log_partition`: that of their total weight.
        """
        findings = self._findings(evidence, likelihood, do)
        return self._native.log_total(findings, Settings(memory, patience=patience))

    def uai_result(
        self,
        task: Literal["PR", "MAR", "MAP", "MMAP"],
        evidence: Evidence = None,
        targets: Names | None = None,
        *,
        memory: int | None = None,
        patience: float | None = None,
        best_so_far: bool = False,
    ) -> str:
        """The text of a UAI competition's result file. Only MMAP takes `targets`."""
        settings = Settings(
            memory, optional_names(targets), patience=patience, best_so_far=best_so_far
        )
        findings = self._findings(evidence, None, None)
        return self._native.uai_result(findings, settings, task)

    def next(
        self,
        target: str,
        evidence: Evidence = None,
        *,
        costs: Mapping[str, float] | None = None,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Information:
        """What to observe next to learn about `target`. A variable not in `costs` costs 1."""
        findings = self._findings(evidence, likelihood, do)
        priced = [] if costs is None else [(str(v), cost) for v, cost in costs.items()]
        return Information(
            **self._native.next(
                findings, Settings(memory, patience=patience), str(target), priced
            )
        )

    def why(
        self,
        target: str,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Influences:
        """How far each finding moves `target`, and which conflict with the rest."""
        findings = self._findings(evidence, likelihood, do)
        return Influences(
            **self._native.why(
                findings, Settings(memory, patience=patience), str(target)
            )
        )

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

    def draw(
        self,
        evidence: Evidence = None,
        path: FilePath | None = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        around: Names = (),
        radius: int = 2,
        bars: bool = True,
        arrange: bool = False,
        strength: bool = False,
        format: Literal["svg", "html", "dot"] = "svg",
        limited_memory: bool = False,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Picture:
        """A picture with the posteriors, also written to `path` in its extension's format.

        `around` keeps what is within `radius` edges. `arrange` ignores the file's positions.
        `strength` draws each arc as wide as it is strong. `limited_memory` is as in
        `InfluenceDiagram.decide`.
        """
        findings = self._findings(evidence, likelihood, do)
        look = bars, arrange, strength
        drawing = Drawing(names(around), radius, format, path)
        settings = Settings(memory, patience=patience, limited_memory=limited_memory)
        return Picture(self._native.draw(findings, settings, drawing, look))

    def serve(
        self,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        port: int = 0,
        limited_memory: bool = False,
        memory: int | None = None,
        patience: float | None = None,
    ) -> None:
        """Prints the address of a live page on 127.0.0.1, and serves it until interrupted."""
        findings = self._findings(evidence, likelihood, do)
        self._native.serve(
            findings,
            Settings(memory, patience=patience, limited_memory=limited_memory),
            port,
            lambda url: print(url, flush=True),
        )

    def _findings(
        self, evidence: Evidence, likelihood: Likelihoods, do: Evidence
    ) -> Findings:
        weighted = () if likelihood is None else likelihood.items()
        weights = [(str(v), numbers(own, self.states(v))) for v, own in weighted]
        seen = [
            (name, state if type(state) is str else self._seen(name, state))
            for name, state in _given(evidence)
        ]
        return (
            seen,
            weights,
            [(name, self._spell(name, own)) for name, own in _given(do)],
        )

    def _seen(self, variable: str, value: object) -> Seen:
        if isinstance(value, Not):
            return [self._spell(variable, state) for state in value.states], True
        if isinstance(value, set | frozenset | list | tuple) and self.states(variable):
            return [self._spell(variable, state) for state in value], False
        return self._spell(variable, value)

    def _spell(self, variable: str, value: object) -> str:
        if isinstance(value, str):
            return value
        if not (states := self.states(variable)):
            return ",".join(map(str, numbers(value)))
        return _frames.spell_state(states, value)

    def __len__(self) -> int:
        return len(self.variables)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._native.equals(other._native)

    def __hash__(self) -> int:
        return hash(tuple(self.variables))

    # The versioned JSON format opens in every later release.
    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        native = _core.Network.read(Reading("<text>", state["_native"]))
        vars(self).update(state, _native=native)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} variables>"

    def _repr_svg_(self) -> str | None:
        with suppress(TooLargeError):
            return self.draw(memory=1 << 28).text if len(self) <= MOST_SHOWN else None
        return self.draw(bars=False).text


class Directed(Model):
    """A model whose variables have parents."""

    def parents(self, variable: str) -> list[str]:
        """A variable's parents, in the order of its table."""
        return self._native.parents(str(variable))

    def parameters(self, variable: str) -> list[Any]:
        """A row for each combination of the discrete parents, the last changing fastest.

        It holds probabilities, or a Gaussian's `intercept`, `weights` and `covariance`.
        """
        return self._native.parameters(str(variable))
