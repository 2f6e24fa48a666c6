"""A listing read against a number: its sentences, the makers that it names, and how it gives that number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache

from avito_parser.common.brands import AFTERMARKET, CAR_MAKER
from avito_parser.validation.rules.context import before_shop_talk, is_denied, says_new
from avito_parser.validation.rules.numbers import Number, stated_numbers
from avito_parser.validation.rules.phrases import Match, PhraseBook
from avito_parser.validation.rules.target import Brand
from avito_parser.validation.rules.text import Sentence, cues, folded, sentence_of, sentences, unglued
from avito_parser.validation.rules.values import Offer, Place

_LABELS, _NO_MAKER = cues("maker"), cues("no_maker") | cues("original")
_LATIN_NAME = re.compile(r"[A-Za-z][A-Za-z-]{2,}")
_ORIGINAL_TYPE, _ANALOG_TYPE = folded("оригинал оригинальная"), folded("аналог неоригинал не неоригинальная")
_OWN, _OTHERS, _FITS = cues("own_number"), cues("other_numbers"), cues("fits")
_TOGETHER = folded("вместе паре")
_OEM, _NUMBER = folded("oem oe"), folded("номер артикул код каталогу")
_ORIGINALS = folded("ориг оригинальный оригинальному")
# Sellers describe the item first. Further down come their terms, their range and words for the search.
_SENTENCES_ON_THE_ITEM = 12
# A part may go by an older and a newer number. More than that is a list.
_OTHER_CODES_OF_ONE_PART = 1


class Ownership(IntEnum):
    """How firmly a listing gives the number as its own."""

    NONE = 0
    # As "OEM: …" or "Оригинальный номер: …", which copies write too.
    QUOTED = 1
    # Early in the text, and in no list.
    MENTIONED = 2
    # In the title, in the site's field or after a label.
    STATED = 3


@dataclass(frozen=True)
class Lists:
    """The operator's lists, ready for reading."""

    words: PhraseBook[str]
    brands: PhraseBook[Brand]
    blocked_sellers: frozenset[str]
    trusted_sellers: frozenset[str]
    least_reviews: int


@lru_cache(4096)
def seller_key(name: str) -> str:
    return " ".join(Sentence(name).keys)


