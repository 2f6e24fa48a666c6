"""Part numbers in a text: the searched one in all its spellings, and other codes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from avito_parser.common.part_numbers import latinize, number_key
from avito_parser.validation.rules.text import unglued
from avito_parser.validation.rules.values import Offer, Place

# A label of the listing's own number, and what follows it: "Номер запчасти: 45510-42080".
# A bare "Артикул" is usually the shop's stock code, so it counts only beside a brand.
_OWN_NUMBER = re.compile(
    latinize(
        r"(?:БРЕНД: ?[^,:]{1,30}, ?АРТИКУЛ|НОМЕР И ПРОИЗВОДИТЕЛЬ|(?:НОМЕР|КОД) (?:ЗАПЧАСТИ|ДЕТАЛИ|ПРОИЗВОДИТЕЛЯ)"
        r"|АРТИКУЛ ПРОИЗВОДИТЕЛЯ|КАТАЛОЖНЫЙ НОМЕР) ?: ?"
    )
    + r"([A-Z0-9][A-Z0-9 ,;/.-]*?)(?=\.\s|\.?$|\n|[ ,]*[^A-Z0-9 ,;/.-])"
)
# Latin letters and digits, perhaps with dashes or dots inside: "09.D982.11".
_CODE = re.compile(r"(?<![^\W_])[A-Z0-9]+(?:[-.][A-Z0-9]+)*(?![^\W_])")
_SHORTEST_CODE = 6
_FOUR_DIGITS = re.compile(r"\d{4}")
_SPACED_CODE = re.compile(r"\d{3} \d{3}")
# Years, dates and Volvo's engines, which look like codes: "2010-2014", "05.2012", "B5254T2".
_YEARS = re.compile(r"(?:\d\d?\.)?(?:19|20)\d\d(?:\D.*)?|\d\d-(?:19|20)\d\d|[BD]\d{4}[ST]\d*")

# What may stand between any two characters of a number.
_GAP = "[ ./_-]{0,2}"
# Chrysler's last letter is the revision: 68012345AB replaces 68012345AA.
_CHRYSLER = re.compile(r"\d{7,8}A[A-Z]")
_MERCEDES_DIGITS = 10
# Endings from 70 up mark rebuilt parts, but 9999 is primer.
_MERCEDES_ENDING = r"(?:[0-6]\d|9999)?"
# What sellers put before and after a number without making it another: "VAG-…", "…-OEM". No prefix is harmless too.
_HARMLESS_PREFIXES = {"", "A", "N", "OE", "OEM", "VAG", "BMW", "GM", "MB", "APT", "ART", "VW", "KIA", "AUDI", "FORD"}
_MAKERS_MARK = r"(?:[-_]?(?:OEM?|ORG|VAG|BMW|GM|MB|KIA|GRU)(?![^\W_]))?"
# Letters after a number that could make it another: "…B", "…-SX".
_SUFFIX = re.compile(r"[A-Z]|-[A-Z]{1,3}(?![^\W_])")
# Mercedes' letter, written apart before the digits.
_LETTER_APART = re.compile(r"(?<!\w)A $")
_LAST_LETTERS = re.compile(r"[A-Z]{1,2}$")
_LETTERS_AFTER_DIGITS = re.compile(r"(?<=\d{6})[A-Z]{1,2}$")

# The digits that say what a part is: Toyota's, Nissan's and Hyundai's, Mercedes', VAG's and BMW's.
_KIND_DIGITS = [
    re.compile(pattern)
    for pattern in (r"(\d{5})\w{5,8}", r"\d{3}(\d{3})\d{4}\w{0,4}", r"\w{3}(\d{6})[A-Z]{0,2}", r"(\d{4})\d{7}")
]


class Span(NamedTuple):
    """Where something stands in a text, by characters."""

    start: int
    end: int


class Number:
    """A part's number, with the same maker's other numbers that count as it."""

    def __init__(self, typed: str, same: tuple[str, ...] = ()) -> None:
        self.typed = typed
        self.same = same
        self.key = number_key(typed)
        self._in_text = _pattern_of_any({self.key, *map(number_key, same)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and (other.typed, other.same) == (self.typed, self.same)

    def __repr__(self) -> str:
        return f"Number({self.typed!r}, {self.same!r})"

    def __hash__(self) -> int:
        return hash(self.typed)

    def is_shown(self, text: str) -> bool:
        """Whether the text has the number in any spelling, with no other maker's prefix."""
        return any(map(_has_a_harmless_prefix, _found_in(self._in_text, text)))

    def span_in(self, text: str) -> Span | None:
        """Where the text first shows this very number, with no suffix that could make it another."""
        latin = _latin(text)
        for found in _found_in(self._in_text, text):
            if not _has_a_harmless_prefix(found) or _SUFFIX.match(latin, found.end()):
                continue
            start = found.start()
            if letter := _LETTER_APART.search(latin, max(start - 2, 0), start):
                start = letter.start()
            return Span(start, found.end())
        return None

    def other_codes(self, text: str) -> list[str]:
        """All else in the text that looks like a part's number, each once."""
        without_the_number = self._in_text.sub(" ", _latin(text))
        by_key = {number_key(code): code for code in _codes(without_the_number)}
        return list(by_key.values())

    def has_codes(self, text: str) -> bool:
        """Whether the text has this number or any other."""
        return bool(self.is_shown(text) or _SPACED_CODE.search(text) or self.other_codes(text))

    def without_codes(self, text: str) -> str:
        """The text without this number and without the words that hold any other."""
        if span := self.span_in(text):
            text = text[: span.start] + text[span.end :]
        words = [word for word in text.split() if len(word) < _SHORTEST_CODE or word.isalpha() or not codes_in(word)]
        return " ".join(words)

    def is_akin(self, code: str) -> bool:
        """Whether it is the same maker's number for the same kind of part, as one that supersedes this would be."""
        other = number_key(code)
        for pattern in _KIND_DIGITS:
            ours = pattern.fullmatch(self.key)
            theirs = pattern.fullmatch(other)
            if ours and theirs and ours[1] == theirs[1]:
                return True
        return False

    def with_makers_prefix(self, text: str) -> str:
        """The first code in the text that another maker built on the number, such as ST-45510-42080, if any."""
        for found in _found_in(self._in_text, text):
            if not _has_a_harmless_prefix(found):
                return found[0]
        return ""

    def is_revision(self, code: str) -> bool:
        """Whether it is the same number with another ending, which is how makers mark a later version or a colour."""
        other = number_key(code)
        if other.startswith(self.key) or self.key.startswith(other):
            return True
        if other[:-1] == self.key[:-1]:
            return True
        return _LAST_LETTERS.sub("", other) == _LAST_LETTERS.sub("", self.key)

    def has_format_of(self, code: str) -> bool:
        """Whether the same maker could have issued it: it is as long, starts alike and has about as many letters."""
        other = number_key(code)
        their_base = _LETTERS_AFTER_DIGITS.sub("", other)
        our_base = _LETTERS_AFTER_DIGITS.sub("", self.key)
        if len(their_base) != len(our_base):
            return False
        if other[:2].isalpha() != self.key[:2].isalpha():
            return False
        their_letters = sum(map(str.isalpha, other))
        our_letters = sum(map(str.isalpha, self.key))
        return abs(their_letters - our_letters) <= 2


