"""Signs in a listing's words and its seller's: that the part is used, not original, or not simply on sale."""

import re
from collections.abc import Iterator
from functools import lru_cache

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
from avito_parser.validation.rules.phrases import Match, is_plural_noun
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.text import Sentence, cues, fold, folded, sentences
from avito_parser.validation.rules.things import words_matching
from avito_parser.validation.rules.values import Place

USED, NOT_ORIGINAL, HINT, HARMLESS = "used", "not_original", "hint", "harmless"
_PROMISES = folded("гарантия гарантией гарантии ресурс замена замены менять регламент интервал")
_TERMS, _GENERAL, _THERE_IS = cues("terms"), cues("general"), folded("есть имеется возможен доступен")
_HEADING_OF_CODES = re.compile(r"\W*:\s*\S*\d{3}|\s*:\s*$")
_ONE_YEAR = re.compile(r"(?:Год|Год выпуска): ?(?:19|20)\d\d")
_OFF, _GOES_WITH = folded("с со"), folded("совместим совместима совместимо совместимый совместимая")
_PLURAL_ENDINGS = ("ые", "ых", "ыми", "ие", "их", "части", "частей", "детали", "деталей")
_CAR_DETAILS = folded("кузов двигатель")
_USED_CUES, _USED_SELLER, _FAKE = cues("used"), cues("used_seller"), tuple(cues("fake"))
# A new part fits a span of years. One year is one car's.
_YEAR_IN_TITLE = re.compile(
    r"(?<![\w./(–—-])(?<!\b[сc] )(?<!от |до |по )(?<![-–—] )(?:199|20[0-3])\d(?: ?г\b|(?![\w.]| ?[-–—+>/]| по))"
)
_DONOR_FORM = re.compile(r"\W*(?:(?:Год|Год выпуска|Дата выпуска): ?\d{4}\s*$|(?:Кузов|Двигатель)(?: \w+)?:)")
_ANY_MODEL = re.compile(r"(?:на|для) (?:все|всех|любые|разные) (?:модел|мар|авто)\w*|ас+ортимент\w*", re.IGNORECASE)
_BROKEN = re.compile(
    r"\b(?:не ?(?:рабоч|исправ[ен]|работает)\w*|на запчасти|под (?:ремонт|восстановление)|требует ремонта)\b"
)
_TO_ORDER = re.compile(r"\b(?:под|на) заказ\b|\bпредзаказ")
_IN_STOCK = re.compile(r"(?<!нет )\bв наличии", re.IGNORECASE)


