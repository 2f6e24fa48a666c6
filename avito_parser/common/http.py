import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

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