@lru_cache(maxsize=1000)
def number_of(typed: str, same: tuple[str, ...] = ()) -> Number:
    """A remembered `Number`, since making one compiles a pattern."""
    return Number(typed, same)


def shows_number(offer: Offer, number: Number) -> bool:
    return any(number.is_shown(unglued(text)) for text in (offer.title, offer.number, offer.description))


def stated_numbers(offer: Offer) -> Iterator[Place]:
    """The field and the text of each place where the listing names its own number."""
    if offer.number:
        yield "number field", offer.number
    for found in _OWN_NUMBER.finditer(_latin(offer.description)):
        yield "description", found[1]


@lru_cache(maxsize=2000)
def _latin(text: str) -> str:
    """The text in Latin capitals, with plain dashes: a pattern with the long one is much slower to compile."""
    return latinize(text).replace("–", "-")


@lru_cache(maxsize=256)
def _found_in(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return list(pattern.finditer(_latin(text)))


def _codes(latin: str) -> Iterator[str]:
    for code in _CODE.findall(latin):
        if len(code) >= _SHORTEST_CODE and _FOUR_DIGITS.search(code) and not _YEARS.fullmatch(code):
            yield code


def _has_a_harmless_prefix(found: re.Match[str]) -> bool:
    prefix = found["prefix"] or ""
    return prefix.rstrip("-_") in _HARMLESS_PREFIXES


def codes_in(text: str) -> list[str]:
    """All in the text that looks like a part's number."""
    return list(_codes(_latin(text)))


def _pattern_of_any(keys: set[str]) -> re.Pattern[str]:
    """What finds any of these numbers in a text, with up to four letters before it as its prefix."""
    longest_first = sorted(keys - {""}, key=lambda key: (-len(key), key))
    # With no number, a pattern that matches nothing.
    spellings = "|".join(map(_pattern_of, longest_first)) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?P<prefix>[A-Z]{{1,4}}[-_]?)?(?:{spellings}){_MAKERS_MARK}(?!\d|[A-Z]{{3}})")


def _pattern_of(key: str) -> str:
    """The number with any spacing, and with what its maker adds for a revision, a colour or a packing."""
    if _CHRYSLER.fullmatch(key):
        return f"0?{_GAP.join(key[:-1])}[A-Z]"
    spaced = _GAP.join(map(re.escape, key))
    if len(key) == _MERCEDES_DIGITS and key.isdigit():
        return spaced + _MERCEDES_ENDING
    return spaced
