"""Partitions give what one process does. Set BN_SPARK=1 to test on local Spark too."""

import os
import sys

import bnrs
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
