"""Whom a listing names as the part's maker, and whose the searched number is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from avito_parser.common.brands import AFTERMARKET
from avito_parser.validation.rules.brands import (
    CAR_MAKER,
    Brand,
    looks_like_a_car_makers,
    makers_by_format,
)
from avito_parser.validation.rules.context import is_denied
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.phrases import Match, PhraseBook
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.text import Sentence, folded
from avito_parser.validation.rules.vocabulary import cues

_LABELS, _NO_MAKER = cues("maker"), cues("no_maker") | cues("original")
_LATIN_NAME = re.compile(r"[A-Za-z][A-Za-z-]{2,}")
# A catalogue's "Бренд: …, артикул: …" outweighs what a few titles suggest.
_LABEL_VOTES = 3
_LISTINGS_AGAINST_A_FORMAT = 3


def is_owner(brand: Brand, sought: Sought) -> bool:
    if sought.parts_maker:
        return sought.parts_maker in brand.kin or Sentence(brand.name).keys == Sentence(sought.parts_maker).keys
    return brand.kind == CAR_MAKER and (not sought.makes or brand.name in sought.makes)


def brands_in(book: PhraseBook[Brand], sentence: Sentence, parts_maker: str = "") -> list[Match[Brand]]:
    """The listed brands, and the part's own even if it is on no list."""
    found = [each for each in book.find(sentence) if not is_denied(sentence, each.start, each.end)]
    if parts_maker and all(each.meaning.name != parts_maker for each in found):
        found += PhraseBook([(parts_maker, Brand(parts_maker, AFTERMARKET))], inflect=False).find(sentence)
    return found


@lru_cache(maxsize=1)
def labelled_maker(book: PhraseBook[Brand], reading: Reading) -> Brand | None:
    """The first brand that the description gives after "Бренд:" or "Производитель"."""
    return next(filter(None, (_maker_in(book, value) for value in _labelled_values(reading))), None)


def maker_in_field(book: PhraseBook[Brand], reading: Reading) -> Brand | None:
    field = Sentence(reading.offer.brand)
    if not field.keys or field.keys[0] in _NO_MAKER:
        return next((found.meaning for found in book.find(field)), None)
    return _maker_in(book, field) or Brand(reading.offer.brand, AFTERMARKET)


def _labelled_values(reading: Reading) -> Iterator[Sentence]:
    text = reading.description
    for place, sentence in enumerate(text):
        for index in sentence.places_of(_LABELS):
            if index + 1 < len(sentence.keys):
                if ":" in sentence.gap(index + 1) or not sentence.clause_before(index):
                    value = sentence.text[sentence.words[index + 1].start :].split(",")[0]
                    yield Sentence(reading.number.without_codes(value))
            elif index == 0:
                yield from text[place + 1 : place + 2]


def _maker_in(book: PhraseBook[Brand], value: Sentence) -> Brand | None:
    if not value.keys:
        return None
    listed = [found.meaning for found in book.find(value) if found.start == 0 or _is_second_word(found, value)]
    name = _LATIN_NAME.fullmatch(value.quote(0, 1))
    is_unlisted = name and value.keys[0] not in _NO_MAKER
    return next(iter(listed), Brand(value.quote(0, 1).title(), AFTERMARKET) if is_unlisted else None)


def _is_second_word(found: Match[Brand], value: Sentence) -> bool:
    """As in "Оригинал Toyota" and "Otto Zimmermann". In "Zorvex Toyota" the make is only the car's."""
    return found.start == 1 and (value.keys[0] in _NO_MAKER or found.meaning.kind != CAR_MAKER)


def learn_maker(
    book: PhraseBook[Brand], number: Number, given: str, readings: Sequence[Reading]
) -> tuple[str, tuple[str, ...]]:
    """The parts maker whose number it is, or else the makes of car that it may be from."""
    if listed := next((found.meaning for found in book.find(Sentence(given))), None):
        return ("", listed.with_kin) if listed.kind == CAR_MAKER else (listed.name, ())
    owners = [each for each in readings if each.states_the_number]
    if _is_named_by_any(given, owners):
        return given, ()
    votes = [brand for reading in owners for brand in _votes(book, reading)]
    for_cars = Counter(brand.name for brand in votes if brand.kind == CAR_MAKER)
    for_parts = Counter(brand.name for brand in votes if brand.kind != CAR_MAKER)
    if looks_like_a_car_makers(number, [each.offer for each in readings]):
        # A few suppliers' numbers look like a car maker's, so the listings get a say if they all agree.
        has_won = not for_cars and len(for_parts) == 1 and min(len(owners), len(votes)) >= _LISTINGS_AGAINST_A_FORMAT
    else:
        for_parts.update(makers_by_format(number))
        has_won = bool(for_parts) and max(for_parts.values()) >= max(for_cars.total(), for_parts.total() / 2)
    return (leader(for_parts), ()) if has_won else ("", _agreed_group(for_cars, votes))


def leader(votes: Counter[str]) -> str:
    """Ties go by the alphabet, so that the listings' order never counts."""
    return min(votes, key=lambda name: (-votes[name], name))


def _agreed_group(votes: Counter[str], named: Sequence[Brand]) -> tuple[str, ...]:
    """The makes of the leader's group, if they have most of the votes."""
    groups = {brand.name: brand.with_kin for brand in named}
    makes = groups[leader(votes)] if votes else ()
    return makes if 2 * sum(votes[make] for make in makes) > votes.total() else ()


def _votes(book: PhraseBook[Brand], reading: Reading) -> list[Brand]:
    if labelled := labelled_maker(book, reading):
        return [labelled] * _LABEL_VOTES
    named = brands_in(book, reading.title)
    if all(found.meaning.kind == CAR_MAKER for found in named):
        return [found.meaning for found in named[:1]]
    # The number is Brembo's in "Brembo 09D98211 для BMW", but not in "Brembo 09D98211 34116860907",
    # and who knows whose in "Brembo для Volvo 31423305".
    span = reading.number.span_in(reading.offer.title)
    if not span or reading.number.other_codes(reading.offer.title[: span[0]]):
        return []
    words = reading.title.words
    nearest = min(named, key=lambda found: max(span[0] - words[found.end - 1].end, words[found.start].start - span[1]))
    return [] if nearest.meaning.kind == CAR_MAKER else [nearest.meaning]


def _is_named_by_any(given: str, owners: Sequence[Reading]) -> bool:
    keys = folded(" ".join(Sentence(given).keys)) - _NO_MAKER
    return bool(keys) and any(keys.issubset(each.keys) for reading in owners for _field, each in reading.on_the_item)
