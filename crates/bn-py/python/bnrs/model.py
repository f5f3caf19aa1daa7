"""The questions that every kind of network answers."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._arguments import (
    Evidence,
    FilePath,
    Likelihoods,
    Names,
    Reading,
    Settings,
    names,
    numbers,
    optional_names,
)
from ._labelled import to_frame
from ._tabular import Tabular
from .errors import TooLargeError
from .graph import MOST_SHOWN
from .presenting import Presenting
from .results import Beliefs, Explanation, Influences, Information

if TYPE_CHECKING:
    from .editor import Editor

Engine: TypeAlias = Literal[
    "auto", "polytree", "junction-tree", "cutset", "loopy", "sampling"
]


class Model(Presenting, Tabular):
    """What every kind of model shares. It never changes.

    Its questions share these arguments:

    - `evidence`: a state or a number for each observed variable. `None` and NaN
      are no finding. A set or a list means one of those states, and `Not` any other.
    - `likelihood`: a weight for each state, in order or by name. It does not fix the marginal.
    - `do`: the states that interventions force, in a Bayesian network.
    - `memory`: the bytes that inference may take, 4 GiB by default.
    - `patience`: about how many seconds to work on a question that does not fit in
      `memory`, 100 by default.
    """

    def table(self, node: str) -> Any:
        """A node's numbers as a pandas frame, with a level of the index for each parent.

        A gate has a row for each cause, and a Gaussian variable the numbers of its regressions.
        """
        found = self.tables(str(node))
        if len(found) != 1:
            raise ValueError(f"`{node}` has the tables {list(found)}; call `tables`")
        return found.popitem()[1]

    def tables(self, nodes: Names = ()) -> dict[str, Any]:
        """The `table` of each of these nodes, or of all. A Markov network has factors."""
        found = _core.tables(self._native, names(nodes))
        return {name: to_frame(name, table) for name, table in found}

    def edit(self) -> "Editor":
        """Starts changing a copy of this model."""
        from .editor import Editor

        return Editor(self)

    def info(self) -> dict[str, Any]:
        """Its size, and the engine and memory that a query for every marginal takes."""
        return self._native.info()

    def save(self, path: FilePath) -> None:
        """Writes .json, or .bif, .xml, .net, .xdsl or .uai if that can hold this kind of model.

        A `Note` tells of any change.
        """
        self._native.save(path)

    def load_evidence(
        self, path: FilePath, *, encoding: str | None = None
    ) -> dict[str, str]:
        """The findings in a file of `VAR=STATE` lines, or in a UAI evidence file."""
        return dict(self._native.read_evidence(Reading(path, encoding=encoding)))

    def load_query(self, path: FilePath, *, encoding: str | None = None) -> list[str]:
        """The targets in a UAI .query file."""
        return self._native.read_query(Reading(path, encoding=encoding))

    def query(
        self,
        evidence: Evidence = None,
        targets: Names | None = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        joint: bool = False,
        families: bool = False,
        quantiles: Iterable[float] | float | None = None,
        components: bool = False,
        engine: Engine = "auto",
        memory: int | None = None,
        patience: float | None = None,
        damping: float | None = None,
        tolerance: float | None = None,
        max_iterations: int | None = None,
        samples: int | None = None,
        seed: int = 0,
    ) -> Beliefs:
        """The posterior of each target, or of every unobserved variable.

        `joint` adds the targets' joint posterior, and `families` that of each with its
        parents. A Gaussian target has the `quantiles` of its exact mixture, by default
        0.025, 0.5 and 0.975, and with `components` each normal distribution in it.
        Only two engines approximate: "loopy" takes `damping`, `tolerance` and
        `max_iterations`, and "sampling" takes `samples` and `seed`.
        """
        findings = self._findings(evidence, likelihood, do)
        levels = None if quantiles is None else numbers(quantiles)
        optional = (
            targets,
            levels,
            memory,
            patience,
            damping,
            tolerance,
            max_iterations,
            samples,
        )
        is_everyday = (
            engine == "auto"
            and all(setting is None for setting in optional)
            and not (joint or families or components)
        )
        if is_everyday and (report := self._native.query_quickly(findings)):
            return Beliefs._of(report)
        settings = Settings(
            memory,
            optional_names(targets),
            engine,
            joint,
            families,
            damping=damping,
            tolerance=tolerance,
            max_iterations=max_iterations,
            samples=samples,
            seed=seed,
            patience=patience,
        )
        return Beliefs._of(self._native.query(findings, settings, levels, components))

    def mpe(
        self,
        evidence: Evidence = None,
        targets: Names | None = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
        engine: Literal["auto", "junction-tree", "search"] = "auto",
        best_so_far: bool = False,
    ) -> Explanation:
        """The most probable states of all variables, or of `targets` (marginal MAP).

        With `best_so_far`, a search that runs out of `patience` or gets Ctrl-C gives the
        best states that it has found. Then `exact` is false, and there is a `log_bound`.
        """
        settings = Settings(
            memory,
            optional_names(targets),
            engine,
            patience=patience,
            best_so_far=best_so_far,
        )
        findings = self._findings(evidence, likelihood, do)
        return Explanation._of(self._native.mpe(findings, settings))

    def log_evidence(
        self,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> float:
        """The natural logarithm of P(findings) alone, which is faster than `query`.

        For a Markov network it is the `log_partition`: that of their total weight.
        """
        findings = self._findings(evidence, likelihood, do)
        return self._native.log_total(findings, Settings(memory, patience=patience))

    def uai_result(
        self,
        task: Literal["PR", "MAR", "MAP", "MMAP"],
        evidence: Evidence = None,
        targets: Names | None = None,
        *,
        memory: int | None = None,
        patience: float | None = None,
        best_so_far: bool = False,
    ) -> str:
        """The text of a UAI competition's result file. Only MMAP takes `targets`."""
        settings = Settings(
            memory, optional_names(targets), patience=patience, best_so_far=best_so_far
        )
        findings = self._findings(evidence, None, None)
        return self._native.uai_result(findings, settings, task)

    def next(
        self,
        target: str,
        evidence: Evidence = None,
        *,
        costs: Mapping[str, float] | None = None,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Information:
        """What to observe next to learn about `target`. A variable not in `costs` costs 1."""
        findings = self._findings(evidence, likelihood, do)
        priced = [] if costs is None else [(str(v), cost) for v, cost in costs.items()]
        return Information(
            **self._native.next(
                findings, Settings(memory, patience=patience), str(target), priced
            )
        )

    def why(
        self,
        target: str,
        evidence: Evidence = None,
        *,
        likelihood: Likelihoods = None,
        do: Evidence = None,
        memory: int | None = None,
        patience: float | None = None,
    ) -> Influences:
        """How far each finding moves `target`, and which conflict with the rest."""
        findings = self._findings(evidence, likelihood, do)
        return Influences(
            **self._native.why(
                findings, Settings(memory, patience=patience), str(target)
            )
        )

    def __len__(self) -> int:
        return len(self.variables)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._native.equals(other._native)

    def __hash__(self) -> int:
        return hash(tuple(self.variables))

    # The versioned JSON format opens in every later release.
    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        native = _core.Network.read(Reading("<text>", state["_native"]))
        vars(self).update(state, _native=native)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} variables>"

    def _repr_svg_(self) -> str | None:
        with suppress(TooLargeError):
            return self.draw(memory=1 << 28).text if len(self) <= MOST_SHOWN else None
        return self.draw(bars=False).text


class Directed(Model):
    """A model whose variables have parents."""

    def parents(self, variable: str) -> list[str]:
        """A variable's parents, in the order of its table."""
        return self._native.parents(str(variable))

    def parameters(self, variable: str) -> list[Any]:
        """A row for each combination of the discrete parents, the last changing fastest.

        It holds probabilities, or a Gaussian's `intercept`, `weights` and `covariance`.
        """
        return self._native.parameters(str(variable))
