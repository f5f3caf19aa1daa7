"""Tables in and out."""

import math
import pickle

import bnrs
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def test_predict_keeps_the_index_and_agrees_with_query(net, gappy):
    frame = gappy.iloc[::-41].set_axis([7] * 74).assign(junk=[object()] * 74)
    predictor = bnrs.Predictor(net, "Beans")
    scored = predictor.predict(frame)
    assert list(scored) == [
        "Beans",
        "id",
        "junk",
        "log_likelihood",
        "P(Beans=fresh)",
        "P(Beans=stale)",
    ]
    pd.testing.assert_frame_equal(scored.iloc[:, :3], frame[["Beans", "id", "junk"]])
    for row, stale in zip(
        frame.iloc[:, 1:5].to_dict("records"), scored["P(Beans=stale)"], strict=True
    ):
        assert stale == pytest.approx(net.query(row).marginals["Beans"]["stale"])
    is_right = (scored["P(Beans=stale)"] > 0.5) == (frame["Beans"] == "stale")
    assert predictor.summary.scores["Beans"].accuracy == pytest.approx(is_right.mean())


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("string").rename(columns=str.upper),
        lambda frame: frame.assign(Flow=frame.Flow.cat.add_categories("unused")),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).cast(pl.String).drop("id"),
        pa.record_batch,
        lambda frame: pa.concat_tables(
            [pa.table(frame)[:1001], pa.table(frame)[1001:]]
        ),
    ],
)
def test_each_kind_of_table_comes_back_as_itself(net, gappy, convert):
    table = convert(gappy)
    scored = net.predict(table)
    assert type(scored) is type(table)
    expected = net.predict(gappy)["P(Flow=fast)"].tolist()
    assert pa.table(scored)["P(Flow=fast)"].to_pylist() == pytest.approx(expected)
    assert len(net.predict(table[:0])) == 0

    filled = net.fill(table)
    assert type(filled) is type(table)
    assert pa.table(filled).column(2).to_pylist() == net.fill(gappy)["Flow"].tolist()


def test_numbers_and_truth_values_name_states():
    builder = bnrs.Builder().node("n", ["1", "2"], [0.25, 0.75])
    net = builder.node("b", ["False", "True"], [0.1, 0.9]).build()
    frame = pd.DataFrame({"n": [2, None, 1], "b": [True, False, None]})
    assert net.predict(frame).log_likelihood.map(math.exp).tolist() == pytest.approx(
        [0.675, 0.1, 0.25]
    )
    assert net.fill(frame).iloc[:, :2].to_dict("list") == {
        "n": [2, 2, 1],
        "b": [True, False, True],
    }
    with pytest.raises(bnrs.DataError, match="line 2, column 1 .* no state `3`"):
        net.predict(pl.DataFrame({"n": [1, 3, 3]}))


def test_faulty_rows_are_refused_or_marked(net):
    frame = pd.DataFrame(
        {"Beans": ["stale", "stail"], "Grind": "coarse", "Flow": "slow"},
        dtype="category",
    )
    with pytest.raises(bnrs.DataError, match="did you mean `stale`"):
        net.predict(frame)
    with pytest.warns(bnrs.Note) as notes:
        scored = net.predict(pl.from_pandas(frame), "Taste", keep_going=True)
    assert scored.rows() == [(-math.inf, None, None, None), (None,) * 4]
    assert len(notes) == 2
    with pytest.raises(bnrs.DataError, match="`Beans` holds List"):
        net.predict(pa.table({"Beans": [[1]]}))
    with pytest.raises(TypeError, match="found list"):
        net.predict([1])


def test_learning_and_fitting_equal_the_commands(examples, bn):
    frame = pd.read_csv(examples / "patients.csv")
    knowledge = bnrs.Knowledge(["Age", "Treatment", ["Pressure", "Recovered"]])
    expected = bn("learn patients.csv --knowledge patients-tiers.txt --bootstrap 4")
    for table, known in (
        (frame, knowledge),
        (examples / "patients.csv", examples / "patients-tiers.txt"),
    ):
        graph = pickle.loads(pickle.dumps(bnrs.learn(table, known, bootstrap=4)))
        assert graph == bnrs.Graph(expected["directed"], expected["undirected"])
        assert (graph.score, graph.bootstrap) == (
            expected["score"],
            expected["bootstrap"],
        )
    assert "1.00" in graph._repr_svg_()
    assert bnrs.score(graph, pl.from_pandas(frame)) == graph.score
    fitted = pickle.loads(
        pickle.dumps(bnrs.fit(graph, frame, pseudocount=0, folds=3, targets="Age"))
    )
    assert fitted.parameters("Age")[0][0] == pytest.approx((frame.Age == "old").mean())
    assert fitted.cross_validation["targets"]["Age"]["rows"] == 1000


