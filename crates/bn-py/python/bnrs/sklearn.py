"""Estimators for scikit-learn, which must be installed. They take raw frames.

Columns get their types as in `bnrs.learn`, and may hold words and blanks. A value that
`fit` never saw in a discrete column counts as a blank. A row stands for as many cases
as its `sample_weight`.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from . import _frames, learning
from ._arguments import Names
from .causal import Known

__all__ = ["Classifier", "Imputer"]


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """The settings and the reading of `X`, which both estimators share."""

    def __init__(
        self,
        *,
        knowledge: Known = None,
        discrete: Names = (),
        continuous: Names = (),
        seed: int = 0,
    ) -> None:
        self.knowledge = knowledge
        self.discrete = discrete
        self.continuous = continuous
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """`X` with a name for each column. An array's are `x0`, `x1` and so on."""
        if not _is_frame(X):
            X = check_array(
                X if hasattr(X, "shape") else np.asarray(_cells(X)),
                dtype=None,
                ensure_all_finite="allow-nan",
                ensure_min_samples=2 if reset else 1,
                estimator=self,
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        if _is_frame(X) and not isinstance(X, pd.DataFrame):
            X = _frames.to_arrow(X).to_pandas()
        unnamed = [f"x{at}" for at in range(self.n_features_in_)]
        header = list(getattr(self, "feature_names_in_", unnamed))
        frame = pd.DataFrame(X).set_axis(header, axis=1)
        return frame.reset_index(drop=True).infer_objects()


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """The network that `bnrs.learn(..., target=...)` chooses, fitted by `bnrs.fit`.

    `knowledge`, `discrete`, `continuous` and `seed` are those of `bnrs.learn`. After
    `fit`, `graph_` says what was chosen, and `network_` is the network. Its target is
    `target_`: the name of `y`, or else `y`. Its states `class0`, `class1` and so on
    follow `classes_`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame = self._frame(X, reset=True)
        name = getattr(y, "name", None)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(frame, labels)
        check_array(labels, ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.target_ = _free_name(frame, name if isinstance(name, str) else "y")
        states = pd.Index([f"class{at}" for at in range(len(self.classes_))])
        frame[self.target_] = pd.Categorical.from_codes(codes, states)
        weights = _add_weights(frame, sample_weight)
        weighed = codes if weights is None else codes[frame[weights] > 0]
        if len(np.unique(weighed)) < 2:
            raise ValueError(
                "a classifier needs two classes or more, and y has 1 class"
            )
        self.graph_ = learning.learn(
            frame,
            self.knowledge,
            target=self.target_,
            weights=weights,
            discrete=self.discrete,
            continuous=self.continuous,
            seed=self.seed,
        )
        self.network_ = _fitted(self.graph_, frame, weights)
        return self

    def predict_proba(self, X: Any) -> Any:
        """Each row's posterior, with a column for each of `classes_`."""
        check_is_fitted(self, "network_")
        frame = self._frame(X, reset=False)
        used = [name for name in self.network_.variables if name != self.target_]
        answers = self.network_.predict(frame[used], self.target_, unknown="blank")
        wanted = [f"P({self.target_}=class{at})" for at in range(len(self.classes_))]
        # A class whose rows all weighed nothing is no state of the network.
        return answers.reindex(columns=wanted, fill_value=0.0).to_numpy(copy=True)

    def predict(self, X: Any) -> Any:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class Imputer(OneToOneFeatureMixin, TransformerMixin, _Estimator):  # type: ignore[misc]
    """Fills each row's blanks with their most probable values under a learned network.

    The settings are those of `Classifier`. A frame comes back as a pandas frame, and
    anything else as an array. Cells that have a value stay as they are, as do columns
    of free text and those that `fit` saw wholly blank.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        frame = self._frame(X, reset=True)
        weights = _add_weights(frame, sample_weight)
        self.graph_ = learning._graph_for_filling(
            frame,
            self.knowledge,
            weights=weights,
            discrete=self.discrete,
            continuous=self.continuous,
            seed=self.seed,
        )
        self.network_ = _fitted(self.graph_, frame, weights)
        return self

    def transform(self, X: Any) -> Any:
        """A copy of `X` with its blanks filled."""
        check_is_fitted(self, "network_")
        frame = self._frame(X, reset=False)
        used = list(self.network_.variables)
        incomplete = [name for name in used if frame[name].isna().any()]
        if incomplete:
            filled = self.network_.fill(frame[used], unknown="blank")
            for name in incomplete:
                frame[name] = _merged(frame[name], filled[name])
        if isinstance(X, pd.DataFrame):
            return frame.set_axis(X.index).set_axis(X.columns, axis=1)
        return frame if _is_frame(X) else frame.to_numpy(copy=True)


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def _cells(X: Any) -> Any:
    """numpy would turn numbers and NaN beside words into text."""
    cells = np.asarray(X)
    return np.asarray(X, dtype=object) if cells.dtype.kind in "US" else cells


def _free_name(frame: pd.DataFrame, name: str) -> str:
    while _frames.loosely(name) in map(_frames.loosely, frame.columns):
        name += "_"
    return name


def _add_weights(frame: pd.DataFrame, sample_weight: Any) -> str | None:
    """Gives the name of the new column, if there are weights."""
    if sample_weight is None:
        return None
    name = _free_name(frame, "weight")
    frame[name] = _check_sample_weight(sample_weight, frame, ensure_non_negative=True)
    return name


def _fitted(graph: Any, frame: pd.DataFrame, weights: str | None) -> Any:
    used = [*graph.nodes] if weights is None else [*graph.nodes, weights]
    return learning.fit(graph, frame[used], weights=weights)


def _merged(given: Any, filled: Any) -> Any:
    """`given`, with its blanks taken from `filled`, in its own type if that holds them."""
    merged = given.astype(object).where(given.notna(), filled.astype(object))
    if given.dtype.name == "category":
        new = pd.Index(merged.dropna().unique()).difference(given.cat.categories)
        return merged.astype(given.cat.add_categories(new).dtype)
    return merged.infer_objects()
