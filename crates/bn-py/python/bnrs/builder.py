"""Building a network in code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Self

from . import _core
from ._arguments import Names, names
from .errors import UnknownNameError
from .network import Network


def _flat(numbers: Any) -> Iterator[float]:
    if isinstance(numbers, Iterable) and not isinstance(numbers, str):
        for each in numbers:
            yield from _flat(each)
    else:
        yield float(numbers)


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
        self._nodes[name] = {"name": name, "cpd": cpd, **node}
        return self

    def node(
        self, name: str, states: Names, table: Iterable[Any], parents: Names = ()
    ) -> Self:
        """A variable with a table: nested or flat, a list or an array."""
        return self._add(name, states, parents, table=list(_flat(table)))

    def noisy_or(
        self, name: str, states: Names, links: Mapping[str, float], leak: float = 0.0
    ) -> Self:
        """Each parent's second state causes this variable's, with its probability in `links`."""
        return self._add(
            name, states, links, noisy_or=(float(leak), list(_flat(links.values())))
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
            noisy_max=(absent, list(_flat([causes.values(), leak]))),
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
        own = {
            "intercept": intercept,
            "covariance": variance,
            "weights": (weights or {}).values(),
        }
        return self.regressions(name, [own], weights or ())

    def regressions(
        self, name: str, rows: Sequence[Mapping[str, Any]], parents: Names = ()
    ) -> Self:
        """A Gaussian scalar or vector, with a row for each combination of discrete parents.

        A row has `intercept`, `covariance` and, if there are continuous parents, `weights`.
        """
        keys = ("intercept", "weights", "covariance")
        flat = [{key: list(_flat(row.get(key, ()))) for key in keys} for row in rows]
        dimension = max([1, *(len(row["intercept"]) for row in flat)])
        return self._add(name, (), parents, dimension, gaussian=flat)

    def tie(self, name: str, original: str, parents: Names = ()) -> Self:
        """A variable that shares the states and the parameters of an earlier one."""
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
