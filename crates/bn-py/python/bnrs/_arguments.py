"""The groups of arguments that `_core` takes. `None` leaves one at its default."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
Pairs: TypeAlias = Sequence[tuple[str, str]]
Findings: TypeAlias = tuple[Pairs, Sequence[tuple[str, Sequence[float]]], Pairs]
Scoring: TypeAlias = tuple[str, float | None, float | None]


def names(given: Names) -> list[str]:
    """One name alone is a list of one, not of its letters."""
    return [given] if isinstance(given, str) else [str(name) for name in given]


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
        bins: Mapping[str, int] | None,
    ) -> None:
        self.discrete, self.continuous = names(discrete), names(continuous)
        self.ignore, self.bins = names(ignore), list((bins or {}).items())


@dataclass
class Search:
    method: str
    alpha: float | None
    restarts: int | None
    bootstrap: int | None
    time_limit: float | None
    seed: int


@dataclass
class Fitting:
    columns: Columns
    hidden: list[tuple[str, list[str]]]
    folds: int | None
    targets: list[str]
    pseudocount: float
    tolerance: float | None
    max_iterations: int | None
    seed: int
    memory: int | None
