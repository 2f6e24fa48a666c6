"""Rules on a listing's words and its seller: signs that the part is used, not original, or not simply on sale.

Each rule yields the places where it finds its sign. `signals.RULES` says what follows from it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from avito_parser.common.brands import CAR_MAKER
from avito_parser.validation.rules.context import (
    is_a_service,
    is_about_the_range,
    is_denied,
    is_filed_as_new,
    is_one_of_a_choice,
    is_shop_talk,
    says_new,
    says_second_hand,
)
from avito_parser.validation.rules.grammar import is_plural_noun
from avito_parser.validation.rules.phrases import Match
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.text import Sentence, cues, fold, folded, sentences
from avito_parser.validation.rules.things import words_matching
from avito_parser.validation.rules.values import Place

# The kinds of the operator's stop words. A hint is a word of wear. A harmless phrase hides the stop words inside it.
USED = "used"
NOT_ORIGINAL = "not_original"
HINT = "hint"
HARMLESS = "harmless"

# Words that show a stop word to be about something else than the item.
_PROMISES = folded("гарантия гарантией гарантии ресурс замена замены менять регламент интервал")
_TERMS_OF_SALE = cues("terms")
_IN_GENERAL = cues("general")
_THERE_IS = folded("есть имеется возможен доступен")
_PLURAL_ENDINGS = ("ые", "ых", "ыми", "ие", "их", "части", "частей", "детали", "деталей")
# What follows a heading: a colon, and then a code or nothing.
_HEADING_OF_CODES = re.compile(r"\W*:\s*\S*\d{3}|\s*:\s*$")

_USED_CUES = cues("used")
_USED_SELLER_STEMS = cues("used_seller")
_FAKE_STEMS = tuple(cues("fake"))

_OFF = folded("с со")
_COMPATIBLE = folded("совместим совместима совместимо совместимый совместимая")
_CAR_DETAILS = folded("кузов двигатель")
_ONE_YEAR = re.compile(r"(?:Год|Год выпуска): ?(?:19|20)\d\d")
# A year by itself, "2014" or "2014 г", and not the end of a span such as "2010-2014" or "с 2014".
_YEAR_IN_TITLE = re.compile(
    r"(?<![\w./(–—-])(?<!\b[сc] )(?<!от |до |по )(?<![-–—] )(?:199|20[0-3])\d(?: ?г\b|(?![\w.]| ?[-–—+>/]| по))"
)
# A line of a dismantler's form about the donor car: "Год: 2014", "Кузов: …", "Двигатель: …".
_DONOR_FORM = re.compile(r"\W*(?:(?:Год|Год выпуска|Дата выпуска): ?\d{4}\s*$|(?:Кузов|Двигатель)(?: \w+)?:)")
# "На все модели", "в ассортименте".
_ANY_MODEL = re.compile(r"(?:на|для) (?:все|всех|любые|разные) (?:модел|мар|авто)\w*|ас+ортимент\w*", re.IGNORECASE)
_BROKEN = re.compile(
    r"\b(?:не ?(?:рабоч|исправ[ен]|работает)\w*|на запчасти|под (?:ремонт|восстановление)|требует ремонта)\b"
)
_TO_ORDER = re.compile(r"\b(?:под|на) заказ\b|\bпредзаказ")
_IN_STOCK = re.compile(r"(?<!нет )\bв наличии", re.IGNORECASE)
_NOT = fold("не")


class _StopWord(NamedTuple):
    """A stop word that a listing says of the item."""

    kind: str
    field: str
    words: str


def used_condition(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The card's condition field says "Б/у", or holds a stop word."""
    condition = reading.condition
    if says_second_hand(condition) or _stop_words(reading, "card", [condition], is_new=False):
        yield "card", reading.offer.condition


