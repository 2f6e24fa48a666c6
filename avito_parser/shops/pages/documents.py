"""What a reply's bytes are, and in which encoding."""

import codecs
import re

from avito_parser.common.tables.decoding import decode

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
    b"<\x00": "utf-16-le",
    b"\x00<": "utf-16-be",
}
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
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    label = _LABEL.search(data[:_START])
    named = [name for name in (_codec(declared), _codec(label[1].decode() if label else None)) if name]
    if data.isascii():
        return named[0] if named else "utf-8"
    # Text in another encoding is hardly ever valid UTF-8, while a page saved again keeps its old label.
    as_utf8 = data.decode("utf-8", errors="replace")
    broken = as_utf8.count("\ufffd")
    beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", errors="ignore"))
    if broken <= beyond_ascii / (2 if named[:1] == ["utf-8"] else 10):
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
    text = decode(words)
    return next((name for name in ("cp866", "koi8-r") if words.decode(name) == text), "cp1251")
