import re

_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


def one_line(text: str) -> str:
    """Collapse white space, and drop characters that are invisible or that PostgreSQL and Excel refuse."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", storable(text))).split())


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def tidy_lines(text: str) -> str:
    return "\n".join(line for line in map(one_line, text.splitlines()) if line)
