"""Signs that a listing is not this very part: another number, thing or side, or more than one piece."""

import re
from collections.abc import Iterator
from functools import lru_cache

from avito_parser.common.brands import CAR_MAKER
from avito_parser.common.part_numbers import latinize, normalize_number
from avito_parser.validation.rules.context import says_original
from avito_parser.validation.rules.numbers import Number, codes_in
from avito_parser.validation.rules.phrases import common_noun
from avito_parser.validation.rules.reading import Ownership, Reading
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.text import Sentence, folded
from avito_parser.validation.rules.things import (
    ASSEMBLY,
    HOUSEHOLD,
    KIT,
    OPPOSITES,
    STEM,
    Thing,
    are_alike,
    are_surely_unlike,
    is_listed,
    is_sold,
    names_a_repair_kit,
    names_several,
    parts_in,
    sides_in,
    thing_in,
    words_matching,
)
from avito_parser.validation.rules.values import Offer, Place

# The first words, up to where a list of cross numbers could begin.
_OPENING = re.compile(r"(?:(?![Кк]росс|[Аа]налог|[Зз]амен)[^,;\n]){1,60}")
_ENGINE_OR_YEARS = re.compile(r"[BD]\d{4}[ST]\d*|.*(?:19|20)\d\d(?:\D.*)?")
_FULL_NUMBER = 8
_SEVERAL = re.compile(r"\b(?:[2-9]|1\d) ?шт\w*|\bв комплекте\b")
_PRICE_OF_MANY = re.compile(r"\bцена(?: \w+)? за (?:\w+ )?(?:комплект|набор|пару|об[ае]\b|дв[ае]\b|[2-9] ?шт)")
_PRICE_OF_ONE = re.compile(r"\bза (?:1|од(?:ин|ну|но)|шт|штуку|единицу|1шт)\b")
_WHOLE_UNIT = re.compile("компл|набор|упак|к-к?т|пар[ау]")
# Sellers often name one piece in the plural. Up to this many times the usual price, it is no pair.
_DEAREST_SINGLE = 1.3
_AND, _WITH = folded("и плюс"), folded("с со")


