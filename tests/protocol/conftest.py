import shutil

import pytest
from support import Server, SiteFolder


@pytest.fixture(scope="module")
def shared(new_site, tmp_path_factory):
    """One server for a file's tests, each of which keeps to addresses of its own."""
    site = SiteFolder(shutil.copytree(new_site, tmp_path_factory.mktemp("shared") / "site"))
    server = Server(site)
    yield server
    server.kill()
    assert "Traceback" not in server.log, server.log
