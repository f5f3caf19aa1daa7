"""Putting a node's values in a table's order, by their labels or else by their shape."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._frames import is_alike, loosely
from .errors import NetworkError

_MOST_NAMED = 6


@dataclass
class Axis:
    """A variable that a table varies over."""

    name: str
    states: list[str]


@dataclass
class Level:
    """One part of each key, such as a level of a frame's index."""

    name: str | None
    is_column: bool = False


@dataclass
class Labelled:
    """Values that are keyed by states, with a state for each of the `levels`."""

    levels: list[Level]
    entries: list[tuple[tuple[Any, ...], Any]]


class Numbered(list[Any]):
    """Values under pandas' default labels, which only count them."""


def capture(given: Any, variables: Sequence[str]) -> Any:
    """A copy of nested lists, arrays, mappings, series and frames, to be arranged later."""
    if isinstance(given, float | int | str):
        return given
    if hasattr(given, "columns"):
        return _capture_frame(given, variables)
    if hasattr(given, "items"):
        index = getattr(given, "index", None)
        if _only_counts(index):
            return Numbered(capture(value, variables) for value in given)
        entries = [(_key(key), capture(each, variables)) for key, each in given.items()]
        return _labelled(getattr(index, "names", []), entries)
    if hasattr(given, "dims") and hasattr(given, "to_series"):
        return capture(given.to_series(), variables)
    if hasattr(given, "tolist"):
        return capture(given.tolist(), variables)
    if isinstance(given, Iterable):
        return [capture(each, variables) for each in given]
    return given


def _capture_frame(frame: Any, variables: Sequence[str]) -> Any:
    import pandas as pd
    import pyarrow as pa

    if not isinstance(frame, pd.DataFrame):
        frame = pa.table(frame).to_pandas()
    # Columns of states label the rows, as they do after `reset_index`.
    known = {_loosen(name) for name in variables}
    # A heading may be a state that is named like a variable, if the frame says so.
    are_states = _loosen(frame.columns.name) in known
    keys = [name for name in frame.columns if _loosen(name) in known and not are_states]
    if keys and len(keys) < frame.shape[1]:
        frame = frame.set_index(keys, append=not _is_unnamed_numbers(frame.index))
    if frame.shape[1] == 1 and frame.index.nlevels == len(variables):
        # The rows' labels say everything, so the one column's name is not a state.
        return capture(frame.iloc[:, 0], variables)

    rows = [capture(row, variables) for _, row in frame.iterrows()]
    if _only_counts(frame.index):
        return Numbered(rows)
    keyed = zip(map(_key, frame.index), rows, strict=True)
    by_row = _labelled(frame.index.names, list(keyed))
    if not rows or _only_counts(frame.columns):
        return by_row
    levels = by_row.levels + [Level(level.name, True) for level in rows[0].levels]
    cells = [
        (row_key + column_key, value)
        for row_key, row in by_row.entries
        for column_key, value in row.entries
    ]
    return Labelled(levels, cells)


def _labelled(
    names: Sequence[object], entries: list[tuple[tuple[Any, ...], Any]]
) -> Labelled:
    depth = len(entries[0][0]) if entries else 1
    if len(names) != depth:
        names = [None] * depth
    return Labelled([Level(_level_name(name)) for name in names], entries)


def _level_name(name: object) -> str | None:
    """`pandas.crosstab` makes up names for arrays that have none."""
    if name is None or re.fullmatch(r"(row|col)_\d+", str(name)):
        return None
    return str(name)


def _only_counts(index: Any) -> bool:
    is_range = type(index).__name__ == "RangeIndex"
    return is_range and index.name is None and list(index) == list(range(len(index)))


def _is_unnamed_numbers(index: Any) -> bool:
    return bool(index.name is None and index.dtype.kind == "i")


def _key(label: object) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else (label,)


def _loosen(name: object) -> str:
    return loosely(str(name))


def arrange(label: str, captured: Any, axes: Sequence[Axis]) -> list[Any]:
    """A value for each combination of the axes' states, with the last changing fastest."""
    cells: dict[tuple[int, ...], Any] = {}
    try:
        _Arranger(axes, cells).place(captured, {})
    except _MisfitError as misfit:
        raise NetworkError(f"in {label}: {misfit}") from None
    return [cells[states] for states in sorted(cells)]


class _MisfitError(Exception):
    pass


