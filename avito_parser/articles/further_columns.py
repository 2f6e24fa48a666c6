"""The columns that say more of a part than its number, name and prices. Each needs a heading that leaves no doubt."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.utils.translation import gettext_lazy

from avito_parser.articles.headings import meaning_of, words_of
from avito_parser.articles.markets import condition_in
from avito_parser.articles.other_numbers import holds_numbers

FURTHER_ROLES = {
    "condition": gettext_lazy("Condition"),
    "originality": gettext_lazy("Original or analog"),
    "ad_ids": gettext_lazy("Own listings on Avito"),
    "successors": gettext_lazy("Successor numbers"),
    "cross_numbers": gettext_lazy("Cross numbers"),
    "cross_brand": gettext_lazy("Brand of the cross numbers"),
}
_LONGEST_HEADING = 100
# The words that may stand beside a heading's key word.
_OF_A_NUMBER = r"номер\w*|код\w*|артикул\w*|детали|запчасти|numbers?|codes?|part|no|ref\w*|by"
_OF_AN_AD = r"номера?|ids?|ссылк\w+|url|link|на|в|наш\w*|мо[еия]\w*|my|own"
_CROSS = r"кросс\w*|аналог\w*|заменител\w*|cross\w*|analog\w*|oem?|оем?|ориг\w*|original"
_ADDRESS = re.compile(r"avito\.ru/", re.IGNORECASE)
# A heading as its stem and its last digit, if it has one: "артикул № 2", "бренд (1)".
_NUMBERED = re.compile(r"(.*?)[\s№#_(]*(\d?)\)?", re.DOTALL)


def _made_of(key: str, filler: str) -> re.Pattern[str]:
    """A heading with one of the key words and no foreign one, so that "Analogs: lowest price" is no cross list."""
    return re.compile(rf"(?:(?:{filler}) )*(?:{key})(?: (?:{key}|{filler}))*")


class _Sign(NamedTuple):
    """What tells a role's column: its heading's words, and a test that one of its cells must pass."""

    role: str
    heading: re.Pattern[str]
    fits: Callable[[str], object]
    # Whether it counts while it is empty too, so that a list whose last own listing is gone loses its id.
    may_be_empty: bool = False


_CONDITION = re.compile(r"(?:.* )?(?:состояние|сост|condition)(?: .*)?|нов\w+ б у|б у нов\w+")
_ORIGINALITY = re.compile(r"происхождение|оригинальность|originality|оригинал аналог")
_LISTINGS = _made_of(r"авито|avito|avitoid|объявлени\w+|ads?|listings?", _OF_AN_AD)
_LINKS_OR_NOTHING = re.compile(r"|ссылк\w+|url|link")
_REPLACEMENTS = _made_of(r"замен[аы]?|заменен\w*|supersed\w*|successors?|replaced", _OF_A_NUMBER)
_NEW_OR_OLD_NUMBER = re.compile(rf"(?:новы[йе]|стары[йе]|new|old) (?:{_OF_A_NUMBER})")
_CROSS_BRAND = re.compile(rf"(?:бренд|производитель) (?:{_CROSS})|(?:{_CROSS}) (?:бренд|brand)")
_LISTING_ID = re.compile(r"\d{8}")

# Of two columns, the earlier sign's is taken.
_SIGNS = [
    _Sign("condition", _CONDITION, condition_in, may_be_empty=True),
    _Sign("originality", _ORIGINALITY, bool, may_be_empty=True),
    _Sign("ad_ids", _LISTINGS, _LISTING_ID.search, may_be_empty=True),
    _Sign("ad_ids", _LINKS_OR_NOTHING, _ADDRESS.search),
    _Sign("successors", _REPLACEMENTS, holds_numbers),
    _Sign("successors", _NEW_OR_OLD_NUMBER, holds_numbers),
    _Sign("cross_numbers", _made_of(r"кросс\w*|cross\w*", _OF_A_NUMBER), holds_numbers),
    _Sign("cross_numbers", _made_of(_CROSS, _OF_A_NUMBER), holds_numbers),
    _Sign("cross_brand", _CROSS_BRAND, bool),
]


def further_roles(headings: Sequence[str], samples: Sequence[Sequence[str]]) -> list[tuple[str, int]]:
    """Each role with the place of a column that may have it, the likeliest first."""
    found = []
    for sign in _SIGNS:
        for index, heading in enumerate(headings):
            if _has_sign(heading, samples[index], sign):
                found.append((sign.role, index))
    return found


def _has_sign(heading: str, sample: Sequence[str], sign: _Sign) -> bool:
    words = words_of(heading[:_LONGEST_HEADING])
    if not sign.heading.fullmatch(words):
        return False
    if not sample:
        return sign.may_be_empty
    return any(sign.fits(cell) for cell in sample)


def pairs_in(headings: Sequence[str]) -> dict[str, list[int]]:
    """The places of "number" and of "brand", in order, in a table of one pair a row: "Артикул № 1, Артикул № 2"."""
    repeated = _repeated_headings(headings)
    if "number" not in repeated:
        return {}
    # The same heading twice, with no digit, is a pair only where the brand comes twice too.
    is_numbered = any(digit for digit, _index in repeated["number"])
    if not is_numbered and "brand" not in repeated:
        return {}
    pairs: dict[str, list[int]] = {}
    for role in ("number", "brand"):
        if role in repeated:
            pairs[role] = [index for _digit, index in repeated[role]]
    return pairs


def _repeated_headings(headings: Sequence[str]) -> dict[str, list[tuple[str, int]]]:
    """By role, the digits and places of headings that are the same but for a last digit."""
    by_stem = defaultdict(list)
    for index, heading in enumerate(headings):
        if numbered := _NUMBERED.fullmatch(heading[:_LONGEST_HEADING].casefold()):
            stem, digit = numbered.groups()
            by_stem[stem].append((digit, index))
    repeated = {}
    for stem, places in by_stem.items():
        if len(places) > 1:
            repeated[meaning_of(stem).role] = sorted(places)
    return repeated
