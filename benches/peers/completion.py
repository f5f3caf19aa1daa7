"""Meek's rules to the fixed point. The answer is the ends of the sorted directed edges."""

import numpy as np
from cell import Cell, Job, median


def pyagrum(job: Job) -> Cell:
    import pyagrum as gum

    graph = gum.MixedGraph()
    graph.addNodes(job["nodes"])
    for a, b in job["directed"]:
        graph.addArc(a, b)
    for a, b in job["undirected"]:
        graph.addEdge(a, b)
    seconds, result = median(job, lambda: gum.MeekRules().propagate(graph))
    return Cell(seconds, [[end for arc in sorted(result.arcs()) for end in arc]])


def andrey(job: Job) -> Cell:
    from andrey.core.orient import ARROW, TAIL, meek

    marks = np.zeros((job["nodes"], job["nodes"]), np.int8)
    for a, b in job["directed"]:
        marks[a, b], marks[b, a] = TAIL, ARROW
    for a, b in job["undirected"]:
        marks[a, b] = marks[b, a] = TAIL
    seconds, result = median(job, lambda: meek(marks, rule4=True))
    arcs = np.argwhere((result == TAIL) & (result.T == ARROW))
    return Cell(seconds, [arcs.ravel().tolist()])


PEERS = {"pyAgrum": pyagrum, "andrey": andrey}
