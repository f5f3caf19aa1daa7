"""A job's network in compiled-knowledge."""

import sys
from typing import Any

import numpy as np
from cell import Job
from ck.pgm import PGM
from ck.pgm_compiler import NamedPGMCompiler


def network(job: Job) -> Any:
    pgm = PGM()
    variables = [pgm.new_rv(f"v{v}", n) for v, n in enumerate(job["states"])]
    for v, parents in enumerate(job["parents"]):
        family = [variables[u] for u in [*parents, v]]
        # The child must come first, and the last variable varies fastest.
        table = np.reshape(job["tables"][v], [len(u) for u in family])
        values = np.moveaxis(table, -1, 0).ravel().tolist()
        pgm.new_factor(family[-1], *family[:-1]).set_dense().set_iter(values)
    return pgm


def circuit(pgm: Any) -> Any:
    sys.setrecursionlimit(100_000)
    model = NamedPGMCompiler.FE_MIN_WEIGHTED_FILL(pgm)
    # Factor elimination compiles some networks to a constant zero.
    return (
        NamedPGMCompiler.VE_MIN_WEIGHTED_FILL(pgm)
        if model.circuit_top.is_zero
        else model
    )
