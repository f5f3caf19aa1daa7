"""A few iterations of EM, timed per row and iteration. The answers are the tables."""

import tempfile
from pathlib import Path
from time import perf_counter

import pyagrum as gum
from agrum import network
from cell import Cell, Job


def pyagrum(job: Job) -> Cell:
    net, variables = network(job), range(len(job["states"]))
    rows = [[f"v{v}" for v in variables]]
    rows += [
        [str(case.get(v, "?")) for v in variables] for case in map(dict, job["cases"])
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.csv")
        path.write_text("".join(",".join(row) + "\n" for row in rows))
        learner = gum.BNLearner(str(path), net, ["?"])
    learner.setNumberOfThreads(1)
    learner.useSmoothingPrior(1)
    # Without noise it starts where we do: from the counts of the cells that are present.
    learner.useEM(1e-12, 0)
    learner.EMsetMaxIter(job["iterations"])
    start = perf_counter()
    fitted = learner.learnParameters(net.dag())
    seconds = perf_counter() - start
    tables = []
    for v, parents in enumerate(job["parents"]):
        order = [f"v{member}" for member in [v, *reversed(parents)]]
        tables.append(fitted.cpt(f"v{v}").reorganize(order).toarray().ravel().tolist())
    return Cell(seconds / (len(job["cases"]) * job["iterations"]), tables)


PEERS = {"pyAgrum": pyagrum}
