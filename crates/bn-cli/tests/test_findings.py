"""Setting findings on the live page, and what it then explains."""

import json

from browsers import bn
from models import ESPRESSO, EXAMPLES, LIVER, SMOKER, assert_bars, labelled
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select


def enter(page, text, expected):
    page.find("#typed").send_keys(text, Keys.ENTER)
    page.until(lambda: page.findings() == expected)
    page.settle()


def test_a_click_moves_every_bar_and_the_address_keeps_it(page, serve, network):
    page.open(serve(network).url)
    assert_bars(page, network)
    page.click("Taste", "sour")
    page.click("<script>", "<img src=x>&")
    finding = "-e<script>=<img src=x>&"
    assert_bars(page, network, "-eTaste=sour", finding)
    page.click("Taste", "sour")
    Select(page.find("#target")).select_by_visible_text("Beans")
    page.open(page.driver.current_url)
    assert_bars(page, network, finding)

    bits = json.loads(bn("next", network, "-tBeans", finding, "--json"))["information"]
    assert page.text("#next ul") == " ".join(
        f"{name} {x:.4f}" for name, x in bits.items()
    )
    page.select("<script>")
    page.until(lambda: "<img src=x>&" in page.text("#tables"))
    assert len(page.all("script")) == 2
    assert not page.all("img")


def test_impossible_findings_are_explained_and_undone(page, serve):
    page.open(serve(ESPRESSO).url)
    for finding in ("Beans", "stale"), ("Grind", "coarse"), ("Flow", "slow"):
        page.click(*finding)
    assert "cannot hold together: Beans = stale × Grind = coarse" in page.text("#fault")
    assert not page.find(".value").is_displayed()
    page.find("#undo").click()
    page.settle()
    assert_bars(page, ESPRESSO, "-eBeans=stale", "-eGrind=coarse")


def test_states_take_clicks_when_the_first_address_is_impossible(page, serve):
    page.open(serve(ESPRESSO).root + "?Grind=coarse&Flow=slow")
    page.click("Grind", "fine")
    assert_bars(page, ESPRESSO, "-eGrind=fine", "-eFlow=slow")


def test_a_mistyped_finding_changes_nothing(page, serve):
    page.open(serve(ESPRESSO, "-eTaste=sour").url)
    for text, hint in (
        ("Taste=suor", "sour"),
        ("Tast=good", "Taste"),
        ("Taste", "Variable=state"),
    ):
        page.find("#typed").clear()
        page.find("#typed").send_keys(text, Keys.ENTER)
        page.until(lambda hint=hint: hint in page.text("#typed-fault"))
        assert "`" not in page.text("aside")
        assert page.find("#typed").get_property("value") == text
        assert page.findings() == ["Taste = sour"]
        assert page.find(".value").is_displayed()


def test_undo_leaves_the_search_the_target_and_the_page_alone(page, serve):
    server = serve(ESPRESSO)
    page.open(server.url)
    page.find("#search").send_keys("e")
    page.find("#close").click()
    page.find("#fit").click()
    for finding in ("Taste", "sour"), ("Crema", "thin"), ("Grind", "fine"):
        page.click(*finding)
    Select(page.find("#target")).select_by_visible_text("Beans")
    page.press("z", "z", holding=Keys.CONTROL)
    assert page.findings() == ["Taste = sour"]
    assert page.find("#search").get_property("value") == "e"
    ActionChains(page.driver).double_click(page.find("#undo")).perform()
    page.settle()
    assert page.driver.current_url == server.root + "#target=Beans"
    page.click("Taste", "good")
    page.driver.back()
    page.until(lambda: page.findings() == [])


