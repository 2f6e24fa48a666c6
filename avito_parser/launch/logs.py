"""One log file for all the processes of a data folder, kept within a size cap."""

import logging
from contextlib import suppress
from logging.handlers import WatchedFileHandler
from pathlib import Path

from django.conf import settings

FILE_BYTES = 20 * 2**20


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
