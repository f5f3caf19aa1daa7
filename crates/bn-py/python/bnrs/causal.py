"""Questions about the DAGs that a graph stands for.

Each takes a `Graph`, a `Network` or a networkx graph.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from . import _core
from ._arguments import FilePath, Names, Reading, names, optional_names, pairs
from .errors import ConflictError, warn
from .graph import Edges, Graph
from .network import Network
from .results import Adjustment, Comparison, Identification, Separation


@dataclass
class Knowledge:
    """What is known of the arrows. None runs from a later tier to an earlier one.

    Wherever this is taken, so is the path of a Tetrad knowledge file. A refusal numbers
    the statements as lines: the tiers, then the forbidden edges, then the required.
    """

    tiers: Iterable[Names] = ()
    forbidden: Edges = ()
    required: Edges = ()

    def __post_init__(self) -> None:
        self.tiers = [names(tier) for tier in self.tiers]
        self.forbidden, self.required = pairs(self.forbidden), pairs(self.required)


Known: TypeAlias = Knowledge | FilePath | None


def native_knowledge(known: Known) -> _core.Knowledge | None:
    if isinstance(known, Knowledge):
        tiers = [names(tier) for tier in known.tiers]
        return _core.Knowledge(tiers, pairs(known.forbidden), pairs(known.required))
    return None if known is None else _core.Knowledge.read(Reading(os.fspath(known)))


def native_graph(graph: Any) -> _core.Graph:
    if isinstance(graph, Network):
        return graph._native.graph()
    if isinstance(graph, Graph):
        return graph._native
    if hasattr(graph, "is_directed"):
        return Graph.from_networkx(graph)._native
    raise TypeError(
        f"expected a Graph, a Network or a networkx graph, found {type(graph).__name__}"
    )


class Completion(Graph):
    """A completed graph. `conflicts` lists what a best effort had to work around."""

    conflicts: list[str]

    @cached_property
    def steps(self) -> list[dict[str, Any]]:
        """Each oriented `edge`, with its `rule` and the edges that it follows from."""
        steps: list[dict[str, Any]] = self._native.explain()["steps"]
        return steps

    def __getstate__(self) -> dict[str, Any]:
        return {"steps": self.steps, **super().__getstate__()}


def complete(
    graph: Any, knowledge: Known = None, *, best_effort: bool = False
) -> Completion:
    """Orients every compelled edge, by Meek's rules.

    If no DAG fits, `best_effort` orients what is safe instead of raising `ConflictError`.
    """
    native = native_graph(graph)
    try:
        return Completion._of(
            native.complete(native_knowledge(knowledge)), conflicts=[]
        )
    except ConflictError:
        if not best_effort or knowledge is not None:
            raise
    done, conflicts = native.complete_best_effort()
    warn("no DAG fits; see the result's `conflicts`")
    return Completion._of(done, conflicts=conflicts)


def cpdag(graph: Any) -> Graph:
    """A DAG's equivalence class."""
    return Graph._of(native_graph(graph).cpdag())


def extend(graph: Any, knowledge: Known = None) -> Graph:
    """One of the DAGs, always the same."""
    return Graph._of(native_graph(graph).extend(native_knowledge(knowledge)))


def extend_all(
    graph: Any, knowledge: Known = None, *, limit: int = 100_000
) -> list[Graph]:
    """Every DAG, if there are at most `limit`."""
    return list(
        map(
            Graph._of,
            native_graph(graph).dags(native_knowledge(knowledge), limit, None),
        )
    )


def extend_random(
    graph: Any, count: int, knowledge: Known = None, *, seed: int = 0
) -> list[Graph]:
    """DAGs drawn independently and uniformly."""
    return list(
        map(
            Graph._of,
            native_graph(graph).dags(native_knowledge(knowledge), count, seed),
        )
    )


def count(graph: Any, knowledge: Known = None) -> int:
    """How many DAGs there are."""
    return int.from_bytes(
        native_graph(graph).count(native_knowledge(knowledge)), "little"
    )


class Pag(Graph):
    """A PAG. Each of its `steps` has an `edge`, its `link`, the `rule` and the `reason`."""

    steps: list[dict[str, Any]]


def pag(graph: Any, *, latent: Names = ()) -> Pag:
    """The PAG over the observed nodes, by Zhang's rules. `latent` adds to the graph's."""
    native, steps = native_graph(graph).with_role("latent", names(latent)).pag()
    return Pag._of(native, steps=steps)


def dsep(graph: Any, x: Names, y: Names, given: Names = ()) -> Separation:
    """Whether `x` and `y` are d-separated, with an open path if they are not.

    Each is a node, or a list or set of them. The graph's selected nodes count as given.
    """
    xs, ys = _side(x), _side(y)
    report, links = native_graph(graph).dsep(xs, ys, names(given))
    return Separation(**report, links=links)


def _side(nodes: object) -> list[str]:
    """In networkx a number or a tuple is one node."""
    is_one = isinstance(nodes, str | tuple) or not isinstance(nodes, Iterable)
    side = [str(nodes)] if is_one else names(nodes)  # type: ignore[arg-type]
    if not side:
        raise ValueError("each side needs a node")
    return side


def blanket(graph: Any, node: str, *, latent: Names = ()) -> list[str]:
    """A node's Markov blanket among the observed nodes. `latent` adds to the graph's."""
    return native_graph(graph).with_role("latent", names(latent)).blanket(str(node))


def adjust(
    graph: Any,
    treatment: Names = (),
    outcome: Names = (),
    knowledge: Known = None,
    *,
    check: Names | None = None,
    latent: Names = (),
    minimal: int | None = None,
) -> Adjustment:
    """The best set of observed nodes that is valid in every DAG, and a verdict on `check`.

    The treatments and outcomes default to the graph's own. `latent` names unmeasured
    nodes, besides those that the graph marks. `minimal` lists up to so many minimal sets.
    """
    native = native_graph(graph).with_role("latent", names(latent))
    known, own = native_knowledge(knowledge), optional_names(check)
    ends = [names(treatment), names(outcome)]
    return Adjustment(**_core.adjust(native, ends, known, own, minimal))


def identify(
    graph: Any,
    treatment: Names = (),
    outcome: Names = (),
    knowledge: Known = None,
    *,
    latent: Names = (),
) -> Identification:
    """Whether and how the graph alone identifies an effect. It takes what `adjust` does."""
    native = native_graph(graph).with_role("latent", names(latent))
    ends = [names(treatment), names(outcome)]
    return Identification(**_core.identify(native, ends, native_knowledge(knowledge)))


def compare(estimate: Any, reference: Any) -> Comparison:
    """The distance between two graphs' equivalence classes, and between them as drawn."""
    report = native_graph(estimate).compare(native_graph(reference))
    as_drawn = Comparison(**report.pop("as_drawn"))
    return Comparison(**report, as_drawn=as_drawn)
