"""Part numbers in a text: the searched one in all its spellings, and other codes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from avito_parser.common.part_numbers import latinize, number_key
from avito_parser.validation.rules.text import unglued
from avito_parser.validation.rules.values import Offer

# A bare "Артикул" is usually the shop's stock code, so it counts only beside a brand.
_OWN_NUMBER = re.compile(
    latinize(
        r"(?:БРЕНД: ?[^,:]{1,30}, ?АРТИКУЛ|НОМЕР И ПРОИЗВОДИТЕЛЬ|(?:НОМЕР|КОД) (?:ЗАПЧАСТИ|ДЕТАЛИ|ПРОИЗВОДИТЕЛЯ)"
        r"|АРТИКУЛ ПРОИЗВОДИТЕЛЯ|КАТАЛОЖНЫЙ НОМЕР) ?: ?"
    )
    + r"([A-Z0-9][A-Z0-9 ,;/.-]*?)(?=\.\s|\.?$|\n|[ ,]*[^A-Z0-9 ,;/.-])"
)
_CODE = re.compile(r"(?<![^\W_])[A-Z0-9]+(?:[-.][A-Z0-9]+)*(?![^\W_])")
_GAP = "[ ./_-]{0,2}"
_CHRYSLER = re.compile(r"\d{7,8}A[A-Z]")
# Endings from 70 up mark rebuilt parts, but 9999 is primer.
_MERCEDES_DIGITS, _MERCEDES_ENDING = 10, r"(?:[0-6]\d|9999)?"
_MAKERS_MARK = r"(?:[-_]?(?:OEM?|ORG|VAG|BMW|GM|MB|KIA|GRU)(?![^\W_]))?"
_HARMLESS_PREFIXES = {"A", "N", "OE", "OEM", "VAG", "BMW", "GM", "MB", "APT", "ART", "VW", "KIA", "AUDI", "FORD"}
_SHORTEST_CODE = 6
_SUFFIX = re.compile(r"[A-Z]|-[A-Z]{1,3}(?![^\W_])")
_LETTER_APART = re.compile(r"(?<!\w)A $")
_SPACED_CODE = re.compile(r"\d{3} \d{3}")
_YEARS = re.compile(r"(?:\d\d?\.)?(?:19|20)\d\d(?:\D.*)?|\d\d-(?:19|20)\d\d|[BD]\d{4}[ST]\d*")
# The digits that say what a part is: Toyota's, Nissan's and Hyundai's, Mercedes', VAG's and BMW's.
_KIND_DIGITS = [
    re.compile(pattern)
    for pattern in (r"(\d{5})\w{5,8}", r"\d{3}(\d{3})\d{4}\w{0,4}", r"\w{3}(\d{6})[A-Z]{0,2}", r"(\d{4})\d{7}")
]


class Number:
    """A part's number, with the same maker's other numbers that count as it."""

    def __init__(self, typed: str, same: tuple[str, ...] = ()) -> None:
        self.typed = typed
        self.same = same
        self.key = number_key(typed)
        keys = sorted({self.key, *map(number_key, same)} - {""}, key=lambda key: (-len(key), key))
        spellings = "|".join(map(_pattern_of, keys)) or "(?!)"
        self._in_text = re.compile(rf"(?<![^\W_])([A-Z]{{1,4}}[-_]?)?(?:{spellings}){_MAKERS_MARK}(?!\d|[A-Z]{{3}})")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and (other.typed, other.same) == (self.typed, self.same)

    def __repr__(self) -> str:
        return f"Number({self.typed!r}, {self.same!r})"

    def __hash__(self) -> int:
        return hash(self.typed)

    def is_shown(self, text: str) -> bool:
        return any(_prefix(found) in ("", *_HARMLESS_PREFIXES) for found in _found_in(self._in_text, text))

    def span_in(self, text: str) -> tuple[int, int] | None:
        """Where the text first shows this very number, with no suffix that could make it another."""
        latin = _latin(text)
        for found in _found_in(self._in_text, text):
            if _prefix(found) in ("", *_HARMLESS_PREFIXES) and not _SUFFIX.match(latin, found.end()):
                letter = _LETTER_APART.search(latin, max(found.start() - 2, 0), found.start())
                return (letter or found).start(), found.end()
        return None

    def other_codes(self, text: str) -> list[str]:
        """All else that looks like a part's number, each once."""
        codes = _codes(self._in_text.sub(" ", _latin(text)))
        return list({number_key(code): code for code in codes}.values())

    def has_codes(self, text: str) -> bool:
        return bool(self.is_shown(text) or _SPACED_CODE.search(text) or self.other_codes(text))

    def without_codes(self, text: str) -> str:
        if span := self.span_in(text):
            text = text[: span[0]] + text[span[1] :]
        return " ".join(
            word for word in text.split() if len(word) < _SHORTEST_CODE or word.isalpha() or not codes_in(word)
        )

    def is_akin(self, code: str) -> bool:
        """Whether it is the same maker's number for the same kind of part, as one that supersedes this would be."""
        other = number_key(code)
        pairs = ((pattern.fullmatch(self.key), pattern.fullmatch(other)) for pattern in _KIND_DIGITS)
        return any(ours and theirs and ours[1] == theirs[1] for ours, theirs in pairs)

    def with_makers_prefix(self, text: str) -> str:
        """As in ST-45510-42080: other makers build their codes on the original's number."""
        codes = (
            found[0] for found in _found_in(self._in_text, text) if _prefix(found) not in ("", *_HARMLESS_PREFIXES)
        )
        return next(codes, "")

    def is_revision(self, code: str) -> bool:
        """The same number with another ending, which is how makers mark a later version or a colour."""
        other = number_key(code)
        bases = [re.sub(r"[A-Z]{1,2}$", "", each) for each in (other, self.key)]
        return (
            bases[0] == bases[1]
            or other[:-1] == self.key[:-1]
            or other.startswith(self.key)
            or self.key.startswith(other)
        )

    def has_format_of(self, code: str) -> bool:
        """Whether the same maker could have issued it."""
        keys = (number_key(code), self.key)
        letters = [sum(map(str.isalpha, key)) for key in keys]
        bases = [re.sub(r"(?<=\d{6})[A-Z]{1,2}$", "", key) for key in keys]
        same_start = keys[0][:2].isalpha() == keys[1][:2].isalpha()
        return len(bases[0]) == len(bases[1]) and same_start and abs(letters[0] - letters[1]) <= 2


