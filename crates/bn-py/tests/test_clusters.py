"""Partitions give what one process does. Set BN_SPARK=1 to test on local Spark too."""

import os
import sys

import bnrs
import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client

pytestmark = pytest.mark.filterwarnings("ignore::bnrs.Note")


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(processes=True, host="127.0.0.1", **settings) as started:
        yield started


@pytest.fixture(scope="module", params=["dask", "spark"])
def cluster(request):
    """How to spread a frame, and how to collect one."""
    if request.param == "dask":
        request.getfixturevalue("client")
        yield (lambda frame: dd.from_pandas(frame, npartitions=6)), dd.DataFrame.compute
        return
    if not os.environ.get("BN_SPARK"):
        pytest.skip("set BN_SPARK=1, with pyspark and Java installed")
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master("local[2]").config(
        "spark.ui.enabled", "false"
    )
    for setting in "spark.driver.host", "spark.driver.bindAddress":
        builder = builder.config(setting, "127.0.0.1")
    with builder.getOrCreate() as spark:

        def spread(frame):
            rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
            return spark.createDataFrame(rows).select(*frame.columns).repartition(6)

        yield spread, lambda frame: frame.toPandas()


def test_scores_equal_those_of_one_process(cluster, net, gappy):
    spread, collect = cluster
    scored = collect(net.predict(spread(gappy), "Beans")).sort_values(
        "id", ignore_index=True
    )
    loosely = {"check_dtype": False, "check_categorical": False, "rtol": 1e-12}
    pd.testing.assert_frame_equal(scored, net.predict(gappy, "Beans"), **loosely)
    with pytest.raises(bnrs.DataError, match="no column is named after a variable"):
        net.predict(spread(gappy[["id"]]))


def test_fits_equal_those_of_one_process(cluster, net, gappy, examples):
    mixed = bnrs.load(examples / "greenhouse.json")
    # Sorted, each partition lacks some states.
    whole = gappy.dropna().sort_values("Grind", ignore_index=True).astype(str)
    for model, frame in (
        (net, gappy),
        (net.graph, whole),
        (mixed.graph, mixed.sample(20_000)),
    ):
        parts, one = bnrs.fit(model, cluster[0](frame)), bnrs.fit(model, frame)
        assert (parts.rows, parts.em) == (one.rows, one.em)
        assert parts.log_likelihood == pytest.approx(one.log_likelihood, rel=1e-10)
        for name in one.variables:
            assert parts.states(name) == one.states(name)
            if one.states(name):
                np.testing.assert_allclose(
                    parts.parameters(name), one.parameters(name), 1e-9
                )


def messy(rows):
    """Categories and numbers that interact, with an id, free text and a total."""
    rng = np.random.default_rng(3)
    site = rng.integers(0, 3, rows)
    treated = rng.random(rows) < 0.3 + 0.2 * site
    age = rng.integers(20, 80, rows)
    dose = rng.normal(1e6 + site + age / 20)
    gain = rng.normal((dose - 1e6) * np.where(treated, 1, -1))
    columns = {"site": site, "treated": np.where(treated, "yes", "no"), "age": age}
    columns |= {"dose": dose, "gain": gain, "total": age + gain}
    columns |= {"id": np.arange(rows), "remark": [f"r{row}" for row in range(rows)]}
    columns |= {"n": rng.integers(0, 4, rows), "set": rng.choice(["", "dose"], rows)}
    return pd.DataFrame(columns).sort_values("site", ignore_index=True)


def test_searches_equal_those_of_one_process(cluster, net):
    table = messy(3000)
    plain = table.drop(columns=["n", "set"])
    for frame, options in (
        (net.sample(3000, seed=2).astype(str), {"score": "bdeu"}),
        (plain[["age", "dose", "gain"]], {}),
        (plain, {}),
        (table.drop(columns="id"), {"weights": "n", "intervened": "set"}),
    ):
        parts = bnrs.learn(cluster[0](frame), **options)
        one = bnrs.learn(frame, **options)
        assert parts == one
        assert (parts.rows, parts.interactions) == (one.rows, one.interactions)
        assert parts.score == pytest.approx(one.score, rel=1e-7)


def test_weighted_fits_equal_those_of_one_process(cluster, net, gappy):
    frame = gappy.assign(n=gappy["id"] % 4 / 2)
    options = {"weights": "n", "max_iterations": 2}
    parts = bnrs.fit(net.graph, cluster[0](frame), **options)
    one = bnrs.fit(net.graph, frame, **options)
    assert (parts.rows, parts.incomplete_rows) == (one.rows, one.incomplete_rows)
    assert parts.log_likelihood == pytest.approx(one.log_likelihood, rel=1e-10)


def test_a_mixture_starts_as_in_one_process():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(rng.choice([0, 4, 9], 5000))})
    graph, hidden = bnrs.Graph([("kind", "x")]), {"kind": ["a", "b", "c"]}
    with dask.config.set(scheduler="sync"):
        parts = bnrs.fit(graph, dd.from_pandas(frame, npartitions=3), hidden=hidden)
    one = bnrs.fit(graph, frame, hidden=hidden)
    np.testing.assert_allclose(parts.parameters("kind"), one.parameters("kind"), 1e-8)


def test_a_search_keeps_rows_with_blanks_and_refuses_what_needs_all_rows():
    frame = messy(3000)[["site", "treated", "dose", "gain"]]
    frame.loc[::9, "gain"] = None
    parts = dd.from_pandas(frame, npartitions=3)
    with dask.config.set(scheduler="sync"):
        found, one = bnrs.learn(parts), bnrs.learn(frame)
        assert (found, found.rows, found.blanks) == (one, one.rows, one.blanks)
        assert found.score == pytest.approx(one.score, rel=0.01)
        resampled = bnrs.learn(parts, ignore=["dose", "gain"], bootstrap=5)
        assert resampled.bootstrap["samples"] == 5
        with pytest.raises(ValueError, match="covariances of numbers such as `dose`"):
            bnrs.learn(parts, bootstrap=5)
        with pytest.raises(ValueError, match="bins need the whole table"):
            bnrs.learn(parts, bins={"dose": 3})


def test_each_worker_prepares_once(client, net, gappy):
    def count_predictors():
        native, bnrs.made = bnrs._core.Predictor, []
        bnrs._core.Predictor = lambda *given: bnrs.made.append(1) or native(*given)

    client.run(count_predictors)
    net.predict(dd.from_pandas(gappy, npartitions=30)).compute()
    assert max(client.run(lambda: len(bnrs.made)).values()) == 1


def test_partitions_spell_states_as_one_process_does(client):
    columns = {
        "a": pd.to_datetime([0, 10**18]),
        "b": np.float32([0, 0.1]),
        "c": [-0.0, 1e10],
    }
    frame, graph = pd.concat([pd.DataFrame(columns)] * 9), bnrs.Graph(nodes=columns)
    parts = dd.from_pandas(frame, npartitions=2)
    assert bnrs.fit(graph, parts, discrete="b") == bnrs.fit(graph, frame, discrete="b")
