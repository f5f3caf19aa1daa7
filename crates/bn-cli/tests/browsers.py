"""Headless browsers, and the page that one of them shows. BN names the command."""

import os
import shutil
import subprocess

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

DESKTOP = (1400, 900)
PHONE = (390, 844)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
HAS_FIREFOX = bool(FIREFOX and shutil.which("geckodriver"))


def bn(*arguments):
    return subprocess.check_output([os.environ["BN"], *arguments], text=True)


def launch(name, *, dark=False):
    return firefox(dark) if name == "firefox" else chromium(dark)


def chromium(dark):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.enable_bidi = True
    for flag in [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
        f"--blink-settings=preferredColorScheme={0 if dark else 1}",
    ]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    return webdriver.Chrome(options, service)


def firefox(dark):
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.enable_bidi = True
    options.add_argument("-headless")
    scheme = "layout.css.prefers-color-scheme.content-override"
    options.set_preference(scheme, 0 if dark else 1)
    service = webdriver.FirefoxService(shutil.which("geckodriver"))
    return webdriver.Firefox(options, service)


class Server:
    """A running `bn serve`."""

    def __init__(self, path, *options, port=0):
        command = [os.environ["BN"], "serve", path, "--port", str(port), *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[1]
        self.port = int(self.url.split(":")[2].split("/")[0])
        self.root = f"http://127.0.0.1:{self.port}/"

    def stop(self):
        if self.process.poll() is None:
            self.process.kill()
            self.process.communicate()


class Page:
    """What a user does in a browser's tab."""

    def __init__(self, driver, size=DESKTOP):
        self.driver = driver
        self.run = driver.execute_script
        self.resize(size)

    def resize(self, size):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle,
            viewport={"width": size[0], "height": size[1]},
        )

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        if url.startswith("http"):
            self.settle()

    def until(self, condition):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def settle(self):
        self.until(lambda: self.find("main[aria-busy=false]"))

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        script = "return document.querySelector(arguments[0]).innerText"
        return " ".join(self.run(script, selector).split())

    def box(self, selector):
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        return self.run(script, selector)

    def state(self, label, state):
        words = f"{label} {state}".strip()
        return self.find(
            f'.node [aria-label^="{words} "], .node [aria-label="{words}"]'
        )

    def click(self, label, state):
        self.point_at(self.state(label, state))
        self.settle()

    def select(self, name):
        self.point_at(self.find(f'.node[data-name="{name}"] .name'))

    def point_at(self, element):
        """Clicks where the element is. Firefox's driver refuses to click an SVG group itself."""
        webdriver.ActionChains(self.driver, duration=0).click(element).perform()

    def press(self, *keys, holding=None):
        actions = webdriver.ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding)
        else:
            actions.send_keys(*keys)
        actions.perform()

    def findings(self):
        return self.run(
            'return [...document.querySelectorAll("#findings .link")].map((link) => link.textContent)'
        )
