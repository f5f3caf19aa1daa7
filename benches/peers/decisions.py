"""The best strategy with full memory. The answer is its expected utility."""

from typing import Any

from cell import Cell, Job, median


def diagram(job: Job) -> Any:
    import pyagrum as gum

    model = gum.InfluenceDiagram()
    for v, states in enumerate(job["states"]):
        add = model.addDecisionNode if v in job["decisions"] else model.addChanceNode
        add(gum.RangeVariable(f"v{v}", "", 0, states - 1))
    for v, parents in enumerate(job["parents"]):
        # A table's first variable varies fastest.
        for parent in reversed(parents):
            model.addArc(parent, v)
        if v not in job["decisions"]:
            model.cpt(v).fillWith(job["tables"][v])
    for at, (parents, values) in enumerate(job["utilities"]):
        node = model.addUtilityNode(gum.LabelizedVariable(f"u{at}", "", 1))
        for parent in reversed(parents):
            model.addArc(parent, node)
        model.utility(node).fillWith(values)
    return model


def pyagrum(job: Job) -> Cell:
    import pyagrum as gum

    model = diagram(job)

    def solve() -> float:
        inference = gum.ShaferShenoyLIMIDInference(model)
        # Where memory is of no use, its arrows would only slow pyAgrum down.
        if job["uses_memory"]:
            inference.addNoForgettingAssumption([f"v{v}" for v in job["decisions"]])
        inference.makeInference()
        return float(inference.MEU()["mean"])

    seconds, answer = median(job, solve)
    return Cell(seconds, [[answer]])


def module(job: Job) -> Cell:
    import bnrs

    bnrs.set_threads(1)
    model: Any = bnrs.load(job["path"])
    seconds, answer = median(job, lambda: model.decide().expected_utility)
    return Cell(seconds, [[answer]])


PEERS = {"pyAgrum": pyagrum, "bnrs": module}
