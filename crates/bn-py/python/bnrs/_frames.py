"""pandas, Polars and Arrow tables, to and from Arrow. Libraries load when needed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


def library(frame: object) -> str:
    """The library that a table comes from, which a subclass does not hide."""
    known = {"pandas", "polars", "dask", "pyspark"}
    roots = (kind.__module__.partition(".")[0] for kind in type(frame).__mro__)
    return next((root for root in roots if root in known), "pyarrow")


def to_arrow(frame: Any) -> Any:
    """A `pyarrow.Table`, without any pandas index."""
    import pyarrow as pa

    if library(frame) == "pandas" and frame.ndim == 2:
        arrays = [_column(column) for _, column in frame.items()]
        return pa.table(arrays, names=[str(name) for name in frame.columns])
    if library(frame) in ("dask", "pyspark"):
        raise TypeError("only `predict` and `fit` run on a cluster; collect a sample")
    if not (hasattr(frame, "__arrow_c_stream__") or isinstance(frame, dict)):
        kind = type(frame).__name__
        raise TypeError(f"expected a pandas, Polars or Arrow table, found {kind}")
    return pa.table(frame)


def _column(column: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Objects of mixed types read as they print.
        return pa.array(column.astype("string"))


def source(table: Any, encoding: str | None) -> object:
    """What `_core` reads: a table in memory, or a file."""
    return (
        (table, encoding) if isinstance(table, str | os.PathLike) else to_arrow(table)
    )


def from_arrow(table: Any, kind: str) -> Any:
    if kind == "pandas":
        return table.to_pandas(split_blocks=True)
    if kind == "polars":
        import polars

        return polars.from_arrow(table, rechunk=False)
    if kind != "pyarrow":
        raise ValueError(f"expected pandas, polars or pyarrow, found `{kind}`")
    return table


def beside(frame: Any, table: Any, kept: Sequence[int], results: Any) -> Any:
    """Some columns of `frame`, whose Arrow form is `table`, and then the results."""
    import pyarrow as pa

    kind, results = library(frame), pa.table(results)
    if kind == "pandas":
        import pandas as pd

        results = from_arrow(results, kind)
        results.index = frame.index
        return pd.concat([frame.iloc[:, list(kept)], results], axis=1)
    if kind == "polars":
        results = from_arrow(results, kind)
        return (
            frame.select([frame.columns[at] for at in kept]).hstack(results)
            if kept
            else results
        )
    columns = [*(table.column(at) for at in kept), *results.columns]
    names = [*(table.column_names[at] for at in kept), *results.column_names]
    joined = pa.table(columns, names=names)
    if isinstance(frame, pa.RecordBatch):
        return pa.record_batch([each.combine_chunks() for each in columns], names=names)
    return joined


def like(text: Any, original: Any) -> Any:
    """A filled column of text in the type that the original had, if it fits."""
    import pyarrow as pa

    kind = original.type
    if pa.types.is_dictionary(kind):
        return like(text, pa.array([], kind.value_type)).dictionary_encode()
    with suppress(pa.ArrowException):
        return text.cast(kind)
    return text
