"""Forward sampling. The answers are each variable's frequencies."""

import subprocess

from cell import SECONDS_LIMIT, Cell, Job

SCRIPT = """
arguments <- commandArgs(TRUE)
net <- bnlearn::read.bif(arguments[1])
set.seed(0)
seconds <- c()
for (turn in 1:3) {
  timing <- system.time(drawn <- bnlearn::rbn(net, as.integer(arguments[2])))
  seconds[turn] <- timing[["elapsed"]]
}
writeLines(format(median(seconds)))
for (name in arguments[-(1:2)]) writeLines(paste(proportions(table(drawn[[name]])), collapse = " "))
"""


def bnlearn(job: Job) -> Cell:
    command = ["Rscript", "-", job["path"], str(job["rows"]), *job["names"]]
    # R must be stopped before this process is.
    text = subprocess.check_output(
        command, input=SCRIPT, text=True, timeout=SECONDS_LIMIT - 5
    )
    (seconds,), *frequencies = (
        [float(x) for x in line.split()] for line in text.splitlines()
    )
    return Cell(seconds, frequencies)


PEERS = {"bnlearn": bnlearn}
