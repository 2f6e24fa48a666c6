"""Bytes to text, in whichever encoding Notepad or Excel chose."""

import codecs
from collections.abc import Iterator

from charset_normalizer import CharsetMatch, from_bytes

# Of two that read equally well, the earlier is taken.
_ENCODINGS = ["utf_8", "cp1251", "cp866", "koi8_r", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_SAMPLE = 200_000


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data), errors="replace")


def decode_in_pieces(data: bytes, encoding: str) -> Iterator[str]:
    chunks = (data[start : start + _SAMPLE] for start in range(0, len(data), _SAMPLE))
    return codecs.iterdecode(chunks, encoding, errors="replace")


def detect_encoding(data: bytes) -> str:
    """Python's name for the likeliest encoding."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(matches, key=_rank)
    if best.bom and best.encoding == "utf_8":
        return "utf-8-sig"
    return codecs.lookup(best.encoding).name


def _rank(match: CharsetMatch) -> tuple[float, ...]:
    """A key that sorts the likeliest first. The library's order reads the UTF-8 `2108-1003020Б` as windows-1251."""
    utf8 = match.encoding == "utf_8" and b"\0" not in match.raw[:4096].rstrip(b"\0")
    return not match.bom, not utf8, match.chaos, -match.coherence, _ENCODINGS.index(match.encoding)
