"""A node's numbers as a labelled frame."""

from typing import Any, TypeAlias

Keys: TypeAlias = list[tuple[str, list[str]]]
Table: TypeAlias = tuple[str, Keys, list[str], list[float]]

# In the other kinds the columns are the node's states.
WITHOUT_STATES = ("gaussian", "utility", "factor")


def to_frame(name: str, table: Table) -> Any:
    """A pandas frame, with a level of the index for each parent."""
    import numpy as np
    import pandas as pd

    kind, keys, columns, values = table
    index = None
    if len(keys) == 1:
        index = pd.Index(keys[0][1], name=keys[0][0])
    elif keys:
        states, names = [own for _, own in keys], [key for key, _ in keys]
        # `from_product` would spend most of its time finding these codes.
        codes = np.indices([len(own) for own in states]).reshape(len(keys), -1)
        index = pd.MultiIndex(states, list(codes), names=names, verify_integrity=False)
    headings = pd.Index(columns, name=None if kind in WITHOUT_STATES else name)
    rows = np.array(values, dtype=float).reshape(-1, len(columns))
    return pd.DataFrame(rows, index=index, columns=headings)
