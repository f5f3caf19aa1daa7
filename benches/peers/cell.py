"""What a peer reports, and how it is timed."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

Job = dict[str, Any]
T = TypeVar("T")

SECONDS_LIMIT = 200


@dataclass
class Cell:
    seconds: float
    answers: Sequence[Sequence[float]]
    setup: float = 0.0


# The seconds spent on making three calls, so that a cold first one is not the median.
FIRST_CALLS = 1.5


def median(job: Job, call: Callable[[], T]) -> tuple[float, T]:
    """The median seconds of as many calls as fit the budget, and the last result."""
    times: list[float] = []
    began = perf_counter()
    while True:
        start = perf_counter()
        result = call()
        times.append(perf_counter() - start)
        if perf_counter() - began >= (FIRST_CALLS if len(times) < 3 else job["budget"]):
            return statistics.median_low(times), result
        del result
