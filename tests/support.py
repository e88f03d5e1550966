"""Real sites, a real server, and a sender that knows the protocol and nothing of hookpress."""

import copy
import difflib
import hashlib
import hmac
import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parent.parent
SECRET = "whsec_" + "5a" * 24
ALERTS_SECRET = "7c" * 32
ENDPOINT = "/webhooks/autopseo"
HOOKPRESS = [sys.executable, "-m", "hookpress"]
# No git identity, and none of the developer's own secrets or git settings.
ENVIRONMENT = {
    key: value
    for key, value in os.environ.items()
    if not key.startswith(("AUTOPSEO_", "HOOKPRESS_", "GIT_"))
} | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

_minutes = count()


def missing(what):
    """Skip a test that needs something which is not installed. In CI that is a failure."""
    message = f"needs {what}; .ci/run shows how to install it"
    pytest.fail(message) if os.environ.get("CI") == "true" else pytest.skip(message)


def need(program):
    """The path of an outside program."""
    folders = [ROOT / ".tools/bin", ROOT / "tests/tools/node_modules/.bin", os.environ["PATH"]]
    path = os.pathsep.join(map(str, [*folders, "/usr/sbin"]))
    return shutil.which(program, path=path) or missing(program)


def eventually(condition, seconds=30):
    """Wait until condition() gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return result


def hookpress(*arguments, check=True, env=None):
    command = [*HOOKPRESS, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT | (env or {}))
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def sample(name):
    """The sample body whose file name starts so, such as "03"."""
    (path,) = (ROOT / "tests/samples").glob(f"{name}*.json")
    return json.loads(path.read_text())


def body(event, **fields):
    """A body that occurred later than every one made before it, and than the samples."""
    moment = datetime(2026, 12, 1, tzinfo=UTC) + timedelta(minutes=next(_minutes))
    return {
        "id": str(uuid.uuid4()),
        "event": event,
        "occurredAt": moment.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "site": {"propertyId": "prop_test", "domain": "example.com"},
        **fields,
    }


def article(slug="tea", event="published", title=None, html=None, **fields):
    """A delivery of sample 03's article under another slug. Its id is `id-<slug>` unless given."""
    given = sample("03")["article"] | {"id": f"id-{slug}", "slug": slug, "path": f"/answers/{slug}"}
    given["copy"]["title"] = given["copy"]["h1"] = title or f"About {slug}"
    if html is not None:
        given["copy"]["sections"] = [{"heading": "Text", "bodyHtml": html}]
    if event == "unpublished":
        for key in ("copy", "translations", "category", "cover"):
            del given[key]
    return body(f"article.{event}", article=given | copy.deepcopy(fields))


def tree(folder):
    """Every file below a folder, with its bytes."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_same_tree(actual, expected):
    assert actual.keys() == expected.keys(), f"on one side only: {actual.keys() ^ expected.keys()}"
    for name in actual:
        if actual[name] != expected[name]:
            sides = (each[name].decode(errors="replace").split("\n") for each in (expected, actual))
            raise AssertionError("\n".join(difflib.unified_diff(*sides, name, name, n=0)))


class SiteFolder:
    """A site as its owner sees it: files and commands."""

    def __init__(self, root):
        self.root = Path(root)
        self.public = self.root / "public"

    def write(self, name, data):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = json.dumps(data) if isinstance(data, dict) else data
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def configure(self, toml="", base_url="https://example.com"):
        fixed = f'base_url = "{base_url}"\nindexnow_key = "0123456789abcdef"\n'
        self.write("hookpress.toml", fixed + toml)

    def store(self, *deliveries):
        """Put articles into content/ without a server, as a checkout in CI has them."""
        for each in deliveries:
            fields = each["article"]
            self.write(f"content/articles/{fields['type']['key']}/{fields['id']}.json", fields)

    def json(self, name):
        return json.loads((self.root / name).read_text())

    def edit(self, name, **copy_fields):
        """Change an article's text as a person would."""
        fields = self.json(name)
        fields["copy"] |= copy_fields
        self.write(name, fields)

    def page(self, name):
        """The text of a file of public/, or "" if there is none."""
        try:
            return (self.public / name).read_text()
        except FileNotFoundError:
            return ""

    def inbox(self, tray):
        return sorted((self.root / "inbox" / tray).glob("[!.]*"))

    def run(self, command, *arguments, **options):
        return hookpress(command, "--site", self.root, *arguments, **options)

    def git(self, *arguments):
        command = ["git", "-C", self.root, "--no-optional-locks", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=True)
        return done.stdout

    def is_committed(self):
        return not self.git("status", "--porcelain")

    def clean_build(self, folder):
        """public/ as a build from the sources alone gives it, with no cache and no secret."""
        derived = shutil.ignore_patterns("public", ".*", "inbox")
        shutil.copytree(self.root, folder, ignore=derived)
        hookpress("build", "--site", folder)
        return tree(Path(folder) / "public")


@dataclass
class Reply:
    status: int
    headers: dict
    data: bytes

    @property
    def json(self):
        return json.loads(self.data)

    @property
    def text(self):
        return self.data.decode()


def signature(secret, signed):
    return "sha256=" + hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()


class Server:
    """`hookpress serve` or `preview` in a process group of its own, on a free loopback port."""

    def __init__(self, site, *arguments, command="serve", env=None, prefix=()):
        self.site, self.secret = site, SECRET
        self.log_file = site.root.parent / f"{command}-{uuid.uuid4().hex}.log"
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [*prefix, *HOOKPRESS, command, "--site", site.root, "--port", "0", *arguments],
                stdout=log,
                stderr=log,
                env=ENVIRONMENT | (env or {}),
                start_new_session=True,
            )
        self.port = int(eventually(self._announced_port)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def _announced_port(self):
        assert self.process.poll() is None, self.log
        return re.search(r"http://127\.0\.0\.1:(\d+)", self.log)

    @property
    def log(self):
        return self.log_file.read_text()

    def request(self, method, path, data=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, data, headers or {})
            response = connection.getresponse()
            return Reply(response.status, dict(response.headers), response.read())
        finally:
            connection.close()

    def get(self, url, **headers):
        """Fetch a path, or the path of one of the site's URLs."""
        return self.request("GET", urlsplit(url).path, headers=headers)

    def post(self, message, secret=None, timestamp=None):
        raw = message if isinstance(message, bytes) else json.dumps(message).encode()
        timestamp = str(timestamp or int(time.time()))
        headers = {
            "Content-Type": "application/json",
            "X-AutoPSEO-Timestamp": timestamp,
            "X-AutoPSEO-Signature": signature(
                secret or self.secret, f"{timestamp}.".encode() + raw
            ),
        }
        return self.request("POST", ENDPOINT, raw, headers)

    def deliver(self, message):
        """Post a body that must be accepted, and return the reply's JSON."""
        reply = self.post(message)
        assert reply.status == 200, reply.text
        return reply.json

    def alert(self, message, secret=ALERTS_SECRET):
        raw = message if isinstance(message, bytes) else json.dumps(message).encode()
        headers = {"X-AutoPSEO-Signature": signature(secret, raw)}
        return self.request("POST", f"{ENDPOINT}/alerts", raw, headers)

    def stop(self):
        """SIGTERM, as a service manager sends it. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        """kill -9 of the whole process group."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
