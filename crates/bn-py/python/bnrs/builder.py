"""Building a network in code."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from . import _core
from ._arguments import Names, names, numbers
from ._layout import Axis, arrange, capture
from .diagram import InfluenceDiagram
from .dynamic import DynamicNetwork
from .errors import NetworkError, UnknownNameError
from .network import MarkovNetwork, Network


class Builder:
    """Collects nodes in any order, and checks them in `build`.

    Rows without labels follow the parents' states, with the last parent changing fastest.
    A name that is given again replaces its node, so a notebook's cell can be rerun.
    """

    def __init__(self, title: str = "") -> None:
        self._title = title
        self._nodes: dict[str, dict[str, Any]] = {}
        self._utilities: dict[str, dict[str, Any]] = {}

    def _add(
        self,
        name: str,
        states: Names,
        parents: Names,
        dimension: int | None = None,
        **cpd: object,
    ) -> Self:
        node = {
            "states": names(states),
            "parents": names(parents),
            "dimension": dimension,
        }
        self._utilities.pop(str(name), None)
        self._nodes[str(name)] = {"name": str(name), "cpd": cpd, **node}
        return self

    def node(
        self, name: str, states: Names, table: Iterable[Any], parents: Names = ()
    ) -> Self:
        """A variable with a table of probabilities.

        A list or an array is flat, or has a row for each combination of the parents' states, or has
        an axis for each parent and then one for the variable. A mapping, series or frame, such as
        `pandas.crosstab` makes, is read by its labels.
        """
        parents = names(parents)
        captured = capture(table, [*parents, str(name)])
        return self._add(name, states, parents, table=captured)

    def noisy_or(
        self,
        name: str,
        states: Names,
        links: Mapping[str, float],
        leak: float = 0.0,
        present: Mapping[str, str] | None = None,
    ) -> Self:
        """Each parent that is present makes this variable so, with its probability in `links`.

        Which state means present is told from names such as `yes`, `true` and `absent`, in either
        order. For other names it is the second, unless `present` gives it for the variable or parent.
        """
        links = dict(links)
        present = {str(variable): str(on) for variable, on in (present or {}).items()}
        gate = (float(leak), numbers(links.values()), present)
        return self._add(name, states, links.keys(), noisy_or=gate)

    def noisy_max(
        self,
        name: str,
        states: Names,
        causes: Mapping[str, Iterable[Any]],
        leak: Iterable[float],
        absent: Literal["first", "last"] | None = None,
    ) -> Self:
        """The strongest of independent effects. Each parent has a table, given as to `node`.

        `absent` is the end of the states that means no effect. By default it is told from names
        such as `none` and `no`, and is otherwise the first.
        """
        tables = [
            capture(table, [str(parent), str(name)]) for parent, table in causes.items()
        ]
        gate = (absent, tables, capture(leak, [str(name)]))
        return self._add(name, states, causes.keys(), noisy_max=gate)

    def deterministic(
        self, name: str, states: Names, outcomes: Iterable[Any], parents: Names
    ) -> Self:
        """A function, with a state for each combination of the parents', in order or by label."""
        parents = names(parents)
        captured = capture(outcomes, parents)
        return self._add(name, states, parents, deterministic=captured)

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

    def decision(self, name: str, options: Names, observed: Names = ()) -> Self:
        """A variable whose state is chosen, knowing the states of `observed`."""
        return self._add(name, options, observed, decision=None)

    def utility(
        self,
        name: str,
        values: Iterable[Any],
        parents: Names = (),
        weight: float = 1.0,
    ) -> Self:
        """A term of the total utility, which counts `weight` times.

        It has a value for each combination of the parents' states, in order or by label.
        """
        parents = names(parents)
        self._nodes.pop(str(name), None)
        self._utilities[str(name)] = {
            "name": str(name),
            "parents": parents,
            "values": capture(values, parents),
            "weight": float(weight),
        }
        return self

    def build(self) -> Network:
        """The network, or a `NetworkError` that names the fault."""
        native = self._build()
        if native.kind() == "decision":
            raise NetworkError(
                "with a decision or a utility this is an influence diagram; call `build_diagram`"
            )
        return Network(native)

    def build_diagram(self) -> InfluenceDiagram:
        """The influence diagram, which needs a decision or a utility."""
        native = self._build()
        if native.kind() != "decision":
            raise NetworkError(
                "with no decision and no utility this is a Bayesian network; call `build`"
            )
        return InfluenceDiagram(native)

    def build_dynamic(
        self, slices: int | None = None, *, prior_slice: bool = False
    ) -> DynamicNetwork:
        """The dynamic network whose first two slices these nodes are.

        `X@0` is `X` in the first slice, and `X@1` in every later one. What has only `X@0`
        is the same in every slice, and a name without `@` has one copy for all time.
        `slices` is the default size of a window. With `prior_slice`, or if something has
        only `X@1`, slice 0 is what came before a sequence's first step.
        """
        return DynamicNetwork(self._build().repeat(slices, prior_slice))

    def _build(self) -> _core.Network:
        nodes = [{**node, "cpd": self._arranged(node)} for node in self._nodes.values()]
        utilities = [
            {**utility, "values": self._values(utility)}
            for utility in self._utilities.values()
        ]
        return _core.build(self._title, nodes, utilities)

    def _values(self, utility: Mapping[str, Any]) -> list[float]:
        parents = [self._axis(parent) for parent in utility["parents"]]
        if not all(axis.states for axis in parents):
            # `_core` names the parent that is unknown or continuous.
            return []
        label = f"the utility `{utility['name']}`"
        return numbers(arrange(label, utility["values"], parents))

    def _arranged(self, node: Mapping[str, Any]) -> object:
        """The node's values in order, which is known only once its parents' states are."""
        name = node["name"]
        ((kind, given),) = node["cpd"].items()
        if kind not in ("table", "noisy_max", "deterministic"):
            return node["cpd"]
        label = f"the table of `{name}`"
        own = self._axis(name)
        parents = [self._axis(parent) for parent in node["parents"]]
        if not all(axis.states for axis in [own, *parents]):
            # `_core` names the parent that is unknown or continuous.
            return {"table": []}
        if kind == "table":
            return {kind: numbers(arrange(label, given, [*parents, own]))}
        if kind == "deterministic":
            return {kind: names(arrange(label, given, parents))}
        absent, tables, leak = given
        effects = []
        for parent, table in zip(parents, tables, strict=True):
            effects += arrange(label, table, [parent, own])
        effects += arrange(label, leak, [own])
        return {kind: (absent, numbers(effects))}

    def _axis(self, name: str) -> Axis:
        return Axis(name, self._nodes[name]["states"] if name in self._nodes else [])


