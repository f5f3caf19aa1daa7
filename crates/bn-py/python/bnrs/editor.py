"""Changing a model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from . import _core
from ._arguments import Names, names, numbers
from ._frames import spell_state
from ._labelled import to_frame
from ._layout import Axis, arrange, capture
from .loading import AnyModel, wrap
from .model import Model


class Editor:
    """A model that is being changed, from `Model.edit`, or an empty one. Its calls chain.

    Every node has sound numbers after every edit, and an edit that fails changes nothing.
    What is not touched is kept. In a dynamic network `X@0` or `X@1` names one copy of a
    node, and `X` both.
    """

    def __init__(self, model: Model | None = None) -> None:
        self._native = _core.Editor(None if model is None else model._native)

    def build(self) -> AnyModel:
        """The model as it now stands. With a decision or a utility it is a diagram."""
        return wrap(self._native.build())

    def table(self, node: str) -> Any:
        """A node's numbers as they now stand, as `Model.table` gives them."""
        return to_frame(str(node), self._native.table(str(node)))

    def set_table(self, node: str, table: Iterable[Any]) -> Self:
        """Replaces all of a node's numbers, which are laid out like its `table`.

        They are given as to `Builder.node`: in order, or keyed by the parents' states.
        """
        node = str(node)
        kind, keys, columns, _ = self._native.table(node)
        axes = [Axis(name, states) for name, states in keys]
        if kind != "utility":
            axes.append(Axis(node, columns))
        captured = capture(table, [axis.name for axis in axes])
        values = numbers(arrange(f"the table of `{node}`", captured, axes))
        self._native.set_table(node, values)
        return self

    def set_row(
        self, node: str, given: Mapping[str, object], row: Iterable[float] | float
    ) -> Self:
        """Replaces every row in which the parents have the `given` states.

        A parent that is not named may have any state. `row` is in order, or keyed by the
        columns. A gate's row is named by one parent, or as `{"cause": "leak"}`.
        """
        _, keys, columns, _ = self._native.table(str(node))
        states = dict(keys)
        spelt = [
            (str(parent), spell_state(states.get(str(parent), ()), state))
            for parent, state in given.items()
        ]
        self._native.set_row(str(node), spelt, numbers(row, columns))
        return self

    def expand(self, node: str) -> Self:
        """Turns a gate or a function into the plain table that it stands for."""
        self._native.expand(str(node))
        return self

    def set_weight(self, utility: str, weight: float) -> Self:
        """Sets what a utility's values are multiplied by in the total."""
        self._native.set_weight(str(utility), weight)
        return self

    def add_node(self, name: str, states: Names) -> Self:
        """A chance variable with no parents, whose states are equally likely."""
        self._native.add_node(str(name), names(states))
        return self

    def add_gaussian(self, name: str, mean: float = 0.0, variance: float = 1.0) -> Self:
        """A Gaussian variable with no parents."""
        self._native.add_gaussian(str(name), mean, variance)
        return self

    def add_decision(self, name: str, options: Names) -> Self:
        """A decision that observes nothing."""
        self._native.add_decision(str(name), names(options))
        return self

    def add_utility(self, name: str) -> Self:
        """A utility of zero, with no parents."""
        self._native.add_utility(str(name))
        return self

    def add_edge(self, parent: str, child: str) -> Self:
        """An edge that as yet has no effect: the child's rows repeat for each state."""
        self._native.add_edge(str(parent), str(child))
        return self

    def remove_edge(
        self,
        parent: str,
        child: str,
        *,
        keep: object = None,
        weights: Iterable[float] | None = None,
    ) -> Self:
        """Removes an edge, and averages the child's rows by the parent's probabilities.

        Or it averages them by `weights`, or takes the rows for the state to `keep`.
        A Gaussian parent is held at its mean, or at the value to `keep`.
        """
        keeping = self._keeping(str(parent), keep, weights)
        self._native.remove_edge(str(parent), str(child), keeping)
        return self

    def remove_node(
        self, node: str, *, keep: object = None, weights: Iterable[float] | None = None
    ) -> Self:
        """Removes a node, and each of its edges as `remove_edge` does."""
        self._native.remove_node(str(node), self._keeping(str(node), keep, weights))
        return self

    def add_state(self, node: str, state: str, *, like: object = None) -> Self:
        """A last state, as yet with probability zero.

        The children's rows for it are copies of those for `like`, or for the state before.
        """
        self._native.add_state(str(node), str(state), self._optional(node, like))
        return self

    def remove_state(self, node: str, state: object, *, into: object = None) -> Self:
        """Its probability goes `into` another state, or to all the others in proportion."""
        spelt = self._state(node, state)
        self._native.remove_state(str(node), spelt, self._optional(node, into))
        return self

    def set_intervals(self, node: str, bounds: Sequence[float] | None) -> Self:
        """State `i` stands for the numbers from `bounds[i]` to just below `bounds[i + 1]`."""
        self._native.set_intervals(
            str(node), None if bounds is None else numbers(bounds)
        )
        return self

    def rename(self, node: str, name: str) -> Self:
        """Gives a node another name."""
        self._native.rename(str(node), str(name))
        return self

    def rename_state(self, node: str, state: object, name: str) -> Self:
        """Gives a state another name."""
        self._native.rename_state(str(node), self._state(node, state), str(name))
        return self

    def set_label(self, node: str, text: str) -> Self:
        """Gives a node a text to display in place of its name."""
        self._native.set_label(str(node), text)
        return self

    def set_position(self, node: str, x: float, y: float) -> Self:
        """Places a node's centre in a drawing, with y growing downwards."""
        self._native.set_position(str(node), x, y)
        return self

    def set_title(self, text: str) -> Self:
        """Gives the model a title."""
        self._native.set_title(text)
        return self

    def _state(self, node: str, state: object) -> str:
        return spell_state(self._native.states(str(node)), state)

    def _optional(self, node: str, state: object) -> str | None:
        return None if state is None else self._state(node, state)

    def _keeping(
        self, parent: str, keep: object, weights: Iterable[float] | None
    ) -> tuple[str | None, list[float] | None, list[float] | None]:
        states = self._native.states(parent)
        shares = None if weights is None else numbers(weights, states)
        if keep is None or states:
            return self._optional(parent, keep), shares, None
        return None, shares, numbers(keep)
