"""The estimators, and `validate` against scikit-learn's metrics."""

import subprocess
import sys
from typing import Any

import bnrs
import numpy as np
import pandas as pd
import pytest
from bnrs.sklearn import Classifier, Imputer
from sklearn import metrics
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::bnrs.Note")


@parametrize_with_checks([Classifier(), Imputer()])  # type: ignore[untyped-decorator]
def test_estimator_checks(estimator: Any, check: Any) -> None:
    check(estimator)


def orchard(rows: int = 240) -> pd.DataFrame:
    """Words, categories and numbers, with blanks."""
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=rows)
    colour = np.where(rng.random(rows) < 0.7, kind, rng.integers(3, size=rows))
    grams = 100 + 30 * kind + rng.normal(0, 12, rows)
    frame = pd.DataFrame(
        {
            "colour": np.array(["red", "green", "gold"])[colour],
            "side": pd.Categorical(rng.choice(["north", "south"], rows)),
            "grams": grams,
            "width": grams / 2 + rng.normal(0, 1, rows),
        },
        index=np.arange(rows)[::-1],
    )
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    return frame.assign(fruit=np.array(["plum", "pear", "apple"])[kind])


def test_a_pipeline_takes_a_raw_frame() -> None:
    X = orchard()
    y = X.pop("fruit")
    pipeline = make_pipeline(Imputer(), Classifier())
    assert cross_val_score(pipeline, X, y, cv=2).mean() > 0.8
    unseen = X.head(2).assign(colour="blue")
    blank = X.head(2).assign(colour=None)
    fitted = Classifier().fit(X, y)
    assert np.allclose(fitted.predict_proba(unseen), fitted.predict_proba(blank))


def test_the_imputer_fills_only_blanks_and_uses_other_columns() -> None:
    X = orchard()
    filled = Imputer().fit_transform(X)
    assert not filled.isna().any().any()
    pd.testing.assert_frame_equal(filled.mask(X.isna()), X)
    had_width = X.grams.isna() & X.width.notna()
    assert (filled.grams - 2 * filled.width)[had_width].abs().max() < 5


def test_metrics_agree_with_scikit_learn() -> None:
    frame = orchard()
    graph = bnrs.learn(frame, target="fruit", bins={"grams": "fruit"})
    assert graph.target == "fruit" and not graph.causal
    net = bnrs.fit(graph, frame)
    states = list(net.states("fruit"))
    p = net.predict(frame, "fruit")[[f"P(fruit={s})" for s in states]].to_numpy()
    y = frame.fruit.map(states.index).to_numpy()
    w = np.random.default_rng(1).uniform(0.1, 3, len(frame))
    found = net.validate(frame.assign(w=w), "fruit", weights="w").targets["fruit"]

    guess = p.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(y, guess, sample_weight=w),
        "log_loss": metrics.log_loss(y, p, sample_weight=w),
        "brier": metrics.brier_score_loss(y, p, sample_weight=w),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    confusion = [list(row.values()) for row in found["confusion"].values()]
    assert np.allclose(confusion, metrics.confusion_matrix(y, guess, sample_weight=w))
    for at, state in enumerate(states):
        area = metrics.roc_auc_score(y == at, p[:, at].round(13), sample_weight=w)
        assert found["auc"][state] == pytest.approx(area)


def test_errors_of_a_number_agree_with_scikit_learn() -> None:
    frame = orchard().dropna()
    graph = bnrs.learn(frame, target="grams", folds=2)
    assert graph.cross_validation is not None and graph.cross_validation["rmse"] < 3
    net = bnrs.fit(graph, frame)
    mean = net.predict(frame, "grams")["mean(grams)"]
    found = net.validate(frame, "grams").targets["grams"]
    assert found["r_squared"] == pytest.approx(metrics.r2_score(frame.grams, mean))
    assert found["mae"] == pytest.approx(metrics.mean_absolute_error(frame.grams, mean))


def test_scikit_learn_is_optional() -> None:
    code = "import sys, bnrs; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
