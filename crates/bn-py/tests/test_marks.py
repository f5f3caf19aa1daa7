"""Bidirected edges and PAGs."""

import pickle

import bnrs
import numpy as np
import pandas as pd
import pytest

DIAGRAM = bnrs.Graph([("a", "b"), ("d", "c")], bidirected=[("b", "c")])
PAG = bnrs.Graph.parse("a o-> b <-> c <-o d")


def test_a_diagram_has_a_pag_with_reasons():
    found = pickle.loads(pickle.dumps(bnrs.pag(DIAGRAM)))
    assert found == PAG and found.is_pag and not DIAGRAM.is_pag
    assert {step["rule"] for step in found.steps} == {"collider"}
    assert bnrs.pag(bnrs.Graph.parse("a -> b <- u -> c <- d"), latent="u") == PAG
    distance = bnrs.compare(PAG, DIAGRAM)
    assert (distance.shd, distance.as_drawn.shd) == (0, 2)
    assert distance.bidirected == {"precision": 1, "recall": 1}


@pytest.mark.parametrize("graph", [DIAGRAM, PAG, bnrs.Graph([("a", "b")], pag=True)])
def test_marks_and_the_kind_of_graph_are_kept(graph, tmp_path):
    assert pickle.loads(pickle.dumps(graph)) == graph
    for extension in "txt", "json", "dot", "dagitty", "tetrad":
        graph.save(tmp_path / f"g.{extension}")
        assert bnrs.load_graph(tmp_path / f"g.{extension}") == graph
    convention = "pcalg-pag" if graph.is_pag else "causal-learn"
    matrix = graph.to_numpy(convention)
    assert bnrs.Graph.from_numpy(matrix, convention, graph.nodes) == graph
    with pytest.raises(ValueError, match="networkx"):
        graph.to_networkx()
    with pytest.raises(bnrs.GraphError, match="only `->` and `--`"):
        bnrs.count(graph)


def test_separation_shows_the_real_marks():
    assert bnrs.dsep(PAG, ["a", "b"], "d")
    answer = bnrs.dsep(PAG, "a", "d", given=["b", "c"])
    assert (answer.path, answer.links) == (list("abcd"), ["o->", "<->", "<-o"])
    assert sorted(bnrs.blanket(PAG, "a")) == ["b", "c", "d"]
    assert "<circle" in PAG.draw().text


def test_a_hidden_cause_is_learned():
    a, d, u, own_b, own_c = np.random.default_rng(0).normal(size=(5, 3000))
    table = pd.DataFrame({"a": a, "b": a + u + own_b, "c": d + u + own_c, "d": d})
    learned = bnrs.learn(table, hidden_causes=True, bootstrap=3)
    assert learned == PAG and learned.bootstrap["samples"] == 3
    known = bnrs.Knowledge(required=[("a", "b")])
    assert bnrs.learn(table, known, hidden_causes=True).directed == [("a", "b")]
    with pytest.raises(ValueError, match="hidden causes"):
        bnrs.learn(table, hidden_causes=True, folds=2)
