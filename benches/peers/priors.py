"""From a BIF file to every marginal, with no findings."""

from typing import Any

import agrum
from cell import Cell, Job, median


def pyagrum(job: Job) -> Cell:
    def run() -> tuple[Any, list[Any]]:
        net = agrum.load(job["path"])
        inference = agrum.engine(net)
        inference.makeInference()
        # The marginals refer to the network's variables, so it must outlive them.
        return net, [inference.posterior(name) for name in job["names"]]

    seconds, (_net, marginals) = median(job, run)
    return Cell(seconds, [marginal.tolist() for marginal in marginals])


PEERS = {"pyAgrum": pyagrum}
