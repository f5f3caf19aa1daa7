"""Timing a call in R."""

import subprocess

from cell import SECONDS_LIMIT, Cell

TIMING = """
seconds <- c()
for (turn in 1:3) seconds[turn] <- system.time(result <- call())[["elapsed"]]
writeLines(format(median(seconds)))
for (answer in answers(result)) writeLines(paste(answer, collapse = " "))
"""


def timed_in_r(setup: str, *arguments: str) -> Cell:
    """`setup` reads `arguments`, and defines `call()` and `answers(result)`."""
    script = f"arguments <- commandArgs(TRUE)\n{setup}{TIMING}"
    # R must be stopped before this process is.
    text = subprocess.check_output(
        ["Rscript", "-", *arguments], input=script, text=True, timeout=SECONDS_LIMIT - 5
    )
    (seconds,), *answers = (
        [float(x) for x in line.split()] for line in text.splitlines()
    )
    return Cell(seconds, answers)
