"""Bytes to text, in whichever encoding Notepad or Excel chose."""

import codecs
from collections.abc import Iterator

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_ONE_BYTE_ENCODINGS = ("cp1251", "cp866", "koi8-r")
_COMMON_LETTERS = "оеаинтсрвлкОЕАИНТСРВЛК\u00a0"
_SAMPLE = 200_000


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data), errors="replace")


def decode_in_pieces(data: bytes, encoding: str) -> Iterator[str]:
    chunks = (data[start : start + _SAMPLE] for start in range(0, len(data), _SAMPLE))
    return codecs.iterdecode(chunks, encoding, errors="replace")


def marked_encoding(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None)


def is_mostly_utf8(data: bytes, tolerance: float = 0.1) -> bool:
    """The tolerance is the share of the characters beyond ASCII that may be broken."""
    broken = beyond_ascii = 0
    for text in decode_in_pieces(data, "utf-8"):
        broken += text.count("\ufffd")
        beyond_ascii += len(text) - len(text.encode("ascii", errors="ignore"))
    return broken <= beyond_ascii * tolerance


def cyrillic_encoding(data: bytes) -> str:
    """Windows' own wins unless another reads far more like Russian."""
    sample = data.translate(None, bytes(range(128)))[:_SAMPLE]
    return max(_ONE_BYTE_ENCODINGS, key=lambda name: _russianness(sample, name) + (name == "cp1251") * len(sample) / 8)


def detect_encoding(data: bytes) -> str:
    wide = marked_encoding(data) or _unmarked_utf16(data[:_SAMPLE])
    return wide or ("utf-8" if is_mostly_utf8(data) else cyrillic_encoding(data))


def _unmarked_utf16(sample: bytes) -> str | None:
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
        latin_or_cyrillic = high_bytes.count(0) + high_bytes.count(4)
        if latin_or_cyrillic > 0.8 * len(high_bytes):
            return encoding
    return None


def _russianness(sample: bytes, encoding: str) -> int:
    text = sample.decode(encoding, errors="replace")
    return sum(map(text.count, _COMMON_LETTERS))
