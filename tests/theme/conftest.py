import pytest
from playwright.sync_api import sync_playwright
from support import Server, need
from theme_support import Tab, sample_site


# Not for the session: other tests start Playwright too, and one thread can run only one.
@pytest.fixture(scope="module")
def browser():
    flags = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=flags)


@pytest.fixture
def open_tab(browser):
    tabs = []

    def start(server, **options):
        tabs.append(Tab(browser, server, **options))
        return tabs[-1]

    yield start
    for tab in tabs:
        tab.page.close()
        assert (tab.elsewhere, tab.errors) == ([], [])


@pytest.fixture(scope="session")
def showcase(tmp_path_factory):
    """The built sample site. Tests share it, so none may change it."""
    site = sample_site(tmp_path_factory.mktemp("showcase") / "site", "search = true\n")
    site.run("build")
    return site


@pytest.fixture(scope="session")
def showcase_server(showcase):
    server = Server(showcase, "--no-build")
    yield server
    server.kill()
