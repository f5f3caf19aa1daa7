"""pyAgrum, set up to be at its fastest."""

from typing import Any

import pyagrum as gum
from cell import Job

gum.setNumberOfThreads(1)


def network(job: Job) -> Any:
    """Fills the tables through the API, because the BIF reader keeps single precision."""
    net = gum.BayesNet()
    for v, states in enumerate(job["states"]):
        net.add(gum.RangeVariable(f"v{v}", "", 0, states - 1), v)
    for v, parents in enumerate(job["parents"]):
        # A table's first variable varies fastest.
        for parent in reversed(parents):
            net.addArc(parent, v)
        net.cpt(v).fillWith(job["tables"][v])
    return net


def engine(net: Any, prune: bool = False) -> Any:
    """Pruning by d-separation usually costs more than it saves."""
    inference = gum.LazyPropagation(net)
    inference.setNumberOfThreads(1)
    if not prune:
        inference.setRelevantTensorsFinderType(0)
    return inference


def load(path: str) -> Any:
    return gum.loadBN(path)
