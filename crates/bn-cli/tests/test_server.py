"""The live page when its server is slow, behind a proxy, restarted, or reads a changed file."""

import threading
from contextlib import suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from models import ESPRESSO, assert_bars
from selenium.webdriver.support.ui import Select

PREFIX = "/tools/bn"


class Forwarder(BaseHTTPRequestHandler):
    """Passes on what is under the prefix, once the proxy's gate is open."""

    def do_GET(self):
        self.server.gate.wait()
        if not self.path.startswith(PREFIX + "/"):
            self.server.strays.append(self.path)
            self.send_error(404)
            return
        upstream = HTTPConnection("127.0.0.1", self.server.upstream)
        headers = {
            name: value for name, value in self.headers.items() if name != "Host"
        }
        # The browser may have gone on to a newer question.
        with suppress(ConnectionError):
            upstream.request("GET", self.path.removeprefix(PREFIX), headers=headers)
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.read())
        upstream.close()

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(serve):
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.upstream = serve(ESPRESSO).port
        proxy.url = f"http://127.0.0.1:{proxy.server_port}{PREFIX}/"
        proxy.strays = []
        proxy.gate = threading.Event()
        proxy.gate.set()
        threading.Thread(target=proxy.serve_forever).start()
        yield proxy
        proxy.gate.set()
        proxy.shutdown()


def test_it_works_under_a_proxys_prefix(page, proxy):
    page.open(proxy.url + "?Taste=sour#target=Beans")
    page.click("Crema", "thin")
    assert_bars(page, ESPRESSO, "-eTaste=sour", "-eCrema=thin")
    assert page.driver.current_url == proxy.url + "?Taste=sour&Crema=thin#target=Beans"
    page.select("Flow")
    page.until(lambda: "P(Flow | " in page.text("#tables"))
    assert not proxy.strays


def test_old_numbers_do_not_stand_while_an_answer_is_pending(page, proxy):
    page.open(proxy.url + "?Taste=sour#target=Beans")
    proxy.gate.clear()
    page.point_at(page.state("Crema", "thin"))
    Select(page.find("#target")).select_by_visible_text("Grind")
    assert page.find("#working").is_displayed()
    assert not any(
        letter.isdigit()
        for letter in page.text("#posterior") + page.text("#explanation")
    )
    veil = (
        'return getComputedStyle(document.querySelector("#stage"), "::after").opacity'
    )
    page.until(lambda: float(page.run(veil)) > 0.5)
    proxy.gate.set()
    page.settle()
    assert not page.find("#working").is_displayed()
    assert_bars(page, ESPRESSO, "-eTaste=sour", "-eCrema=thin")


def with_another_first_variable(text):
    added = "variable Added { type discrete [2] { a, b }; }\nvariable "
    return (
        text.replace("variable ", added, 1)
        + "\nprobability (Added) { table 0.3, 0.7; }\n"
    )


def test_it_follows_edits_and_keeps_the_findings_that_apply(page, serve, tmp_path):
    path = tmp_path / "edited.bif"
    text = ESPRESSO.read_text()
    path.write_text(text)
    page.open(serve(path).root + "?Taste=sour&Crema=thin#target=Beans")

    path.write_text(text.replace("discrete", "dicsrete", 1))
    page.until(lambda: "dicsrete" in page.text("#file-fault"))
    assert "edited.bif:" in page.text("#file-fault")
    assert_bars(page, ESPRESSO, "-eTaste=sour", "-eCrema=thin")

    path.write_text(with_another_first_variable(text).replace("thin", "faint"))
    page.until(lambda: "Crema = thin was dropped" in page.text("#dropped"))
    page.until(lambda: not page.find("#file-fault").is_displayed())
    page.click("Grind", "fine")
    assert page.findings() == ["Taste = sour", "Grind = fine"]
    assert_bars(page, path, "-eTaste=sour", "-eGrind=fine")
    assert page.text("#posterior").startswith("fresh")


def test_an_open_tab_outlives_a_restart_on_another_model(page, serve, tmp_path):
    first = serve(ESPRESSO)
    page.open(first.url)
    first.stop()
    page.click("Taste", "sour")
    assert "the server does not answer" in page.text("#fault")
    path = tmp_path / "other.bif"
    path.write_text(with_another_first_variable(ESPRESSO.read_text()))
    serve(path, port=first.port)
    page.until(lambda: page.all('[data-name="Added"]'))
    page.settle()
    page.click("Added", "b")
    assert_bars(page, path, "-eTaste=sour", "-eAdded=b")
