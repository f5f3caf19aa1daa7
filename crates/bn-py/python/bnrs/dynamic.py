"""Dynamic networks."""

from .diagram import InfluenceDiagram
from .model import Directed
from .network import Network


class DynamicNetwork(Directed):
    """A network that repeats in slices of time, from `load` or `Builder.build_dynamic`.

    Its `variables` are named without a slice. `parents` and `parameters` take a copy:
    `X@0` for the first slice, and `X@1` for every later one.
    """

    @property
    def slices(self) -> int | None:
        """How many slices a window has by default, if the author said."""
        return self._native.slices()

    @property
    def first_step(self) -> int:
        """The slice of a sequence's first step: 0, or 1 if slice 0 came before, as in Hugin."""
        return self._native.first_step()

    @property
    def decisions(self) -> list[str]:
        """The variables whose states are chosen."""
        return self._native.decisions()

    def unroll(self, slices: int | None = None) -> Network | InfluenceDiagram:
        """A window of so many slices, in which `X@t` is `X` in slice t."""
        native = self._native.unroll(slices)
        if native.kind() == "decision":
            return InfluenceDiagram(native)
        return Network(native)
