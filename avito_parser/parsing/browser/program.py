"""Finding Chromium. Every command asks this, so it stands apart from Playwright, which is slow to import."""

import os
import shutil
from pathlib import Path

from django.conf import settings

_ON_PATH = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome")


def find_chromium() -> str | None:
    if settings.CHROMIUM_PATH:
        return shutil.which(settings.CHROMIUM_PATH)
    installed = (path for path in map(shutil.which, _ON_PATH) if path and not _is_snap(Path(path)))
    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or Path.home() / ".cache/ms-playwright")
    return next(installed, None) or max(map(str, downloads.glob("chromium-*/chrome-linux*/chrome")), default=None)


def _is_snap(path: Path) -> bool:
    """Ubuntu's Chromium is a snap, or a script that starts one. It cannot see a worker's folders."""
    with path.open("rb") as file:
        return path.resolve().name == "snap" or b"/snap/bin/" in file.read(4096)
