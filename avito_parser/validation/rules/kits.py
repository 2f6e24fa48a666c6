"""Whether a listing offers more than the number means."""

import re

from avito_parser.validation.rules.phrases import may_be_plural
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.text import Sentence, fold, folded
from avito_parser.validation.rules.things import are_alike, is_sold, parts_in, thing_in
from avito_parser.validation.rules.values import Judgement, doubt, rejection

# These are matched against a sentence's folded words, with a space between them.
_KIT = re.compile(
    r"(?<!\bв )(?<!\bиз )\b(?:(?:рем|ремонтный )?(?:комплект[ыа]?|компл|к к?т|кмп)|р к|набор|пара|кит"
    rf"|{fold('kit')}|{fold('set')}|\d+ (?:предмет|позици|детал)\w+)\b"
)
_ASSEMBLY = re.compile(rf"\bв сборе?\b|\bв сб\b|\b{fold('assy')}\b|\b{fold('assembly')}\b")
_SEVERAL = re.compile(r"\b(?:[2-9]|1\d) ?шт\w*|\bв комплекте\b")
_PRICE_OF_MANY = re.compile(r"\bцена(?: \w+)? за (?:\w+ )?(?:комплект|набор|пару|об[ае]\b|дв[ае]\b|[2-9] ?шт)")
_PRICE_OF_ONE = re.compile(r"\bза (?:1|од(?:ин|ну|но)|шт|штуку|единицу|1шт)\b")
_WHOLE_UNIT = re.compile("компл|набор|упак|к-к?т|пар[ау]")
# Sellers often name one piece in the plural. Up to this many times the usual price, it is no pair.
_DEAREST_SINGLE = 1.3
_AND, _WITH = folded("и плюс"), folded("с со")


def names_a_set(title: Sentence) -> bool:
    return bool(_find(_KIT, title))


def names_an_assembly(title: Sentence) -> bool:
    return bool(_find(_ASSEMBLY, title))


def names_several(title: Sentence) -> bool:
    thing = thing_in(title)
    return bool(thing and title.keys[thing.place] != fold(thing.noun) and may_be_plural(title.keys[thing.place]))


def judge_kit(reading: Reading, sought: Sought) -> Judgement | None:
    """A rejection where the number surely means one piece, and otherwise a doubt."""
    found = _kit(reading, sought)
    if found and sought.is_single and sought.is_kind_sure:
        return rejection("kit", *found)
    found = found or _with_extras(reading.title, sought) or (None if sought.is_set else _pack(reading, sought))
    return doubt("maybe_kit", *found) if found else None


def _kit(reading: Reading, sought: Sought) -> tuple[str, str] | None:
    offer, title = reading.offer, reading.title
    if not sought.is_set:
        if offer.pieces == 1 and _WHOLE_UNIT.search(offer.price_unit.lower()):
            return "price unit", offer.price_unit
        if (words := _find(_KIT, title)) and not _is_priced_by_the_piece(reading):
            return "title", words
    if not sought.is_assembly and is_sold("bare", sought.nouns) and (words := _find(_ASSEMBLY, title)):
        return "title", words
    return _added_part(title, sought, _AND)


def _with_extras(title: Sentence, sought: Sought) -> tuple[str, str] | None:
    if (
        sought.is_assembly
        or sought.is_set
        or not (is_sold("bare", sought.nouns) or is_sold("either_way", sought.nouns))
    ):
        return None
    return ("title", words) if (words := _find(_ASSEMBLY, title)) else _added_part(title, sought, _WITH)


def _added_part(title: Sentence, sought: Sought, joins: frozenset[str]) -> tuple[str, str] | None:
    """As in "диски и колодки" and "цепь с натяжителем", but not in "ремень генератора и насоса"."""
    parts = list(parts_in(title))
    if len(parts) < 2 or sought.is_assembly or (sought.is_set and not is_sold("in_sets", sought.nouns)):
        return None
    for added in parts[1:2] if joins is _AND else parts[1:]:
        is_joined = title.keys[added.place - 1] in joins or "+" in title.gap(added.place)
        if is_joined and not are_alike(parts[0].noun, [added.noun]):
            return "title", title.quote(parts[0].place, added.place + 1)
    return None


def _pack(reading: Reading, sought: Sought) -> tuple[str, str] | None:
    if _is_priced_by_the_piece(reading):
        return None
    price, usual = reading.offer.price, sought.usual_price
    costs_as_one = price and usual and price < usual * _DEAREST_SINGLE
    if _find(_SEVERAL, reading.title) or (names_several(reading.title) and not costs_as_one):
        return "title", reading.offer.title
    for place, sentence in enumerate(reading.opening):
        opens_as_a_kit = place == 0 and _KIT.search(" ".join(sentence.keys[:3]))
        if opens_as_a_kit or _find(_PRICE_OF_MANY, sentence):
            return "description", sentence.text.strip()
    return None


def _is_priced_by_the_piece(reading: Reading) -> bool:
    return reading.offer.pieces > 1 or any(_find(_PRICE_OF_ONE, sentence) for _field, sentence in reading.on_the_item)


def _find(pattern: re.Pattern[str], sentence: Sentence) -> str:
    """The words that match, as they are written."""
    keys = " ".join(sentence.keys)
    found = pattern.search(keys)
    return sentence.quote(keys.count(" ", 0, found.start()), keys.count(" ", 0, found.end()) + 1) if found else ""
