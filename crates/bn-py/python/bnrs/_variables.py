"""A model's variables, and findings about them in the form that `_core` takes."""

from . import _core, _frames
from ._arguments import Evidence, Findings, Likelihoods, Not, Seen, numbers


def _given(findings: Evidence) -> list[tuple[str, object]]:
    return [
        (str(name), state)
        for name, state in (() if findings is None else findings.items())
        if type(state) is str or str(state) not in ("None", "nan", "<NA>")
    ]


class Variables:
    """What each part of `Model` builds on."""

    def __init__(self, native: _core.Network) -> None:
        self._native = native

    @property
    def variables(self) -> list[str]:
        """The variables' names."""
        return self._native.names()

    def states(self, variable: str) -> list[str]:
        """The names of a variable's states. A Gaussian one has none."""
        return self._native.states(str(variable))

    def _findings(
        self, evidence: Evidence, likelihood: Likelihoods, do: Evidence
    ) -> Findings:
        weighted = () if likelihood is None else likelihood.items()
        weights = [(str(v), numbers(own, self.states(v))) for v, own in weighted]
        seen = [
            (name, state if type(state) is str else self._seen(name, state))
            for name, state in _given(evidence)
        ]
        return (
            seen,
            weights,
            [(name, self._spell(name, own)) for name, own in _given(do)],
        )

    def _seen(self, variable: str, value: object) -> Seen:
        if isinstance(value, Not):
            return [self._spell(variable, state) for state in value.states], True
        if isinstance(value, set | frozenset | list | tuple) and self.states(variable):
            return [self._spell(variable, state) for state in value], False
        return self._spell(variable, value)

    def _spell(self, variable: str, value: object) -> str:
        if isinstance(value, str):
            return value
        if not (states := self.states(variable)):
            return ",".join(map(str, numbers(value)))
        return _frames.spell_state(states, value)
