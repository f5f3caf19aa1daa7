"""Our own Python module, and pyAgrum asked the same."""

from functools import partial
from typing import Any

import agrum
import bnrs
import numpy as np
import pandas as pd
from cell import Cell, Job, median
from marginals import hidden

bnrs.set_threads(1)


def query(job: Job) -> Cell:
    net = bnrs.load(job["path"])
    named = [(name, net.states(name)) for name in net.variables]
    cases = [{named[v][0]: named[v][1][s] for v, s in case} for case in job["cases"]]
    seconds, found = median(job, lambda: [net.query(evidence=case) for case in cases])
    answers = [
        [
            *(p for own in each.marginals.values() for p in own.values()),
        ]
        for each in found[: job["compared"]]
    ]
    return Cell(seconds / len(cases), answers)


def predict(job: Job) -> Cell:
    net = bnrs.load(job["path"])
    codes: Any = np.full((len(net), len(job["cases"])), -1, np.int8)
    for row, case in enumerate(job["cases"]):
        for v, state in case:
            codes[v, row] = state
    frame = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(
                np.resize(own, job["rows"]), pd.Index(net.states(name))
            )
            for name, own in zip(net.variables, codes, strict=True)
            if name != job["target"]
        }
    )
    seconds, found = median(job, lambda: net.predict(frame, targets=job["target"]))
    return Cell(seconds, found[: job["compared"]].to_numpy().tolist())


def pyagrum(prune: bool, job: Job) -> Cell:
    inference = agrum.engine(agrum.network(job), prune)

    def ask(case: list[list[int]]) -> list[Any]:
        inference.setEvidence({v: state for v, state in case})
        inference.makeInference()
        return [inference.posterior(v) for v in hidden(job, case)]

    cases = job["cases"][:128]
    seconds, found = median(job, lambda: [ask(case) for case in cases])
    answers = [[p for own in each for p in own.tolist()] for each in found]
    return Cell(seconds / len(cases), answers[: job["compared"]])


PEERS = {
    "pyAgrum": partial(pyagrum, False),
    "pyAgrum, pruning": partial(pyagrum, True),
    "query": query,
    "predict": predict,
}
