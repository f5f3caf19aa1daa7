"""Learning a graph from a table, and fitting its parameters.

A table is a pandas, Polars or Arrow table, or the path of a file or a Parquet folder.
Categories, words and at most 12 distinct integers are discrete. Other numbers, also
as text, are continuous.
`discrete`, `continuous` and `ignore` name columns to treat otherwise, and `bins`
gives the number of states to cut a column of numbers into, or the name of a discrete
column that the cut points should follow.
`missing` lists the texts that stand for a blank: by default `NA`, `?` and the like in a
text file, and none elsewhere. `decimal` says which mark comes before a fraction.
`weights` names a column that says how many cases each row stands for, and `intervened`
one that names the variables which an experiment forced in that row.
"""

import os
from collections.abc import Mapping
from typing import Any, Literal, overload

from . import _cluster, _columns, _core, _frames, _partitioned
from ._arguments import (
    Columns,
    Decimal,
    Fitting,
    Names,
    Search,
    Source,
    TableReading,
    Unknown,
    names,
    whole,
)
from .causal import Known, native_graph, native_knowledge
from .dynamic import DynamicNetwork
from .errors import warn
from .graph import KINDS, Graph
from .loading import load
from .model import Model
from .network import Network


class Learned(Graph):
    """A learned equivalence class. `optimal` says that no DAG can score higher.

    With `blanks`, the score is an estimate. In a mixed table, `interactions` lists the
    columns whose parents interact.
    """

    score: float
    criterion: str
    data: str
    rows: int
    blanks: int
    penalty: float | None = None
    interactions: list[str] | None = None
    method: str
    optimal: bool
    stopped: bool
    conflicts: list[str]
    bootstrap: dict[str, Any] | None = None
    cross_validation: dict[str, Any] | None = None


class LearnedPag(Graph):
    """A learned PAG. Tests `removed` that many edges of the best DAG.

    It is that of the whole table. A `bootstrap` has each pair's `frequency`, its commonest
    `link`, and the `agreement` on that.
    """

    method: str
    rows: int
    blanks: int
    removed: int
    stopped: bool
    bootstrap: dict[str, Any] | None = None


class Chosen(Graph):
    """A DAG and cut points that were chosen for predicting `target`. It is not causal.

    `estimate` is what to expect of new rows. `candidates` has the figures that the choice
    went by, which flatter the winner.
    """

    target: str
    causal: bool
    rows: int
    structure: str
    numbers: str | None
    unused: list[str]
    folds: int
    estimate: dict[str, float] | None
    candidates: list[dict[str, Any]]
    stopped: bool
    cross_validation: dict[str, Any] | None = None


class Fitted(Network):
    """A fitted network, with the log-likelihood of its data."""

    log_likelihood: float
    rows: int
    incomplete_rows: int
    free_parameters: int
    em: dict[str, Any] | None = None
    cross_validation: dict[str, Any] | None = None


class FittedDynamic(DynamicNetwork):
    """A dynamic network that was fitted to sequences, with their log-likelihood."""

    log_likelihood: float
    rows: int
    sequences: int
    incomplete_rows: int
    free_parameters: int
    em: dict[str, Any] | None = None


