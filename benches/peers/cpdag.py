"""A DAG's equivalence class. The answer is the ends of the sorted directed edges."""

import numpy as np
from cell import Cell, Job, median


def andrey(job: Job) -> Cell:
    from andrey.core.orient import ARROW, TAIL, dag2cpdag

    marks = np.zeros((job["nodes"], job["nodes"]), np.int8)
    for a, b in job["directed"]:
        marks[a, b], marks[b, a] = TAIL, ARROW
    seconds, result = median(job, lambda: dag2cpdag(marks))
    arcs = np.argwhere((result == TAIL) & (result.T == ARROW))
    return Cell(seconds, [arcs.ravel().tolist()])


PEERS = {"andrey": andrey}