class Reading:
    """What several rules ask of one listing, each worked out once."""

    def __init__(self, offer: Offer, number: Number, lists: Lists) -> None:
        title, description = unglued(offer.title), unglued(offer.description)
        is_as_written = (title, description) == (offer.title, offer.description)
        self.offer = offer if is_as_written else replace(offer, title=title, description=description)
        self.number = number
        self.lists = lists
        self.title = sentence_of(self.offer.title)
        self.title_sentences = sentences(title)
        self.description = sentences(description)
        self.opening = self.description[:_SENTENCES_ON_THE_ITEM]
        self.condition = sentence_of(offer.condition)
        part_type = sentence_of(offer.part_type).keys[:1]
        self.is_filed_as_original = not _ORIGINAL_TYPE.isdisjoint(part_type)
        self.is_filed_as_analog = not _ANALOG_TYPE.isdisjoint(part_type)
        self.seller_keys = {seller_key(offer.seller), seller_key(offer.seller_id)} - {""}

    @cached_property
    def other_codes(self) -> list[str]:
        """Those in the title."""
        return self.number.other_codes(self.offer.title)

    @cached_property
    def stated_numbers(self) -> list[Place]:
        return list(stated_numbers(self.offer))

    @cached_property
    def place_of_number(self) -> Place | None:
        """Where the number first stands, as the listing's own or not."""
        offer = self.offer
        for field, text in (("title", offer.title), ("number field", offer.number), ("description", offer.description)):
            if span := self.number.span_in(text):
                return field, text[slice(*span)]
        return None

    def brands_in(self, sentence: Sentence, parts_maker: str = "") -> list[Match[Brand]]:
        """The listed brands, and the part's own even if it is on no list."""
        listed = self.lists.brands.find(sentence)
        found = [each for each in listed if not is_denied(sentence, each.start, each.end)] if listed else []
        if parts_maker and all(each.meaning.name != parts_maker for each in found):
            found += _book_of(parts_maker).find(sentence)
        return found

    @cached_property
    def labelled_maker(self) -> Brand | None:
        """The first brand that the description gives after "Бренд:" or "Производитель"."""
        makers = (_maker_in(self.lists.brands, value) for value in _labelled_values(self))
        return next(filter(None, makers), None)

    @cached_property
    def maker_in_field(self) -> Brand | None:
        field = sentence_of(self.offer.brand)
        if not field.keys or field.keys[0] in _NO_MAKER:
            return next((found.meaning for found in self.lists.brands.find(field)), None)
        return _maker_in(self.lists.brands, field) or Brand(self.offer.brand, AFTERMARKET)

    @cached_property
    def is_from_a_catalogue(self) -> bool:
        """Shops of new parts open with "Бренд: …, артикул: …"."""
        return any(sentence.keys[0] in folded("бренд") for sentence in self.description[:1])

    @cached_property
    def mentions_new(self) -> bool:
        """Of anything, the shop's range included."""
        return any(map(says_new, [self.title, *self.description, self.condition]))

    @cached_property
    def on_the_item(self) -> list[tuple[str, Sentence]]:
        """The sentences that may be about this very item, each with its field."""
        kept = filter(None, map(before_shop_talk, self.opening))
        return [("title", self.title), *(("description", each) for each in kept)]

    @cached_property
    def is_called_new(self) -> bool:
        return any(says_new(sentence) for _field, sentence in self.on_the_item)

    @cached_property
    def ownership(self) -> Ownership:
        if not self.place_of_number:
            return Ownership.NONE
        if self._is_own_in(self.title) or self._is_own_in(sentence_of(self.offer.number)):
            return Ownership.STATED
        is_shown = self.number.span_in(self.offer.description)
        return max(self._places_in_description() if is_shown else (), default=Ownership.NONE)

    @property
    def states_the_number(self) -> bool:
        return self.ownership is Ownership.STATED

    def _is_own_in(self, line: Sentence) -> bool:
        before = self._words_before(line)
        if before is None or (_OTHERS | _FITS).intersection(before[-1:]) or _quotes_the_original(before):
            return False
        # "Только вместе с правым 460158575" names the part's mate.
        if _TOGETHER.intersection(before[-3:]):
            return False
        others = self.number.other_codes(line.text)
        return self._stands_alone(line.text) or all(map(self.number.is_akin, others))

    def _places_in_description(self) -> Iterator[Ownership]:
        heading: list[str] = []
        for place, sentence in enumerate(self.description[: 2 * _SENTENCES_ON_THE_ITEM]):
            if (before := self._words_before(sentence)) is not None:
                yield self._ownership_at(place, before or heading, heading)
            # A heading holds over the lines of numbers below it.
            if _introduces_others(sentence.keys) or not self.number.has_codes(sentence.text):
                heading = sentence.keys

    def _ownership_at(self, place: int, before: list[str], heading: list[str]) -> Ownership:
        if _TOGETHER.intersection(before[-3:]):
            return Ownership.NONE
        if _OWN.intersection(before[-1:]) and not _introduces_others(before):
            return Ownership.STATED
        around = " ; ".join(each.text for each in self.description[max(place - 1, 0) : place + 2])
        if place >= _SENTENCES_ON_THE_ITEM or not self._stands_alone(around):
            return Ownership.NONE
        if _quotes_the_original(before):
            return Ownership.QUOTED
        return Ownership.NONE if _introduces_others(before) or _introduces_others(heading) else Ownership.MENTIONED

    def _words_before(self, sentence: Sentence) -> list[str] | None:
        span = self.number.span_in(sentence.text)
        return [word.key for word in sentence.words if word.end <= span[0]] if span else None

    def _stands_alone(self, text: str) -> bool:
        return len(self.number.other_codes(text)) <= _OTHER_CODES_OF_ONE_PART


def _introduces_others(before: list[str]) -> bool:
    return bool(_OTHERS.intersection(before) or _FITS.intersection(before[-1:])) or _quotes_the_original(before)


def _quotes_the_original(before: list[str]) -> bool:
    last = before[-3:]
    return bool(_OEM.intersection(last[-2:]) or (_ORIGINALS.intersection(last) and _NUMBER.intersection(last[-1:])))


@lru_cache(maxsize=100)
def _book_of(maker: str) -> PhraseBook[Brand]:
    return PhraseBook([(maker, Brand(maker, AFTERMARKET))], inflect=False)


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
