"""Dynamic networks: windows, tables of steps, and learning from them."""

import bnrs
import pandas as pd
import pytest


@pytest.fixture
def pump(examples):
    return bnrs.load(examples / "pump.xdsl")


def test_a_table_a_filter_and_a_window_agree(pump):
    steps = pd.DataFrame({"Floor": ["dry", None, "damp"]})
    window = pump.query({"Floor@0": "dry", "Floor@2": "damp"}, slices=4).marginals
    smoothed = pump.predict(steps, "Seal", smooth=True)["P(Seal=worn)"]
    assert list(smoothed) == pytest.approx(
        [window[f"Seal@{t}"]["worn"] for t in range(3)]
    )
    tracker = pump.filter("Seal", ahead=1)
    forecasts = [tracker.step({"Floor": floor}) for floor in ("dry", None, "damp")]
    assert forecasts[-1].marginals["Seal"] == pytest.approx(window["Seal@3"])


def test_a_sample_gives_back_its_network(pump):
    days = pump.sample(5000, sequence="pump", steps=50)
    graph = bnrs.learn(days, sequence="pump")
    fitted = bnrs.fit(graph, days, sequence="pump")
    assert fitted.sequences == 100
    assert fitted.parents("Floor@0") == ["Seal@0"]
    assert fitted.parameters("Seal@1")[0] == pytest.approx([0.9, 0.1], abs=0.03)
