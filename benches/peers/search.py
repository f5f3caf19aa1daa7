"""Structure learning. The answers are the ends of the directed, then the undirected, edges.

A PAG's go on with `<->`, `o->`, `o-o` and `--o`.
"""

import signal
import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np
from cell import SECONDS_LIMIT, Cell, Job, median

BNLEARN = """
arguments <- commandArgs(TRUE)
is_discrete <- as.logical(arguments[-(1:2)])
cells <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
cells[is.nan(cells)] <- NA
columns <- as.data.frame(matrix(cells, ncol = length(is_discrete)))
columns[is_discrete] <- lapply(columns[is_discrete], factor)
# bnlearn refuses a constant column, which would have no edge.
data <- Filter(function(x) nlevels(x) != 1, columns)
suppressMessages(library(bnlearn))
search <- str2lang(arguments[2])
seconds <- c()
while (length(seconds) < 3 && sum(seconds) < 1.5) {
  timing <- system.time(found <- suppressWarnings(eval(search)))
  seconds <- c(seconds, timing[["elapsed"]])
}
# A search by score gives one DAG of its class.
if (found$learning$algo != "pc.stable") found <- cpdag(found)
cat(median(seconds), match(t(arcs(found)), names(columns)) - 1)
"""


def table(job: Job) -> Any:
    values = np.fromfile(job["path"], np.float64)
    return np.ascontiguousarray(values.reshape(len(job["is_discrete"]), -1).T)


def timed(job: Job, search: Callable[[], Any]) -> tuple[float, Any]:
    """The job's limit starts here, once the peer is imported and has its table."""
    if "limit" in job:
        signal.alarm(job["limit"])
    return median(job, search)


def ends(directed: Any, undirected: Any) -> list[list[int]]:
    return [np.argwhere(m).ravel().tolist() for m in (directed, np.triu(undirected))]


def ends_of_arcs(arcs: Any, columns: int) -> list[list[int]]:
    """An undirected edge is an arc each way."""
    tails, heads = np.array(arcs, int).reshape(-1, 2).T
    joined = np.zeros((columns, columns), bool)
    joined[tails, heads] = True
    return ends(joined & ~joined.T, joined & joined.T)


def run_andrey(job: Job, search: Callable[[Any], Any]) -> Cell:
    from andrey.core.orient import ARROW, TAIL

    data = table(job)
    columns = data.shape[1]
    # andrey refuses a constant column, which would have no edge.
    kept = np.flatnonzero(np.ptp(data, axis=0))
    data = np.ascontiguousarray(data[:, kept])
    # The first call imports what the search needs.
    search(data[:, :5])
    seconds, found = timed(job, lambda: search(data))
    marks = np.zeros((columns, columns), int)
    marks[np.ix_(kept, kept)] = found.structure.to_numpy()
    directed = (marks == TAIL) & (marks.T == ARROW)
    return Cell(seconds, ends(directed, (marks != 0) & (marks == marks.T)))


def andrey_pc(job: Job) -> Cell:
    import andrey

    test = "gsq" if all(job["is_discrete"]) else "fisherz"
    return run_andrey(job, lambda data: andrey.pc(data, alpha=0.01, indep_test=test))


def andrey_ges(job: Job) -> Cell:
    import andrey

    score = "local_score_BIC_categorical"
    return run_andrey(job, lambda data: andrey.ges(data, score_func=score))


def andrey_boss(job: Job) -> Cell:
    import andrey

    def search(data: Any) -> Any:
        # The generated tables' numbers are never whole, so andrey finds the categories.
        return andrey.boss(data, score_func="local_score_degen_gauss", lambda_value=2.0)

    return run_andrey(job, search)


def andrey_fci(job: Job) -> Cell:
    import andrey
    from andrey.core.structure import ARROW, CIRCLE, TAIL

    data = table(job)
    # The first call imports what the search needs.
    andrey.fci(data[:, :5])
    seconds, found = timed(job, lambda: andrey.fci(data, alpha=0.01))
    marks = found.structure.to_numpy()
    kinds = [
        (TAIL, ARROW),
        (TAIL, TAIL),
        (ARROW, ARROW),
        (CIRCLE, ARROW),
        (CIRCLE, CIRCLE),
        (TAIL, CIRCLE),
    ]
    joined = [(marks == near) & (marks.T == far) for near, far in kinds]
    return Cell(seconds, [np.argwhere(edges).ravel().tolist() for edges in joined])


def flop(job: Job, restarts: int) -> Cell:
    import flopsearch

    data = table(job)
    seconds, marks = timed(job, lambda: flopsearch.flop(data, 2.0, restarts=restarts))
    return Cell(seconds, ends(marks == 1, marks == 2))


def bnlearn(job: Job, search: str) -> Cell:
    """`search` is a call in R on `data`."""
    kinds = [str(is_discrete) for is_discrete in job["is_discrete"]]
    # R must be stopped before this process is.
    limit = job.get("limit", SECONDS_LIMIT - 5)
    command = ["Rscript", "-", job["path"], search, *kinds]
    try:
        text = subprocess.check_output(command, input=BNLEARN, text=True, timeout=limit)
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(f"over {limit} s") from error
    seconds, *arcs = (float(word) for word in text.split())
    return Cell(seconds, ends_of_arcs(arcs, len(kinds)))


def causal_learn_pc(job: Job) -> Cell:
    """Each test uses the rows that have all of its columns."""
    from causallearn.search.ConstraintBased.PC import pc

    data = table(job)
    seconds, found = timed(
        job, lambda: pc(data, 0.01, "mv_fisherz", show_progress=False)
    )
    marks = found.G.graph
    directed = (marks == -1) & (marks.T == 1)
    return Cell(seconds, ends(directed, (marks != 0) & (marks == marks.T)))


def pybnesian_hc(job: Job) -> Cell:
    import pandas as pd
    import pybnesian

    frame = pd.DataFrame(table(job)).rename(columns=str)
    for name in frame.columns[job["is_discrete"]]:
        frame[name] = frame[name].astype(str).astype(object).astype("category")
    kind = pybnesian.CLGNetworkType()
    seconds, found = timed(
        job, lambda: pybnesian.hc(frame, bn_type=kind, score="bic", operators=["arcs"])
    )
    graph = found.graph().to_pdag()
    arcs = graph.arcs() + graph.edges() + [edge[::-1] for edge in graph.edges()]
    return Cell(seconds, ends_of_arcs(arcs, frame.shape[1]))


PEERS: dict[str, Callable[[Job], Cell]] = {
    "andrey PC": andrey_pc,
    "andrey GES": andrey_ges,
    "andrey BOSS": andrey_boss,
    "andrey FCI": andrey_fci,
    "FLOP": lambda job: flop(job, restarts=0),
    "FLOP with restarts": lambda job: flop(job, restarts=20),
    "bnlearn tabu": lambda job: bnlearn(job, "tabu(data,score='bic')"),
    "bnlearn hc": lambda job: bnlearn(job, "hc(data,score='bic-cg')"),
    "bnlearn PC": lambda job: bnlearn(job, "pc.stable(data,alpha=0.01)"),
    "causal-learn PC": causal_learn_pc,
    "PyBNesian": pybnesian_hc,
}
