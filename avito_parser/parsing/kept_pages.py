"""The HTML and screenshots of pages that failed a task, kept within a size cap."""

import logging
from contextlib import suppress
from pathlib import Path

from django.conf import settings

logger = logging.getLogger(__name__)

_LARGEST_HTML = 10 * 2**20


def kept_path(task_label: str, suffix: str) -> Path:
    return settings.DATA_DIR / "kept" / f"{task_label}.{suffix}"


def keep_page(task_label: str, html: str, screenshot: bytes) -> None:
    try:
        for suffix, content in (("html", html.encode(errors="replace")[:_LARGEST_HTML]), ("png", screenshot)):
            path = kept_path(task_label, suffix)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            if content:
                path.write_bytes(content)
    except OSError as error:
        logger.warning("The page of %s could not be kept: %s.", task_label, error.strerror)
    else:
        _drop_oldest(path.parent)


def _drop_oldest(folder: Path) -> None:
    files = []
    for path in folder.iterdir():
        # Another worker may be dropping the same files.
        with suppress(FileNotFoundError):
            files.append((path.stat(), path))
    room = settings.KEPT_PAGES_MB * 2**20
    for stat, path in sorted(files, key=lambda file: -file[0].st_mtime):
        room -= stat.st_size
        if room < 0:
            path.unlink(missing_ok=True)
