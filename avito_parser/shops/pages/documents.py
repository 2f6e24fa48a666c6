"""What a reply's bytes are, and in which encoding."""

import codecs
import re

from avito_parser.common.tables.decoding import cyrillic_encoding, is_mostly_utf8, marked_encoding

_UNMARKED_UTF16 = {b"<\x00": "utf-16-le", b"\x00<": "utf-16-be"}
_LABEL = re.compile(rb"""<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*=\s*["']?\s*([\w-]+)""", re.I)
_FEED = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:(?i:!DOCTYPE)\s+)?yml_catalog\b", re.S)
_ASCII = bytes(range(32, 127)) + b"\\u"
_START = 65_536


def decode_html(data: bytes, declared: str | None = None) -> str:
    return data.decode(encoding_of(data, declared), errors="replace")


def is_feed(start: bytes) -> bool:
    text = decode_html(start[:_START])
    return bool(_FEED.match(text)) or ("<yml_catalog" in text and "<html" not in text.lower())


def encoding_of(data: bytes, declared: str | None = None) -> str:
    """By the BOM, the header, the document's own label, then the bytes. A label the bytes belie is passed over."""
    if wide := marked_encoding(data) or _UNMARKED_UTF16.get(bytes(data[:2])):
        return wide
    label = _LABEL.search(data[:_START])
    named = [name for name in (_codec(declared), _codec(label[1].decode() if label else None)) if name]
    if data.isascii():
        return named[0] if named else "utf-8"
    # Text in another encoding is hardly ever valid UTF-8, while a page saved again keeps its old label.
    if is_mostly_utf8(data, tolerance=0.5 if named[:1] == ["utf-8"] else 0.1):
        return "utf-8"
    return next((name for name in named if name != "utf-8"), None) or _one_byte_encoding(data)


def _codec(label: str | None) -> str | None:
    try:
        name = codecs.lookup((label or "").strip("\"' ")).name
        if name in ("idna", "punycode") or _ASCII.decode(name) != _ASCII.decode():
            return None
    except (LookupError, ValueError):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name


def _one_byte_encoding(data: bytes) -> str:
    """Cyrillic comes in whole words, and Western accents one at a time."""
    words = b" ".join(re.findall(rb"[\x80-\xff]{3,}", data))
    if len(words) < len(data.translate(None, bytes(range(128)))) / 3:
        return "cp1252"
    return cyrillic_encoding(words)
