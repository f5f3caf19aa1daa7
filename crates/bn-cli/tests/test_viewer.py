"""Looking at a picture: on a phone, in the dark, by keyboard, and when it is large."""

import pytest
from browsers import DESKTOP, PHONE, Page, bn, launch
from models import BARS, ESPRESSO, EXAMPLES, LIVER, ROOT, assert_bars, labelled, tree
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

AUDIT = """
axe.run().then(({ violations }) => arguments[0](
  violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
));
"""


def violations(page):
    page.run(
        (ROOT / "node_modules/axe-core/axe.min.js").read_text() + ";window.axe = axe"
    )
    return page.driver.execute_async_script(AUDIT)


def touch(page, *strokes):
    """Moves a finger along each stroke, which is a list of points, all at once."""
    actions = ActionBuilder(page.driver)
    for index, (start, *rest) in enumerate(strokes):
        finger = actions.add_pointer_input("touch", f"finger {index}")
        finger.create_pointer_move(0, *start)
        finger.create_pointer_down(button=0)
        for point in rest:
            finger.create_pointer_move(50, *point)
        finger.create_pointer_up(0)
    actions.perform()


def test_a_phone_has_the_picture_at_full_width_and_pinches_it(page, serve):
    page.resize(PHONE)
    page.open(serve(ESPRESSO).url)
    stage = page.box("#stage")
    assert (
        stage["width"]
        == PHONE[0]
        == page.run("return document.documentElement.scrollWidth")
    )
    assert stage["height"] > 0.45 * PHONE[1]
    row = page.box('[aria-label^="Taste sour"]')
    touch(page, [(int(row["x"] + 20), int(row["y"] + row["height"] / 2))])
    page.until(lambda: page.findings() == ["Taste = sour"])
    page.settle()
    width = page.box(".node")["width"]
    touch(
        page, [(165, 300), (150, 300), (135, 300)], [(225, 300), (240, 300), (255, 300)]
    )
    assert page.box(".node")["width"] == pytest.approx(2 * width, rel=0.05)
    assert page.findings() == ["Taste = sour"]


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_no_accessibility_rule_is_broken(browser_name, dark, serve, tmp_path):
    server = serve(labelled(tmp_path))
    drawn = tmp_path / "graph.html"
    bn("draw", EXAMPLES / "trial.txt", "-o", drawn)
    with launch(browser_name, dark=dark) as driver:
        for size in DESKTOP, PHONE:
            page = Page(driver, size)
            page.open(server.root + "?L=present&gone=1#target=S")
            paper = page.run("return getComputedStyle(document.body).backgroundColor")
            assert (paper != "rgb(255, 255, 255)") == dark
            assert page.run("return document.documentElement.scrollWidth") == size[0]
            assert violations(page) == []
            page.select("L")
            page.until(lambda page=page: page.text("#tables"))
            assert violations(page) == []
            page.open(drawn.as_uri())
            assert violations(page) == []


def test_the_keyboard_searches_sets_and_zooms(page, serve):
    page.open(serve(ESPRESSO).url)
    page.press("/", "tas", Keys.ENTER, Keys.TAB, Keys.SPACE)
    page.settle()
    assert_bars(page, ESPRESSO, "-eTaste=good")
    assert page.driver.switch_to.active_element.accessible_name == "Taste good 100%"
    width = page.box(".node")["width"]
    page.press("+")
    assert page.box(".node")["width"] == pytest.approx(1.25 * width, rel=0.02)


def test_the_search_takes_labels_and_names_however_they_are_spaced(
    page, serve, tmp_path
):
    page.open(serve(labelled(tmp_path)).url)
    for text, found in ("Rare sign", "rare_sign"), ("irregular_liver", LIVER):
        page.find("#search").clear()
        page.find("#search").send_keys(text)
        assert page.text("#selected").startswith(found)


def test_a_large_model_opens_readable_and_is_walked_by_relatives(page, serve, tmp_path):
    page.open(serve(tree(tmp_path)).root + "#target=node_200")
    page.until(lambda: page.box('[data-name="node_200"] .name')["height"] > 9)
    assert len(page.all(".node.shown")) < 100
    for _ in range(12):
        page.press(Keys.TAB)
        if page.run('return document.activeElement.id == "target"'):
            break
    else:
        pytest.fail("the panel is too many tab stops away")
    page.select("node_200")
    page.find("#relatives .link").click()
    assert page.text("#relatives") == "Parents node_50 Children node_200 node_201"
    page.click("node_100", "a")
    assert page.text("#posterior") == "a 90.0% b 10.0%"
    # A card that was out of view has the new numbers once it is shown.
    page.find("#search").send_keys("node 25")
    assert page.state("node_25", "a").accessible_name == "node_25 a 82.0%"


def test_a_drawn_page_has_a_key_that_stays(page, tmp_path):
    bn(
        "draw",
        ESPRESSO,
        "-eTaste=sour",
        "--likelihood=Crema=1,3",
        "-o",
        tmp_path / "net.html",
    )
    page.open((tmp_path / "net.html").as_uri())
    place = page.box("#key")
    page.press("+", Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert page.box("#key") == place
    assert "● observed ◐ a likelihood" in page.text("#key")
    page.select("Flow")
    assert page.text("#relatives").startswith("Parents Beans Grind Children")


def test_an_svg_holds_its_text_whole_and_as_text(page, network, tmp_path):
    text = network.read_text().replace("Beans", "WWWMMM_QQQ_OOO_GGG_wide_mmmm")
    network.write_text(text.replace("coarse", "DECOMPENSATED_000_mmww"))
    for model, name in (network, "<script>"), (labelled(tmp_path), "S"):
        bn("draw", model, "-o", tmp_path / "net.svg")
        page.open((tmp_path / "net.svg").as_uri())
        assert name in dict(page.run(BARS))
        assert not page.all("script, img, parsererror")
        assert page.run("""
        const end = (element) => element.getBBox().x + element.getBBox().width;
        const all = (selector) => [...document.querySelectorAll(selector)];
        const beside = (text, selector) => text.parentNode.querySelector(selector);
        return all(".name").every((text) => end(text) < end(beside(text, ".box")))
          && all(".label").every((text) => end(text) < beside(text, ".track").getBBox().x);
        """)
