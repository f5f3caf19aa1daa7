"""Bayesian and Markov networks."""

from ._arguments import Evidence, Likelihoods, Settings
from .graph import Graph
from .model import Directed, Model
from .results import Factor, Sensitivity


class Network(Directed):
    """A Bayesian network, from `load`, `Builder` or `fit`. `Model` has its questions."""

    @property
    def graph(self) -> Graph:
        """Its DAG, with guessed arrows undirected and hidden variables latent."""
        return Graph._of(self._native.graph())

    def sensitivity(
        self,
        target: str,
        state: object,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Sensitivity:
        """The derivative of P(target = state | findings) by every parameter."""
        findings = self._findings(evidence, likelihood, do)
        spelt = self._spell(target, state)
        return Sensitivity(
            **self._native.sensitivity(
                findings, Settings(memory, patience=patience), str(target), spelt
            )
        )


class MarkovNetwork(Model):
    """A product of factors, from `load` or `MarkovBuilder`. `Model` has its questions."""

    @property
    def factors(self) -> list[Factor]:
        """The factors, in the order in which they were given."""
        return [Factor(scope, weights) for scope, weights in self._native.factors()]

    @property
    def edges(self) -> list[tuple[str, str]]:
        """Each pair of variables that share a factor, once."""
        return self._native.edges()