def used_condition(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    if says_second_hand(reading.condition) or any(_stop_words(reading, "card", [reading.condition], is_new=False)):
        yield "card", reading.offer.condition


def used_words(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    return (place for kind, place in _all_stop_words(reading) if kind == USED)


def wear(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    return (place for kind, place in _all_stop_words(reading) if kind == HINT)


def not_original(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """ "Аналог" says that a part is not the car maker's, and nothing against Febi's own. "Копия" does."""
    places = (place for kind, place in _all_stop_words(reading) if kind == NOT_ORIGINAL)
    return (place for place in places if _is_against_the_maker(place, target))


def _is_against_the_maker(place: Place, target: TargetPart) -> bool:
    return not target.parts_maker or any(fold(word).startswith(_FAKE) for word in place[1].split())


def donor(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """A new part is for a car and fits a span of years. One that is off a car, or has one car's year, is used."""
    if reading.mentions_new:
        return
    for sentence in reading.title_sentences:
        for found in reading.lists.brands.find(sentence):
            if found.meaning.kind == CAR_MAKER and _is_off(sentence.keys[: found.start]):
                yield "title", sentence.quote(found.start - 1, found.end)
    if any(each.keys[0] in _CAR_DETAILS and ":" in each.text for each in reading.description):
        lines = (each.text.strip() for each in reading.description)
        yield from (("description", line) for line in lines if _ONE_YEAR.fullmatch(line))


def called_new(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    for field, sentence in [("card", reading.condition), *reading.on_the_item]:
        if says_new(sentence):
            yield field, sentence.text.strip()


def maybe_used(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    offer = reading.offer
    if is_filed_as_new(offer.description):
        yield from (place for _kind, place in _in_sellers_name(reading))
    if reading.is_called_new:
        return
    yield from (place for kind, place in _spared_stop_words(reading) if kind != NOT_ORIGINAL)
    yield from cued(reading, _USED_CUES)
    if any(stem in fold(offer.seller) for stem in _USED_SELLER):
        yield "seller", offer.seller
    # The site cuts the dash off a catalogue's "2016-".
    if reading.is_from_a_catalogue or any(map(says_new, [reading.condition, *reading.opening])):
        return
    if year := _YEAR_IN_TITLE.search(reading.number.without_codes(offer.title)):
        yield "title", year[0]
    yield from ((field, each.text.strip()) for field, each in reading.on_the_item if _DONOR_FORM.match(each.text))


def spared_words_of_a_copy(reading: Reading, target: TargetPart) -> Iterator[Place]:
    places = (place for kind, place in _spared_stop_words(reading) if kind == NOT_ORIGINAL)
    return (place for place in places if not reading.is_called_new and _is_against_the_maker(place, target))


def maybe_broken(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    return ((field, words) for field, each in reading.on_the_item[:3] if (words := words_matching(_BROKEN, each)))


def unsure_price(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    if reading.offer.price_is_from:
        yield "", ""
    if found := _ANY_MODEL.search(reading.offer.title):
        yield "title", found[0]


def reserved(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    if reading.offer.is_reserved:
        yield "", ""


def to_order(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The site's field decides. Without it the text does, unless it says "в наличии" too."""
    offer = reading.offer
    if "заказ" in offer.availability.lower():
        yield "card", offer.availability
    text = f"{offer.title} {offer.description}".lower()
    if offer.availability or "заказ" not in text or _IN_STOCK.search(text):
        return
    for field, sentence in reading.on_the_item:
        words = words_matching(_TO_ORDER, sentence)
        if words and not is_about_the_range(sentence, 0) and folded("не").isdisjoint(sentence.keys):
            yield field, words


def blocked_seller(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    if reading.seller_keys & reading.lists.blocked_sellers:
        yield "seller", reading.offer.seller or reading.offer.seller_id


def few_reviews(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    reviews, least = reading.offer.seller_reviews or 0, reading.lists.least_reviews
    if reviews < least and not reading.seller_keys & reading.lists.trusted_sellers:
        yield "seller", f"{reviews} < {least}"


def cued(reading: Reading, words: frozenset[str]) -> Iterator[Place]:
    """Where one of these words is said of the item."""
    for field, sentence in reading.on_the_item:
        for index in sentence.places_of(words):
            if not is_denied(sentence, index, index + 1) and not is_about_the_range(sentence, index):
                yield field, sentence.quote(index, index + 1)


@lru_cache(maxsize=1)
def _all_stop_words(reading: Reading) -> list[tuple[str, Place]]:
    found = [
        *_stop_words(reading, "title", reading.title_sentences, reading.mentions_new),
        *_stop_words(reading, "description", reading.description, reading.mentions_new),
    ]
    return found if is_filed_as_new(reading.offer.description) else [*found, *_in_sellers_name(reading)]


def _spared_stop_words(reading: Reading) -> Iterator[tuple[str, Place]]:
    """A shop's "всё новое", or the card's condition, spares a listing these as rejections, but not as doubts."""
    if reading.mentions_new:
        yield from _stop_words(reading, "title", [reading.title], is_new=False)
        yield from _stop_words(reading, "description", reading.opening, is_new=False)


def _in_sellers_name(reading: Reading) -> Iterator[tuple[str, Place]]:
    if not reading.seller_keys & reading.lists.trusted_sellers:
        yield from _stop_words(reading, "seller", sentences(reading.offer.seller), is_new=False)


def _stop_words(reading: Reading, field: str, text: list[Sentence], is_new: bool) -> Iterator[tuple[str, Place]]:
    """Each with its kind."""
    for sentence in text:
        matches = reading.lists.words.find(sentence)
        for found in matches:
            is_hidden = any(each.meaning == HARMLESS and each.start <= found.start < each.end for each in matches)
            if not is_hidden and _applies(sentence, found, field, is_new):
                yield found.meaning, (field, sentence.quote(found.start, found.end))


def _applies(sentence: Sentence, found: Match[str], field: str, is_new: bool) -> bool:
    if found.meaning == HINT and (is_new or field == "seller" or _PROMISES.intersection(sentence.keys)):
        return False
    of_origin = found.meaning == NOT_ORIGINAL
    if is_denied(sentence, found.start, found.end) or is_one_of_a_choice(sentence, found.start, found.end, of_origin):
        return False
    if of_origin and is_a_service(sentence, found.start):
        return False
    return field != "description" or _is_of_the_item(sentence, found, is_new)


def _is_of_the_item(sentence: Sentence, found: Match[str], is_new: bool) -> bool:
    """A description also holds the shop's range, its terms of sale and how such parts wear."""
    before = sentence.keys[: found.start]
    if _TERMS.intersection(sentence.keys) or (is_new and is_shop_talk(sentence) and _is_plural(sentence, found)):
        return False
    if found.meaning == HINT and _GENERAL.intersection(before[-4:]):
        return False
    # "Аналоги" are other goods, and "Аналог: 4551…" heads a list of cross numbers.
    rest = sentence.text[sentence.words[found.end - 1].end :]
    of_other_goods = found.meaning == NOT_ORIGINAL and (
        is_plural_noun(sentence.keys[found.end - 1])
        or _HEADING_OF_CODES.match(rest)
        or _THERE_IS.intersection(before[-2:])
    )
    return not (of_other_goods or is_about_the_range(sentence, found.start))


def _is_plural(sentence: Sentence, found: Match[str]) -> bool:
    """ "Контрактные двигатели" and "б/у запчасти" are a shop's goods. "Предлагаем контрактный" is this one."""
    return any(key.endswith(_PLURAL_ENDINGS) for key in sentence.keys[max(found.start - 1, 0) : found.end + 1])


def _is_off(before: list[str]) -> bool:
    return bool(before) and before[-1] in _OFF and not _GOES_WITH.intersection(before[-2:])
