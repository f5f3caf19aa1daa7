"""What a table says of a graph and an effect. Tables are read as `learn` reads them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from . import _columns, _core
from ._arguments import Columns, Decimal, Names, TableReading, names, optional_name
from .causal import Known, native_graph, native_knowledge


@dataclass
class Checked:
    """The independences that a graph implies, each with its test, the worst first.

    One that the table cannot test counts as `untested`, and not as `passed`.
    """

    alpha: float
    failed: int
    passed: int
    untested: int
    independences: list[dict[str, Any]] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip()


def check(
    graph: Any,
    table: Any,
    *,
    alpha: float = 0.05,
    sequence: str | bool | None = None,
    weights: str | None = None,
    intervened: str | None = None,
    discrete: Names = (),
    continuous: Names = (),
    bins: Mapping[str, int | str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Names | None = None,
    decimal: Decimal | None = None,
) -> Checked:
    """Tests a graph against a table. A right one fails with a chance of at most `alpha`."""
    reading = TableReading(
        encoding=encoding,
        sheet=sheet,
        missing=missing,
        decimal=decimal,
        weights=weights,
        intervened=intervened,
    )
    native = native_graph(graph)
    columns = Columns(discrete, continuous, (), bins, sequence)
    source = _columns.source(table, reading, columns, native)
    report, text = _core.check(source, columns, native, alpha)
    return Checked(**report, text=text)


@dataclass
class Estimate:
    """An effect with its 95% `interval`, or the reason why it is `not_estimated`.

    If the graph's DAGs disagree there are `bounds`, and `possibilities` has the edges
    that decide. `details` has all that `bn effect --json` prints.
    """

    identifiable: bool
    contrast: str
    estimate: float | None
    interval: dict[str, float] | None
    bounds: dict[str, float] | None
    estimator: str | None
    not_estimated: str | None
    crude: dict[str, Any] | None
    possibilities: list[dict[str, Any]]
    details: dict[str, Any] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip()


def estimate(
    graph: Any,
    table: Any,
    treatment: Names = (),
    outcome: Names = (),
    knowledge: Known = None,
    *,
    treated: object = None,
    control: object = None,
    event: object = None,
    assume_linear: bool = False,
    weights: str | None = None,
    discrete: Names = (),
    continuous: Names = (),
    bins: Mapping[str, int | str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Names | None = None,
    decimal: Decimal | None = None,
) -> Estimate:
    """The effect of one treatment on one outcome, which default to the graph's own.

    It is per unit of a number, or of the state `treated` against `control`: by default
    the last against the first. `event` is the outcome's state whose probability is wanted.
    `assume_linear` lets an instrument, or a front door with numbers, give an estimate.
    """
    reading = TableReading(
        encoding=encoding,
        sheet=sheet,
        missing=missing,
        decimal=decimal,
        weights=weights,
    )
    native = native_graph(graph)
    columns = Columns(discrete, continuous, (), bins, None)
    source = _columns.source(table, reading, columns, native)
    question = {
        "treatments": names(treatment),
        "outcomes": names(outcome),
        "treated": optional_name(treated),
        "control": optional_name(control),
        "event": optional_name(event),
        "assume_linear": assume_linear,
    }
    known = native_knowledge(knowledge)
    report, text = _core.estimate(source, columns, native, question, known)
    shown = {
        own.name: report[own.name] for own in fields(Estimate) if own.name in report
    }
    return Estimate(**shown, details=report, text=text)
