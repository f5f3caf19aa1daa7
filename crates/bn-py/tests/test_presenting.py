"""Scenarios, tornados, the strengths of arcs, and reports."""

import bnrs
import pandas as pd
import pytest


def test_each_form_of_scenario_gives_what_a_query_does(net):
    seen, forced = {"Taste": ["sour", "bitter"]}, {"Flow": "fast"}
    expected = net.query(seen, "Beans", do=forced).marginals["Beans"]
    rows = pd.DataFrame({"name": ["x"], "Taste": ["sour|bitter"], "do(Flow)": ["fast"]})
    for given in (
        {"x": bnrs.Scenario(seen, do=forced)},
        {"x": "Taste!=good, do(Flow=fast)"},
        rows,
        rows.set_index("name"),
    ):
        table = net.scenarios(given, "Beans").to_pandas()
        assert list(table.columns) == ["baseline", "x"]
        assert table["x"]["Beans"].to_dict() == pytest.approx(expected)
    scored = net.predict(rows.drop(columns="name"), "Beans")
    assert scored["P(Beans=stale)"][0] == pytest.approx(expected["stale"])


def test_a_tornado_has_exact_ends(net, tmp_path):
    path = tmp_path / "tornado.svg"
    ranges = {"P(Beans=stale)": (0.1, 0.5)}
    found = net.tornado("Beans", "stale", path=path, range="10%", ranges=ranges)
    (swing,) = found.swings
    assert (swing["at_low"], swing["at_high"]) == pytest.approx((0.1, 0.5))
    assert path.read_text(encoding="utf-8") == found.svg
    assert net.sensitivity("Beans", "stale").ranking == ["P(Beans=stale)"]
    with pytest.raises(ValueError, match="no range"):
        net.tornado("Beans", "stale", range=20)


def test_strength_is_the_width_of_an_arc(net):
    assert net.strength()["Flow", "Taste"] == pytest.approx(0.8 - 0.05)
    assert net.draw(strength=True).text != net.draw().text


def test_a_report_keeps_text_as_text(net, examples):
    page = net.report(None, "Beans", title="<b>", scenarios={"<i>": {"Taste": "sour"}})
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page
    pump = bnrs.load(examples / "pump.xdsl")
    assert "Sensitivity of Seal@1" in pump.report(targets="Seal@1", slices=3)
    assert ("Seal@0", "Seal@1") in pump.strength()
