"""What a table says of a causal graph. Tables are read as `learn` reads them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _core, _frames
from ._arguments import Columns, Decimal, Names, TableReading
from .causal import native_graph
from .learning import _declare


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
    source = _frames.source(table, reading)
    native = native_graph(graph)
    columns = Columns(discrete, continuous, (), bins, sequence)
    _declare(columns, source, native)
    report, text = _core.check(source, columns, native, alpha)
    return Checked(**report, text=text)
