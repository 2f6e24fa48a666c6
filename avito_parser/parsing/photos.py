"""Fetching a photo when it is wanted: from the site's image hosts alone, through the pool, into a capped cache."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from socksio import SOCKSError

from avito_parser.common import disk
from avito_parser.common.files import writing_whole
from avito_parser.common.http import BROWSER_HEADERS
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem, ProblemError
from avito_parser.fleet.pauses import current_pause
from avito_parser.proxies.http import proxy_for_httpx, tls_context
from avito_parser.proxies.models import Proxy

LARGEST_PHOTO = 2 * 2**20
_IMAGE_HOST = re.compile(r"https://(?:[a-z0-9-]+\.)?img\.avito\.st/")
# By content: an SVG or a page, shown under the console's address, could run scripts.
_KINDS = {"jpeg": rb"\xff\xd8\xff", "png": rb"\x89PNG", "webp": rb"(?s)RIFF....WEBP", "gif": rb"GIF8"}
_HEADERS = BROWSER_HEADERS | {"Accept": "image/jpeg,image/png,image/webp", "Accept-Encoding": "identity"}
_SECONDS, _PROXIES_TRIED, _MISSING_SECONDS, _BLOCK = 8, 2, 600, 4096


class Photo(NamedTuple):
    data: bytes
    content_type: str


class PhotoUnavailable(ProblemError):
    """The photo cannot be had now, and may be later."""


def fetch_photo(address: str) -> Photo | None:
    """The photo for a page, which cannot wait. An empty file remembers a failed download for a while."""
    with suppress(FileNotFoundError):
        about = _path(address).stat()
        if not about.st_size and time.time() - about.st_mtime < _MISSING_SECONDS:
            return None
    try:
        return require_photo(address)
    except PhotoUnavailable:
        return None


def require_photo(address: str) -> Photo | None:
    """The photo, or None if waiting will not bring it. Raises PhotoUnavailable if it may."""
    if not _is_the_sites(address):
        return None
    path = _path(address)
    with suppress(FileNotFoundError):
        if data := path.read_bytes():
            return _as_photo(data)
    if not _able_proxies().exists():
        return None
    if current_pause() or not (proxies := _ready_proxies()):
        raise PhotoUnavailable(Problem(Code.PHOTO_WITHOUT_PROXY))
    answers = (_download(address, proxy) for proxy in proxies)
    answer = next((each for each in answers if each is not None), None)
    photo = _as_photo(answer or b"")
    _keep(path, photo.data if photo else b"")
    if answer is None:
        raise PhotoUnavailable(Problem(Code.PHOTO_NOT_FETCHED))
    return photo


def _path(address: str) -> Path:
    return photos_folder() / hashlib.sha256(address.encode()).hexdigest()[:32]


def photos_folder() -> Path:
    return settings.DATA_DIR / "photos"


def _is_the_sites(address: str) -> bool:
    """A stand-in for the site serves its own photos."""
    is_stand_in = not f".{urlsplit(settings.AVITO_BASE_URL).hostname}".endswith(".avito.ru")
    return bool(_IMAGE_HOST.match(address)) or (is_stand_in and address.startswith(f"{settings.AVITO_BASE_URL}/"))


def _able_proxies() -> QuerySet[Proxy]:
    return Proxy.objects.usable().exclude(scheme="socks4")


def _ready_proxies() -> list[Proxy]:
    """As for pages: never a blocked or resting one, and this machine's own connection only if it is in the pool."""
    ready = _able_proxies().filter(ready_at__lte=Now()).defer("cookies")
    order = F("troubled_since").desc(nulls_first=True), F("last_good_at").desc(nulls_last=True)
    return list(ready.order_by(*order)[:_PROXIES_TRIED])


def _download(address: str, proxy: Proxy) -> bytes | None:
    """None if another proxy may fare better. No redirect is followed, since it could lead to any host."""
    data, deadline = bytearray(), time.monotonic() + _SECONDS
    try:
        with httpx.stream(
            "GET",
            address,
            proxy=proxy_for_httpx(proxy),
            verify=tls_context(),
            headers=_HEADERS,
            timeout=_SECONDS,
            trust_env=False,
        ) as response:
            if response.status_code != 200:
                return b"" if response.status_code in (404, 410) or response.is_redirect else None
            for piece in response.iter_raw():
                data += piece
                if len(data) > LARGEST_PHOTO:
                    return b""
                if time.monotonic() > deadline:
                    return None
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError):
        return None
    return bytes(data)


def _as_photo(data: bytes) -> Photo | None:
    return next((Photo(data, f"image/{kind}") for kind, start in _KINDS.items() if re.match(start, data)), None)


def _keep(path: Path, data: bytes) -> None:
    """The oldest make room. Another process may be doing the same."""
    if disk.is_full():
        return
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with writing_whole(path) as file:
            file.write(data)
        room = settings.PHOTO_CACHE_MB * 2**20
        for about, each in sorted(
            ((each.stat(), each) for each in path.parent.iterdir()), key=lambda pair: -pair[0].st_mtime
        ):
            if (room := room - max(about.st_size, _BLOCK)) < 0:
                each.unlink(missing_ok=True)