@overload
def learn(
    table: Any, knowledge: Known = None, *, hidden_causes: Literal[True], **options: Any
) -> LearnedPag: ...
@overload
def learn(
    table: Any, knowledge: Known = None, *, target: str, **options: Any
) -> Chosen: ...
@overload
def learn(
    table: Any, knowledge: Known = None, *, target: None = None, **options: Any
) -> Learned: ...
def learn(  # type: ignore[misc]
    table: Any,
    knowledge: Known = None,
    *,
    target: str | None = None,
    hidden_causes: bool = False,
    folds: int | None = None,
    sequence: str | bool | None = None,
    method: Literal["auto", "pc", "ges", "tabu", "order"] = "auto",
    score: Literal["bic", "bic-dg", "bic-cg", "bdeu"] = "bic",
    penalty: float | None = None,
    prior_rows: float | None = None,
    alpha: float | None = None,
    restarts: int | None = None,
    bootstrap: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    weights: str | None = None,
    intervened: str | None = None,
    discrete: Names = (),
    continuous: Names = (),
    ignore: Names = (),
    bins: Mapping[str, int | str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Names | None = None,
    decimal: Decimal | None = None,
) -> Learned | LearnedPag | Chosen:
    """Learns a graph from a table, whose columns may be mixed and have blanks.
    It may be on Dask or Spark.

    `hidden_causes` allows for common causes that are not in the table, and gives a PAG.
    With a `target`, it chooses a graph and cut points for predicting that column.
    `folds` learns everything again without each fold, and scores that fold.

    `penalty` scales BIC's, `prior_rows` weighs BDeu's prior, and `alpha` is PC's level.
    `bootstrap` gives the consensus of that many resamplings, with each edge's frequency.
    After `time_limit` seconds it returns the best graph so far.

    With `sequence` the rows are steps, and a new value in that column starts a new
    sequence; `True` makes them all one. The nodes are then `X@0` and `X@1`.
    """
    reading = TableReading(
        encoding=encoding,
        sheet=sheet,
        missing=missing,
        decimal=decimal,
        weights=weights,
        intervened=intervened,
    )
    columns = Columns(discrete, continuous, ignore, bins, sequence)
    source: Source | _core.Merged
    if _cluster.is_distributed(table):
        if target is not None or folds is not None:
            raise ValueError("a target and folds need the whole table in one process")
        _columns.declare(columns, _columns.header(table, reading))
        source = _partitioned.merged(table, columns, reading, bootstrap is not None)
    else:
        source = _columns.source(table, reading, columns)
    native, report = _core.learn(
        source,
        columns,
        (score, penalty, prior_rows),
        Search(
            method,
            alpha,
            restarts,
            bootstrap,
            time_limit,
            seed,
            target,
            folds,
            hidden_causes,
        ),
        native_knowledge(knowledge),
    )
    for key in "nodes", *KINDS, "pag", "discrete", "continuous", "cuts":
        report.pop(key, None)
    if report["stopped"]:
        warn("stopped at the time limit, with the best graph so far")
    if hidden_causes:
        return LearnedPag._of(native, **report)
    if target is not None:
        return Chosen._of(native, **report)
    return Learned._of(native, **report)


def _graph_for_filling(
    table: Any,
    knowledge: Known,
    *,
    weights: str | None,
    discrete: Names,
    continuous: Names,
    seed: int,
) -> Graph:
    """A graph that a fit takes without cutting any number."""
    columns = Columns(discrete, continuous, (), None)
    source = _columns.source(table, TableReading(weights=weights), columns)
    known = native_knowledge(knowledge)
    return Graph._of(_core.graph_for_filling(source, columns, seed, known))


def score(
    graph: Any,
    table: Any,
    *,
    sequence: str | bool | None = None,
    score: Literal["bic", "bic-dg", "bic-cg", "bdeu"] = "bic",
    penalty: float | None = None,
    prior_rows: float | None = None,
    weights: str | None = None,
    intervened: str | None = None,
    discrete: Names = (),
    continuous: Names = (),
    bins: Mapping[str, int | str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Names | None = None,
    decimal: Decimal | None = None,
) -> float:
    """The score of any DAG that the graph stands for. Higher is better."""
    reading = TableReading(
        encoding=encoding,
        sheet=sheet,
        missing=missing,
        decimal=decimal,
        weights=weights,
        intervened=intervened,
    )
    native = native_graph(graph)
    columns = Columns(discrete, continuous, (), bins, sequence)
    source = _columns.source(table, reading, columns, native)
    return _core.score(source, columns, (score, penalty, prior_rows), native)


def fit(
    graph: Any,
    table: Any,
    *,
    sequence: str | None = None,
    pseudocount: float | None = None,
    prior_rows: float | None = None,
    hidden: Mapping[str, Names] | None = None,
    folds: int | None = None,
    targets: Names = (),
    tolerance: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
    memory: int | None = None,
    patience: float | None = None,
    weights: str | None = None,
    intervened: str | None = None,
    discrete: Names = (),
    continuous: Names = (),
    ignore: Names = (),
    bins: Mapping[str, int | str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Names | None = None,
    decimal: Decimal | None = None,
    unknown: Unknown = "error",
) -> Fitted | FittedDynamic:
    """Fits a graph, or a network whose states are kept. The table may be on Dask or Spark.

    A network's numbers are the prior. Each of its rows counts as `prior_rows` cases, by
    default one for each state. `pseudocount` is added to every cell in their place.

    A network may be given as its file's path, and may then lack numbers.
    With blanks it runs EM. `hidden` gives the states of each variable that has no column,
    or none if it is continuous or a network's. `folds` cross-validates, with the accuracy
    of each of `targets`. With `unknown="blank"`, a cell that names none of a network's
    states is unobserved.

    For a dynamic network, or a graph of `X@0` and `X@1`, the rows are steps, and a new
    value in the `sequence` column starts a new sequence.
    """
    unseen = [(str(name), names(states)) for name, states in (hidden or {}).items()]
    columns = Columns(discrete, continuous, ignore, bins, sequence)
    fitting = Fitting(
        columns,
        unseen,
        folds,
        names(targets),
        pseudocount,
        prior_rows,
        tolerance,
        max_iterations,
        seed,
        whole(memory),
        patience,
    )
    if fitting.targets and folds is None:
        raise ValueError("targets need folds")
    if isinstance(graph, str | os.PathLike):
        graph = load(graph, template=True)
    model = graph._native if isinstance(graph, Model) else native_graph(graph)
    reading = TableReading(
        encoding=encoding,
        sheet=sheet,
        missing=missing,
        decimal=decimal,
        unknown=unknown,
        weights=weights,
        intervened=intervened,
    )
    if _cluster.is_distributed(table):
        typed: set[str] = set()
        if isinstance(model, _core.Graph):
            _columns.declare(columns, _columns.header(table, reading), model)
            typed = _columns.column_names(model)
        native, report = _partitioned.fit(fitting, model, table, typed, reading)
    else:
        source = _frames.source(table, reading)
        if isinstance(model, _core.Graph):
            _columns.declare(columns, source, model)
        native, report = _core.Fit(fitting).run(model, source)
    fitted = FittedDynamic(native) if native.kind() == "dynamic" else Fitted(native)
    vars(fitted).update(report)
    return fitted