def test_gaussian_columns_keep_every_digit(examples):
    net = bnrs.load(examples / "greenhouse.json")
    frame = net.sample(500)
    fitted = bnrs.fit(net.graph, frame)
    assert fitted.parameters("Outside")[0]["intercept"] == pytest.approx(
        [frame.Outside.mean()], rel=1e-12
    )
    assert net.fill(frame).Sensor.equals(frame.Sensor)
    assert bnrs.learn(frame).data == "mixed"
    assert len(bnrs.learn(frame, ignore="Sky").undirected) == 2
    with pytest.raises(bnrs.DataError, match="`inf` is not a finite number"):
        net.predict(frame.assign(Sensor=math.inf))


def test_categories_are_discrete_and_never_silently_blank():
    numbers = pd.Series(range(300)) % 20
    frame = pd.DataFrame({"a": numbers.astype("category"), "b": pd.cut(numbers, 2)})
    assert bnrs.learn(frame).data == "discrete"
    assert bnrs.fit(bnrs.Graph([("a", "b")]), frame).states("b") == [
        "(-0.019, 9.5]",
        "(9.5, 19.0]",
    ]
    for regions in pd.Categorical(["NA", "EU"] * 150), ["NA", "EU"] * 150:
        fitted = bnrs.fit(bnrs.Graph([("a", "b")]), frame.assign(a=regions))
        assert fitted.states("a") == ["EU", "NA"]


def test_markers_and_unknown_states_are_blanks_when_asked(tmp_path):
    net = bnrs.Builder().node("a", ["no", "yes"], [0.25, 0.75]).build()
    frame = pd.DataFrame({"a": ["no", "n/k", "n/k"]})
    with pytest.warns(UserWarning, match=r"`n/k` is read as a blank in `a` \(2 cells"):
        assert list(net.predict(frame, missing="n/k")["P(a=yes)"]) == [0, 0.75, 0.75]
    with pytest.warns(UserWarning, match=r"an unknown state .* \(2 cells"):
        assert list(net.fill(frame, unknown="blank")["a"]) == ["no", "yes", "yes"]

    graph = bnrs.Graph([("x", "y")])
    rows = pd.DataFrame({"x": [1, 2, -999, 2], "y": [0, 1, 1, 0]})
    rows.to_csv(tmp_path / "t.csv", index=False)
    for table in rows, tmp_path / "t.csv":
        with pytest.warns(UserWarning, match="`-999` is read as a blank"):
            assert bnrs.fit(graph, table, missing=[-999]).states("x") == ["1", "2"]


def test_filling_keeps_types_and_spellings():
    builder = bnrs.Builder().node("size", ["low", "mid", "high"], [0.1, 0.1, 0.8])
    builder.node("code", ["01", "02"], [0.9, 0.1]).node(
        "dose", ["0.1", "0.2"], [0.3, 0.7]
    )
    net = builder.node("n", ["1", "2"], [0.1, 0.9]).build()
    size = pd.Categorical(["low", None], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame(
        {"size": size, 7: 1, "code": math.nan, "dose": [0.1, None], "n": [1, None]}
    )
    frame = frame.astype({"dose": "float32", "n": "Int64"})
    expected = frame.fillna({"size": "high", "dose": 0.2, "n": 2}).assign(code="01")
    pd.testing.assert_frame_equal(net.fill(frame).iloc[:, :-1], expected)
    enum = pl.Enum(size.categories.tolist())
    assert (
        net.fill(pl.DataFrame({"size": ["low", None]}, {"size": enum}))["size"].dtype
        == enum
    )


def test_the_cells_of_a_resulting_frame_can_be_assigned_to(net, gappy):
    scored = net.predict(gappy)
    scored.loc[0, "log_likelihood"] = 7.0
    assert scored["log_likelihood"][0] == 7.0
    drawn = net.sample(3)
    drawn.loc[:, "Beans"] = "stale"
    assert list(drawn["Beans"]) == ["stale"] * 3
