"""The JSON from which a card's scripts draw it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from avito_parser.common.text import one_line

_START = re.compile(r'__staticRouterHydrationData\s*=\s*JSON\.parse\(\s*(?=")')


@dataclass(frozen=True)
class Data:
    """JSON of a shape that nobody promised: whatever is missing or odd reads as empty."""

    value: Any = None

    def __getitem__(self, key: str) -> "Data":
        return Data(self.value.get(key) if isinstance(self.value, dict) else None)

    def entries(self) -> list["Data"]:
        return [Data(each) for each in self.value] if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        return one_line(str(self.value)) if isinstance(self.value, str | int | float) else ""


def card_data(html: str) -> Data:
    start = _START.search(html)
    if not start:
        return Data()
    try:
        literal, _end = json.JSONDecoder().raw_decode(html, start.end())
        return Data(json.loads(literal))["loaderData"]["catalog-or-main-or-item"]["buyerItem"]
    except (ValueError, RecursionError):
        return Data()
