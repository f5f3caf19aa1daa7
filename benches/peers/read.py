"""Reading a network file."""

import agrum
from cell import Cell, Job, median


def pyagrum(job: Job) -> Cell:
    seconds, net = median(job, lambda: agrum.load(job["path"]))
    tables = []
    for name, parents in zip(job["names"], job["parents"], strict=True):
        fastest_first = parents if job["reversed"] else reversed(parents)
        order = [name, *(job["names"][parent] for parent in fastest_first)]
        tables.append(net.cpt(name).reorganize(order).toarray().ravel().tolist())
    return Cell(seconds, tables)


PEERS = {"pyAgrum": pyagrum}
