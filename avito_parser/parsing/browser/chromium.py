"""Finding Chromium, and how it is launched."""

import ipaddress
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

# Chromium's own requests (updates, sign-in, autofill) are sent to this name, which never resolves.
# So they reach neither the paid proxy nor the machine's own connection.
NOWHERE = "nowhere.invalid"
FLAGS = [
    f"--proxy-server=http://{NOWHERE}",
    f"--autofill-server-url=http://{NOWHERE}",
    f"--host-resolver-rules=MAP {NOWHERE} ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Frames then share the tab's process: less memory, and one place to refuse their images.
    "--disable-site-isolation-trials",
    "--disable-gpu",
]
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


def site_is_local() -> bool:
    """A stand-in site on this machine has no certificate that a browser trusts."""
    host = urlsplit(settings.AVITO_BASE_URL).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
