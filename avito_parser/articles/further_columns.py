"""The columns that say more of a part than its number, name and prices. Each needs a heading that leaves no doubt."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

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
_OF_A_NUMBER = r"номер\w*|код\w*|артикул\w*|детали|запчасти|numbers?|codes?|part|no|ref\w*|by"
_OF_AN_AD = r"номера?|ids?|ссылк\w+|url|link|на|в|наш\w*|мо[еия]\w*|my|own"
_CROSS = r"кросс\w*|аналог\w*|заменител\w*|cross\w*|analog\w*|oem?|оем?|ориг\w*|original"
_ADDRESS = re.compile(r"avito\.ru/", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)[\s№#_(]*(\d?)\)?", re.DOTALL)


def _made_of(key: str, filler: str) -> re.Pattern[str]:
    """A heading with one of the key words and no foreign one, so that "Analogs: lowest price" is no cross list."""
    return re.compile(rf"(?:(?:{filler}) )*(?:{key})(?: (?:{key}|{filler}))*")


# A role, its headings, and what its cells look like. Of two columns, the earlier entry's is taken.
_SIGNS: list[tuple[str, re.Pattern[str], Callable[[str], object]]] = [
    ("condition", re.compile(r"(?:.* )?(?:состояние|сост|condition)(?: .*)?|нов\w+ б у|б у нов\w+"), condition_in),
    ("originality", re.compile(r"происхождение|оригинальность|originality|оригинал аналог"), bool),
    ("ad_ids", _made_of(r"авито|avito|avitoid|объявлени\w+|ads?|listings?", _OF_AN_AD), re.compile(r"\d{8}").search),
    ("ad_ids", re.compile(r"|ссылк\w+|url|link"), _ADDRESS.search),
    ("successors", _made_of(r"замен[аы]?|заменен\w*|supersed\w*|successors?|replaced", _OF_A_NUMBER), holds_numbers),
    ("successors", re.compile(rf"(?:новы[йе]|стары[йе]|new|old) (?:{_OF_A_NUMBER})"), holds_numbers),
    ("cross_numbers", _made_of(r"кросс\w*|cross\w*", _OF_A_NUMBER), holds_numbers),
    ("cross_numbers", _made_of(_CROSS, _OF_A_NUMBER), holds_numbers),
    ("cross_brand", re.compile(rf"(?:бренд|производитель) (?:{_CROSS})|(?:{_CROSS}) (?:бренд|brand)"), bool),
]
# These count also while they are empty, so that a list whose last own listing is gone loses its id.
_MAY_BE_EMPTY = _SIGNS[:3]


def further_roles(headings: Sequence[str], samples: Sequence[Sequence[str]]) -> list[tuple[str, int]]:
    """Each role with a column that may have it, the likeliest first."""
    found = []
    for sign in _SIGNS:
        role, pattern, fits = sign
        for index, (heading, sample) in enumerate(zip(headings, samples, strict=True)):
            if not pattern.fullmatch(words_of(heading[:100])):
                continue
            if any(map(fits, sample)) or (not sample and sign in _MAY_BE_EMPTY):
                found.append((role, index))
    return found


def pairs_in(headings: Sequence[str]) -> dict[str, list[int]]:
    """In a table of one pair a row, the columns of "number" and of "brand" in turn: "Артикул № 1, Артикул № 2"."""
    by_stem = defaultdict(list)
    for index, heading in enumerate(headings):
        if numbered := _NUMBERED.fullmatch(heading[:100].casefold()):
            by_stem[numbered[1]].append((numbered[2], index))
    repeated = {meaning_of(stem).role: sorted(places) for stem, places in by_stem.items() if len(places) > 1}
    # The same heading twice, with no digit, is a pair only where the brand comes twice too.
    if "number" not in repeated or not (repeated["number"][-1][0] or "brand" in repeated):
        return {}
    return {role: [index for _digit, index in repeated[role]] for role in ("number", "brand") if role in repeated}
