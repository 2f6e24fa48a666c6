"""A worker's scratch folder, and the janitor that outlives a killed worker just long enough to clean up after it."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from avito_parser.common.processes import wait_until_gone

_PREFIX = "avito-worker-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Becomes TMPDIR, so Playwright and Chromium keep their profile there, and all that we start is marked by it."""
    _sweep_abandoned()
    folder = tempfile.mkdtemp(prefix=_PREFIX)
    in_use = os.open(folder, os.O_RDONLY)
    fcntl.flock(in_use, fcntl.LOCK_EX)
    # The janitor wakes when its standard input closes, which the system sees to however this process ends.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, folder], stdin=subprocess.PIPE, start_new_session=True
    ):
        os.environ["TMPDIR"] = folder
        yield Path(folder)


def _sweep_abandoned() -> None:
    """For when the janitor was killed too, as in a power cut."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # A new folder may be about to get its lock.
                if time.time() - folder.stat().st_mtime > 60:
                    shutil.rmtree(folder)
            finally:
                os.close(descriptor)


def _clean_up(folder: str) -> None:
    left = [process for process in psutil.process_iter() if process.pid != os.getpid() and _uses(process, folder)]
    for process in left:
        with suppress(psutil.Error):
            process.kill()
    wait_until_gone(left, patience=5)
    shutil.rmtree(folder, ignore_errors=True)


def _uses(process: psutil.Process, folder: str) -> bool:
    try:
        return process.environ().get("TMPDIR") == folder or f"--user-data-dir={folder}/" in " ".join(process.cmdline())
    except psutil.Error:
        return False


if __name__ == "__main__":
    sys.stdin.read()
    _clean_up(sys.argv[1])
