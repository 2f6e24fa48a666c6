"""An upload between its preview and its confirmation."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError

_KEPT_SECONDS = 24 * 3600


def keep_draft(data: bytes) -> str:
    _folder().mkdir(mode=0o700, exist_ok=True)
    for old in _folder().iterdir():
        with suppress(FileNotFoundError):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                old.unlink()
    token = secrets.token_hex(16)
    (_folder() / token).write_bytes(data)
    return token


def read_draft(token: str, *, last_time: bool = False) -> bytes:
    """Only one caller gets it for the last time, so a double click queues one batch."""
    with suppress(FileNotFoundError):
        if re.fullmatch(r"[0-9a-f]{32}", token):
            data = (_folder() / token).read_bytes()
            if last_time:
                (_folder() / token).unlink()
            return data
    raise OperatorError(_("This upload has been queued already, or has expired. See the batches, or upload it again."))


def _folder() -> Path:
    return settings.DATA_DIR / "drafts"
