"""The effect of the first column on the second, identified and with its interval."""

from cell import Cell, Job, median


def dowhy(job: Job) -> Cell:
    """By linear regression, its quickest estimator."""
    import networkx
    import pandas
    from dowhy import CausalModel

    table = pandas.DataFrame({f"v{v}": own for v, own in enumerate(job["columns"])})
    graph = networkx.DiGraph([(f"v{a}", f"v{b}") for a, b in job["edges"]])

    def run() -> float:
        model = CausalModel(table, treatment="v0", outcome="v1", graph=graph)
        estimate = model.estimate_effect(
            model.identify_effect(),
            method_name="backdoor.linear_regression",
            confidence_intervals=True,
        )
        estimate.get_confidence_intervals()
        return float(estimate.value)

    seconds, value = median(job, run)
    return Cell(seconds, [[value]])


PEERS = {"DoWhy": dowhy}
