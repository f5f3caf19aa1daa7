"""Long calls, other threads and other processes."""

import _thread
import multiprocessing
import signal
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import bnrs
import pytest

ENDLESS = 10**15


@pytest.mark.parametrize(
    "call",
    [
        lambda net: net.query(engine="sampling", samples=ENDLESS),
        lambda net: bnrs.learn(net.sample(100), method="order", restarts=ENDLESS),
        lambda net: net.serve(),
    ],
)
def test_an_endless_call_lets_python_run_and_stops_on_ctrl_c(net, call):
    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    net.sample(1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        call(net)
    assert net.query().exact


def test_the_live_page_is_served(examples):
    script = "import bnrs, sys; bnrs.load(sys.argv[1]).serve({'Taste': 'sour'})"
    command = [sys.executable, "-c", script, examples / "espresso.bif"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"Crema" in direct.open(server.stdout.readline().strip()).read()
        finally:
            server.kill()


def total(net):
    return net.predict(net.sample(5000)).log_likelihood.sum()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_threads_and_forks_give_one_answer(net, gappy):
    expected, predictor = total(net), bnrs.Predictor(net, rows=10**5)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(predictor.predict, [gappy] * 8)
    assert all(first.equals(other) for other in others)
    bnrs.set_threads(3)
    assert total(net) == expected
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(total, [net]).get(60) == expected
