"""Where a listing offers more than the part: a kit, an assembly, the part with another, or several pieces."""

import re
from functools import lru_cache

from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.text import Sentence, folded
from avito_parser.validation.rules.things import (
    ASSEMBLY,
    KIT,
    are_alike,
    is_sold,
    names_a_repair_kit,
    names_several,
    parts_in,
    words_matching,
)
from avito_parser.validation.rules.values import Place

# "4 шт", "в комплекте".
_SEVERAL = re.compile(r"\b(?:[2-9]|1\d) ?шт\w*|\bв комплекте\b")
# "Цена указана за пару".
_PRICE_OF_MANY = re.compile(r"\bцена(?: \w+)? за (?:\w+ )?(?:комплект|набор|пару|об[ае]\b|дв[ае]\b|[2-9] ?шт)")
# "За штуку".
_PRICE_OF_ONE = re.compile(r"\bза (?:1|од(?:ин|ну|но)|шт|штуку|единицу|1шт)\b")
# The site's unit of price, where it is more than a piece: "за комплект", "за упаковку".
_WHOLE_UNIT = re.compile("компл|набор|упак|к-к?т|пар[ау]")
# Sellers often name one piece in the plural. Up to this many times the usual price, it is no pair.
_DEAREST_SINGLE = 1.3
_AND = folded("и плюс")
_WITH = folded("с со")


# Two rules in a row ask this of the same listing.
@lru_cache(maxsize=1)
def find_kit(reading: Reading, target: TargetPart) -> Place | None:
    """Plain words of more than the part: "комплект", "в сборе" of a part that is sold bare, or "диски и колодки"."""
    offer = reading.offer
    title = reading.title
    if reading.is_catalogue_entry_of(target) and names_a_repair_kit(title):
        return None
    if not target.is_set:
        if offer.pieces == 1 and _WHOLE_UNIT.search(offer.price_unit.lower()):
            return "price unit", offer.price_unit
        words = words_matching(KIT, title)
        if words and not _is_priced_by_the_piece(reading):
            return "title", words
    if not target.is_assembly and is_sold("bare", target.nouns):
        words = words_matching(ASSEMBLY, title)
        if words:
            return "title", words
    return _added_part(title, target, _AND)


def find_extras(title: Sentence, target: TargetPart) -> Place | None:
    """Words of something fitted to a part that may be sold without it: "в сборе", "цепь с натяжителем"."""
    if target.is_assembly or target.is_set:
        return None
    if not is_sold("bare", target.nouns) and not is_sold("either_way", target.nouns):
        return None
    if words := words_matching(ASSEMBLY, title):
        return "title", words
    return _added_part(title, target, _WITH)


def find_pack(reading: Reading, target: TargetPart) -> Place | None:
    """Words of several pieces at one price, where the number is not a set's: "Свечи 4 шт", "цена за пару"."""
    if target.is_set:
        return None
    place = _sign_of_a_pack(reading, target)
    if place and not _is_priced_by_the_piece(reading):
        return place
    return None


def _added_part(title: Sentence, target: TargetPart, joining_words: frozenset[str]) -> Place | None:
    """Another part joined to the title's first by "+" or by one of these words."""
    parts = parts_in(title)
    if len(parts) < 2 or target.is_assembly:
        return None
    if target.is_set and not is_sold("in_sets", target.nouns):
        return None
    first, *later = parts
    if joining_words is _AND:
        # In "ремень генератора и насоса" the "и" joins what the belt is for.
        later = later[:1]
    for added in later:
        is_joined = title.keys[added.place - 1] in joining_words or "+" in title.gap(added.place)
        if is_joined and not are_alike(first.noun, [added.noun]):
            return "title", title.quote(first.place, added.place + 1)
    return None


def _sign_of_a_pack(reading: Reading, target: TargetPart) -> Place | None:
    price = reading.offer.price
    usual = target.usual_price
    costs_as_one = price and usual and price < usual * _DEAREST_SINGLE
    if words_matching(_SEVERAL, reading.title) or (names_several(reading.title) and not costs_as_one):
        return "title", reading.offer.title
    for position, sentence in enumerate(reading.opening):
        opens_as_a_kit = position == 0 and KIT.search(" ".join(sentence.keys[:3]))
        if opens_as_a_kit or words_matching(_PRICE_OF_MANY, sentence):
            return "description", sentence.text.strip()
    return None


def _is_priced_by_the_piece(reading: Reading) -> bool:
    """Whether the price is one piece's: it was divided by the site's count, or the text says "за штуку"."""
    if reading.offer.pieces > 1:
        return True
    return any(words_matching(_PRICE_OF_ONE, sentence) for _field, sentence in reading.on_the_item)
