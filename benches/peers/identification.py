"""Whether each of some effects in a diagram is identifiable."""

from cell import Cell, Job, median


def y0(job: Job) -> Cell:
    """The time is for one pair."""
    from y0.algorithm.identify import identify_outcomes
    from y0.dsl import Variable
    from y0.graph import NxMixedGraph

    def node(index: int) -> Variable:
        return Variable(f"v{index}")

    def edges(symbol: str) -> list[tuple[Variable, Variable]]:
        return [(node(a), node(b)) for own, (a, b) in job["edges"] if own == symbol]

    graph = NxMixedGraph.from_edges(directed=edges("->"), undirected=edges("<->"))

    def run() -> list[float]:
        found = [identify_outcomes(graph, node(x), node(y)) for x, y in job["pairs"]]
        return [float(formula is not None) for formula in found]

    seconds, verdicts = median(job, run)
    return Cell(seconds / len(verdicts), [verdicts])


PEERS = {"y0": y0}
