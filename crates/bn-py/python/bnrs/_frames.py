"""pandas, Polars and Arrow tables, to and from Arrow. Libraries load when needed."""

import json
import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from ._arguments import Source, TableReading


def library(frame: object) -> str:
    """The library that a table comes from, which a subclass does not hide."""
    known = {"pandas", "polars", "dask", "pyspark"}
    roots = (kind.__module__.partition(".")[0] for kind in type(frame).__mro__)
    return next((root for root in roots if root in known), "pyarrow")


def to_arrow(frame: Any, variables: Iterable[str] | None = None) -> Any:
    """A `pyarrow.Table`. A pandas index comes last, if it has a name and is among the `variables`."""
    import pyarrow as pa

    if library(frame) == "pandas" and frame.ndim == 2:
        return _from_pandas(frame, variables)
    if library(frame) in ("dask", "pyspark"):
        raise TypeError(
            "only `predict`, `learn` and `fit` run on a cluster; collect a sample"
        )
    is_series = type(frame).__name__ == "Series"
    if is_series or not (
        hasattr(frame, "__arrow_c_stream__") or isinstance(frame, dict)
    ):
        kind = type(frame).__name__
        raise TypeError(f"expected a pandas, Polars or Arrow table, found {kind}")
    return pa.table(frame)


def _from_pandas(frame: Any, variables: Iterable[str] | None) -> Any:
    import pyarrow as pa

    arrays = [_column(column) for _, column in frame.items()]
    header = [str(name) for name in frame.columns]
    levels = {
        str(name): at for at, name in enumerate(frame.index.names) if name is not None
    }
    if levels:
        wanted = levels if variables is None else variables
        free = set(map(loosely, wanted)) - set(map(loosely, header))
        levels = {name: at for name, at in levels.items() if loosely(name) in free}
    arrays += [_column(frame.index.get_level_values(at)) for at in levels.values()]
    # It is marked as pandas marks it in Parquet, so that both are read alike.
    note = {"pandas": json.dumps({"index_columns": list(levels)})}
    return pa.table(arrays, names=[*header, *levels], metadata=note)


def index_columns(table: Any) -> list[str]:
    """The columns that hold a pandas index, if this is an Arrow table."""
    if not hasattr(table, "schema"):
        return []
    levels = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return [level for level in levels if isinstance(level, str)]


def _column(column: Any) -> Any:
    import pyarrow as pa

    if column.dtype.name.startswith("interval"):
        column = column.astype("category")
    if column.dtype.name == "category":
        return _categories(column.array)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Objects of mixed types read as they print.
        return pa.array(column.astype("string"))


def _categories(column: Any) -> Any:
    """The codes are shared. pyarrow's own conversion takes as long as scoring them."""
    import numpy as np
    import pyarrow as pa

    labels, codes = column.categories, np.ascontiguousarray(column.codes)
    if labels.dtype.name.startswith(("interval", "period")):
        # Arrow's dictionaries lose pandas' own types on the way.
        labels = labels.astype(str)
    values = _column(labels)
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    kind = pa.dictionary(pa.from_numpy_dtype(codes.dtype), values.type)
    buffers = [
        pa.py_buffer(each)
        for each in (np.packbits(codes >= 0, bitorder="little"), codes)
    ]
    return pa.DictionaryArray.from_buffers(kind, len(codes), buffers, values)


def categorical(table: Any, wanted: Callable[[str], bool]) -> list[str]:
    """The `wanted` columns that are declared as categories, and so are discrete."""
    import pyarrow as pa

    fields = table.schema if isinstance(table, pa.Table) else ()
    return [f.name for f in fields if pa.types.is_dictionary(f.type) and wanted(f.name)]


def source(table: Any, reading: TableReading) -> Source:
    """What `_core` reads: a table in memory, or a file."""
    is_path = isinstance(table, str | os.PathLike)
    return Source(table if is_path else to_arrow(table), reading)


def loosely(name: str) -> str:
    """A name without what does not matter in matching a column to a variable."""
    return unicodedata.normalize("NFC", name.strip()).lower()


def from_arrow(table: Any, kind: str) -> Any:
    """A table of results, which nothing else refers to, as a frame of this kind."""
    if kind == "pandas":
        return _to_pandas(table)
    if kind == "polars":
        import polars

        return polars.from_arrow(table, rechunk=False)
    if kind != "pyarrow":
        raise ValueError(f"expected pandas, polars or pyarrow, found `{kind}`")
    return table


