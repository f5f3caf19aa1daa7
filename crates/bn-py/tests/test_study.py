"""Checking a graph against a table, and estimating an effect."""

import bnrs
import numpy
import pandas
import pytest


@pytest.fixture
def table() -> pandas.DataFrame:
    rng = numpy.random.default_rng(0)
    z = rng.normal(size=2000)
    x = rng.random(2000) < 1 / (1 + numpy.exp(-z))
    return pandas.DataFrame({"z": z, "x": x, "y": x + 2 * z + rng.normal(size=2000)})


def test_an_estimate_removes_the_confounding(table: pandas.DataFrame) -> None:
    graph = bnrs.Graph([("z", "x"), ("z", "y"), ("x", "y")])
    found = bnrs.estimate(graph, table, "x", "y")
    assert found.estimate == pytest.approx(1, abs=0.15)
    assert found.crude is not None and found.crude["estimate"] > 2
    reverse = bnrs.estimate(graph, table, "x", "y", treated=False)
    assert reverse.estimate == pytest.approx(-1, abs=0.15)


def test_a_missing_edge_fails_the_check(table: pandas.DataFrame) -> None:
    checked = bnrs.check(bnrs.Graph([("z", "x"), ("x", "y")]), table)
    assert (checked.failed, checked.passed) == (1, 0)
    assert checked.independences[0]["given"] == ["x"]


def test_a_graph_alone_identifies_an_effect_or_names_an_instrument(tmp_path):
    path = tmp_path / "g.txt"
    path.write_text("z -> x -> m -> y\nx <-> y\n")
    graph = bnrs.load_graph(path)
    assert bnrs.identify(graph, "x", "y").mediators == ["m"]
    blocked = bnrs.identify(graph, "x", "y", latent="m")
    assert not blocked.identifiable
    assert blocked.instruments == [{"instrument": "z", "given": []}]
    assert bnrs.adjust(graph, "m", ["y"], minimal=5).minimal_sets == [["x"]]
