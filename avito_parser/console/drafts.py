"""Drafts: files kept for a day, such as an upload between its preview and its confirmation."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError

_KEPT_SECONDS = 24 * 3600
_TOKEN = re.compile(r"[0-9a-f]{32}")


def keep_draft(data: bytes) -> str:
    """Stores the data and returns its token. Drafts that have expired are deleted."""
    _folder().mkdir(mode=0o700, exist_ok=True)
    for old in _folder().iterdir():
        with suppress(FileNotFoundError):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                old.unlink()
    token = secrets.token_hex(16)
    (_folder() / token).write_bytes(data)
    return token


def read_draft(token: str) -> bytes:
    if _TOKEN.fullmatch(token):
        with suppress(FileNotFoundError):
            return (_folder() / token).read_bytes()
    raise OperatorError(_("This upload has been queued already, or has expired. See the batches, or upload it again."))


def drop_draft(token: str) -> None:
    if _TOKEN.fullmatch(token):
        (_folder() / token).unlink(missing_ok=True)


def _folder() -> Path:
    return settings.DATA_DIR / "drafts"
