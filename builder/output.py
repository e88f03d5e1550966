"""public/, which hookpress owns whole."""

import os
from contextlib import suppress
from pathlib import Path

from store.errors import Problem
from store.files import is_inside, stamp, write_file, write_new

MARK = ".hookpress-output"


def claim(public: Path) -> bool:
    """Mark an empty folder as ours, and say whether that was needed."""
    if (public / MARK).exists():
        return False
    if public.exists() and any(not name.startswith(".hookpress") for name in os.listdir(public)):
        cause = "holds files that hookpress did not make, and a build would delete them"
        raise Problem(public, cause, "move them to static/, or empty the folder")
    write_file(public / MARK, b"hookpress makes this folder. Other files here are deleted.\n")
    return True


class Output:
    def __init__(self, public: Path, was_empty: bool = False) -> None:
        self._root, self._was_empty = str(public), was_empty
        self._safe_folders: set[str] = set()

    def stamp(self, file: str) -> str | None:
        try:
            return stamp(os.lstat(f"{self._root}/{file}"))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def put(self, file: str, data: bytes) -> bool:
        """Write a file, unless it has these bytes already. Returns whether it was written."""
        folder = file.rpartition("/")[0]
        if folder not in self._safe_folders:
            if not is_inside(self._root, file):
                raise Problem(f"public/{folder}", "is a symbolic link", "run `hookpress build`")
            self._safe_folders.add(folder)
        path = f"{self._root}/{file}"
        # With no page to replace, the lookup and the rename can be spared. Hashed files never take
        # this way: two workers may write one at once, and it is trusted as soon as it exists.
        if self._was_empty and file.endswith(".html"):
            with suppress(FileExistsError):
                write_new(path, data)
                return True
        try:
            if os.lstat(path).st_size == len(data) and Path(path).read_bytes() == data:
                return False
        except FileNotFoundError:
            pass
        write_file(path, data)
        return True
