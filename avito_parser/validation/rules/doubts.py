"""Signs too weak to reject a listing, but enough to keep its price out of the figures."""

import re
from collections.abc import Iterator

from avito_parser.validation.rules.brands import CAR_MAKER, Brand
from avito_parser.validation.rules.context import is_about_the_range, is_denied, says_new
from avito_parser.validation.rules.makers import brands_in, is_owner, labelled_maker, maker_in_field
from avito_parser.validation.rules.phrases import PhraseBook
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.stop_words import NOT_ORIGINAL, find_stop_words
from avito_parser.validation.rules.text import Sentence, fold
from avito_parser.validation.rules.values import Judgement, doubt
from avito_parser.validation.rules.vocabulary import cues

_USED, _USED_SELLER, _COPY, _OTHERS = cues("used"), cues("used_seller"), cues("copy"), cues("other_numbers")
# A new part fits a span of years. One year is one car's.
_ONE_YEAR = re.compile(
    r"(?<![\w./(–—-])(?<!\b[сc] )(?<!от |до |по )(?<![-–—] )(?:199|20[0-3])\d(?: ?г\b|(?![\w.]| ?[-–—+>/]| по))"
)
_DONOR_FORM = re.compile(r"\W*(?:(?:Год|Год выпуска|Дата выпуска): ?\d{4}\s*$|(?:Кузов|Двигатель)(?: \w+)?:)")
_ANY_MODEL = re.compile(r"(?:на|для) (?:все|всех|любые|разные) (?:модел|мар|авто)\w*|ас+ортимент\w*", re.IGNORECASE)


def signs_of_use(words: PhraseBook[str], reading: Reading) -> Iterator[Judgement]:
    if reading.is_called_new:
        return
    # A shop's "всё новое", or the card's condition, spares a listing these as rejections, but not as doubts.
    for field, text in (("title", [reading.title]), ("description", reading.opening)):
        for found in find_stop_words(words, field, text, is_new=False):
            key = "maybe_copy" if found.details["rule"] == NOT_ORIGINAL else "maybe_used"
            yield doubt(key, field, found.details["words"])
    yield from _cued(reading, _USED, "maybe_used")
    if any(stem in fold(reading.offer.seller) for stem in _USED_SELLER):
        yield doubt("maybe_used", "seller", reading.offer.seller)
    if not _is_from_a_shelf(reading):
        yield from _signs_of_a_donor(reading)


def _is_from_a_shelf(reading: Reading) -> bool:
    """Catalogues of new parts open with "Бренд:", and the site cuts the dash off their "2016-"."""
    is_catalogued = any(sentence.keys[0] == fold("бренд") for sentence in reading.opening[:1])
    return is_catalogued or any(map(says_new, [Sentence(reading.offer.condition), *reading.opening]))


def _signs_of_a_donor(reading: Reading) -> Iterator[Judgement]:
    if year := _ONE_YEAR.search(reading.number.without_codes(reading.offer.title)):
        yield doubt("maybe_used", "title", year[0])
    for field, sentence in reading.on_the_item:
        if _DONOR_FORM.match(sentence.text):
            yield doubt("maybe_used", field, sentence.text.strip())


def signs_of_a_copy(book: PhraseBook[Brand], reading: Reading, sought: Sought) -> Iterator[Judgement]:
    labelled = labelled_maker(book, reading)
    for field, maker in (("brand field", maker_in_field(book, reading)), ("description", labelled)):
        # A parts maker's product is often filed under the car that it fits.
        if maker and not is_owner(maker, sought) and not (sought.parts_maker and maker.kind == CAR_MAKER):
            yield doubt("maybe_copy", field, maker.name)
    yield from _rivals(book, reading, sought, only_title=bool(labelled))
    if labelled or sought.parts_maker:
        return
    for code in reading.number.other_codes(reading.offer.title):
        if not reading.number.has_format_of(code):
            yield doubt("maybe_copy", "title", code)
    yield from _cued(reading, _COPY, "maybe_copy")


def signs_of_another_price(reading: Reading) -> Iterator[Judgement]:
    if reading.offer.price_is_from:
        yield doubt("unsure_price")
    if found := _ANY_MODEL.search(reading.offer.title):
        yield doubt("unsure_price", "title", found[0])


def _rivals(book: PhraseBook[Brand], reading: Reading, sought: Sought, only_title: bool) -> Iterator[Judgement]:
    in_title = brands_in(book, reading.title, sought.parts_maker)
    names_the_owner = any(is_owner(found.meaning, sought) for found in in_title)
    if sought.makes and in_title and not names_the_owner and in_title[0].meaning.kind == CAR_MAKER:
        yield doubt("maybe_other_thing", "title", in_title[0].meaning.name)
    if sought.parts_maker and names_the_owner:
        return
    for field, sentence in reading.on_the_item[: 1 if only_title else None]:
        if field != "title" and _OTHERS.intersection(sentence.keys[:4]):
            return
        for found in brands_in(book, sentence):
            is_rival = found.meaning.kind != CAR_MAKER and not is_owner(found.meaning, sought)
            if is_rival and not is_about_the_range(sentence, found.start):
                yield doubt("maybe_copy", field, sentence.quote(found.start, found.end))


def _cued(reading: Reading, words: frozenset[str], key: str) -> Iterator[Judgement]:
    for field, sentence in reading.on_the_item:
        for index in sentence.places_of(words):
            if not is_denied(sentence, index, index + 1) and not is_about_the_range(sentence, index):
                yield doubt(key, field, sentence.quote(index, index + 1))
