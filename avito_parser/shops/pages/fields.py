"""Text, counts and addresses that are safe to store."""

import re
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborNode

from avito_parser.common.text import one_line

_LABEL = re.compile(
    r"^(?:артикул|арт|код|(?:кат(?:\.|аложный) ?)?номер|sku|mpn|oem|part (?:number|no)|№)"
    r"(?: (?:товара|детали|запчасти|производителя))?(?:[ :.№#]+|(?<=[а-я№])(?=[a-z\d]))",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"(-?\d{1,18})(?:[.,]\d+)?")


def clean(text: str | None) -> str:
    return one_line(text or "")


def text_of(node: LexborNode | None) -> str:
    return clean(node.text()) if node else ""


def without_label(code: str) -> str:
    """From "Артикул: AB100", the code."""
    return _LABEL.sub("", code) or code


def whole(text: str | None) -> int | None:
    """A number that fits a bigint."""
    match = _WHOLE.fullmatch(clean(text).replace(" ", "").replace("−", "-").strip("<>+"))
    return int(match[1]) if match else None


def address(link: str | None, base: str = "") -> str | None:
    """An absolute http(s) address, or nothing."""
    link = clean(link)
    if not link or link.startswith("#"):
        return None
    try:
        url = urljoin(base, link)
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url if usable else None
