"""One target's posterior given a few findings."""

from functools import partial
from typing import Any

import agrum
from cell import Cell, Job, median


def pyagrum(job: Job) -> Cell:
    """The faster of two settings, with one engine reused."""
    net = agrum.network(job)
    queries = list(zip(map(dict, job["cases"]), job["targets"], strict=True))

    def run(inference: Any) -> list[Any]:
        posteriors = []
        for findings, target in queries:
            inference.eraseAllTargets()
            inference.addTarget(target)
            inference.setEvidence(findings)
            inference.makeInference()
            posteriors.append(inference.posterior(target))
        return posteriors

    engines = [agrum.engine(net, prune) for prune in (False, True)]
    runs = [median(job, partial(run, inference)) for inference in engines]
    seconds, posteriors = min(runs, key=lambda timed: timed[0])
    return Cell(seconds / len(queries), [p.tolist() for p in posteriors])


PEERS = {"pyAgrum": pyagrum}
