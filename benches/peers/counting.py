"""The size of an equivalence class. The answer is its bytes, the lowest first."""

from cell import Cell, Job, median


def clique_picking(job: Job) -> Cell:
    from cliquepicking import mec_size

    arcs = [(a, b) for a, b in job["directed"] + job["undirected"]]
    arcs += [(b, a) for a, b in job["undirected"]]
    seconds, count = median(job, lambda: mec_size(arcs))
    return Cell(
        seconds, [list(count.to_bytes((count.bit_length() + 7) // 8, "little"))]
    )


PEERS = {"cliquepicking": clique_picking}
