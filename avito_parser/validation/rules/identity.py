"""Rules on whether a listing is this very part: its number, its kind of thing, its side, and how many pieces.

Each rule yields the places where it finds its sign. `signals.RULES` says what follows from it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from avito_parser.common.brands import CAR_MAKER
from avito_parser.common.part_numbers import latinize, normalize_number
from avito_parser.validation.rules.context import says_original
from avito_parser.validation.rules.grammar import common_noun
from avito_parser.validation.rules.kits import find_extras, find_kit, find_pack
from avito_parser.validation.rules.numbers import Number, codes_in
from avito_parser.validation.rules.reading import Ownership, Reading
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.text import Sentence, folded
from avito_parser.validation.rules.things import (
    HOUSEHOLD,
    OPPOSITES,
    STEM,
    Thing,
    are_alike,
    are_surely_unlike,
    is_listed,
    names_a_repair_kit,
    parts_in,
    sides_in,
    thing_in,
)
from avito_parser.validation.rules.values import Offer, Place

# The first words, up to where a list of cross numbers could begin.
_OPENING = re.compile(r"(?:(?![Кк]росс|[Аа]налог|[Зз]амен)[^,;\n]){1,60}")
# A Volvo engine's name, "B5254T2", or a code with a year in it, "E90-2008".
_ENGINE_OR_YEARS = re.compile(r"[BD]\d{4}[ST]\d*|.*(?:19|20)\d\d(?:\D.*)?")
# Where the first of several stated numbers ends: at a separator, or at a word such as a maker's name.
_END_OF_A_CODE = re.compile(r"[,;/]| (?=[A-Z]{3})")
_FULL_NUMBER_LENGTH = 8
_LEAST_DIGITS_IN_A_CODE = 3
# A description longer than this may be a search's snippet, which the site has cut.
_SNIPPET_LENGTH = 240
_FOR = folded("для под к")


def own_number(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The listing gives the searched number as its own: in its title, in the site's field, or as "Артикул: …"."""
    if reading.place_of_number and reading.ownership:
        yield reading.place_of_number


def cited_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The item is offered for the number: in a list of those it replaces, in its own code, or by a cross number."""
    if reading.place_of_number and not reading.ownership:
        yield reading.place_of_number
    yield from _codes_built_on_the_number(reading)
    yield from cross_number(reading, target)


def cross_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """One of the dealer's cross numbers is given as the listing's own, and more firmly than the searched number."""
    if not target.cross_numbers or reading.states_the_number:
        return
    crossed = Reading(reading.offer, target.cross_numbers, reading.lists)
    if crossed.ownership > max(reading.ownership, Ownership.QUOTED):
        yield from own_number(crossed, target)


def makers_code(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The listing's own code is an analog's: "ST-45510-42080", or any other code beside a rival's name."""
    yield from _codes_built_on_the_number(reading)
    for field, code in _other_parts_codes(reading):
        if _is_an_analogs(reading, target, code):
            yield field, code


def other_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The listing's own code is another part's, and no analog's of this one."""
    for field, code in _other_parts_codes(reading):
        if not _is_an_analogs(reading, target, code):
            yield field, code


