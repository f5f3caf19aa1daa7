"""What a peer reports, and how it is timed."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

Job = dict[str, Any]
T = TypeVar("T")

SECONDS_LIMIT = 75


@dataclass
class Cell:
    seconds: float
    answers: list[list[float]]
    setup: float = 0.0


def median(job: Job, call: Callable[[], T]) -> tuple[float, T]:
    """The median seconds of as many calls as fit the budget, and the last result."""
    times: list[float] = []
    deadline = perf_counter() + job["budget"]
    while True:
        start = perf_counter()
        result = call()
        times.append(perf_counter() - start)
        if perf_counter() >= deadline:
            return statistics.median_low(times), result
        del result
