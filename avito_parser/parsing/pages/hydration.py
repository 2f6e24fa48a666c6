"""The JSON from which a page's scripts draw it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from avito_parser.common.text import one_line

# On a card, the code just before a string literal that holds the JSON.
_START = re.compile(r'__staticRouterHydrationData\s*=\s*JSON\.parse\(\s*(?=")')
# On a search page, the opening tag of a script that holds nothing but JSON.
_STATE_SCRIPT = re.compile(r"<script\b[^>]*\bdata-mfe-state\b[^>]*>\s*")
# How such a script spells its first quote, if it is escaped: "{&quot;".
_ESCAPED_QUOTE = re.compile(r"\{\s*(&#?\w+;)")


@dataclass(frozen=True)
class Data:
    """JSON of a shape that nobody promised: whatever is missing or odd reads as empty."""

    value: Any = None

    def __getitem__(self, key: str) -> "Data":
        if not isinstance(self.value, dict):
            return Data()
        return Data(self.value.get(key))

    def entries(self) -> list["Data"]:
        if not isinstance(self.value, list):
            return []
        return [Data(entry) for entry in self.value]

    def has_place(self, key: str, *deeper: str) -> bool:
        """Whether the keys lead to a value, or to a part that is there but empty."""
        if not isinstance(self.value, dict) or key not in self.value:
            return False
        if deeper and self.value[key]:
            return self[key].has_place(*deeper)
        return True

    @property
    def text(self) -> str:
        if not isinstance(self.value, str | int | float):
            return ""
        return one_line(str(self.value))


def card_data(html: str) -> Data:
    """What a card's JSON says of its listing."""
    start = _START.search(html)
    if not start:
        return Data()
    try:
        literal, _end = json.JSONDecoder().raw_decode(html, start.end())
        page = Data(json.loads(literal))
    except (ValueError, RecursionError):
        return Data()
    return page["loaderData"]["catalog-or-main-or-item"]["buyerItem"]


def search_items(html: str) -> list[Data]:
    """The results as a search page's JSON lists them. Their texts are still HTML-escaped."""
    for opening in _STATE_SCRIPT.finditer(html):
        end = html.find("</script>", opening.end())
        script = html[opening.end() : end]
        # Each result has this key, so a script without it is not worth parsing.
        if "sortTimeStamp" not in script:
            continue
        state = _read_escaped(script)
        for holder in (state, state["state"], state["loaderData"]):
            if items := holder["data"]["catalog"]["items"].entries():
                return items
    return []


def _read_escaped(script: str) -> Data:
    """Parse JSON that may be HTML-escaped.

    Only the quotes are restored: `html.unescape` of two megabytes takes longer than all the rest of the page.
    """
    if quote := _ESCAPED_QUOTE.match(script):
        script = script.replace(quote[1], '"')
    try:
        return Data(json.loads(script))
    except (ValueError, RecursionError):
        return Data()