def maybe_other_number(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The listing's own code is not the searched one, but may be a later number for the same part, or a shop's own."""
    for field, code in _own_codes(reading):
        if _may_be_the_same_part(reading, field, code) and not _is_a_cross(target, code):
            yield field, code


def _is_a_cross(target: TargetPart, code: str) -> bool:
    return bool(target.cross_numbers and target.cross_numbers.is_shown(code))


def _is_an_analogs(reading: Reading, target: TargetPart, code: str) -> bool:
    """Whether the listing's own code is another maker's for this same part."""
    if _is_a_cross(target, code) or reading.names_a_rival_of(target):
        return True
    # Beside a parts maker's number, the other code is as likely the car maker's own.
    if target.parts_maker or reading.number.has_format_of(code):
        return False
    return bool(reading.place_of_number)


# Several rules in a row ask this, and `_own_codes`, of the same listing.
@lru_cache(maxsize=1)
def _codes_built_on_the_number(reading: Reading) -> list[Place]:
    """The listing's own codes that are the number with another maker's prefix."""
    offer = reading.offer
    number = reading.number
    texts = []
    if not number.is_shown(offer.title):
        texts.append(("title", offer.title))
        if opening := _OPENING.match(offer.description):
            texts.append(("description", opening[0]))
    texts += reading.stated_numbers

    codes = []
    for field, text in texts:
        if number.is_shown(text):
            continue
        if code := number.with_makers_prefix(text):
            codes.append((field, code))
    return codes


@lru_cache(maxsize=1)
def _own_codes(reading: Reading) -> list[Place]:
    """The codes that a listing gives as its own instead of the number."""
    offer = reading.offer
    number = reading.number
    if not number.key or number.is_shown(offer.title):
        return []
    is_stated = any(number.is_shown(text) for _field, text in reading.stated_numbers)
    candidates: list[Place] = []
    if not is_stated:
        candidates += _first_stated_codes(reading)
    candidates += _title_codes(offer, number)

    # With the searched number elsewhere in the text, another of the same maker's is a supersession.
    shows_the_number = is_stated or number.is_shown(offer.description)
    codes = []
    for field, code in candidates:
        supersedes = shows_the_number and number.has_format_of(code)
        if not supersedes and not number.is_revision(code):
            codes.append((field, code))
    return codes


def _other_parts_codes(reading: Reading) -> Iterator[Place]:
    for field, code in _own_codes(reading):
        if not _may_be_the_same_part(reading, field, code):
            yield field, code


def _may_be_the_same_part(reading: Reading, field: str, code: str) -> bool:
    """Whether the code may be a shop's stock code, or the same maker's other number for this part."""
    number = reading.number
    if field == "description":
        return code.isdigit() or number.has_format_of(code)
    if number.is_akin(code):
        return True
    return number.has_format_of(code) and says_original(reading.title)


def _first_stated_codes(reading: Reading) -> Iterator[Place]:
    """The first code in each place where the listing labels its own numbers."""
    for field, text in reading.stated_numbers:
        if field == "description" and _may_be_cut_at(text, reading.offer.description):
            continue
        first = _END_OF_A_CODE.split(latinize(text))[0].strip(" .")
        if sum(map(str.isdigit, first)) >= _LEAST_DIGITS_IN_A_CODE:
            yield field, first


def _may_be_cut_at(text: str, description: str) -> bool:
    """Whether a snippet ends with this text: in the middle of a number, or of a list that goes on to ours."""
    if len(description) <= _SNIPPET_LENGTH:
        return False
    without_dots = latinize(description).rstrip(".… ")
    return without_dots.endswith(text.rstrip(". "))


def _title_codes(offer: Offer, number: Number) -> Iterator[Place]:
    """The title's codes that are parts', not bodies' or engines': of the searched format, or repeated below."""
    for code in codes_in(offer.title):
        key = normalize_number(code)
        is_alike = len(key) >= _FULL_NUMBER_LENGTH and number.has_format_of(code)
        is_foreign = not key.isdigit() and not _ENGINE_OR_YEARS.fullmatch(code)
        if is_alike or (is_foreign and key in normalize_number(offer.description)):
            yield "title", code


def other_side(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The listing is for the opposite side: "Фара левая", where the number is surely the right one's."""
    return _opposites(reading, target.sides)


def _opposites(reading: Reading, sides: frozenset[str]) -> Iterator[Place]:
    """The words for the opposites of these sides. A title that names none may leave it to the first sentence."""
    for side in sorted(sides):
        for field, sentence in reading.on_the_item[:2]:
            named = sides_in(sentence)
            if OPPOSITES[side] in named:
                yield field, named[OPPOSITES[side]]
            if side in named:
                break


def other_thing(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The title is surely about another kind of thing: "Натяжитель", where the number is a chain's."""
    thing = _unlike_thing(reading, target)
    if thing and _is_surely_other(reading, thing, target):
        yield "title", reading.title.quote_word(thing.place)


def maybe_other_thing(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The title may be about another thing: it has another noun, the side that is less likely, or only other makes."""
    thing = _unlike_thing(reading, target)
    if thing and not _is_surely_other(reading, thing, target):
        yield "title", reading.title.quote_word(thing.place)
    yield from _opposites(reading, target.likely_sides)
    if not target.makes:
        return
    brands = [found.meaning for found in reading.brands_in(reading.title)]
    if brands and all(brand.kind == CAR_MAKER and not target.is_made_by(brand) for brand in brands):
        yield "title", brands[0].name


def _unlike_thing(reading: Reading, target: TargetPart) -> Thing | None:
    """What the title is about, if that is not known as a name for the part."""
    if not target.nouns:
        return None
    thing = thing_in(reading.title)
    if not thing or are_alike(thing.noun, target.nouns) or reading.is_catalogue_entry_of(target):
        return None
    brands = reading.lists.brands.find(reading.title)
    if any(found.start == thing.place for found in brands):
        return None
    # A repair kit goes by the name of what it mends, or of anything in it.
    if target.is_set and reading.states_the_number and names_a_repair_kit(reading.title):
        return None
    return thing


def _is_surely_other(reading: Reading, thing: Thing, target: TargetPart) -> bool:
    """Whether the title's unlike noun is enough to reject the listing."""
    title = reading.title
    if reading.states_the_number or _mentions_the_part(title, target):
        return False
    if thing.noun in HOUSEHOLD:
        return True
    if not target.is_kind_sure:
        return False
    if is_listed(thing.noun):
        return all(are_surely_unlike(thing.noun, noun) for noun in target.nouns)

    # An unlisted word may be one more name for the part, unless nothing about the listing suggests a car.
    if reading.lists.brands.find(title) or parts_in(title):
        return False
    if folded(target.kind).intersection(title.keys):
        return False
    return not any(_mentions_the_part(sentence, target) for sentence in reading.description[:1])


def _mentions_the_part(sentence: Sentence, target: TargetPart) -> bool:
    """Whether it has a noun of the same root as the part's, or a synonym other than as what the thing is for."""
    stems = tuple(noun[:STEM] for noun in target.nouns)
    if any(key.startswith(stems) and common_noun(key) for key in sentence.keys):
        return True
    for part in parts_in(sentence):
        if sentence.keys[part.place - 1] not in _FOR and are_alike(part.noun, target.nouns):
            return True
    return False


def kit(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The listing is a kit or an assembly, where the number surely means one piece: "Комплект цепи ГРМ" for a chain."""
    if not _is_surely_single(target):
        return
    if place := find_kit(reading, target):
        yield place


def maybe_kit(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The listing may hold more than the part: a kit where the number may mean one too, extras, or several pieces."""
    if place := find_kit(reading, target):
        if not _is_surely_single(target):
            yield place
    elif place := find_extras(reading.title, target) or find_pack(reading, target):
        yield place


def _is_surely_single(target: TargetPart) -> bool:
    return target.is_single and target.is_kind_sure
