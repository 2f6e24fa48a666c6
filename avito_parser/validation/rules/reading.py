"""A listing read against a number: its sentences, and where it gives that number as its own."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from avito_parser.validation.rules.context import is_shop_talk, says_new
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.text import Sentence, folded, sentences
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.rules.vocabulary import cues

_OWN, _OTHERS, _FITS = cues("own_number"), cues("other_numbers"), cues("fits")
_ORIGINAL, _NUMBER = cues("original") | folded("оригинала оригинальному"), folded("номер артикул код каталогу")
# Sellers describe the item first. Further down come their terms, their range and words for the search.
_SENTENCES_ON_THE_ITEM = 12
# A part may go by an older and a newer number. More than that is a list.
_OTHER_CODES_OF_ONE_PART = 1


class Ownership(NamedTuple):
    field: str
    # In the title, in a field or after a label, rather than somewhere in the text.
    is_stated: bool = True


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
    def ownership(self) -> Ownership | None:
        if not self.number.key:
            return None
        if self._is_own_in_title():
            return Ownership("title")
        if self.number.span_in(self.offer.number) and self._stands_alone(self.offer.number):
            return Ownership("number field")
        if not self.number.span_in(self.offer.description):
            return None
        return max(self._places_in_description(), key=lambda place: place.is_stated, default=None)

    @property
    def states_the_number(self) -> bool:
        return self.ownership is not None and self.ownership.is_stated

    def _is_own_in_title(self) -> bool:
        before = self._words_before(self.title)
        if before is None or _OTHERS.intersection(before[-1:]) or _FITS.intersection(before[-1:]):
            return False
        return not _is_the_originals_number(before) and self._stands_alone(self.offer.title)

    def _places_in_description(self) -> Iterator[Ownership]:
        heading: list[str] = []
        for place, sentence in enumerate(self.description):
            before = self._words_before(sentence)
            if before is not None and not _introduces_others(before := before or heading):
                if _OWN.intersection(before[-1:]) and place <= 2 * _SENTENCES_ON_THE_ITEM:
                    yield Ownership("description")
                elif place < _SENTENCES_ON_THE_ITEM and self._is_outside_a_list(place, heading):
                    yield Ownership("description", is_stated=False)
            # A heading holds over the lines of numbers below it.
            if _introduces_others(sentence.keys) or not self.number.has_codes(sentence.text):
                heading = sentence.keys

    def _is_outside_a_list(self, place: int, heading: list[str]) -> bool:
        around = " ; ".join(each.text for each in self.description[max(place - 1, 0) : place + 2])
        return self._stands_alone(around) and not _introduces_others(heading)

    def _words_before(self, sentence: Sentence) -> list[str] | None:
        span = self.number.span_in(sentence.text)
        return [word.key for word in sentence.words if word.end <= span[0]] if span else None

    def _stands_alone(self, text: str) -> bool:
        return len(self.number.other_codes(text)) <= _OTHER_CODES_OF_ONE_PART


def _introduces_others(before: list[str]) -> bool:
    return bool(_OTHERS.intersection(before) or _FITS.intersection(before[-1:])) or _is_the_originals_number(before)


def _is_the_originals_number(before: list[str]) -> bool:
    """ "Оригинальный номер" is how a copy says what it replaces."""
    last = before[-3:]
    is_adjective = any(key in _ORIGINAL and key not in folded("оригинал original") for key in last)
    return is_adjective and bool(_NUMBER.intersection(last))
