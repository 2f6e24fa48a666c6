"""A listing read against a number: its sentences, and where it gives that number as its own."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from avito_parser.validation.rules.context import is_shop_talk, says_new
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.text import Sentence, folded, sentences
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.rules.vocabulary import cues

_OWN, _OTHERS, _FITS = cues("own_number"), cues("other_numbers"), cues("fits")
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


class Reading:
    def __init__(self, offer: Offer, number: Number) -> None:
        self.offer, self.number = offer, number

    @cached_property
    def title(self) -> Sentence:
        return Sentence(self.offer.title)

    @cached_property
    def description(self) -> list[Sentence]:
        return sentences(self.offer.description)

    @property
    def opening(self) -> list[Sentence]:
        return self.description[:_SENTENCES_ON_THE_ITEM]

    @cached_property
    def on_the_item(self) -> list[tuple[str, Sentence]]:
        """The sentences that may be about this very item, each with its field."""
        return [("title", self.title), *(("description", each) for each in self.opening if not is_shop_talk(each))]

    @cached_property
    def is_called_new(self) -> bool:
        return any(says_new(sentence) for _field, sentence in self.on_the_item)

    @cached_property
    def ownership(self) -> Ownership:
        if not self.number.key:
            return Ownership.NONE
        if self._is_own_in(self.title) or self._is_own_in(Sentence(self.offer.number)):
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
