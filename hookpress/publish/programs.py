"""Running another program, so that it can neither wait for a person nor hang for ever."""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO


class ProgramFailed(Exception):
    """Its text is the program's last words."""


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def run_program(
    arguments: list[str],
    folder: Path,
    environment: dict[str, str],
    timeout: float,
    source: IO[bytes] | None = None,
) -> bytes:
    """Return what the program printed."""
    # Files, not pipes: a child that the program leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=source or subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise ProgramFailed(f"was stopped after {timeout:g} seconds") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        output.seek(0)
        errors.seek(0)
        if process.returncode == 0:
            return output.read()
        said = (errors.read() or output.read()).decode(errors="replace")
    lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;]*m", "", said).splitlines()]
    last_words = without_passwords(" ".join([line for line in lines if line][-6:]))
    raise ProgramFailed(f"ended with status {process.returncode}: {last_words}".rstrip(": "))