def used_words(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """A stop word for a used part: "Генератор б/у", "контрактный"."""
    for stop_word in _all_stop_words(reading):
        if stop_word.kind == USED:
            yield stop_word.field, stop_word.words


def wear(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """A stop word that hints at use, in a listing that calls nothing new: "пробег 40 тысяч"."""
    for stop_word in _all_stop_words(reading):
        if stop_word.kind == HINT:
            yield stop_word.field, stop_word.words


def not_original(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """A stop word for another maker's part: "хороший аналог", "копия"."""
    for stop_word in _all_stop_words(reading):
        if _denies_the_maker(stop_word, target):
            yield stop_word.field, stop_word.words


def _denies_the_maker(stop_word: _StopWord, target: TargetPart) -> bool:
    """Whether it says that the part is not its maker's. "Аналог" says nothing against Febi's own, but "копия" does."""
    if stop_word.kind != NOT_ORIGINAL:
        return False
    if not target.parts_maker:
        return True
    return any(fold(word).startswith(_FAKE_STEMS) for word in stop_word.words.split())


def donor(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The car that the part came off: "Фара с Mazda 6", or a form with its body and its one year.

    A new part is for a car, not off one, and fits a span of years.
    """
    if reading.mentions_new:
        return
    for sentence in reading.title_sentences:
        for found in reading.lists.brands.find(sentence):
            if found.meaning.kind == CAR_MAKER and _ends_with_off(sentence.keys[: found.start]):
                yield "title", sentence.quote(found.start - 1, found.end)

    has_a_form = any(line.keys[0] in _CAR_DETAILS and ":" in line.text for line in reading.description)
    if has_a_form:
        for line in reading.description:
            text = line.text.strip()
            if _ONE_YEAR.fullmatch(text):
                yield "description", text


def _ends_with_off(words: list[str]) -> bool:
    """Whether the last word is "с", other than in "совместим с"."""
    return bool(words) and words[-1] in _OFF and _COMPATIBLE.isdisjoint(words[-2:])


def called_new(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The card or the text calls the item new: "Новый, в коробке"."""
    for field, sentence in [("card", reading.condition), *reading.on_the_item]:
        if says_new(sentence):
            yield field, sentence.text.strip()


def maybe_used(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """A weak sign of a used part: a dismantler as the seller, or one year in the title, as in "Фара Mazda 2014"."""
    offer = reading.offer
    if is_filed_as_new(offer.description):
        for stop_word in _stop_words_in_sellers_name(reading):
            yield stop_word.field, stop_word.words
    if reading.is_called_new:
        return

    for stop_word in _spared_stop_words(reading):
        if stop_word.kind != NOT_ORIGINAL:
            yield stop_word.field, stop_word.words
    yield from cued(reading, _USED_CUES)
    seller = fold(offer.seller)
    if any(stem in seller for stem in _USED_SELLER_STEMS):
        yield "seller", offer.seller

    # The site cuts the dash off a catalogue's "2016-".
    if reading.is_from_a_catalogue:
        return
    if says_new(reading.condition) or any(map(says_new, reading.opening)):
        return
    if year := _YEAR_IN_TITLE.search(reading.number.without_codes(offer.title)):
        yield "title", year[0]
    for field, sentence in reading.on_the_item:
        if _DONOR_FORM.match(sentence.text):
            yield field, sentence.text.strip()


def spared_words_of_a_copy(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The stop words for another maker's part that were let off as rejections, unless the item is called new."""
    for stop_word in _spared_stop_words(reading):
        if _denies_the_maker(stop_word, target) and not reading.is_called_new:
            yield stop_word.field, stop_word.words


def maybe_broken(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The title or the first words say that it does not work: "Стартер нерабочий", "на запчасти"."""
    for field, sentence in reading.on_the_item[:3]:
        if words := words_matching(_BROKEN, sentence):
            yield field, words


def unsure_price(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The price may be another item's: it is "от 500 ₽", or the title offers a range, as "Фары на все модели" does."""
    if reading.offer.price_is_from:
        yield "", ""
    if found := _ANY_MODEL.search(reading.offer.title):
        yield "title", found[0]


def reserved(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The site marks the item as reserved for a buyer."""
    if reading.offer.is_reserved:
        yield "", ""


def to_order(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The item is "под заказ". The site's field decides. Without it the text does, unless it says "в наличии" too."""
    offer = reading.offer
    if offer.availability:
        if "заказ" in offer.availability.lower():
            yield "card", offer.availability
        return
    text = f"{offer.title} {offer.description}".lower()
    if "заказ" not in text or _IN_STOCK.search(text):
        return
    for field, sentence in reading.on_the_item:
        words = words_matching(_TO_ORDER, sentence)
        if words and not is_about_the_range(sentence, 0) and _NOT not in sentence.keys:
            yield field, words


def blocked_seller(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The seller is on the list of blocked ones."""
    if reading.seller_keys & reading.lists.blocked_sellers:
        yield "seller", reading.offer.seller or reading.offer.seller_id


def few_reviews(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The seller has fewer reviews than the operator demands, and is not a trusted one."""
    reviews = reading.offer.seller_reviews or 0
    least = reading.lists.least_reviews
    if reviews < least and not reading.is_seller_trusted:
        yield "seller", f"{reviews} < {least}"


def cued(reading: Reading, words: frozenset[str]) -> Iterator[Place]:
    """The places where one of these words is said of the item."""
    for field, sentence in reading.on_the_item:
        for index in sentence.places_of(words):
            if not is_denied(sentence, index, index + 1) and not is_about_the_range(sentence, index):
                yield field, sentence.quote_word(index)


# Several rules in a row ask this of the same listing.
@lru_cache(maxsize=1)
def _all_stop_words(reading: Reading) -> list[_StopWord]:
    """The stop words in the title, the description and the seller's name."""
    found = _stop_words(reading, "title", reading.title_sentences, reading.mentions_new)
    found += _stop_words(reading, "description", reading.description, reading.mentions_new)
    if not is_filed_as_new(reading.offer.description):
        found += _stop_words_in_sellers_name(reading)
    return found


def _spared_stop_words(reading: Reading) -> list[_StopWord]:
    """The stop words that would count if the listing called nothing new.

    A shop's "всё новое", or the card's condition, spares a listing these as rejections, but not as doubts.
    """
    if not reading.mentions_new:
        return []
    in_title = _stop_words(reading, "title", [reading.title], is_new=False)
    in_description = _stop_words(reading, "description", reading.opening, is_new=False)
    return in_title + in_description


def _stop_words_in_sellers_name(reading: Reading) -> list[_StopWord]:
    if reading.is_seller_trusted:
        return []
    return _stop_words(reading, "seller", sentences(reading.offer.seller), is_new=False)


def _stop_words(reading: Reading, field: str, text: list[Sentence], is_new: bool) -> list[_StopWord]:
    """The stop words that this text says of the item. With `is_new`, the listing calls something new."""
    stop_words = []
    for sentence in text:
        matches = reading.lists.words.find(sentence)
        for found in matches:
            if not _is_in_a_harmless_phrase(found, matches) and _applies(sentence, found, field, is_new):
                words = sentence.quote(found.start, found.end)
                stop_words.append(_StopWord(found.meaning, field, words))
    return stop_words


def _is_in_a_harmless_phrase(found: Match[str], matches: list[Match[str]]) -> bool:
    return any(other.meaning == HARMLESS and other.start <= found.start < other.end for other in matches)


def _applies(sentence: Sentence, found: Match[str], field: str, is_new: bool) -> bool:
    """Whether a stop word counts where it stands. It does not in "не б/у", "новые и б/у" or "подберём аналог"."""
    if found.meaning == HINT and (is_new or field == "seller" or _PROMISES.intersection(sentence.keys)):
        return False
    if is_denied(sentence, found.start, found.end):
        return False
    of_origin = found.meaning == NOT_ORIGINAL
    if is_one_of_a_choice(sentence, found.start, found.end, of_origin):
        return False
    if of_origin and is_a_service(sentence, found.start):
        return False
    return field != "description" or _is_of_the_item(sentence, found, is_new)


def _is_of_the_item(sentence: Sentence, found: Match[str], is_new: bool) -> bool:
    """Whether a description's stop word is about the item, not the shop's range, its terms or how such parts wear."""
    if _TERMS_OF_SALE.intersection(sentence.keys):
        return False
    if is_new and is_shop_talk(sentence) and _is_plural(sentence, found):
        return False
    before = sentence.keys[: found.start]
    if found.meaning == HINT and _IN_GENERAL.intersection(before[-4:]):
        return False
    if found.meaning == NOT_ORIGINAL and _is_of_other_goods(sentence, found):
        return False
    return not is_about_the_range(sentence, found.start)


def _is_of_other_goods(sentence: Sentence, found: Match[str]) -> bool:
    """True for "аналоги", for "есть аналог", and for "Аналог: 4551…", which heads a list of cross numbers."""
    last_word = sentence.words[found.end - 1]
    if is_plural_noun(last_word.key) or _HEADING_OF_CODES.match(sentence.text[last_word.end :]):
        return True
    before = sentence.keys[: found.start]
    return not _THERE_IS.isdisjoint(before[-2:])


def _is_plural(sentence: Sentence, found: Match[str]) -> bool:
    """Whether the stop word or its neighbour is plural, as in a shop's "контрактные двигатели" and "б/у запчасти"."""
    around = sentence.keys[max(found.start - 1, 0) : found.end + 1]
    return any(key.endswith(_PLURAL_ENDINGS) for key in around)
