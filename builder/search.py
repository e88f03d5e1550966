"""The search index. Pagefind can only make it whole, so it is made apart from deliveries."""

import subprocess
import tempfile
from pathlib import Path

from builder.layout import Layout
from builder.output import Output
from store.errors import Problem
from store.files import remove_file, walk
from store.site import Site


def update_search(site: Site) -> None:
    settings = site.settings()
    try:
        from pagefind.service import get_executable
    except ImportError:
        fix = 'install hookpress with its "search" extra, or set search = false'
        raise Problem("hookpress.toml", "search is on, but Pagefind is missing", fix) from None
    folder = Layout(settings).search_folder
    with site.lock("search"), tempfile.TemporaryDirectory() as scratch:
        command = [str(get_executable()), "--site", str(site.public), "--output-path", scratch]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", cwd=scratch
        )
        if done.returncode:
            cause = f"Pagefind failed: {done.stderr.strip()[-300:]}"
            raise Problem(f"public/{folder}", cause, "run `hookpress build` again")
        # The entry file names the others, so it comes last, and old files go only after it.
        names = sorted((name for name, _ in walk(scratch)), key=lambda name: "entry" in name)
        output = Output(site.public)
        for name in names:
            output.put(folder + name, Path(scratch, name).read_bytes())
        for name in {name for name, _ in walk(site.public / folder)} - set(names):
            remove_file(site.public, folder + name)
