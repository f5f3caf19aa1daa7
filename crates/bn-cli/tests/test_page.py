"""The live page and the pictures, in headless Chromium. BN names the command."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

BN = os.environ["BN"]
EXAMPLES = Path(__file__).parents[3] / "docs/examples"
BARS = """
return [...document.querySelectorAll(".node")].map((node) => [
  node.querySelector(".name").textContent,
  [...node.querySelectorAll(".state")].map((state) => [
    state.querySelector(".label").textContent,
    state.querySelector(".value").textContent,
    state.querySelector(".bar").width.baseVal.value / state.querySelector(".track").width.baseVal.value,
  ]),
]);
"""


def bn(*arguments):
    return subprocess.check_output([BN, *arguments], text=True)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=1400,900",
    ]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        yield driver


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "net.bif"
    text = (EXAMPLES / "espresso.bif").read_text().replace("Crema", '"<script>"')
    path.write_text(text.replace("thin", '"<img src=x>&"'))
    return path


@pytest.fixture
def serve(browser):
    servers = []

    def start(path):
        command = [BN, "serve", path, "--port", "0"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        browser.get(servers[-1].stdout.readline().split()[1])
        settle(browser)

    yield start
    for server in servers:
        server.kill()
        server.communicate()


def settle(browser):
    idle = "main[aria-busy=false]"
    WebDriverWait(browser, 30, 0.02).until(lambda _: find(browser, idle))


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def click(browser, variable, state):
    find(browser, f'[aria-label^="{variable} {state} "]').click()
    settle(browser)


def assert_bars(browser, network, *findings):
    shown = dict(browser.execute_script(BARS))
    options = [f"-e{each}" for each in findings] + [f"-t{name}" for name in shown]
    expected = json.loads(bn("query", network, "--json", *options))["marginals"]
    assert len(shown) == 5
    for name, rows in shown.items():
        assert [row[0] for row in rows] == list(expected[name])
        for state, text, bar in rows:
            assert float(text.strip("<>%")) / 100 == pytest.approx(
                expected[name][state], abs=1e-3
            )
            assert bar == pytest.approx(expected[name][state], abs=2e-3)


def test_a_click_moves_every_bar_and_the_address_keeps_it(browser, serve, network):
    serve(network)
    assert_bars(browser, network)
    click(browser, "Taste", "sour")
    click(browser, "<script>", "<img src=x>&")
    assert_bars(browser, network, "Taste=sour", "<script>=<img src=x>&")
    click(browser, "Taste", "sour")
    Select(find(browser, "#target")).select_by_visible_text("Beans")
    address = browser.current_url
    browser.get("about:blank")
    browser.get(address)
    settle(browser)
    assert_bars(browser, network, "<script>=<img src=x>&")

    options = [network, "-tBeans", "-e<script>=<img src=x>&", "--json"]
    for panel, field in ("next", "information"), ("why", "shift"):
        rows = json.loads(bn(panel, *options))[field].items()
        expected = [word for name, x in rows for word in (name, f"{x:.4f}")]
        assert find(browser, f"#{panel}").text.split() == expected
    assert len(browser.find_elements(By.CSS_SELECTOR, "script, img")) == 1


def test_impossible_findings_are_explained_and_undone(browser, serve, network):
    serve(network)
    for finding in ("Beans", "stale"), ("Grind", "coarse"), ("Flow", "slow"):
        click(browser, *finding)
    assert "Grind=coarse and Flow=slow cannot hold" in find(browser, "#fault").text
    assert not find(browser, ".value").is_displayed()
    find(browser, "#undo").click()
    WebDriverWait(browser, 30).until(lambda _: not find(browser, "#fault").text)
    assert_bars(browser, network, "Beans=stale", "Grind=coarse")


def test_the_keyboard_searches_sets_and_zooms(browser, serve, network):
    serve(network)
    for keys in "/", "tas", Keys.ENTER, Keys.TAB, Keys.SPACE:
        browser.switch_to.active_element.send_keys(keys)
    settle(browser)
    assert_bars(browser, network, "Taste=good")
    assert browser.switch_to.active_element.accessible_name == "Taste good 100%"
    width = find(browser, ".node").rect["width"]
    browser.switch_to.active_element.send_keys("+")
    assert find(browser, ".node").rect["width"] == pytest.approx(1.25 * width, rel=0.02)


def test_a_gaussian_finding_is_typed(browser, serve):
    serve(EXAMPLES / "greenhouse.json")
    click(browser, "Sky", "clear")
    click(browser, "Sensor", "")
    browser.switch_to.active_element.send_keys("28", Keys.ENTER)
    settle(browser)
    assert "27.00 ± 1.789" in find(browser, "svg").text


def test_an_svg_holds_its_text_whole_and_as_text(browser, network, tmp_path):
    wide = tmp_path / "wide.bif"
    text = network.read_text().replace("Beans", "WWWMMM_QQQ_OOO_GGG_wide_mmmm")
    wide.write_text(text.replace("coarse", "DECOMPENSATED_000_mmww"))
    bn("draw", wide, "-eTaste=sour", "-o", tmp_path / "net.svg")
    browser.get((tmp_path / "net.svg").as_uri())
    assert "<script>" in dict(browser.execute_script(BARS))
    assert not browser.find_elements(By.CSS_SELECTOR, "script, img, parsererror")
    assert browser.execute_script("""
    const end = (element) => element.getBBox().x + element.getBBox().width;
    const all = (selector) => [...document.querySelectorAll(selector)];
    const beside = (text, selector) => text.parentNode.querySelector(selector);
    return all(".name").every((text) => end(text) < end(beside(text, ".box")))
      && all(".label").every((text) => end(text) < beside(text, ".track").getBBox().x);
    """)
