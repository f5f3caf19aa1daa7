"""Answers about decisions. Their fields are those of the `bn` command's JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict, cast

from . import _core
from .network import Network


@dataclass
class Policy:
    """What to choose at one decision, for each combination of the observations that matter.

    A row has the states that are `given`, its `probability`, the `choice`, and each option's
    `expected_utility`. The last two are `None` if the row cannot occur.
    """

    observed: list[str]
    rows: list[dict[str, Any]]


class _Report(TypedDict):
    standard_deviation: float
    shares: dict[str, float]
    order: list[str]
    memory: str
    made: dict[str, str]
    policies: dict[str, dict[str, Any]]


class Strategy:
    """A policy for each open decision. Its tables are made when they are first read."""

    def __init__(self, native: _core.Strategy) -> None:
        self._native = native

    @property
    def expected_utility(self) -> float:
        """The mean of the total utility, given the findings."""
        return self._native.expected_utility()

    @property
    def proved_best(self) -> bool:
        """If not, which takes limited memory, no change to a single policy improves it."""
        return self._native.is_proved_best()

    @property
    def standard_deviation(self) -> float:
        """The spread of the total utility."""
        return self._report["standard_deviation"]

    @property
    def shares(self) -> dict[str, float]:
        """Each utility's part of the expected utility."""
        return self._report["shares"]

    @property
    def order(self) -> list[str]:
        """The order in which the decisions were taken to be made."""
        return self._report["order"]

    @property
    def memory(self) -> str:
        """What a decision was taken to remember: "full" or "limited"."""
        return self._report["memory"]

    @property
    def made(self) -> dict[str, str]:
        """The decisions that the findings had settled."""
        return self._report["made"]

    @cached_property
    def policies(self) -> dict[str, Policy]:
        """The policy of each open decision."""
        return {name: Policy(**own) for name, own in self._report["policies"].items()}

    @cached_property
    def network(self) -> Network:
        """The Bayesian network in which the decisions follow this strategy."""
        return Network(self._native.network())

    @cached_property
    def _report(self) -> _Report:
        return cast(_Report, self._native.report())

    def __repr__(self) -> str:
        return f"<Strategy of expected utility {self.expected_utility:g}>"


@dataclass
class InformationValue:
    """What observing each variable before a decision would gain, the largest first."""

    target: str
    expected_utility: float
    value: dict[str, float]
    left_out: list[str]
    proved_best: bool
    net_value: dict[str, float] | None = None


@dataclass
class Thresholds:
    """Each parameter that can change a decision, with its `value` and where that happens.

    `below` and `above` are `None`, or have that `value`, the observations that are `given`,
    and the options that it changes `from` and `to`.
    """

    decision: str
    thresholds: dict[str, dict[str, Any]]
