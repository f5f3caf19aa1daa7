"""Untidy, weighted and experimental tables."""

import pickle

import bnrs
import pandas as pd
import pytest


def test_an_untidy_frame_is_learned_and_fitted(examples):
    frame = pd.read_csv(examples / "clinic.csv")
    with pytest.warns(bnrs.Note) as notes:
        graph = bnrs.learn(frame, bins={"Age": 4})
    assert any("left out `Patient`" in str(note.message) for note in notes)
    assert graph.nodes == ["Age", "Treatment", "Pressure", "Recovered"]
    assert (graph.rows, graph.data) == (1000, "mixed")
    assert graph.types["Pressure"] == "continuous"
    assert len(graph.types["Age"]) == 3
    copy = pickle.loads(pickle.dumps(graph))
    assert copy.types == graph.types
    with pytest.warns(bnrs.Note):
        assert len(bnrs.fit(copy, frame).states("Age")) == 4


def test_weights_equal_repeated_rows():
    table = pd.DataFrame({"a": [*"xxyy"], "b": [*"pqpq"], "n": [30, 10, 5, 25]})
    twin = table.loc[table.index.repeat(table.n), ["a", "b"]].reset_index(drop=True)
    graph = bnrs.learn(table, weights="n")
    assert (graph.rows, graph.score) == (70, bnrs.learn(twin).score)
    assert bnrs.score(graph, table, weights="n") == graph.score
    net = bnrs.fit(bnrs.Graph([("a", "b")]), table, weights="n", pseudocount=0)
    assert net.query({"a": "x"}).marginals["b"]["p"] == pytest.approx(0.75)
    predictor = bnrs.Predictor(net, "b", weights="n")
    with pytest.warns(bnrs.Note, match="only copied"):
        predictor.predict(table)
    assert predictor.summary.scores["b"].accuracy == pytest.approx(55 / 70)
    with pytest.raises(bnrs.DataError, match="a weight must be"):
        bnrs.learn(table.assign(n=-1), weights="n")


def test_an_experiment_directs_an_edge():
    did = pd.Categorical([None] * 4 + ["b"] * 4)
    counts = [90, 10, 10, 90, 50, 50, 50, 50]
    table = pd.DataFrame(
        {"a": [*"xxyy"] * 2, "b": [*"pq"] * 4, "n": counts, "did": did}
    )
    graph = bnrs.learn(table, weights="n", intervened="did")
    assert graph.directed == [("a", "b")]
    net = bnrs.fit(graph, table, weights="n", intervened="did", pseudocount=0)
    assert net.query({"a": "x"}).marginals["b"]["p"] == pytest.approx(0.9)
