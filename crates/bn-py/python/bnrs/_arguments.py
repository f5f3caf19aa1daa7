"""The groups of arguments that `_core` takes. `None` leaves one at its default."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
Decimal: TypeAlias = Literal["point", "comma"]
Unknown: TypeAlias = Literal["error", "blank"]
Pairs: TypeAlias = Sequence[tuple[str, str]]
Seen: TypeAlias = str | tuple[list[str], bool]
Findings: TypeAlias = tuple[
    Sequence[tuple[str, Seen]], Sequence[tuple[str, Sequence[float]]], Pairs
]
Evidence: TypeAlias = Mapping[str, object] | None
Likelihoods: TypeAlias = Mapping[str, Iterable[float]] | None
Scoring: TypeAlias = tuple[str, float | None, float | None]


class Not:
    """The finding that a variable is in none of these states: `{"Grind": Not("fine")}`."""

    def __init__(self, *states: object) -> None:
        self.states = states

    def __repr__(self) -> str:
        return f"Not({', '.join(map(repr, self.states))})"


def optional_name(given: object) -> str | None:
    """A column's or a state's name, which a frame may hold as a number."""
    return None if given is None else str(given)


def names(given: Names) -> list[str]:
    """One name alone is a list of one, not of its letters."""
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return [str(given)] if is_one else [str(name) for name in given]


def numbers(given: Any, states: Sequence[str] = ()) -> list[float]:
    """Nested numbers in one list. Those that have labels are put in the order of `states`."""
    if hasattr(given, "columns"):
        given = [dict(zip(given.columns, row, strict=True)) for row in given.to_numpy()]
    if hasattr(given, "items"):
        labelled = {str(state): value for state, value in given.items()}
        if len(labelled) != len(given) or set(labelled) != set(states):
            raise ValueError(
                f"expected the labels {list(states)} or none, found {list(labelled)}"
            )
        return [float(labelled[state]) for state in states]
    if (
        isinstance(given, Iterable)
        and not isinstance(given, str)
        and getattr(given, "shape", None) != ()
    ):
        return [number for each in given for number in numbers(each, states)]
    return [float(given)]


def whole(number: float | None) -> int | None:
    """A size may be written as 4e9."""
    return None if number is None else int(number)


def optional_names(given: Names | None) -> list[str] | None:
    return None if given is None else names(given)


def pairs(given: Iterable[Sequence[object]]) -> list[tuple[str, str]]:
    found = []
    for pair in given:
        if isinstance(pair, str) or len(pair) != 2:
            raise TypeError(f"expected a pair of names, found {pair!r}")
        found.append((str(pair[0]), str(pair[1])))
    return found


@dataclass
class Reading:
    path: FilePath
    text: str | None = None
    encoding: str | None = None
    normalize: bool = False
    parent_order: str | None = None
    matrix: str | None = None
    template: bool = False


class TableReading:
    def __init__(
        self,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        missing: Names | None = None,
        decimal: Decimal | None = None,
        unknown: Unknown = "error",
        weights: str | None = None,
        intervened: str | None = None,
    ) -> None:
        self.encoding = encoding
        self.sheet = sheet
        self.missing = optional_names(missing)
        self.decimal = decimal
        self.unknown = unknown
        self.weights = optional_name(weights)
        self.intervened = optional_name(intervened)


@dataclass
class Source:
    """A path or an Arrow table, and how to read it."""

    table: Any
    reading: TableReading


@dataclass
class Settings:
    memory: int | None = None
    targets: list[str] | None = None
    engine: str = "auto"
    joint: bool = False
    families: bool = False
    damping: float | None = None
    tolerance: float | None = None
    max_iterations: int | None = None
    samples: int | None = None
    seed: int = 0
    patience: float | None = None
    best_so_far: bool = False
    limited_memory: bool = False

    def __post_init__(self) -> None:
        self.memory, self.samples, self.seed = (
            whole(self.memory),
            whole(self.samples),
            int(self.seed),
        )


@dataclass
class Drawing:
    around: list[str]
    radius: int
    format: str
    path: FilePath | None


class Columns:
    def __init__(
        self,
        discrete: Names,
        continuous: Names,
        ignore: Names,
        bins: Mapping[str, int | str] | None,
        sequence: str | bool | None = None,
    ) -> None:
        self.are_steps = sequence is not None and sequence is not False
        is_named = self.are_steps and sequence is not True
        self.sequence = str(sequence) if is_named else None
        self.discrete, self.continuous = names(discrete), names(continuous)
        self.ignore, self.bins = (
            names(ignore),
            [(str(name), n) for name, n in (bins or {}).items()],
        )


@dataclass
class Search:
    method: str
    alpha: float | None
    restarts: int | None
    bootstrap: int | None
    time_limit: float | None
    seed: int
    target: str | None = None
    folds: int | None = None
    hidden_causes: bool = False


@dataclass
class Fitting:
    columns: Columns
    hidden: list[tuple[str, list[str]]]
    folds: int | None
    targets: list[str]
    pseudocount: float | None
    prior_rows: float | None
    tolerance: float | None
    max_iterations: int | None
    seed: int
    memory: int | None
    patience: float | None
