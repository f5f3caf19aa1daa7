"""Influence diagrams."""

import bnrs
import pandas as pd
import pytest


@pytest.fixture
def coat():
    net = bnrs.Builder()
    net.node("Rain", ["no", "yes"], [0.7, 0.3])
    net.node("Sky", ["clear", "grey"], [[0.8, 0.2], [0.1, 0.9]], ["Rain"])
    net.decision("Coat", ["leave", "take"], ["Sky"])
    net.node("Wet", ["no", "yes"], [[1, 0], [1, 0], [0, 1], [1, 0]], ["Rain", "Coat"])
    net.utility("Comfort", [10, 6, -20, 4], ["Rain", "Coat"])
    return net.build_diagram()


def test_the_best_strategy(coat):
    strategy = coat.decide()
    assert strategy.expected_utility == pytest.approx(6.92)
    assert strategy.shares == pytest.approx({"Comfort": 6.92})
    assert strategy.standard_deviation**2 == pytest.approx(77.36 - 6.92**2)
    assert [row["choice"] for row in strategy.policies["Coat"].rows] == [
        "leave",
        "take",
    ]
    assert strategy.network.query().marginals["Wet"]["yes"] == pytest.approx(0.03)
    assert coat.decide(do={"Coat": "take"}).expected_utility == pytest.approx(5.4)
    assert coat.decide(limited_memory=True).memory == "limited"


def test_other_questions_follow_it(coat):
    for _ in range(12):
        beliefs = coat.query({"Rain": "yes"})
        assert beliefs.marginals["Coat"]["take"] == 1
    assert (
        beliefs.decisions_follow == coat.mpe().decisions_follow == "the best strategy"
    )
    with pytest.raises(bnrs.InferenceError, match="depends on the decision `Coat`"):
        coat.query({"Wet": "yes"})


def test_information_and_thresholds(coat):
    assert coat.next("Coat").value == pytest.approx({"Rain": 8.2 - 6.92})
    assert coat.next("Rain").information["Sky"] > 0
    rain = coat.sensitivity().thresholds["P(Rain=yes)"]
    # Under a grey sky, 4 * 0.2 * (1 - p) = 24 * 0.9 * p.
    assert rain["below"]["value"] == pytest.approx(0.8 / 22.4)
    assert coat.sensitivity("Wet", "yes").probability == pytest.approx(0.03)


def test_a_recommendation_for_each_row(coat):
    frame = pd.DataFrame({"day": [1, 2, 3], "Sky": ["clear", "grey", None]})
    with pytest.warns(bnrs.Note, match="only copied"):
        found = coat.predict(frame)
    assert list(found["best(Coat)"]) == ["leave", "take", "take"]
    assert found["EU(Coat=leave)"][2] == pytest.approx(1.0)