@lru_cache(maxsize=1000)
def number_of(typed: str, same: tuple[str, ...] = ()) -> Number:
    return Number(typed, same)


def shows_number(offer: Offer, number: Number) -> bool:
    return any(number.is_shown(unglued(text)) for text in (offer.title, offer.number, offer.description))


def stated_numbers(offer: Offer) -> Iterator[tuple[str, str]]:
    """The field and the text of each place where the listing names its own number."""
    if offer.number:
        yield "number field", offer.number
    yield from (("description", found[1]) for found in _OWN_NUMBER.finditer(_latin(offer.description)))


@lru_cache(maxsize=2000)
def _latin(text: str) -> str:
    """With plain dashes, since a pattern that names the long one takes several times longer to compile."""
    return latinize(text).replace("–", "-")


@lru_cache(maxsize=256)
def _found_in(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return list(pattern.finditer(_latin(text)))


def _codes(latin: str) -> Iterator[str]:
    for code in _CODE.findall(latin):
        if len(code) >= _SHORTEST_CODE and re.search(r"\d{4}", code) and not _YEARS.fullmatch(code):
            yield code


def _prefix(found: re.Match[str]) -> str:
    return (found[1] or "").rstrip("-_")


def codes_in(title: str) -> list[str]:
    return list(_codes(_latin(title)))


def _pattern_of(key: str) -> str:
    """The number with any spacing, and with what its maker adds for a revision, a colour or a packing."""
    if _CHRYSLER.fullmatch(key):
        return f"0?{_GAP.join(key[:-1])}[A-Z]"
    spaced = _GAP.join(map(re.escape, key))
    return spaced + _MERCEDES_ENDING if len(key) == _MERCEDES_DIGITS and key.isdigit() else spaced
