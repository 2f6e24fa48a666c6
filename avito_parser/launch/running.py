"""Which processes run on a data folder. Each holds a lock on a file, which the system frees however it ends."""

import fcntl
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import WatchedFileHandler
from pathlib import Path

import psutil
from django.conf import settings

from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import wait_until_gone

FILE_BYTES = 20 * 2**20
_PATIENCE_SECONDS = 20


@contextmanager
def running_as(name: str = "") -> Iterator[None]:
    """Be known to `stop`, and end cleanly on SIGTERM. Only one process at a time can have a given name."""
    folder = settings.DATA_DIR / "running"
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / (name or str(os.getpid()))
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OperatorError(
                f"`{name}` is already running on {settings.DATA_DIR} (process {path.read_text()}). "
                "End it with `stop`, or use another DATA_DIR."
            ) from None
        file.truncate(0)
        file.write(str(os.getpid()))
        file.flush()
        log_to_file()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, _interrupt_once)
        try:
            with suppress(KeyboardInterrupt):
                yield
        finally:
            if not name:
                path.unlink(missing_ok=True)


def _interrupt_once(*_signal: object) -> None:
    # A second signal must not cut the handing back short.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_again: None)
    raise KeyboardInterrupt


def running_processes(data_dir: Path) -> list[psutil.Process]:
    processes = []
    for path in data_dir.glob("running/*"):
        with suppress(FileNotFoundError, ValueError, psutil.NoSuchProcess), path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                processes.append(psutil.Process(int(file.read())))
            else:
                if path.name.isdigit() and not psutil.pid_exists(int(path.name)):
                    path.unlink()
    return processes


def stop_processes(data_dir: Path) -> int:
    processes = running_processes(data_dir)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in wait_until_gone(processes, _PATIENCE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return len(processes)


class SharedRotatingHandler(WatchedFileHandler):
    """Whichever process finds the file full moves it aside. The others notice, and open the new one."""

    def emit(self, record: logging.LogRecord) -> None:
        # A full disk, or another process that got there first, is no reason to stop working.
        with suppress(OSError):
            super().emit(record)
            path = Path(self.baseFilename)
            if path.stat().st_size > FILE_BYTES:
                path.replace(path.with_suffix(".old.log"))


def log_to_file() -> None:
    folder = settings.DATA_DIR / "logs"
    folder.mkdir(mode=0o700, exist_ok=True)
    handler = SharedRotatingHandler(folder / "avito-parser.log", encoding="utf-8", errors="replace")
    root = logging.getLogger()
    handler.setFormatter(root.handlers[0].formatter)
    root.addHandler(handler)
