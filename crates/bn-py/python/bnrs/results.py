"""Answers. Their fields are those of the `bn` command's JSON."""

from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

Marginal: TypeAlias = dict[str, Any]
"""Each state's probability, or a Gaussian variable's `mean`, `variance` and `quantiles`."""


@dataclass
class Beliefs:
    """Posteriors. `joint` and `families` are there if they were asked for.

    A Markov network has `log_partition` in place of `log_likelihood`: the logarithm of
    the total weight of the states that agree with the findings.
    """

    engine: str
    exact: bool
    log_likelihood: float | None
    marginals: dict[str, Marginal]
    joint: dict[str, Any] | None = None
    families: dict[str, Any] | None = None
    converged: bool | None = None
    iterations: int | None = None
    standard_errors: dict[str, Marginal] | None = None
    effective_samples: float | None = None
    log_partition: float | None = None
    decisions_follow: str | None = None

    @classmethod
    def _of(cls, report: dict[str, Any]) -> Self:
        report.setdefault("log_likelihood", None)
        return cls(**report)


@dataclass
class Explanation:
    """The most probable states, and log P(those states, findings).

    A Markov network has `log_weight` in place of `log_probability`. If a search was stopped
    early, `exact` is false, and `log_bound` is what no states can exceed.
    """

    engine: str
    exact: bool
    log_probability: float | None
    assignment: dict[str, Any]
    log_weight: float | None = None
    log_bound: float | None = None
    decisions_follow: str | None = None

    @classmethod
    def _of(cls, report: dict[str, Any]) -> Self:
        report.setdefault("log_probability", None)
        return cls(**report)


@dataclass
class Factor:
    """A weight for each combination of the variables' states, the last changing fastest."""

    variables: list[str]
    weights: list[float]


@dataclass
class Information:
    """Each variable's mutual information with a target in bits, the largest first."""

    target: str
    entropy: float | None
    information: dict[str, float]
    left_out: list[str]
    per_cost: dict[str, float] | None = None


@dataclass
class Influences:
    """A target's posterior `without` each finding, those that move it most first."""

    target: str
    posterior: Marginal
    without: dict[str, Marginal | None]
    shift: dict[str, float | None]
    conflict: dict[str, float | None]
    conflicting: list[str]
    total_conflict: float


@dataclass
class Sensitivity:
    """A probability's derivative by each parameter, the steepest first.

    `ranking` names those worth reading: it leaves out derivatives and probabilities of 0,
    and the larger of two probabilities that make up a row.
    """

    probability: float
    derivatives: dict[str, float]
    ranking: list[str] = field(default_factory=list, repr=False)


@dataclass
class Score:
    """How well a target was predicted, over the rows that give its true state."""

    accuracy: float
    log_loss: float
    rows: int


@dataclass
class Summary:
    """What became of the rows that a `Predictor` has seen."""

    rows: int
    impossible: int
    skipped: int
    scores: dict[str, Score]


@dataclass
class Separation:
    """It is true if two nodes are d-separated. If not, `path` is open.

    `links` has the marks of each edge on it, such as `<-` or `o->`.
    """

    separated: bool
    path: list[str] | None
    links: list[str] = field(default_factory=list, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.separated


@dataclass
class Adjustment:
    """A set that is valid in every DAG, or the `reason` why there is none.

    If that is an undirected edge, `undecided` has the answer for each of its directions.
    """

    adjustment_set: list[str] | None
    optimal: bool
    no_effect: bool
    reason: str | None = None
    path: list[str] | None = None
    checked: dict[str, Any] | None = None
    undecided: dict[str, Any] | None = None
    minimal_sets: list[list[str]] | None = None
    more_minimal_sets: bool = False


@dataclass
class Identification:
    """A `formula` for an effect and its `method`, or the `reason` why there is none."""

    treatments: list[str]
    outcomes: list[str]
    identifiable: bool
    method: str | None
    formula: str | None
    adjustment_set: list[str] | None = None
    mediators: list[str] | None = None
    reason: str | None = None
    hedge: dict[str, list[str]] | None = None
    deciding_edges: list[str] = field(default_factory=list)
    instruments: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Comparison:
    """The structural Hamming distance, its parts, and `precision` and `recall`.

    They are between equivalence classes. `as_drawn` has them for the arrows as they stand.
    """

    shd: int
    extra: int
    missing: int
    misoriented: int
    adjacencies: dict[str, float | None]
    arrows: dict[str, float | None]
    as_drawn: "Comparison | None" = None
    bidirected: dict[str, float | None] | None = field(default=None, repr=False)


@dataclass(repr=False)
class Picture:
    """The `text` of an SVG, HTML or DOT file. A notebook shows an SVG."""

    text: str

    def __repr__(self) -> str:
        return f"<Picture of {len(self.text)} characters>"

    def _repr_svg_(self) -> str | None:
        return self.text if self.text.startswith("<svg") else None


@dataclass(frozen=True)
class Utility:
    """A term of an influence diagram's total utility.

    It has a value for each combination of its parents' states, the last changing fastest,
    and counts `weight` times.
    """

    name: str
    parents: list[str]
    values: list[float]
    weight: float


@dataclass
class Validation:
    """Each target's metrics. `svg` has their plots, which a notebook shows."""

    rows: float
    impossible: float
    targets: dict[str, dict[str, Any]]
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg
