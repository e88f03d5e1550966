import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from support import ALERTS_SECRET, SECRET, Server, SiteFolder, hookpress

# Seeded and quick by default. HYPOTHESIS_PROFILE=soak tries many new cases.
_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=60, **_COMMON)
settings.register_profile("soak", derandomize=False, max_examples=1000, **_COMMON)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def new_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "site"
    hookpress("init", folder, "--base-url", "https://example.com")
    (folder / ".env").write_text(
        f"AUTOPSEO_SECRET={SECRET}\nAUTOPSEO_WEBHOOK_SECRET={ALERTS_SECRET}\n"
    )
    return folder


@pytest.fixture
def site(new_site, tmp_path):
    """A site that `hookpress init` made, with both secrets set."""
    return SiteFolder(shutil.copytree(new_site, tmp_path / "site"))


@pytest.fixture
def serve():
    """Starts servers, and ends them after the test."""
    started = []

    def start(site, *arguments, **options):
        started.append(Server(site, *arguments, **options))
        return started[-1]

    yield start
    for each in started:
        each.kill()
        assert "Traceback" not in each.log, each.log


@pytest.fixture
def server(serve, site):
    return serve(site)
