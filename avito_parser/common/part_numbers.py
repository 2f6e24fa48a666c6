import re

# Cyrillic letters that are typed for the Latin ones they look like.
_TO_LATIN = str.maketrans("АВЕКМНОРСТУХ", "ABEKMHOPCTYX")
_NOT_SIGNIFICANT = re.compile(r"[\W_]+")
# What a maker's format lets people leave out: Mercedes' leading A, and Chrysler's leading 0.
# PostgreSQL reads this pattern too.
OPTIONAL_START = re.compile(r"^A(?=\d{10}(?:\d\d|\d[A-Z0-9]{3})?$)|^0(?=\d{7}[A-Z]{2}$)")


def latinize(text: str) -> str:
    return text.upper().translate(_TO_LATIN)


def normalize_number(number: str) -> str:
    """One spelling for "a 000-420.03" and "A00042003"."""
    return _NOT_SIGNIFICANT.sub("", latinize(number))


def number_key(number: str) -> str:
    """What all spellings of a part's number have in common."""
    return OPTIONAL_START.sub("", normalize_number(number))
