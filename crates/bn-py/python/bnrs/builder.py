"""Building a network in code."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from . import _core
from ._arguments import Names, names, numbers
from .errors import UnknownNameError
from .network import Network


class Builder:
    """Collects nodes in any order, and checks them in `build`.

    Rows follow the parents' states, with the last parent changing fastest.
    A name that is given again replaces its node, so a notebook's cell can be rerun.
    """

    def __init__(self, title: str = "") -> None:
        self._title = title
        self._nodes: dict[str, dict[str, Any]] = {}

    def _add(
        self,
        name: str,
        states: Names,
        parents: Names,
        dimension: int = 0,
        **cpd: object,
    ) -> Self:
        node = {
            "states": names(states),
            "parents": names(parents),
            "dimension": dimension,
        }
        self._nodes[str(name)] = {"name": str(name), "cpd": cpd, **node}
        return self

    def node(
        self, name: str, states: Names, table: Iterable[Any], parents: Names = ()
    ) -> Self:
        """A variable with a table: nested or flat, a list or an array. A row may be keyed by state."""
        return self._add(name, states, parents, table=numbers(table, names(states)))

    def noisy_or(
        self, name: str, states: Names, links: Mapping[str, float], leak: float = 0.0
    ) -> Self:
        """Each parent's second state causes this variable's, with its probability in `links`."""
        return self._add(
            name,
            states,
            links.keys(),
            noisy_or=(float(leak), numbers([p for _, p in links.items()])),
        )

    def noisy_max(
        self,
        name: str,
        states: Names,
        causes: Mapping[str, Iterable[Iterable[float]]],
        leak: Iterable[float],
        absent: Literal["first", "last"] = "first",
    ) -> Self:
        """The strongest of independent effects: a distribution for each state of each parent.

        `absent` is the end of the states that means no effect.
        """
        return self._add(
            name,
            states,
            causes,
            noisy_max=(absent, numbers([causes.values(), leak], names(states))),
        )

    def deterministic(
        self, name: str, states: Names, outcomes: Names, parents: Names
    ) -> Self:
        """A function, with a state for each combination of the parents' states."""
        return self._add(name, states, parents, deterministic=names(outcomes))

    def gaussian(
        self,
        name: str,
        intercept: float,
        variance: float,
        weights: Mapping[str, float] | None = None,
    ) -> Self:
        """A number that is linear in the parents that `weights` names, with normal noise."""
        weights = {} if weights is None else dict(weights)
        own = {
            "intercept": intercept,
            "covariance": variance,
            "weights": weights.values(),
        }
        return self.regressions(name, [own], weights)

    def regressions(
        self, name: str, rows: Sequence[Mapping[str, Any]], parents: Names = ()
    ) -> Self:
        """A Gaussian scalar or vector, with a row for each combination of discrete parents.

        A row has `intercept`, `covariance` and, if there are continuous parents, `weights`.
        """
        keys = ("intercept", "weights", "covariance")
        flat = [{key: numbers(row.get(key, ())) for key in keys} for row in rows]
        dimension = max([1, *(len(row["intercept"]) for row in flat)])
        return self._add(name, (), parents, dimension, gaussian=flat)

    def tie(self, name: str, original: str, parents: Names = ()) -> Self:
        """A variable that shares the states and the parameters of an earlier one."""
        original = str(original)
        if original not in self._nodes:
            raise UnknownNameError(
                f"unknown variable `{original}`; add it before `{name}`"
            )
        like = self._nodes[original]
        return self._add(
            name, like["states"], parents, like["dimension"], tied=original
        )

    def build(self) -> Network:
        """The network, or a `NetworkError` that names the fault."""
        return Network(_core.build(self._title, list(self._nodes.values())))