def test_likelihoods_and_interventions_are_listed_withdrawn_and_set(page, serve):
    options = ["--do=Flow=slow", "--likelihood=Crema=1,3"]
    page.open(serve(ESPRESSO, *options).root + "?Taste=sour")
    assert page.findings() == [
        "Taste = sour",
        "do(Flow = slow)",
        "Crema: likelihood 1.0 : 3.0",
    ]
    assert_bars(page, ESPRESSO, "-eTaste=sour", *options)
    assert len(page.all(".links .cut")) == 2
    page.find("#clear").click()
    page.open(page.driver.current_url)
    assert_bars(page, ESPRESSO)
    assert not page.all(".links .cut")

    enter(page, "do(Flow=slow)", ["do(Flow = slow)"])
    page.select("Crema")
    page.find("#value").send_keys("1,3", Keys.ENTER)
    page.until(lambda: len(page.findings()) == 2)
    page.settle()
    assert_bars(page, ESPRESSO, *options)
    page.find('[aria-label="Force thin"]').click()
    assert "do(Crema = thin)" in page.findings()


def test_states_are_ruled_out_or_chosen_together(page, serve):
    page.open(serve(ESPRESSO).url)
    page.select("Taste")
    page.all("#states input")[2].click()
    page.settle()
    assert page.findings() == ["Taste ≠ sour"]
    assert_bars(page, ESPRESSO, "-eTaste!=sour")
    enter(page, "Taste=good|sour", ["Taste = good or sour"])
    assert_bars(page, ESPRESSO, "-eTaste=sour|good")
    page.find("#close").click()
    page.find("#fit").click()
    shift_click = (
        ActionChains(page.driver)
        .key_down(Keys.SHIFT)
        .click(page.state("Taste", "sour"))
    )
    shift_click.key_up(Keys.SHIFT).perform()
    assert page.findings() == ["Taste = good"]


def test_the_panel_has_the_target_with_and_without_each_finding(page, serve, tmp_path):
    page.open(serve(labelled(tmp_path)).root + "?L=present#target=S")
    assert page.text("#posterior") == "yes 60.0% no 40.0%"
    assert page.text("#why tbody") == f"{LIVER} = present 20.0% 60.0% ▲ +40.0"
    Select(page.find("#why select")).select_by_visible_text("no")
    assert page.text("#why tbody").endswith("80.0% 40.0% ▼ −40.0")


def test_labels_are_shown_read_aloud_and_typed(page, serve, tmp_path):
    page.open(serve(labelled(tmp_path)).url)
    assert page.driver.title == "labelled.bif"
    assert page.state(SMOKER, "yes").accessible_name == f"{SMOKER} yes 20.0%"
    assert "0.032%" in page.find('[data-name="rare_sign"]').text
    enter(page, f"{SMOKER.lower()} = yes", [f"{SMOKER} = yes"])
    page.select("L")
    page.until(lambda: page.text("#tables"))
    heading = f"P({LIVER} | {SMOKER}) {SMOKER} present absent"
    assert page.text("#tables") == f"{heading} yes 0.6000 0.4000 no 0.1000 0.9000"


def test_a_gaussian_finding_is_typed(page, serve):
    page.open(serve(EXAMPLES / "greenhouse.json").url)
    page.click("Sky", "clear")
    page.click("Sensor", "")
    page.press("28", Keys.ENTER)
    page.until(lambda: "Sensor = 28" in page.findings())
    page.settle()
    assert "27.00 ± 1.789" in page.find("#sheet").get_property("textContent")


def test_variables_without_a_figure_are_named(page, serve, tmp_path):
    spread = {"weights": [[], []], "covariance": [[1, 0], [0, 1]]}
    rows = [{"intercept": [at, at], **spread} for at in (0, 1)]
    variables = [
        {"name": "Kind", "states": ["a", "b"], "table": [[0.5, 0.5]]},
        {"name": "Place", "dimension": 2, "parents": ["Kind"], "gaussian": rows},
    ]
    path = tmp_path / "vectors.json"
    path.write_text(json.dumps({"format": "bn", "version": 1, "variables": variables}))
    page.open(serve(path).root + "#target=Kind")
    assert "No figure for Place" in page.text("#next")
