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
from avito_parser.validation.rules.target import Brand, TargetPart
from avito_parser.validation.rules.text import Sentence, cues, folded, sentence_of, sentences, unglued
from avito_parser.validation.rules.values import Offer, Place

# Words that stand where a maker's name would, and are none.
NO_MAKER = cues("no_maker") | cues("original")
_MAKER_LABELS = cues("maker")
_CATALOGUE_LABEL = folded("бренд")
_LATIN_NAME = re.compile(r"[A-Za-z][A-Za-z-]{2,}")

# The first word in the site's field "Тип запчасти".
_ORIGINAL_TYPE = folded("оригинал оригинальная")
_ANALOG_TYPE = folded("аналог неоригинал не неоригинальная")

# Words before a number that say whose it is.
_OWN_NUMBER = cues("own_number")
_OTHER_NUMBERS = cues("other_numbers")
_FITS = cues("fits")
_TOGETHER = folded("вместе паре")
_OEM = folded("oem oe")
_ORIGINAL = folded("ориг оригинальный оригинальному")
_NUMBER = folded("номер артикул код каталогу")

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
    """A seller's name or profile id in the form that is compared: without case, punctuation or look-alike letters."""
    return " ".join(Sentence(name).keys)


class Reading:
    """One listing as the rules read it. What several of them ask is worked out once."""

    def __init__(self, offer: Offer, number: Number, lists: Lists) -> None:
        title = unglued(offer.title)
        description = unglued(offer.description)
        if title != offer.title or description != offer.description:
            offer = replace(offer, title=title, description=description)
        self.offer = offer
        self.number = number
        self.lists = lists
        self.title = sentence_of(title)
        self.title_sentences = sentences(title)
        self.description = sentences(description)
        self.opening = self.description[:_SENTENCES_ON_THE_ITEM]
        self.condition = sentence_of(offer.condition)
        part_type = sentence_of(offer.part_type).keys[:1]
        self.is_filed_as_original = not _ORIGINAL_TYPE.isdisjoint(part_type)
        self.is_filed_as_analog = not _ANALOG_TYPE.isdisjoint(part_type)
        self.seller_keys = {seller_key(offer.seller), seller_key(offer.seller_id)} - {""}

    @property
    def is_seller_trusted(self) -> bool:
        return bool(self.seller_keys & self.lists.trusted_sellers)

    @cached_property
    def on_the_item(self) -> list[tuple[str, Sentence]]:
        """The sentences that may be about this very item, each with its field. The title is the first."""
        kept = [("title", self.title)]
        for sentence in self.opening:
            if about_the_item := before_shop_talk(sentence):
                kept.append(("description", about_the_item))
        return kept

    @cached_property
    def mentions_new(self) -> bool:
        """Whether anything is called new, the shop's range included."""
        return any(map(says_new, [self.title, *self.description, self.condition]))

    @cached_property
    def is_called_new(self) -> bool:
        """Whether this very item is called new."""
        return any(says_new(sentence) for _field, sentence in self.on_the_item)

    @cached_property
    def is_from_a_catalogue(self) -> bool:
        """Whether the description opens with "Бренд: …, артикул: …", as those of shops of new parts do."""
        if not self.description:
            return False
        return self.description[0].keys[0] in _CATALOGUE_LABEL

    def brands_in(self, sentence: Sentence, parts_maker: str = "") -> list[Match[Brand]]:
        """The listed brands that the sentence names and does not deny, and this parts maker even if it is unlisted."""
        named = []
        for found in self.lists.brands.find(sentence):
            if not is_denied(sentence, found.start, found.end):
                named.append(found)
        if parts_maker and all(found.meaning.name != parts_maker for found in named):
            named += _book_of(parts_maker).find(sentence)
        return named

    def names_a_rival_of(self, target: TargetPart) -> bool:
        """Whether the title, or a label in the description, names a parts maker other than the part's own."""
        brands = [found.meaning for found in self.brands_in(self.title)]
        if self.labelled_maker:
            brands.append(self.labelled_maker)
        return any(brand.kind != CAR_MAKER and not target.is_made_by(brand) for brand in brands)

    def is_catalogue_entry_of(self, target: TargetPart) -> bool:
        """Whether it opens with the part's own "Бренд: LuK, артикул: …". It is then that part, by any name."""
        if not self.is_from_a_catalogue or not self.labelled_maker or not target.is_made_by(self.labelled_maker):
            return False
        return any(self.number.is_shown(text) for _field, text in self.stated_numbers)

    @cached_property
    def labelled_maker(self) -> Brand | None:
        """The first brand that the description gives after "Бренд:" or "Производитель"."""
        for value in _labelled_values(self):
            if maker := _maker_in(self.lists.brands, value):
                return maker
        return None

    @cached_property
    def maker_in_field(self) -> Brand | None:
        """The brand in the site's own field."""
        field = sentence_of(self.offer.brand)
        if field.keys and field.keys[0] not in NO_MAKER:
            return _maker_in(self.lists.brands, field) or Brand(self.offer.brand, AFTERMARKET)
        if listed := self.lists.brands.find(field):
            return listed[0].meaning
        return None

    @cached_property
    def other_codes(self) -> list[str]:
        """What looks like another part number in the title."""
        return self.number.other_codes(self.offer.title)

    @cached_property
    def stated_numbers(self) -> list[Place]:
        """The numbers that the listing labels as its own, whichever they are."""
        return list(stated_numbers(self.offer))

    @cached_property
    def place_of_number(self) -> Place | None:
        """Where the number first stands, as the listing's own or not."""
        offer = self.offer
        for field, text in (("title", offer.title), ("number field", offer.number), ("description", offer.description)):
            if span := self.number.span_in(text):
                return field, text[span.start : span.end]
        return None

    @cached_property
    def ownership(self) -> Ownership:
        if not self.place_of_number:
            return Ownership.NONE
        if self._is_own_in(self.title) or self._is_own_in(sentence_of(self.offer.number)):
            return Ownership.STATED
        if not self.number.span_in(self.offer.description):
            return Ownership.NONE
        return max(self._ownerships_in_description(), default=Ownership.NONE)

    @property
    def owns_the_number(self) -> bool:
        """Whether it gives the number as its own, and not merely as the original's."""
        return self.ownership > Ownership.QUOTED

    @property
    def states_the_number(self) -> bool:
        return self.ownership is Ownership.STATED

    def _is_own_in(self, line: Sentence) -> bool:
        """Whether a title or the number field gives the number as the item's, and not as one that it replaces."""
        before = self._words_before_number(line)
        if before is None:
            return False
        last_word = before[-1:]
        if _OTHER_NUMBERS.intersection(last_word) or _FITS.intersection(last_word):
            return False
        if _quotes_the_original(before) or _introduces_a_mate(before):
            return False
        others = self.number.other_codes(line.text)
        return len(others) <= _OTHER_CODES_OF_ONE_PART or all(map(self.number.is_akin, others))

    def _ownerships_in_description(self) -> Iterator[Ownership]:
        """How firmly each sentence that shows the number gives it."""
        heading: list[str] = []
        for index, sentence in enumerate(self.description[: 2 * _SENTENCES_ON_THE_ITEM]):
            before = self._words_before_number(sentence)
            if before is not None:
                yield self._ownership_at(index, before or heading, heading)
            # A heading holds over the lines of numbers below it.
            if _introduces_others(sentence.keys) or not self.number.has_codes(sentence.text):
                heading = sentence.keys

    def _ownership_at(self, index: int, before: list[str], heading: list[str]) -> Ownership:
        if _introduces_a_mate(before):
            return Ownership.NONE
        if _OWN_NUMBER.intersection(before[-1:]) and not _introduces_others(before):
            return Ownership.STATED
        if index >= _SENTENCES_ON_THE_ITEM or self._is_in_a_list(index):
            return Ownership.NONE
        if _quotes_the_original(before):
            return Ownership.QUOTED
        if _introduces_others(before) or _introduces_others(heading):
            return Ownership.NONE
        return Ownership.MENTIONED

    def _words_before_number(self, sentence: Sentence) -> list[str] | None:
        """None if the sentence does not show the number."""
        span = self.number.span_in(sentence.text)
        if not span:
            return None
        return [word.key for word in sentence.words if word.end <= span.start]

    def _is_in_a_list(self, index: int) -> bool:
        """Whether this sentence of the description and its two neighbours hold more numbers than one part has."""
        neighbours = self.description[max(index - 1, 0) : index + 2]
        text = " ; ".join(sentence.text for sentence in neighbours)
        return len(self.number.other_codes(text)) > _OTHER_CODES_OF_ONE_PART


