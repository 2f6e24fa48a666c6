"""What a reply's bytes are, and in which encoding."""

import re

from w3lib.encoding import html_encoding, html_to_unicode

_FEED = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:(?i:!DOCTYPE)\s+)?yml_catalog\b", re.S)
_START = 65_536


def decode_html(data: bytes, declared: str | None = None) -> str:
    return html_to_unicode(declared and f"charset={declared}", data)[1]


def is_feed(start: bytes) -> bool:
    text = decode_html(start[:_START])
    return bool(_FEED.match(text)) or ("<yml_catalog" in text and "<html" not in text.lower())


def encoding_of(data: bytes) -> str:
    """As a browser decides: by the BOM, the document's own label, then the bytes."""
    return html_encoding(None, data)
