"""Our own Python module."""

from typing import Any

import bnrs
import numpy as np
import pandas as pd
from cell import Cell, Job, median

bnrs.set_threads(1)


def query(job: Job) -> Cell:
    net = bnrs.load(job["path"])
    named = [(name, net.states(name)) for name in net.variables]
    cases = [{named[v][0]: named[v][1][s] for v, s in case} for case in job["cases"]]
    seconds, found = median(job, lambda: [net.query(evidence=case) for case in cases])
    answers = [
        [
            each.log_likelihood,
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


PEERS = {"query": query, "predict": predict}
