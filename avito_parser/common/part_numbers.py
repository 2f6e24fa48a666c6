import re

# Cyrillic letters that are typed for the Latin ones they look like.
_TO_LATIN = str.maketrans("АВЕКМНОРСТУХ", "ABEKMHOPCTYX")
_NOT_SIGNIFICANT = re.compile(r"[\W_]+")


def latinize(text: str) -> str:
    return text.upper().translate(_TO_LATIN)


def normalize_number(number: str) -> str:
    """One spelling for "a 000-420.03" and "A00042003"."""
    return _NOT_SIGNIFICANT.sub("", latinize(number))
