"""Running work on the partitions of a Dask or Spark table."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from importlib import import_module
from typing import Any, Generic, TypeVar

from . import _core, _frames
from ._arguments import Source, TableReading
from .predictor import Predictor

Shared = TypeVar("Shared")
Part = TypeVar("Part")
Result = TypeVar("Result")

# A worker plans for this many rows, and again only when it has seen eight times as many.
ROWS_PLANNED = 1_000_000


def is_distributed(frame: object) -> bool:
    return _frames.library(frame) in ("dask", "pyspark")


def predict(predictor: Predictor, frame: Any) -> Any:
    """The predictor is sent once, and each worker's copy keeps its plan."""
    # A copy finds the result's columns, and any fault in the header, before a job starts.
    shape = pickle.loads(pickle.dumps(predictor)).predict(empty(frame))
    if _frames.library(frame) == "dask":
        return frame.map_partitions(_predict_part, _once(predictor), meta=shape)

    from pyspark.sql.types import DoubleType, StructField, StructType

    sent = frame.sparkSession.sparkContext.broadcast(predictor)
    own = {field.name: field for field in frame.schema}
    fields = [
        own.get(name, StructField(name, DoubleType())) for name in shape.column_names
    ]
    return frame.mapInArrow(
        lambda batches: map(sent.value.predict, batches), StructType(fields)
    )


def empty(frame: Any) -> Any:
    import pyarrow as pa

    if _frames.library(frame) == "dask":
        return frame._meta
    return pa.table([pa.nulls(0)] * len(frame.columns), names=frame.columns)


def _once(value: object) -> Any:
    """One task of the graph, which every partition's task depends on."""
    from dask.delayed import delayed

    return delayed(pickle.loads, pure=True)(pickle.dumps(value))


def _predict_part(part: Any, predictor: Predictor) -> Any:
    return predictor.predict(part)


class DaskParts(Generic[Part]):
    """What some work made of each partition, kept on the workers until it is closed."""

    def __init__(
        self, frame: Any, work: Callable[[Shared, Any], Part], shared: Shared
    ) -> None:
        dask = import_module("dask")
        sent, task = _once(shared), dask.delayed(_work_on)
        tasks = [task(work, sent, part) for part in frame.to_delayed()]
        self._parts: list[Any] = list(dask.persist(*tasks))

    def fetch(self) -> Iterator[Part]:
        """One at a time, in order."""
        return (part.compute() for part in self._parts)

    def map(
        self, work: Callable[[Shared, int, Part], Result], shared: Shared
    ) -> list[Result]:
        """What `work` makes of each part and its number, in order."""
        dask = import_module("dask")
        sent, task = (
            dask.delayed(pickle.loads)(pickle.dumps(shared)),
            dask.delayed(work),
        )
        tasks = [task(sent, number, part) for number, part in enumerate(self._parts)]
        return list(dask.compute(*tasks))

    def close(self) -> None:
        self._parts.clear()


class SparkParts(Generic[Part]):
    """The same as `DaskParts`. A partition without rows has no part."""

    def __init__(
        self, frame: Any, work: Callable[[Shared, Any], Part], shared: Shared
    ) -> None:
        import pyarrow as pa
        from pyspark import StorageLevel

        self._context = frame.sparkSession.sparkContext
        sent = self._context.broadcast(shared)

        def on_partition(batches: Iterator[Any]) -> Iterator[Any]:
            if whole := list(batches):
                done = pickle.dumps(work(sent.value, pa.Table.from_batches(whole)))
                yield pa.record_batch({"part": pa.array([done], pa.binary())})

        rows = frame.mapInArrow(on_partition, "part binary").rdd
        self._parts = rows.map(lambda row: pickle.loads(row.part))
        self._parts.persist(StorageLevel.MEMORY_AND_DISK)
        self._numbered = self._parts.zipWithIndex()

    def fetch(self) -> Iterator[Part]:
        yield from self._parts.toLocalIterator()

    def map(
        self, work: Callable[[Shared, int, Part], Result], shared: Shared
    ) -> list[Result]:
        sent = self._context.broadcast(shared)
        results = self._numbered.map(lambda each: work(sent.value, each[1], each[0]))
        try:
            return list(results.collect())
        finally:
            sent.destroy()

    def close(self) -> None:
        self._parts.unpersist()


def keep(
    frame: Any, work: Callable[[Shared, Any], Part], shared: Shared
) -> DaskParts[Part] | SparkParts[Part]:
    """Runs `work` on each partition, as an Arrow table."""
    if _frames.library(frame) == "dask":
        return DaskParts(frame, work, shared)
    return SparkParts(frame, work, shared)


def _work_on(work: Callable[[Shared, Any], Part], shared: Shared, part: Any) -> Part:
    return work(shared, _frames.to_arrow(part))


def miniature(frame: Any, wanted: Iterable[str], reading: TableReading) -> Any:
    """A small table with the values of the `wanted` columns, in about their shares.

    It has the same types and states as the whole, so the usual typing can read it.
    Each of its rows is one observed case.
    """
    import pyarrow as pa

    rows = 10_000
    design = {_frames.loosely(n) for n in (reading.weights, reading.intervened) if n}
    counted = set(map(_frames.loosely, wanted)) - design
    weights = reading.weights and _frames.loosely(reading.weights)
    counts: dict[str, Counter[str]] = {str(name): Counter() for name in frame.columns}
    nested = set()
    with closing(keep(frame, _count_values, (counted, weights))) as parts:
        for part in parts.fetch():
            for name, found in part.items():
                counts.setdefault(name, Counter()).update(found)
                if found is None:
                    nested.add(name)
    values: dict[str, list[str]] = {}
    for name, own in counts.items():
        scale = max(own.total(), rows)
        common = own.most_common(rows)
        values[name] = [v for v, n in common for _ in range(-(-n * rows // scale))]
    height = max(map(len, values.values()), default=0)
    columns = {}
    for name, each in values.items():
        if _frames.loosely(name) == weights:
            columns[name] = pa.repeat(1, height)
        elif name in nested:
            columns[name] = pa.nulls(height, pa.list_(pa.int8()))
        else:
            columns[name] = pa.array(each + [None] * (height - len(each)), pa.string())
    return pa.table(columns)


def _count_values(
    shared: tuple[set[str], str | None], table: Any
) -> dict[str, Counter[str] | None]:
    """A column of lists or records has no counts."""
    import pyarrow as pa

    wanted, weights = shared
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_numeric = pa.types.is_integer(column.type) or pa.types.is_floating(
            column.type
        )
        if _frames.loosely(name) == weights and is_numeric:
            # A row that weighs nothing shows no state.
            table = table.filter(column.to_numpy() != 0)
    # A column with more values than this cannot be states.
    enough = 4096
    found: dict[str, Counter[str] | None] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if _frames.loosely(name) not in wanted or not table.num_rows:
            continue
        if pa.types.is_nested(column.type):
            found[name] = None
            continue
        values, counts = column.drop_null().value_counts()[:enough].flatten()
        texts = _core.spell(Source(pa.table({name: values}), TableReading()))
        own: Counter[str] = Counter()
        for text, count in zip(texts, counts.to_pylist(), strict=True):
            own[text] += count
        found[name] = own
    return found
