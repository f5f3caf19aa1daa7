"""Structure learning. The answers are the ends of the directed, then the undirected, edges."""

import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np
from cell import SECONDS_LIMIT, Cell, Job, median

TABU = """
arguments <- commandArgs(TRUE)
codes <- as.integer(readBin(arguments[1], "raw", file.size(arguments[1])))
columns <- as.data.frame(matrix(codes, ncol = as.integer(arguments[2])))
# bnlearn refuses a constant column, which would have no edge.
data <- as.data.frame(Filter(function(x) nlevels(x) > 1, lapply(columns, factor)))
invisible(loadNamespace("bnlearn"))
seconds <- c()
while (length(seconds) < 3 && sum(seconds) < 1.5) {
  timing <- system.time(found <- bnlearn::tabu(data, score = "bic"))
  seconds <- c(seconds, timing[["elapsed"]])
}
cat(median(seconds), match(t(bnlearn::arcs(found)), names(columns)) - 1)
"""


def table(job: Job) -> Any:
    values = np.fromfile(job["path"], np.uint8 if job["discrete"] else np.float64)
    return values.reshape(job["columns"], -1).T.astype(np.float64, order="C")


def ends(directed: Any, undirected: Any) -> list[list[int]]:
    return [np.argwhere(m).ravel().tolist() for m in (directed, np.triu(undirected))]


def run_andrey(job: Job, search: Callable[[Any], Any]) -> Cell:
    from andrey.core.orient import ARROW, TAIL

    data = table(job)
    # andrey refuses a constant column, which would have no edge.
    kept = np.flatnonzero(np.ptp(data, axis=0))
    data = np.ascontiguousarray(data[:, kept])
    # The first call imports what the search needs.
    search(data[:, :5])
    seconds, found = median(job, lambda: search(data))
    marks = np.zeros((job["columns"], job["columns"]), int)
    marks[np.ix_(kept, kept)] = found.structure.to_numpy()
    directed = (marks == TAIL) & (marks.T == ARROW)
    return Cell(seconds, ends(directed, (marks != 0) & (marks == marks.T)))


def andrey_pc(job: Job) -> Cell:
    import andrey

    test = "gsq" if job["discrete"] else "fisherz"
    return run_andrey(job, lambda data: andrey.pc(data, alpha=0.01, indep_test=test))


def andrey_ges(job: Job) -> Cell:
    import andrey

    score = "local_score_BIC_categorical"
    return run_andrey(job, lambda data: andrey.ges(data, score_func=score))


def flop(job: Job) -> Cell:
    import flopsearch

    data = table(job)
    seconds, marks = median(job, lambda: flopsearch.flop(data, 2.0, restarts=0))
    return Cell(seconds, ends(marks == 1, marks == 2))


def bnlearn_tabu(job: Job) -> Cell:
    command = ["Rscript", "-", job["path"], str(job["columns"])]
    # R must be stopped before this process is.
    text = subprocess.check_output(
        command, input=TABU, text=True, timeout=SECONDS_LIMIT - 5
    )
    seconds, *arcs = (float(word) for word in text.split())
    return Cell(seconds, [arcs, []])


PEERS = {
    "andrey PC": andrey_pc,
    "andrey GES": andrey_ges,
    "FLOP": flop,
    "bnlearn tabu": bnlearn_tabu,
}
