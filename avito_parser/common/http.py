import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

BROWSER_HEADERS = {
    "User-Agent": (
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
    ),
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "ru-RU,ru;q=0.9,en;q=0.8",
}
_LONGEST_RETRY_AFTER = timedelta(days=1)


def retry_after(header: str) -> timedelta:
    """The wait that a Retry-After header asks for, as seconds or as a date."""
    seconds = 0.0
    if re.fullmatch(r"\d+(\.\d+)?", header.strip(), re.ASCII):
        seconds = float(header)
    else:
        with suppress(ValueError, TypeError):
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    return timedelta(seconds=min(max(seconds, 0), _LONGEST_RETRY_AFTER.total_seconds()))