def _to_pandas(table: Any) -> Any:
    """A frame whose cells can be assigned to. pyarrow's own shares them read-only, or copies."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    columns = {}
    for at, column in enumerate(table.columns):
        is_plain = column.num_chunks == 1 and column.null_count == 0 and len(column) > 0
        if is_plain and column.type == pa.float64():
            columns[at] = np.asarray(_Writable(column.chunk(0).to_numpy()))
        else:
            columns[at] = column.to_pandas().copy()
    frame = pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)
    frame.columns = table.column_names
    return frame


class _Writable:
    """Offers NumPy the memory of a read-only array, and keeps it alive."""

    def __init__(self, array: Any) -> None:
        self.array = array
        interface = array.__array_interface__
        address, _ = interface["data"]
        self.__array_interface__ = {**interface, "data": (address, False)}


def beside(frame: Any, table: Any, kept: Sequence[int], results: Any) -> Any:
    """Some columns of `frame`, whose Arrow form is `table`, and then the results."""
    import pyarrow as pa

    kind, results = library(frame), pa.table(results)
    if kind == "pandas":
        import pandas as pd

        results = from_arrow(results, kind)
        results.index = frame.index
        # The rest are levels of the index.
        own = [at for at in kept if at < frame.shape[1]]
        return pd.concat([frame.iloc[:, own], results], axis=1) if own else results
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


def is_alike(state: str, printed: str) -> bool:
    """Whether a number or a truth value, as it prints, equals a state."""
    truths = {"true": "1", "false": "0"}
    a, b = (truths.get(text.lower(), text) for text in (state, printed))
    with suppress(ValueError):
        return float(a) == float(b)
    return a == b


def spell_state(states: Iterable[str], value: object) -> str:
    """A number or a truth value stands for the one state that equals it."""
    if isinstance(value, str):
        return value
    alike = [state for state in states if is_alike(state, str(value))]
    return alike[0] if len(alike) == 1 else str(value)


def refill(frame: Any, table: Any, filled: Any, real: set[str]) -> Any:
    """`frame` with the `filled` text in its columns' own types, and the last column added."""
    import pyarrow as pa

    kind, header = library(frame), table.column_names
    if kind == "pandas":
        # An index is evidence, but stays as it is.
        header = header[: frame.shape[1]]
    *own, added = filled.schema.names
    own = [name for name in own if name in header]
    typed = {
        name: _typed(filled[name], table[name].type, loosely(name) in real)
        for name in own
    }
    others = [at for at, name in enumerate(header) if name not in typed]
    joined = beside(frame, table, others, pa.table({**typed, added: filled[added]}))
    places = [*others, *map(header.index, own), len(header)]
    order = sorted(range(len(places)), key=places.__getitem__)
    if kind == "polars":
        for name in own:
            if frame[name].dtype.base_type().__name__ == "Enum":
                cast = joined[name].cast(str).cast(frame[name].dtype, strict=False)
                if cast.null_count() == joined[name].null_count():
                    joined = joined.with_columns(cast)
        return joined.select([*header, added])
    if kind != "pandas":
        return joined.select(order)
    joined = joined.iloc[:, order].set_axis([*frame.columns, added], axis=1)
    for at in map(header.index, own):
        joined.isetitem(at, _in_dtype(joined.iloc[:, at], frame.dtypes.iloc[at]))
    return joined


def _typed(text: Any, kind: Any, is_real: bool) -> Any:
    """It stays text if the type would change a state, as a number would `01`."""
    import pyarrow as pa

    if pa.types.is_dictionary(kind):
        return _typed(text, kind.value_type, is_real).dictionary_encode()
    with suppress(pa.ArrowException):
        if is_real:
            return text.cast(pa.float64())
        if pa.types.is_timestamp(kind):
            return text.cast(kind)
        states = text.drop_null().unique()
        both = states.to_pylist(), states.cast(kind).cast(pa.large_string()).to_pylist()
        if all(
            a.lower().removesuffix(".0") == b.lower()
            for a, b in zip(*both, strict=True)
        ):
            return text.cast(kind)
    return text


def _in_dtype(column: Any, dtype: Any) -> Any:
    """Categories keep their order, and a nullable type stays one, if the values fit."""
    import pandas as pd

    if dtype.name == "category":
        known = {str(label): label for label in dtype.categories}
        column = column.astype("category").cat.rename_categories(
            lambda x: known.get(str(x), x)
        )
        new = [label for label in column.cat.categories if str(label) not in known]
        return column.cat.set_categories(
            [*dtype.categories, *new], ordered=dtype.ordered
        )
    if dtype.kind == "m":
        return column.astype(dtype)
    if (
        isinstance(dtype, pd.api.extensions.ExtensionDtype)
        and dtype.kind == column.dtype.kind
    ):
        return column.astype(dtype)
    return column
