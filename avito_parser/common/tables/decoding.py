"""Bytes to text, in whichever encoding Notepad or Excel chose."""

import codecs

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
    return data.decode(_encoding_of(data), errors="replace")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    if wide := _unmarked_utf16(data[:_SAMPLE]):
        return wide
    if _is_mostly_utf8(data):
        return "utf-8"
    sample = data.translate(None, bytes(range(128)))[:_SAMPLE]
    # Windows' own encoding wins unless another reads far more like Russian.
    return max(_ONE_BYTE_ENCODINGS, key=lambda name: _russianness(sample, name) + (name == "cp1251") * len(sample) / 8)


def _unmarked_utf16(sample: bytes) -> str | None:
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
        latin_or_cyrillic = high_bytes.count(0) + high_bytes.count(4)
        if latin_or_cyrillic > 0.8 * len(high_bytes):
            return encoding
    return None


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return broken <= beyond_ascii / 10


def _russianness(sample: bytes, encoding: str) -> int:
    text = sample.decode(encoding, errors="replace")
    return sum(map(text.count, _COMMON_LETTERS))