def _introduces_others(before: list[str]) -> bool:
    """Whether these words lead up to other parts' numbers: "кросс-номера …", "подходит для …"."""
    if _OTHER_NUMBERS.intersection(before) or _FITS.intersection(before[-1:]):
        return True
    return _quotes_the_original(before)


def _introduces_a_mate(before: list[str]) -> bool:
    """Whether these words lead up to the number of the item's mate: "только вместе с правым …"."""
    return not _TOGETHER.isdisjoint(before[-3:])


def _quotes_the_original(before: list[str]) -> bool:
    """Whether these words end with "OEM" or "оригинальный номер"."""
    if _OEM.intersection(before[-2:]):
        return True
    return bool(_ORIGINAL.intersection(before[-3:]) and _NUMBER.intersection(before[-1:]))


@lru_cache(maxsize=100)
def _book_of(maker: str) -> PhraseBook[Brand]:
    """A phrase book that finds this one maker."""
    return PhraseBook([(maker, Brand(maker, AFTERMARKET))], inflect=False)


def _labelled_values(reading: Reading) -> Iterator[Sentence]:
    """What follows each label of a maker in the description: "Febi" in "Производитель: Febi, Германия"."""
    description = reading.description
    for position, sentence in enumerate(description):
        for label in sentence.places_of(_MAKER_LABELS):
            if len(sentence.keys) == 1:
                # A label on a line of its own has its value on the next.
                yield from description[position + 1 : position + 2]
            if label + 1 == len(sentence.keys):
                continue
            if ":" in sentence.gap(label + 1) or not sentence.clause_before(label):
                value = sentence.text_from(label + 1).split(",")[0]
                yield Sentence(reading.number.without_codes(value))


def _maker_in(book: PhraseBook[Brand], value: Sentence) -> Brand | None:
    """The brand that a label's value starts with: a listed one, or else any Latin name."""
    if not value.keys:
        return None
    for found in book.find(value):
        if found.start == 0 or _is_maker_as_second_word(found, value):
            return found.meaning
    first_word = value.quote_word(0)
    if _LATIN_NAME.fullmatch(first_word) and value.keys[0] not in NO_MAKER:
        return Brand(first_word.title(), AFTERMARKET)
    return None


def _is_maker_as_second_word(found: Match[Brand], value: Sentence) -> bool:
    """True for "Оригинал Toyota" and "Otto Zimmermann". In "Zorvex Toyota" the make is only the car's."""
    return found.start == 1 and (value.keys[0] in NO_MAKER or found.meaning.kind != CAR_MAKER)
