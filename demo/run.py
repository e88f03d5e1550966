"""Makes a scratch site, starts the real server, and sends it signed deliveries over HTTP.

The articles are model-written, and their Japanese and Arabic are model-translated.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from html import unescape
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
HOOKPRESS = [sys.executable, "-m", "hookpress"]


def deliveries() -> list[dict]:
    """The sample site's files, as the deliveries that would make them."""
    bodies = []
    for file in sorted((CHECKOUT / "content").rglob("*.json")):
        fields = json.loads(file.read_bytes())
        at = fields.pop("hookpress")["deliveredAt"]
        event, key = ("path.add", "path") if "value" in fields else ("article.published", "article")
        bodies.append({"id": file.stem, "event": event, "occurredAt": at, key: fields})
    return sorted(bodies, key=lambda body: body["occurredAt"])


def hookpress(*arguments: object, stdin: str = "") -> None:
    command = [*HOOKPRESS, *map(str, arguments)]
    subprocess.run(command, input=stdin.encode(), check=True, stdout=subprocess.DEVNULL)


def check_pages(url: str, bodies: list[dict]) -> int:
    """Fetch each article in each language, and return how many pages that was."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    pages = 0
    for article in (body["article"] for body in bodies if "article" in body):
        translations = {f"/{lang}": copy for lang, copy in article["translations"].items()}
        for prefix, copy in ({"": article["copy"]} | translations).items():
            address = f"{url}{prefix}{article['path']}"
            with opener.open(address) as response:
                if copy["directAnswer"] not in unescape(response.read().decode()):
                    sys.exit(f"{address} does not show its article")
            pages += 1
    return pages


def main() -> None:
    site = Path(tempfile.mkdtemp(prefix="hookpress-demo-"))
    os.environ["AUTOPSEO_SECRET"] = f"whsec_{secrets.token_hex(24)}"
    os.environ.pop("HOOKPRESS_NOTIFY", None)
    hookpress("init", site, "--base-url", "https://example.com")
    shutil.copyfile(CHECKOUT / "hookpress.toml", site / "hookpress.toml")

    command = [*HOOKPRESS, "serve", "--site", str(site), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            announced = re.search(r"http://[\d.:]+", server.stdout.readline())
            if not announced:
                sys.exit("The server did not start.")
            url, bodies = announced[0], deliveries()
            hookpress(
                "send", "--site", site, "--to", url, "-", stdin="\n".join(map(json.dumps, bodies))
            )
            for _ in bodies:
                print(server.stdout.readline(), end="")
            print(f"\nAll {check_pages(url, bodies)} article pages answer.")
            hookpress("check", "--site", site)
            print(
                f"  The articles, in git:  {site}/content/\n  The pages:             {site}/public/"
            )
            if not sys.stdout.isatty():
                print(f"  To look at them:       {' '.join(HOOKPRESS)} preview --site {site}")
                return
            print(f"  The site:              {url}/   (also /ja and /ar)")
            print("\nEdit an article's file, and reload its page. Ctrl-C stops the server.")
            for line in server.stdout:
                print(line, end="")
        except KeyboardInterrupt:
            print()
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
