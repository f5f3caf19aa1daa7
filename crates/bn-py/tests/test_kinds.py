"""Building, storing and drawing influence diagrams and dynamic networks."""

import pickle
from pathlib import Path

import bnrs
import pandas as pd
import pytest

STATES = ["no", "yes"]


def coat() -> bnrs.Builder:
    comfort = {"yes": {"take": 4, "leave": -20}, "no": {"leave": 10, "take": 6}}
    return (
        bnrs.Builder()
        .utility("Comfort", comfort, ["Rain", "Coat"], weight=2)
        .decision("Coat", ["leave", "take"], "Sky")
        .node("Rain", STATES, [0.7, 0.3])
        .node("Sky", ["clear", "grey"], [0.8, 0.2, 0.1, 0.9], "Rain")
    )


def weather() -> bnrs.DynamicNetwork:
    return (
        bnrs.Builder()
        .node("Rain@0", STATES, [0.5, 0.5])
        .node("Rain@1", STATES, [0.7, 0.3, 0.3, 0.7], "Rain@0")
        .node("Wet@0", STATES, [0.75, 0.25, 0.25, 0.75], "Rain@0")
        .build_dynamic(slices=3)
    )


def test_a_diagram_is_built_and_drawn() -> None:
    diagram = coat().build_diagram()
    assert (diagram.decisions, diagram.parents("Coat")) == (["Coat"], ["Sky"])
    assert diagram.utilities == [
        bnrs.Utility("Comfort", ["Rain", "Coat"], [10, 6, -20, 4], 2)
    ]
    assert ">13.84<" in diagram.draw().text
    with pytest.raises(bnrs.NetworkError, match="build_diagram"):
        coat().build()
    with pytest.raises(bnrs.NetworkError, match="cannot be a parent"):
        coat().node("Mood", STATES, [0.5, 0.5], "Comfort").build_diagram()
    constant = bnrs.Builder().decision("Go", STATES).utility("Fee", [-1])
    assert constant.build_diagram().utilities[0].values == [-1]


def test_both_kinds_are_stored_whole(tmp_path: Path) -> None:
    for model in [coat().build_diagram(), weather()]:
        assert pickle.loads(pickle.dumps(model)) == model
        model.save(tmp_path / "model.json")
        again = bnrs.load(tmp_path / "model.json")
        assert again == model and type(again) is type(model)


def test_a_dynamic_network_is_drawn_and_plotted(tmp_path: Path) -> None:
    net = weather()
    assert net.parents("Wet@1") == ["Rain@1"] and len(net.unroll()) == 6
    assert "next slice" in net.draw().text and "Wet@" not in net.draw().text
    assert "Wet@4" in net.draw(slices=5).text
    assert "70.0%" in net.draw({"Rain@1": "yes"}).text
    steps = pd.DataFrame({"Wet": ["yes", "no", "no"], "town": [1, 1, 2]})
    plot = net.plot(steps, "Rain", tmp_path / "rain.svg", sequence="town")
    assert (tmp_path / "rain.svg").read_text(encoding="utf-8") == plot.text
    assert 'points="70.0,90.5 ' in plot.text
