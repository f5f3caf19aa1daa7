"""Influence diagrams."""

from collections.abc import Mapping
from typing import Any

from . import _core, _frames
from ._arguments import (
    Evidence,
    Likelihoods,
    Names,
    Settings,
    Source,
    TableReading,
    Unknown,
    optional_names,
    whole,
)
from .model import Directed
from .results import Information, Sensitivity, Utility
from .strategy import InformationValue, Strategy, Thresholds


class InfluenceDiagram(Directed):
    """A Bayesian network with decisions and utilities, from `load` or `Builder.build_diagram`.

    Its `variables` are the chance variables and the decisions. A decision's `parents` are
    what it observes. A decision with a finding has been made. In `query`, `mpe`, `why` and
    `sample`, the others follow the best strategy for the findings.
    """

    @property
    def decisions(self) -> list[str]:
        """The variables whose states are chosen."""
        return self._native.decisions()

    @property
    def utilities(self) -> list[Utility]:
        """The terms of the total utility."""
        return [Utility(*utility) for utility in self._native.utilities()]

    def decide(
        self,
        evidence: Evidence = None,
        *,
        limited_memory: bool = False,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Strategy:
        """The best strategy, given the findings.

        A decision remembers all earlier observations and decisions. With `limited_memory`
        it sees only its own parents.
        """
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, patience=patience, limited_memory=limited_memory)
        return Strategy(_core.Strategy(self._native, findings, settings))

    def next(  # type: ignore[override]
        self,
        target: str,
        evidence: Evidence = None,
        *,
        costs: Mapping[str, float] | None = None,
        limited_memory: bool = False,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> InformationValue | Information:
        """What observing each variable before the decision `target` would gain.

        `costs` are in units of utility. For a chance variable it is `Model.next`.
        """
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, patience=patience, limited_memory=limited_memory)
        priced = [] if costs is None else [(str(v), cost) for v, cost in costs.items()]
        question = findings, settings, str(target), priced
        if str(target) in self.decisions:
            return InformationValue(
                **_core.value_of_information(self._native, *question)
            )
        return Information(**self._native.next(*question))

    def sensitivity(
        self,
        target: str | None = None,
        state: object = None,
        evidence: Evidence = None,
        *,
        vary: Names | None = None,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Thresholds | Sensitivity:
        """The parameter values at which the first open decision changes.

        `vary` keeps to those variables' probabilities. With a `target` and its `state`, it
        is `Network.sensitivity` with the best strategy held fixed.
        """
        findings = self._findings(evidence, likelihood, do)
        settings = Settings(memory, optional_names(vary), patience=patience)
        if target is None or state is None:
            return Thresholds(
                **_core.thresholds(self._native, findings, settings, target)
            )
        spelt = self._spell(target, state)
        return Sensitivity(
            **self._native.sensitivity(findings, settings, str(target), spelt)
        )

    def predict(
        self,
        frame: Any,
        targets: Names | None = None,
        *,
        keep_going: bool = False,
        limited_memory: bool = False,
        memory: int | None = None,
        patience: float | None = None,
        missing: Names | None = None,
        unknown: Unknown = "error",
    ) -> Any:
        """The best option of one decision for each row of a pandas, Polars or Arrow table.

        The decision is the target, or else the first that has no column. The result has
        `best(DECISION)`, `EU(DECISION=OPTION)` for each option, and `log_likelihood`.
        """
        table = _frames.to_arrow(frame, self.variables)
        source = Source(table, TableReading(missing=missing, unknown=unknown))
        limits = whole(memory), patience
        kept, results = _core.advise(
            self._native,
            source,
            optional_names(targets),
            keep_going,
            limits,
            limited_memory,
        )
        return _frames.beside(frame, table, kept, results)
