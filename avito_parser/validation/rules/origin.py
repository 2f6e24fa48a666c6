"""Rules on who made a listed part: another maker, perhaps another, or the number's owner.

Each rule yields the places where it finds its sign. `signals.RULES` says what follows from it.
"""

import re
from collections.abc import Iterator

from avito_parser.common.brands import AFTERMARKET, CAR_MAKER, SUPPLIER
from avito_parser.validation.rules.brand_names import (
    OPENING_SENTENCES,
    has_own_code,
    is_on_the_number,
    is_replaced,
    owner_in,
    parts_makers_named,
    unlisted_brands,
)
from avito_parser.validation.rules.context import is_a_service, is_about_the_range, is_denied, says_original
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.stop_words import (
    cued,
    donor,
    not_original,
    spared_words_of_a_copy,
    used_condition,
    used_words,
)
from avito_parser.validation.rules.target import Brand, TargetPart
from avito_parser.validation.rules.text import Sentence, cues, folded, sentence_of
from avito_parser.validation.rules.values import Place

_COPY_CUES = cues("copy")
_OTHER_NUMBERS = cues("other_numbers")

# The words that call a part original, and those around them that make it no claim about the item.
_ORIGINAL = cues("original")
_BEFORE_NO_CLAIM = cues("before_no_claim")
_AFTER_NO_CLAIM = cues("after_no_claim")
_ALTERNATIVES = folded("или либо неоригинал аналог")
_ORIGINAL_AS_A_NOUN = folded("оригинал original genuine")
_NUMBER_LABELS = folded("артикул арт код oem oe parts")
# A word that heads a number: "Оригинал: 4551…".
_HEADING = re.compile(r"\w*:\s*\S*\d{4}")

# Copies are listed under the car's name too, but cheaper. These are the least shares of the originals' usual price
# at which the make counts, where it is given as the part's maker and where it is merely named.
_SHARE_AS_MAKER = 0.6
_SHARE_MERELY_NAMED = 0.8