@dataclass
class _Arranger:
    """Throughout, `chosen` has the state of each axis that an outer list or label has fixed."""

    axes: Sequence[Axis]
    cells: dict[tuple[int, ...], Any]

    def place(self, given: Any, chosen: Mapping[int, int]) -> None:
        free = [axis for axis in range(len(self.axes)) if axis not in chosen]
        if isinstance(given, Labelled):
            self._place_labelled(given, free, chosen)
        elif isinstance(given, list):
            self._place_list(given, free, chosen)
        elif self._size(free) == 1:
            states = tuple(chosen.get(axis, 0) for axis in range(len(self.axes)))
            self.cells[states] = given
        else:
            raise _MisfitError(
                f"expected a value for each state of {self._names(free)}, found only {given!r}"
            )

    def _place_list(
        self, given: list[Any], free: list[int], chosen: Mapping[int, int]
    ) -> None:
        has_rows = any(isinstance(each, list | Labelled) for each in given)
        if has_rows:
            # Rows may run over several parents at once, but not over the last axis too.
            options = [free[:count] for count in range(1, len(free))]
            options += [free] if len(free) == 1 else []
            options += [[]]
        else:
            # Bare values are a whole flat table, or one row of it.
            options = [free] if not chosen or self._size(free[:-1]) == 1 else []
        spanned = next((own for own in options if self._size(own) == len(given)), None)
        if spanned is None:
            shape = self._wrong_shape(len(given), free)
            unreached = "" if chosen or not free else self._unreached(given)
            raise _MisfitError(shape + unreached)
        if isinstance(given, Numbered):
            self._refuse_numbered_states(spanned, len(given))
        for states, each in zip(self._combinations(spanned), given, strict=True):
            self.place(each, {**chosen, **dict(zip(spanned, states, strict=True))})

    def _unreached(self, given: list[Any]) -> str:
        """Names the rows that a list of rows, or of bare values, stops short of."""
        *parents, last = range(len(self.axes))
        width = len(self.axes[last].states)
        cells = [each if isinstance(each, list) else [each] for each in given]
        is_flat = not any(isinstance(x, list | Labelled) for own in cells for x in own)
        missing = list(self._combinations(parents))[sum(map(len, cells)) // width :]
        if not (is_flat and parents and missing):
            return ""
        return f"; nothing is given for {self._list(parents, missing)}"

    def _list(self, axes: list[int], rows: list[tuple[int, ...]]) -> str:
        named = "; ".join(self._describe(axes, row) for row in rows[:_MOST_NAMED])
        more = len(rows) - _MOST_NAMED
        return f"{named}; and {more} more" if more > 0 else named

    def _wrong_shape(self, length: int, free: list[int]) -> str:
        every = range(len(self.axes))
        shape = tuple(len(axis.states) for axis in self.axes)
        where = f"along {self._names(free[:1])}" if free else "in place of one value"
        return (
            f"expected the shape {shape} for {self._names(every)}, or its rows in a list, "
            f"or {self._size(every)} values in all; found a length of {length} {where}"
        )

    def _refuse_numbered_states(self, spanned: list[int], length: int) -> None:
        numbers = [str(number) for number in range(length)]
        for axis in spanned:
            states = self.axes[axis].states
            if states != numbers and sorted(states) == sorted(numbers):
                raise _MisfitError(
                    f"the labels {numbers} could be positions or states of "
                    f"{self._names([axis])}; name the index, or pass an array"
                )

    def _place_labelled(
        self, given: Labelled, free: list[int], chosen: Mapping[int, int]
    ) -> None:
        spanned = self._axes_of(given.levels, free)
        seen = set()
        for key, each in given.entries:
            if len(key) != len(spanned):
                raise _MisfitError(
                    f"expected a state of {self._names(spanned)} in each label, found {key}"
                )
            states = tuple(map(self._state, spanned, key))
            if states in seen:
                raise _MisfitError(f"{self._describe(spanned, states)} is given twice")
            seen.add(states)
            self.place(each, {**chosen, **dict(zip(spanned, states, strict=True))})
        missing = [each for each in self._combinations(spanned) if each not in seen]
        rows = list(dict.fromkeys(states[:-1] for states in missing))
        if (
            given.levels[-1].is_column
            and len(spanned) > 1
            and len(missing) == len(rows) * self._size(spanned[-1:])
        ):
            spanned, missing = spanned[:-1], rows
        if missing:
            raise _MisfitError(f"nothing is given for {self._list(spanned, missing)}")

    def _axes_of(self, levels: list[Level], free: list[int]) -> list[int]:
        """A level that is named after a variable stands for it. The rest take the others in order."""
        if len(levels) > len(free):
            raise _MisfitError(
                f"the labels have more levels than {self._names(range(len(self.axes)))}"
            )
        left = list(free)
        named = []
        for level in levels:
            axis = self._axis_named(level.name, left)
            named.append(axis)
            if axis is not None:
                left.remove(axis)
        for is_column in (False, True):
            strangers = [
                level.name
                for level, axis in zip(levels, named, strict=True)
                if axis is None and level.name and level.is_column == is_column
            ]
            if len(strangers) > 1:
                raise _MisfitError(
                    f"cannot tell which variables the levels {strangers} stand for; "
                    f"name them after {self._names(left)}"
                )
        return [left.pop(0) if axis is None else axis for axis in named]

    def _axis_named(self, name: str | None, among: list[int]) -> int | None:
        if name is None:
            return None
        exact = [axis for axis in among if self.axes[axis].name == name]
        alike = [a for a in among if _loosen(self.axes[a].name) == _loosen(name)]
        return next(iter(exact + alike), None)

    def _state(self, axis: int, label: object) -> int:
        states = self.axes[axis].states
        if str(label) in states:
            return states.index(str(label))
        alike = [at for at, state in enumerate(states) if is_alike(state, str(label))]
        if len(alike) != 1:
            raise _MisfitError(
                f"expected the labels {states} of {self._names([axis])}, found `{label}`"
            )
        return alike[0]

    def _size(self, axes: Iterable[int]) -> int:
        return math.prod(len(self.axes[axis].states) for axis in axes)

    def _combinations(self, axes: list[int]) -> Iterable[tuple[int, ...]]:
        return itertools.product(*(range(len(self.axes[a].states)) for a in axes))

    def _names(self, axes: Iterable[int]) -> str:
        return ", ".join(f"`{self.axes[axis].name}`" for axis in axes)

    def _describe(self, axes: list[int], states: tuple[int, ...]) -> str:
        return ", ".join(
            f"{self.axes[axis].name}={self.axes[axis].states[state]}"
            for axis, state in zip(axes, states, strict=True)
        )
