"""Pictures, scenarios, tornados, the strengths of arcs, and the report that has them all."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from . import _core, _frames
from ._arguments import (
    Drawing,
    Evidence,
    FilePath,
    Findings,
    Likelihoods,
    Names,
    Settings,
    Source,
    TableReading,
    names,
    optional_names,
)
from ._variables import Variables
from .results import Picture

Range: TypeAlias = str | float | tuple[float, float]
"""A share such as "20%", an amount such as 0.05, or the two ends."""


@dataclass
class Scenario:
    """Findings of every kind, as `query` takes them."""

    evidence: Evidence = None
    likelihood: Likelihoods = field(default=None, kw_only=True)
    do: Evidence = field(default=None, kw_only=True)


@dataclass
class Scenarios:
    """Each scenario's `findings`, `log_likelihood`, `marginals` and any `expected_utility`."""

    scenarios: dict[str, dict[str, Any]]
    _lines: list[tuple[str, str, list[float]]] = field(repr=False, compare=False)

    def to_pandas(self) -> Any:
        """A column for each scenario, and a row for each state of each target."""
        import pandas as pd

        labels = [(variable, state) for variable, state, _ in self._lines]
        return pd.DataFrame(
            [values for _, _, values in self._lines],
            index=pd.MultiIndex.from_tuples(labels, names=["variable", "state"]),
            columns=list(self.scenarios),
        )

    def _repr_html_(self) -> str | None:
        try:
            return str(self.to_pandas().to_html())
        except ImportError:
            return None


@dataclass
class Tornado:
    """A probability over each parameter's range, the widest first. A notebook shows its `svg`.

    A swing has its `parameter` and `value`, the `low` and `high` ends of the range, the
    probability `at_low` and `at_high`, and its `width`.
    """

    probability: float
    swings: list[dict[str, Any]]
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass
class _Outline:
    title: str | None
    targets: list[tuple[str, str | None]]
    ranges: list[str]
    top: int
    whole: bool
    path: FilePath | None


def _spell_range(given: Range) -> str:
    if isinstance(given, tuple | list):
        return "..".join(str(float(end)) for end in given)
    return str(given)


def _spell_ranges(every: Range | None, named: Mapping[str, Range] | None) -> list[str]:
    texts = [] if every is None else [_spell_range(every)]
    for name, own in (named or {}).items():
        texts.append(f"{name}={_spell_range(own)}")
    return texts


class Presenting(Variables):
    """The methods of `Model` whose results are for showing to others."""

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

    def scenarios(
        self,
        scenarios: Any,
        targets: Names | None = None,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        limited_memory: bool = False,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Scenarios:
        """Posteriors under each scenario, on top of the other findings.

        `scenarios` maps each name to a `Scenario`, to evidence, or to text such as
        "X=a, do(Y=b)". It may also be a table or a file, with a name and then columns
        `X` or `do(X)`. The other findings alone come first, as "baseline".
        """
        settings = Settings(
            memory,
            optional_names(targets),
            patience=patience,
            limited_memory=limited_memory,
        )
        findings = self._findings(evidence, likelihood, do)
        given = self._scenarios(scenarios)
        report, lines = _core.scenarios(self._native, findings, settings, given)
        return Scenarios(report["scenarios"], lines)

    def tornado(
        self,
        target: str,
        state: object,
        evidence: Evidence = None,
        path: FilePath | None = None,
        *,
        range: Range | None = None,
        ranges: Mapping[str, Range] | None = None,
        top: int = 20,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        limited_memory: bool = False,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Tornado:
        """P(target = state | findings) at both ends of each parameter's range, exactly.

        `range` is for every probability, and `ranges` for a variable's or for one such as
        "P(X=a | Y=b)". With neither, all move by 20%. The diagram of the `top` widest is
        also written to the .svg `path`.
        """
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, patience=patience, limited_memory=limited_memory)
        spelt = self._spell(target, state)
        study = str(target), spelt, _spell_ranges(range, ranges), top, path
        report, svg = _core.tornado(self._native, findings, settings, study)
        return Tornado(**report, svg=svg)

    def strength(
        self, *, memory: int | None = None, patience: float | None = None
    ) -> dict[tuple[str, str], float | None]:
        """By (parent, child), the most that the parent alone can change a probability of the child.

        The strongest come first.
        """
        findings = self._findings(None, None, None)
        settings = Settings(memory, patience=patience)
        arcs = _core.strength(self._native, findings, settings)["arcs"]
        return {(arc["parent"], arc["child"]): arc["strength"] for arc in arcs}

    def report(
        self,
        path: FilePath | None = None,
        targets: Names | Mapping[str, object] = (),
        evidence: Evidence = None,
        *,
        scenarios: Any = None,
        title: str | None = None,
        range: Range | None = None,
        ranges: Mapping[str, Range] | None = None,
        top: int = 12,
        whole: bool = False,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        limited_memory: bool = False,
        memory: int | None = None,
        patience: float | None = None,
    ) -> str:
        """One HTML page of the picture, findings, scenarios, tornados and tables.

        It is also written to `path`. Each target gets a tornado: of the state that
        `targets` maps it to, or else of its least probable one. A large model shows
        the part near the targets, unless `whole` is set.
        """
        followed: list[tuple[str, str | None]]
        if isinstance(targets, Mapping):
            followed = [(str(v), self._spell(v, own)) for v, own in targets.items()]
        else:
            followed = [(name, None) for name in names(targets)]
        outline = _Outline(
            title, followed, _spell_ranges(range, ranges), top, whole, path
        )
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, patience=patience, limited_memory=limited_memory)
        given = self._scenarios({} if scenarios is None else scenarios)
        return _core.report(self._native, findings, settings, given, outline)

    def _scenarios(self, given: Any) -> Source | list[tuple[str, str | Findings]]:
        if isinstance(given, str | os.PathLike):
            return Source(given, TableReading())
        if _frames.library(given) == "pandas" and given.index.name is not None:
            given = given.reset_index()
        if not isinstance(given, Mapping):
            return Source(_frames.to_arrow(given), TableReading())
        named: list[tuple[str, str | Findings]] = []
        for name, own in given.items():
            if isinstance(own, Scenario):
                own = self._findings(own.evidence, own.likelihood, own.do)
            elif not isinstance(own, str):
                own = self._findings(own, None, None)
            named.append((str(name), own))
        return named