def filed_as_analog(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The site's field "Тип запчасти" says "Аналог". That is no sign for a parts maker's own product, which is one."""
    if reading.is_filed_as_analog and not target.parts_maker:
        yield "part type", reading.offer.part_type


def filed_as_original(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The site's field "Тип запчасти" says "Оригинал"."""
    if reading.is_filed_as_original:
        yield "part type", reading.offer.part_type


def other_brand(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """Another maker is given as the item's: "Опора двигателя Febi", under Audi's number."""
    if not reading.number.key:
        return
    makers = parts_makers_named(reading)
    # A listing that names the part's own maker may name its rivals too.
    for _field, sentence, found in makers:
        if found.meaning.name in target.possible_makers and not is_replaced(sentence, found):
            return

    for field, sentence, found in makers:
        if found.meaning.name in target.possible_makers:
            continue
        has_a_code = has_own_code(sentence, found, reading.number)
        if not target.is_maker_sure and not has_a_code:
            continue
        if found.meaning.kind == SUPPLIER and _may_supply(reading, target, field, has_a_code):
            continue
        yield field, sentence.quote(found.start, found.end)
    if target.is_maker_sure:
        yield from unlisted_brands(reading, target)


def _may_supply(reading: Reading, target: TargetPart, field: str, has_a_code: bool) -> bool:
    """Whether a car makers' supplier may be named as the firm that makes the original.

    It may in "Форсунка Bosch, оригинал Mercedes", and for any part that came off a car.
    """
    for sign_of_use in (used_condition, used_words, donor):
        if any(sign_of_use(reading, target)):
            return True
    if field == "title" and has_a_code and not all(map(reading.number.is_akin, reading.other_codes)):
        return False
    if field == "description" and not has_a_code:
        return True
    opening = [reading.title, *reading.description[:OPENING_SENTENCES]]
    return any(map(says_original, opening)) or reading.number.is_shown(reading.offer.title)


def maybe_copy(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """A weak sign of another maker: its name in passing, a foreign code, or praise such as "усиленный"."""
    if reading.is_filed_as_original:
        yield from _against_the_type(reading, target)
        return
    yield from spared_words_of_a_copy(reading, target)
    for field, maker in (("brand field", reading.maker_in_field), ("description", reading.labelled_maker)):
        if maker and _is_another_maker(maker, target):
            yield field, maker.name
    yield from _rivals_in_passing(reading, target)

    if reading.labelled_maker or target.parts_maker:
        return
    for code in reading.other_codes:
        # BMW's sellers add the number's last seven digits.
        if not reading.number.key.endswith(code) and not reading.number.has_format_of(code):
            yield "title", code
    yield from cued(reading, _COPY_CUES)


def _is_another_maker(maker: Brand, target: TargetPart) -> bool:
    # A parts maker's product is often filed under the car that it fits.
    if target.parts_maker and maker.kind == CAR_MAKER:
        return False
    return not target.is_made_by(maker)


def _against_the_type(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """What casts doubt on the type "Оригинал": a stop word in the title, or a firm whose own part may be meant."""
    for field, words in not_original(reading, target):
        if field == "title":
            yield field, words
    # A supplier may have made a car maker's original, but not another parts maker's.
    doubtful_kinds = (AFTERMARKET, SUPPLIER) if target.parts_maker else (AFTERMARKET,)
    for field, sentence in (("title", reading.title), ("brand field", sentence_of(reading.offer.brand))):
        for found in reading.brands_in(sentence):
            if found.meaning.kind in doubtful_kinds and not target.is_made_by(found.meaning):
                yield field, found.meaning.name


def _rivals_in_passing(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """Other parts makers in the words about the item. Where a label gives the maker, only the title is read."""
    if target.parts_maker and owner_in(reading, reading.title, target):
        return
    text = reading.on_the_item
    if reading.labelled_maker:
        text = text[:1]
    for field, sentence in text:
        if field != "title" and _OTHER_NUMBERS.intersection(sentence.keys[:4]):
            return
        for found in reading.brands_in(sentence):
            if found.meaning.kind == CAR_MAKER:
                continue
            is_rival = not target.is_made_by(found.meaning) or is_replaced(sentence, found)
            if is_rival and not is_about_the_range(sentence, found.start):
                yield field, sentence.quote(found.start, found.end)


def owner_as_maker(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The label "Бренд: Toyota", or the parts maker's name: a seller of copies could not say it without lying."""
    if not reading.owns_the_number:
        return
    if reading.labelled_maker and target.is_made_by(reading.labelled_maker):
        yield "description", reading.labelled_maker.name
    if not target.parts_maker:
        return
    for field, sentence in _about_the_item(reading):
        for found in owner_in(reading, sentence, target):
            yield field, sentence.quote(found.start, found.end)


def called_original(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    """The item is called original: "Фара левая, оригинал"."""
    for field, sentence in _about_the_item(reading):
        for index in sentence.places_of(_ORIGINAL):
            if _is_a_claim(sentence, index):
                yield field, sentence.quote_word(index)


def make_as_maker(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The make in the site's field or beside the number. Copies are listed so too, so the price must bear it out."""
    if not reading.owns_the_number:
        return
    price = reading.offer.price
    usual = target.usual_price or target.going_price
    if price and usual and price < usual * _SHARE_AS_MAKER:
        return
    if reading.maker_in_field and target.is_made_by(reading.maker_in_field):
        yield "brand field", reading.offer.brand
    for found in owner_in(reading, reading.title, target):
        if is_on_the_number(reading, found):
            yield "title", reading.title.quote(found.start, found.end)


def usual_price(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The title names the make, the listing states the number, and the price is about what originals cost."""
    price = reading.offer.price
    usual = target.usual_price
    if price and usual and price >= usual * _SHARE_MERELY_NAMED and reading.states_the_number:
        for found in owner_in(reading, reading.title, target):
            yield "title", reading.title.quote(found.start, found.end)


def _about_the_item(reading: Reading) -> list[tuple[str, Sentence]]:
    """Like `Reading.on_the_item`, but with the title cut into sentences, and with the brand field."""
    text = [("title", sentence) for sentence in reading.title_sentences]
    text += reading.on_the_item[1:]
    text.append(("brand field", sentence_of(reading.offer.brand)))
    return text


def _is_a_claim(sentence: Sentence, index: int) -> bool:
    """Whether this "оригинал" is said of the item. It is not in "как оригинал" or "оригинальный номер"."""
    word_before = sentence.clause_before(index)[-1:]
    word_after = set(sentence.clause_after(index + 1)[:1])
    if sentence.keys[index] in _ORIGINAL_AS_A_NOUN:
        # "Оригинальный артикул" is a number's label, but "оригинал артикул …" only lacks a comma.
        word_after -= _NUMBER_LABELS
    if _BEFORE_NO_CLAIM.intersection(word_before) or _AFTER_NO_CLAIM.intersection(word_after):
        return False
    if _has_an_alternative(sentence, index) or _HEADING.match(sentence.text_from(index)):
        return False
    if is_denied(sentence, index, index + 1):
        return False
    up_to_the_word = Sentence(sentence.quote(0, index + 1))
    return not is_about_the_range(up_to_the_word, index)


def _has_an_alternative(sentence: Sentence, index: int) -> bool:
    """Whether something else is offered within two words: "оригинал или аналог"."""
    for near in range(max(index - 2, 0), min(index + 3, len(sentence.keys))):
        if sentence.keys[near] not in _ALTERNATIVES:
            continue
        if not is_denied(sentence, near, near + 1) and not is_a_service(sentence, near):
            return True
    return False