def own_number(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    if reading.place_of_number and reading.ownership:
        yield reading.place_of_number


def cited_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The number in a list of those that the item replaces, or inside its maker's code."""
    if reading.place_of_number and not reading.ownership:
        yield reading.place_of_number
    yield from _codes_built_on_the_number(reading)
    yield from cross_number(reading, target)


def cross_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """One of the dealer's cross numbers, given as the listing's own."""
    if target.cross_numbers and not reading.states_the_number:
        crossed = Reading(reading.offer, target.cross_numbers, reading.lists)
        if crossed.ownership > max(reading.ownership, Ownership.QUOTED):
            yield from own_number(crossed, target)


def makers_code(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """Another maker's code, on a listing that is offered for the number or names that maker."""
    yield from _codes_built_on_the_number(reading)
    yield from (place for place in _other_parts_codes(reading) if _is_an_analogs(reading, target, place[1]))


def other_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    return (place for place in _other_parts_codes(reading) if not _is_an_analogs(reading, target, place[1]))


def maybe_other_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """It may be a later number for the same part, or a shop's own."""
    codes = (place for place in _own_codes(reading) if _may_be_the_same_part(reading, *place))
    return (place for place in codes if not _is_a_cross(target, place[1]))


def _is_a_cross(target: TargetPart, code: str) -> bool:
    return bool(target.cross_numbers and target.cross_numbers.is_shown(code))


def _is_an_analogs(reading: Reading, target: TargetPart, code: str) -> bool:
    if _is_a_cross(target, code):
        return True
    named = [reading.labelled_maker, *(found.meaning for found in reading.brands_in(reading.title))]
    names_a_rival = any(brand and brand.kind != CAR_MAKER and not target.is_made_by(brand) for brand in named)
    # Beside a parts maker's number, the other code is as likely the car maker's own.
    is_foreign = not target.parts_maker and not reading.number.has_format_of(code)
    return names_a_rival or (is_foreign and bool(reading.place_of_number))


@lru_cache(maxsize=1)
def _codes_built_on_the_number(reading: Reading) -> list[Place]:
    offer, number = reading.offer, reading.number
    texts = reading.stated_numbers
    if not number.is_shown(offer.title):
        opening = _OPENING.match(offer.description)
        texts = [("title", offer.title), ("description", opening[0] if opening else ""), *texts]
    return [(field, code) for field, text in texts if (code := _only_prefixed(text, number))]


def _other_parts_codes(reading: Reading) -> Iterator[Place]:
    return (place for place in _own_codes(reading) if not _may_be_the_same_part(reading, *place))


@lru_cache(maxsize=1)
def _own_codes(reading: Reading) -> list[Place]:
    """The codes that a listing gives as its own instead of the number."""
    offer, number, stated = reading.offer, reading.number, reading.stated_numbers
    if not number.key or number.is_shown(offer.title):
        return []
    is_stated = any(number.is_shown(text) for _field, text in stated)
    # With the searched number elsewhere in the text, another of the same maker's is a supersession.
    is_listed = is_stated or number.is_shown(offer.description)
    return [
        (field, code)
        for field, code in [*_first_codes([] if is_stated else stated, offer), *_title_codes(offer, number)]
        if not number.is_revision(code) and not (is_listed and number.has_format_of(code))
    ]


def _may_be_the_same_part(reading: Reading, field: str, code: str) -> bool:
    number = reading.number
    if field == "description":
        return code.isdigit() or number.has_format_of(code)
    return number.is_akin(code) or (number.has_format_of(code) and says_original(reading.title))


def _only_prefixed(text: str, number: Number) -> str:
    return "" if number.is_shown(text) else number.with_makers_prefix(text)


def _first_codes(stated: list[Place], offer: Offer) -> Iterator[Place]:
    for field, text in stated:
        first = re.split(r"[,;/]| (?=[A-Z]{3})", latinize(text))[0].strip(" .")
        # A snippet may be cut in the middle of the number, or of a list that goes on to the searched one.
        is_cut = (
            field == "description"
            and latinize(offer.description).rstrip(".… ").endswith(text.rstrip(". "))
            and len(offer.description) > 240
        )
        if sum(map(str.isdigit, first)) >= 3 and not is_cut:
            yield field, first


def _title_codes(offer: Offer, number: Number) -> Iterator[Place]:
    """Titles are full of body and engine codes. A part's has the searched format, or is long and repeated below."""
    for code in codes_in(offer.title):
        key = normalize_number(code)
        is_foreign = not key.isdigit() and not _ENGINE_OR_YEARS.fullmatch(code)
        is_alike = len(key) >= _FULL_NUMBER and number.has_format_of(code)
        if is_alike or (is_foreign and key in normalize_number(offer.description)):
            yield "title", code


def other_side(reading: Reading, target: TargetPart) -> Iterator[Place]:
    return _opposites(reading, target.sides)


def _opposites(reading: Reading, sides: frozenset[str]) -> Iterator[Place]:
    """A title that names no side may leave it to the description's first words."""
    for side in sorted(sides):
        for field, sentence in reading.on_the_item[:2]:
            named = sides_in(sentence)
            if OPPOSITES[side] in named:
                yield field, named[OPPOSITES[side]]
            if side in named:
                break


def other_thing(reading: Reading, target: TargetPart) -> Iterator[Place]:
    thing = _unlike_thing(reading, target)
    if thing and _is_surely_other(reading, thing, target):
        yield "title", reading.title.quote(thing.place, thing.place + 1)


def maybe_other_thing(reading: Reading, target: TargetPart) -> Iterator[Place]:
    thing = _unlike_thing(reading, target)
    if thing and not _is_surely_other(reading, thing, target):
        yield "title", reading.title.quote(thing.place, thing.place + 1)
    yield from _opposites(reading, target.likely_sides)
    named = [found.meaning for found in reading.brands_in(reading.title)] if target.makes else []
    if named and all(brand.kind == CAR_MAKER and not target.is_made_by(brand) for brand in named):
        yield "title", named[0].name


def _is_the_owners_entry(reading: Reading, target: TargetPart) -> bool:
    """ "Бренд: LuK, артикул: …" is that very part, whatever the catalogue calls it."""
    maker = reading.is_from_a_catalogue and reading.labelled_maker
    if not maker or not target.is_made_by(maker):
        return False
    return any(reading.number.is_shown(text) for _field, text in reading.stated_numbers)


def _unlike_thing(reading: Reading, target: TargetPart) -> Thing | None:
    thing = thing_in(reading.title) if target.nouns else None
    if not thing or are_alike(thing.noun, target.nouns) or _is_the_owners_entry(reading, target):
        return None
    is_a_brand = any(found.start == thing.place for found in reading.lists.brands.find(reading.title))
    # A repair kit goes by the name of what it mends, or of anything in it.
    is_the_kit = target.is_set and reading.states_the_number and names_a_repair_kit(reading.title)
    return None if is_a_brand or is_the_kit else thing


def _mentions(sentence: Sentence, target: TargetPart) -> bool:
    """By name, by a synonym or by a word of the same root, but not as what the thing is for."""
    stems = tuple(noun[:STEM] for noun in target.nouns)
    if any(key.startswith(stems) and common_noun(key) for key in sentence.keys):
        return True
    parts = (each for each in parts_in(sentence) if sentence.keys[each.place - 1] not in folded("для под к"))
    return any(are_alike(each.noun, target.nouns) for each in parts)


def _is_surely_other(reading: Reading, thing: Thing, target: TargetPart) -> bool:
    """A word that is on no line may be one more name for the part, unless nothing about it suggests a car."""
    if reading.states_the_number or _mentions(reading.title, target):
        return False
    if thing.noun in HOUSEHOLD or not target.is_kind_sure:
        return thing.noun in HOUSEHOLD
    if is_listed(thing.noun):
        return all(are_surely_unlike(thing.noun, noun) for noun in target.nouns)
    is_of_a_car = any(reading.lists.brands.find(reading.title)) or any(parts_in(reading.title))
    shares_a_word = not folded(target.kind).isdisjoint(reading.title.keys)
    return not (is_of_a_car or shares_a_word or any(_mentions(each, target) for each in reading.description[:1]))


def kit(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """Only where the number surely means one piece."""
    if target.is_single and target.is_kind_sure and (found := _kit(reading, target)):
        yield found


def maybe_kit(reading: Reading, target: TargetPart) -> Iterator[Place]:
    if found := _kit(reading, target):
        if not (target.is_single and target.is_kind_sure):
            yield found
    elif found := _with_extras(reading.title, target) or (None if target.is_set else _pack(reading, target)):
        yield found


@lru_cache(maxsize=1)
def _kit(reading: Reading, target: TargetPart) -> Place | None:
    offer, title = reading.offer, reading.title
    if _is_the_owners_entry(reading, target) and names_a_repair_kit(title):
        return None
    if not target.is_set:
        if offer.pieces == 1 and _WHOLE_UNIT.search(offer.price_unit.lower()):
            return "price unit", offer.price_unit
        if (words := words_matching(KIT, title)) and not _is_priced_by_the_piece(reading):
            return "title", words
    if not target.is_assembly and is_sold("bare", target.nouns) and (words := words_matching(ASSEMBLY, title)):
        return "title", words
    return _added_part(title, target, _AND)


def _with_extras(title: Sentence, target: TargetPart) -> Place | None:
    if (
        target.is_assembly
        or target.is_set
        or not (is_sold("bare", target.nouns) or is_sold("either_way", target.nouns))
    ):
        return None
    return ("title", words) if (words := words_matching(ASSEMBLY, title)) else _added_part(title, target, _WITH)


def _added_part(title: Sentence, target: TargetPart, joins: frozenset[str]) -> Place | None:
    """As in "диски и колодки" and "цепь с натяжителем", but not in "ремень генератора и насоса"."""
    parts = parts_in(title)
    if len(parts) < 2 or target.is_assembly or (target.is_set and not is_sold("in_sets", target.nouns)):
        return None
    for added in parts[1:2] if joins is _AND else parts[1:]:
        is_joined = title.keys[added.place - 1] in joins or "+" in title.gap(added.place)
        if is_joined and not are_alike(parts[0].noun, [added.noun]):
            return "title", title.quote(parts[0].place, added.place + 1)
    return None


def _pack(reading: Reading, target: TargetPart) -> Place | None:
    found = _sign_of_a_pack(reading, target)
    return found if found and not _is_priced_by_the_piece(reading) else None


def _sign_of_a_pack(reading: Reading, target: TargetPart) -> Place | None:
    price, usual = reading.offer.price, target.usual_price
    costs_as_one = price and usual and price < usual * _DEAREST_SINGLE
    if words_matching(_SEVERAL, reading.title) or (names_several(reading.title) and not costs_as_one):
        return "title", reading.offer.title
    for place, sentence in enumerate(reading.opening):
        opens_as_a_kit = place == 0 and KIT.search(" ".join(sentence.keys[:3]))
        if opens_as_a_kit or words_matching(_PRICE_OF_MANY, sentence):
            return "description", sentence.text.strip()
    return None


def _is_priced_by_the_piece(reading: Reading) -> bool:
    return reading.offer.pieces > 1 or any(
        words_matching(_PRICE_OF_ONE, sentence) for _field, sentence in reading.on_the_item
    )
