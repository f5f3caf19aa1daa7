"""The log-likelihood and every unobserved variable's marginal, case by case."""

import math
from functools import partial
from time import perf_counter

import numpy as np
from cell import Cell, Job, median


def hidden(job: Job, case: list[list[int]]) -> list[int]:
    return sorted(set(range(len(job["states"]))) - {v for v, _ in case})


def pyagrum(job: Job) -> Cell:
    import agrum

    net = agrum.network(job)
    inference = agrum.engine(net)
    times: list[float] = []
    answers: list[list[float]] = []
    for case in job["cases"]:
        findings, targets = dict(case), hidden(job, case)
        start = perf_counter()
        inference.setEvidence(findings)
        inference.makeInference()
        posteriors = [inference.posterior(v) for v in targets]
        likelihood = inference.evidenceProbability()
        times.append(perf_counter() - start)
        if len(answers) < job["compared"]:
            values = [p for posterior in posteriors for p in posterior.tolist()]
            answers.append([math.log(likelihood), *values])
        if sum(times) >= job["budget"]:
            break
    return Cell(sum(times) / len(times), answers)


def compiled_knowledge(compiler: str, job: Job) -> Cell:
    """Times the bare circuit: its inputs are made beforehand, and its outputs not normalised."""
    import knowledge
    from ck.circuit_compiler import NamedCircuitCompiler
    from ck.pgm_circuit.support.compile_circuit import compile_results
    from ck.program.program_buffer import ProgramBuffer

    pgm, start = knowledge.network(job), perf_counter()
    model, variables = knowledge.circuit(pgm), pgm.rvs
    top = model.circuit_top
    slots = [[model.slot_map[state] for state in variable] for variable in variables]
    indicators = [top.circuit.vars[slot] for own in slots for slot in own]
    joints = top.circuit.partial_derivatives(top, indicators, self_multiply=True)
    program = ProgramBuffer(
        compile_results(model, [*joints, top], True, NamedCircuitCompiler[compiler])
    )
    setup = perf_counter() - start

    inputs, compute = program.vars, program.compute
    inputs[:] = 1
    if not math.isclose(total := compute()[-1], 1, rel_tol=1e-4):
        raise ValueError(f"the circuit's total is {total}")
    rows = []
    for case in job["cases"]:
        rows.append(np.ones_like(inputs))
        for v, state in case:
            rows[-1][slots[v]] = np.arange(len(slots[v])) == state

    answers = []
    ends = np.cumsum(job["states"])
    for case, row in zip(job["cases"][: job["compared"]], rows, strict=False):
        inputs[:] = row
        start = perf_counter()
        outputs = compute()
        each = perf_counter() - start
        marginals = np.split(outputs / outputs[-1], ends)
        values = [p for v in hidden(job, case) for p in marginals[v].tolist()]
        answers.append([math.log(outputs[-1]), *values])
    del rows[max(1, int(job["budget"] / 5 / each)) :]

    def run() -> None:
        for row in rows:
            inputs[:] = row
            compute()

    return Cell(median(job, run)[0] / len(rows), answers, setup)


PEERS = {
    "pyAgrum": pyagrum,
    "CK": partial(compiled_knowledge, "CYTHON_VM"),
    "CK native": partial(compiled_knowledge, "LLVM_STACK"),
}
