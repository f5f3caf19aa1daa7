"""The most probable explanation, case by case. The answer is its log-probability."""

import math
from time import perf_counter
from typing import Any

import numpy as np
from cell import Cell, Job, median


def compiled_knowledge(job: Job) -> Cell:
    """Times the max-product circuit and its traceback, with the conditions made beforehand."""
    import knowledge
    from ck.pgm_circuit.mpe_program import MPEProgram

    pgm, start = knowledge.network(job), perf_counter()
    program = MPEProgram(knowledge.circuit(pgm))
    setup = perf_counter() - start
    cases = [[pgm.rvs[v][state] for v, state in case] for case in job["cases"]]
    seconds, results = median(job, lambda: [program.mpe(*case) for case in cases])
    return Cell(seconds / len(cases), [[math.log(best.wmc)] for best in results], setup)


def toulbar2(job: Job) -> Cell:
    """Times the solver alone. It uses up its problem, which is built again for each case."""
    import pytoulbar2

    families = [[*parents, v] for v, parents in enumerate(job["parents"])]
    with np.errstate(divide="ignore"):
        costs = [(-np.log(table)).tolist() for table in job["tables"]]
    tables = [
        np.reshape(table, [job["states"][u] for u in family])
        for family, table in zip(families, job["tables"], strict=True)
    ]

    def problem(case: list[list[int]]) -> Any:
        network = pytoulbar2.CFN(resolution=7)
        for v, count in enumerate(job["states"]):
            network.AddVariable(f"v{v}", range(count))
        for family, cost in zip(families, costs, strict=True):
            network.AddFunction(family, cost)
        for v, state in case:
            network.Assign(v, state)
        return network

    seconds, answers = 0.0, []
    for case in job["cases"]:
        network, start = problem(case), perf_counter()
        states = network.Solve()[0]
        seconds += perf_counter() - start
        # Its costs are rounded, so its states are scored from the tables.
        terms = (
            t[tuple(states[u] for u in f)]
            for f, t in zip(families, tables, strict=True)
        )
        answers.append([sum(map(math.log, terms))])
    return Cell(seconds / len(answers), answers)


PEERS = {"CK": compiled_knowledge, "toulbar2": toulbar2}
