"""The JSON from which a page's scripts draw it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from avito_parser.common.text import one_line

_START = re.compile(r'__staticRouterHydrationData\s*=\s*JSON\.parse\(\s*(?=")')
_STATE_SCRIPT = re.compile(r"<script\b[^>]*\bdata-mfe-state\b[^>]*>\s*")
_ESCAPED_QUOTE = re.compile(r"\{\s*(&#?\w+;)")


@dataclass(frozen=True)
class Data:
    """JSON of a shape that nobody promised: whatever is missing or odd reads as empty."""

    value: Any = None

    def __getitem__(self, key: str) -> "Data":
        return Data(self.value.get(key) if isinstance(self.value, dict) else None)

    def entries(self) -> list["Data"]:
        return [Data(each) for each in self.value] if isinstance(self.value, list) else []

    def has_place(self, key: str, *deeper: str) -> bool:
        """Whether the keys lead to a value, or to a part that is there but empty."""
        if not isinstance(self.value, dict) or key not in self.value:
            return False
        return not deeper or not self.value[key] or self[key].has_place(*deeper)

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


def search_items(html: str) -> list[Data]:
    """The results as a search page's JSON lists them. Their texts are still HTML-escaped."""
    for opening in _STATE_SCRIPT.finditer(html):
        script = html[opening.end() : html.find("</script>", opening.end())]
        state = _read_escaped(script) if "sortTimeStamp" in script else Data()
        for holder in (state, state["state"], state["loaderData"]):
            if items := holder["data"]["catalog"]["items"].entries():
                return items
    return []


def _read_escaped(script: str) -> Data:
    """Only the quotes are restored: `html.unescape` of two megabytes takes longer than all the rest of the page."""
    quote = _ESCAPED_QUOTE.match(script)
    try:
        return Data(json.loads(script.replace(quote[1], '"') if quote else script))
    except (ValueError, RecursionError):
        return Data()
