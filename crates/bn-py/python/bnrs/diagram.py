"""Influence diagrams."""

from .model import Directed
from .results import Utility


class InfluenceDiagram(Directed):
    """A Bayesian network with decisions and utilities, from `load` or `Builder.build_diagram`.

    Its `variables` are the chance variables and the decisions. A decision's `parents` are
    what it observes.
    """

    @property
    def decisions(self) -> list[str]:
        """The variables whose states are chosen."""
        return self._native.decisions()

    @property
    def utilities(self) -> list[Utility]:
        """The terms of the total utility."""
        return [Utility(*utility) for utility in self._native.utilities()]
