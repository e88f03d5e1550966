#!/usr/bin/env python3
"""Score the default theme with Lighthouse: four kinds of page in three languages.

    npm install --prefix benchmarks && python benchmarks/lighthouse.py

It serves a copy of the sample site, with a cover added, on loopback. Lighthouse uses its default
settings: a mid-range phone on slow 4G, simulated. Exits 1 unless every score is 100.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
LIGHTHOUSE = ROOT / "benchmarks/node_modules/.bin/lighthouse"
CATEGORIES = ("performance", "accessibility", "best-practices", "seo")
PATHS = ("", "/guides", "/guides/uji", "/guides/uji/matcha")
PAGES = [prefix + path or "/" for prefix in ("", "/ja", "/ar") for path in PATHS]
FLAGS = (
    "--headless=new --no-sandbox --disable-background-networking"
    ' --host-resolver-rules="MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"'
)


def make_site(folder: Path, base_url: str) -> None:
    shutil.copytree(ROOT / "content", folder / "content")
    settings = (ROOT / "hookpress.toml").read_text()
    (folder / "hookpress.toml").write_text(settings.replace("https://example.com", base_url))
    # Grain at two sizes, so that it is as hard to compress as a photograph.
    bands = [Image.effect_noise((size * 16, size * 9), 40) for size in (4, 25, 12)]
    cover = Image.merge("RGB", [band.resize((1600, 900)) for band in bands])
    cover.save(folder / "content/cover.jpg", quality=90)
    file = folder / "content/articles/guides/uji/matcha.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"local": {"cover": "/cover.jpg"}}))


def audit(url: str) -> dict:
    command = [LIGHTHOUSE, url, "--quiet", "--output=json", "--no-enable-error-reporting"]
    command += [f"--chrome-flags={FLAGS}", f"--only-categories={','.join(CATEGORIES)}"]
    environment = {"CHROME_PATH": shutil.which("chromium") or "", **os.environ}
    done = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True)
    return json.loads(done.stdout)


def wait_for(server: subprocess.Popen, port: int) -> None:
    while server.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    sys.exit("the server did not start")


def score_pages(base_url: str, pages: list[str]) -> bool:
    is_perfect = True
    print(f"{'page':24}", *CATEGORIES)
    for page in pages:
        report = audit(base_url + page)
        scores = {name: round(100 * report["categories"][name]["score"]) for name in CATEGORIES}
        print(f"{page:24}", *(f"{scores[name]:{len(name)}}" for name in CATEGORIES), flush=True)
        for name in (name for name in CATEGORIES if scores[name] < 100):
            is_perfect = False
            for reference in report["categories"][name]["auditRefs"]:
                result = report["audits"][reference["id"]]
                if reference["weight"] and result["score"] not in (None, 1):
                    print(f"    {result['title']} {result.get('displayValue', '')}")
    print("Lighthouse", report["lighthouseVersion"])
    return is_perfect


def main() -> None:
    if not LIGHTHOUSE.exists():
        sys.exit("Lighthouse is missing: run `npm install --prefix benchmarks`")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    base_url, hookpress = f"http://127.0.0.1:{port}", [sys.executable, "-m", "hookpress"]
    with tempfile.TemporaryDirectory() as folder:
        make_site(Path(folder), base_url)
        subprocess.run([*hookpress, "build", "--site", folder], check=True)
        serve = [*hookpress, "serve", "--site", folder, "--port", str(port), "--no-build"]
        with subprocess.Popen(serve, stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(server, port)
                sys.exit(0 if score_pages(base_url, sys.argv[1:] or PAGES) else 1)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
