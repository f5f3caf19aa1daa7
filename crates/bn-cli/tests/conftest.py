import pytest
from browsers import HAS_FIREFOX, Page, Server, launch
from models import EXAMPLES

NO_FIREFOX = pytest.mark.skipif(not HAS_FIREFOX, reason="needs Firefox and geckodriver")


@pytest.fixture(
    scope="session", params=["chromium", pytest.param("firefox", marks=NO_FIREFOX)]
)
def browser_name(request):
    return request.param


@pytest.fixture(scope="session")
def driver(browser_name):
    with launch(browser_name) as driver:
        yield driver


@pytest.fixture
def page(driver):
    return Page(driver)


@pytest.fixture
def serve():
    servers = []

    def start(path, *options, port=0):
        servers.append(Server(path, *options, port=port))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def network(tmp_path):
    """The espresso network, with markup for a name and for a state."""
    path = tmp_path / "net.bif"
    text = (EXAMPLES / "espresso.bif").read_text().replace("Crema", '"<script>"')
    path.write_text(text.replace("thin", '"<img src=x>&"'))
    return path
