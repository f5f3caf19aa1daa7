"""Labelled tables, edits, and findings of several states."""

import bnrs
import pytest


@pytest.mark.parametrize(
    "name", ["espresso.bif", "greenhouse.json", "orchard.xdsl", "pump.xdsl"]
)
def test_every_table_goes_back_as_it_came(examples, name):
    model = bnrs.load(examples / name)
    editor = model.edit()
    for node, frame in model.tables().items():
        if not frame.empty:
            editor.set_table(node, frame.iloc[::-1] if len(frame) > 1 else frame)
    assert editor.build() == model


def test_a_gate_s_table_has_its_causes():
    builder = bnrs.Builder().node("Flu", ["no", "yes"], [0.9, 0.1])
    net = builder.noisy_or("Fever", ["no", "yes"], {"Flu": 0.75}).build()
    frame = net.table("Fever")
    assert list(frame.index) == ["Flu=no", "Flu=yes", "leak"]
    assert net.edit().set_table("Fever", frame).build() == net
    changed = net.edit().set_row("Fever", {"cause": "leak"}, [0.5, 0.5]).build()
    assert changed.parameters("Fever") == [[0.5, 0.5], [0.125, 0.875]]


def test_a_wrong_size_names_the_missing_rows(net):
    rows = net.table("Flow").iloc[:4]
    missing = "Beans=stale, Grind=right; Beans=stale, Grind=coarse"
    for table in (rows, rows.to_numpy(), rows.to_numpy().ravel()):
        with pytest.raises(bnrs.NetworkError, match=missing):
            net.edit().set_table("Flow", table)


def test_a_removed_parent_is_weighed_by_its_probabilities(net):
    smaller = net.edit().remove_node("Grind").build()
    assert smaller.query().marginals["Taste"] == pytest.approx(
        net.query().marginals["Taste"]
    )
    fine = net.edit().remove_node("Grind", keep="fine").build()
    assert fine.query().marginals["Taste"] == pytest.approx(
        net.query({"Grind": "fine"}).marginals["Taste"]
    )


def test_a_finding_of_several_states_conditions_on_them(net):
    joint = {
        state: net.query().marginals["Grind"][state] for state in ("right", "coarse")
    }
    expected = {"fine": 0, **{s: p / sum(joint.values()) for s, p in joint.items()}}
    for finding in ({"right", "coarse"}, "right|coarse", bnrs.Not("fine")):
        found = net.query({"Grind": finding}).marginals["Grind"]
        assert found == pytest.approx(expected)
    with pytest.raises(bnrs.NetworkError, match="every state"):
        net.query({"Grind": []})


def test_a_state_may_be_named_like_its_variable():
    net = bnrs.Builder().node("Fun", ["Fun", "NoFun"], [0.75, 0.25]).build()
    assert net.edit().set_table("Fun", net.table("Fun")).build() == net