class MarkovBuilder:
    """Collects variables and factors in any order, and checks them in `build`.

    A variable that is given again is replaced. Factors multiply, even over the same variables.
    """

    def __init__(self, title: str = "") -> None:
        self._title = title
        self._states: dict[str, list[str]] = {}
        self._factors: list[tuple[list[str], Any]] = []

    def variable(self, name: str, states: Names) -> Self:
        """A discrete variable. One that is in no factor is uniform."""
        self._states[str(name)] = names(states)
        return self

    def factor(self, variables: Names, weights: Iterable[Any]) -> Self:
        """A weight of 0 or more for each combination of the variables' states.

        A list or an array is flat, with the last variable changing fastest, or has an axis for
        each variable. A mapping, series or frame is read by its labels, as in `Builder.node`.
        """
        scope = names(variables)
        self._factors.append((scope, capture(weights, scope)))
        return self

    def build(self) -> MarkovNetwork:
        """The network, or a `NetworkError` that names the fault."""
        factors = []
        for index, (scope, given) in enumerate(self._factors):
            axes = [Axis(name, self._states.get(name, [])) for name in scope]
            weights = []
            # Otherwise `_core` names the variable that is unknown or listed twice.
            if all(axis.states for axis in axes) and len(set(scope)) == len(scope):
                label = f"factor {index} ({', '.join(scope)})"
                weights = numbers(arrange(label, given, axes))
            factors.append((scope, weights))
        variables = list(self._states.items())
        return MarkovNetwork(_core.build_markov(self._title, variables, factors))
