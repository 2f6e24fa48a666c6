import json
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone


def to_json(value: Any, indent: int | None = None) -> str:
    """Readable JSON in which dates are in Moscow time and money is a number."""
    return json.dumps(value, ensure_ascii=False, indent=indent, default=_plain)


def _plain(value: Any) -> str | float:
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(timespec="seconds")
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
