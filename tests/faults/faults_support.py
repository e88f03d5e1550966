"""What the tests of faults share."""

import json
import resource
import socket
import subprocess
from contextlib import closing

from support import ENVIRONMENT, SiteFolder, body, eventually, missing

TEA = "content/articles/answers/tea.json"


def ping(server):
    assert server.deliver(body("ping"))["ok"]


def status(site):
    return json.loads(site.run("status", "--json").stdout)


def named(site, *words):
    """Wait for `status` to list a problem that has all these words, and return it."""

    def find():
        for problem in status(site)["problems"]:
            if all(word in " ".join(map(str, problem.values())) for word in words):
                return problem
        return None

    try:
        problem = eventually(find, 60)
    except AssertionError:
        raise AssertionError(site.run("status").stdout) from None
    assert problem["fix"]
    return problem


def all_is_well(site):
    try:
        eventually(lambda: status(site)["ok"], 90)
    except AssertionError:
        raise AssertionError(site.run("status").stdout) from None


def shows(server, path, text):
    eventually(lambda: text in server.get(path).text, 90)


def git(folder, *arguments):
    identity = ["-c", "user.name=Editor", "-c", "user.email=editor@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)
    assert done.returncode == 0, done.stderr
    return done.stdout


def add_remote(site):
    """Give the site a bare remote, and return an editor's clone of it."""
    around = site.root.parent
    git(around, "init", "--bare", "--initial-branch=main", "remote.git")
    git(site.root, "remote", "add", "origin", around / "remote.git")
    git(site.root, "push", "--set-upstream", "origin", "main")
    git(around, "clone", "remote.git", "editor")
    site.configure("[git]\nfetch_interval = 0.3\n")
    return SiteFolder(around / "editor")


def cap(server):
    """The system ends this server after 30 s of CPU time, and gives it 1 GiB of data at most."""
    if not hasattr(resource, "prlimit"):
        missing("Linux's prlimit")
    resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (30, 30))
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    return server


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def exchange(server, raw):
    """Send bytes as they are, and return the start of the answer."""
    with closing(connect(server)) as client:
        client.sendall(raw)
        return client.recv(65536)
