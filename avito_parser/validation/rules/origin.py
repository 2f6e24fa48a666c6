"""Signs of who made a listed part: another maker, perhaps another, or the number's owner."""

import re
from collections.abc import Iterator

from avito_parser.common.brands import AFTERMARKET, CAR_MAKER, SUPPLIER
from avito_parser.common.part_numbers import normalize_number
from avito_parser.validation.rules.context import is_a_service, is_about_the_range, is_denied, says_original
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.phrases import Match, PhraseBook
from avito_parser.validation.rules.reading import Ownership, Reading
from avito_parser.validation.rules.stop_words import (
    cued,
    donor,
    not_original,
    spared_words_of_a_copy,
    used_condition,
    used_words,
)
from avito_parser.validation.rules.target import Brand, TargetPart
from avito_parser.validation.rules.text import Sentence, cues, folded, sentence_of, sentences
from avito_parser.validation.rules.values import Offer, Place

_LABELS = folded("бренд бренда брэнд производитель производителя производство производства фирма фирмы изготовитель")
_MAKER_LABEL = re.compile(
    r"(?:Номер и производитель: [\w.-]+|\b[Бб]р[еэ]нда?:?|Производитель:|\bфирмы) ([A-Za-z]{3,}(?:[ -][A-Za-z]+)?)\b"
)
_NOT_BRANDS = folded("oem original originals genuine orig japan germany korea usa europe amg motorsport")
_CROSS_LISTS = folded(
    "кросс кроссы кроссномера аналоги аналогов замена замены замен заменители заменяет бренды брендов брендами"
)
# VAG's engines and gearboxes are called BGA, AMD and DPA, as some brands are.
_ENGINES, _ENGINE_CODE_LETTERS = folded("двигатель двигатели двигателей двигателя двс мотор моторы моторов"), 3
_SHORTEST_MAKE = 5
_OPENING_SENTENCES = 2
_NAMES_IN_A_LIST = 3
_COPY, _OTHERS = cues("copy"), cues("other_numbers")
_REPLACES = folded("аналог аналогом замена заменяет вместо как копия под")
_ORIGINAL, _BEFORE, _AFTER = cues("original"), cues("before_no_claim"), cues("after_no_claim")
_FITS, _PARTS_BRANDS, _OR = cues("fits"), cues("parts_brands"), folded("или либо неоригинал аналог")
# Copies are listed under the car's name too, but cheaper. These are the least shares of the originals' usual price
# at which the make counts, where it is given as the part's maker and where it is merely named.
_AS_MAKER, _MERELY_NAMED = 0.6, 0.8
_MODEL = re.compile(r"[A-Za-z\d](?!\w*[бгджзийлпфцчшщъыьэюя])")
_RUSSIAN_NAME = re.compile(r"\w*[бгджзийлпфцчшщъыьэюя]\w*")
_NOUN, _LABEL = folded("оригинал original genuine"), folded("артикул арт код oem oe parts")


def filed_as_analog(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """A parts maker's own product is rightly filed so."""
    if reading.is_filed_as_analog and not target.parts_maker:
        yield "part type", reading.offer.part_type


def filed_as_original(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    if reading.is_filed_as_original:
        yield "part type", reading.offer.part_type


def other_brand(reading: Reading, target: TargetPart) -> Iterator[Place]:
    if not reading.number.key:
        return
    named = _named_brands(reading.lists.brands, reading.offer, reading.title_sentences, reading.description)
    makers = [(field, sentence, found) for field, sentence, found in named if found.meaning.kind != CAR_MAKER]
    own = [(sentence, found) for _field, sentence, found in makers if found.meaning.name in target.possible_makers]
    # A listing that names the part's own maker may name its rivals too.
    if not all(_is_replaced(sentence, found) for sentence, found in own):
        return
    for field, sentence, found in makers:
        has_own_code = _has_own_code(sentence, found, reading.number)
        is_rival = (target.is_maker_sure or has_own_code) and found.meaning.name not in target.possible_makers
        if is_rival and not (found.meaning.kind == SUPPLIER and _may_supply(reading, target, field, has_own_code)):
            yield field, sentence.quote(found.start, found.end)
    if target.is_maker_sure:
        yield from _unlisted_brands(reading, target)


def _is_replaced(sentence: Sentence, found: Match[Brand]) -> bool:
    """As in "аналог Garrett"."""
    return not _REPLACES.isdisjoint(sentence.clause_before(found.start)[-1:])


def _may_supply(reading: Reading, target: TargetPart, field: str, has_own_code: bool) -> bool:
    """ "Форсунка Bosch, оригинал Mercedes" may be the original, from the firm that makes it. So may one off a car."""
    if any(any(find(reading, target)) for find in (used_condition, used_words, donor)):
        return True
    if has_own_code and field == "title" and not all(map(reading.number.is_akin, reading.other_codes)):
        return False
    is_in_passing = field == "description" and not has_own_code
    opening = [reading.title, *reading.description[:_OPENING_SENTENCES]]
    return is_in_passing or any(map(says_original, opening)) or reading.number.is_shown(reading.offer.title)


def _unlisted_brands(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """No list holds every brand, but a Latin word that is labelled as the maker is one."""
    for sentence in reading.description:
        if labelled := _MAKER_LABEL.search(sentence.text):
            own = _NOT_BRANDS.union(*(sentence_of(name).keys for name in target.possible_makers))
            is_own = own.intersection(sentence_of(labelled[1]).keys)
            # A snippet may be cut in the middle of the name.
            is_whole = sentence is not reading.description[-1] or labelled.end() < len(sentence.text)
            if is_whole and not (is_own or _starts_with_a_brand(reading.lists.brands, labelled[1])):
                yield "description", labelled[1]


def _starts_with_a_brand(book: PhraseBook[Brand], name: str) -> bool:
    """Catalogues run two makes together: "Toyotalexus"."""
    spellings = [name, *(name[:end] for end in range(_SHORTEST_MAKE, len(name)))]
    found = ((each, match) for each in spellings for match in book.find(Sentence(each)))
    return any(each == name or match.meaning.kind == CAR_MAKER for each, match in found)


def _named_brands(
    book: PhraseBook[Brand], offer: Offer, title: list[Sentence], description: list[Sentence]
) -> Iterator[tuple[str, Sentence, Match[Brand]]]:
    """Brands given as the part's own: in the title, in the opening words or after a label, but not in a list."""
    for field, text in (("title", title), ("brand field", sentences(offer.brand))):
        yield from (
            (field, each, found)
            for each in text
            for found in book.find(each)
            if not is_denied(each, found.start, found.end)
        )
    for place, sentence in enumerate(description):
        if _CROSS_LISTS.intersection(sentence.keys[:4]):
            return
        matches = book.find(sentence)
        if all(found.meaning.kind == CAR_MAKER for found in matches):
            continue
        if len({found.meaning for found in matches if found.meaning.kind != CAR_MAKER}) >= _NAMES_IN_A_LIST:
            continue
        for found in matches:
            before = sentence.keys[: found.start]
            is_labelled = bool(_LABELS.intersection(before[-3:])) and not is_about_the_range(sentence, found.start)
            is_opening = (
                place < _OPENING_SENTENCES
                and not _CROSS_LISTS.intersection(before)
                and not is_about_the_range(sentence, found.start)
                and not (len(found.meaning.name) <= _ENGINE_CODE_LETTERS and _ENGINES.intersection(before))
            )
            if (is_labelled or is_opening) and not is_denied(sentence, found.start, found.end):
                yield "description", sentence, found


def _has_own_code(sentence: Sentence, found: Match[Brand], number: Number) -> bool:
    beside = sentence.words[max(found.start - 1, 0) : found.end + 2]
    codes = [normalize_number(sentence.text[word.start : word.end]) for word in beside]
    return not number.is_shown(sentence.text) and any(len(code) >= 5 and re.search(r"\d{3}", code) for code in codes)


def maybe_copy(reading: Reading, target: TargetPart) -> Iterator[Place]:
    if reading.is_filed_as_original:
        yield from _against_the_type(reading, target)
        return
    yield from spared_words_of_a_copy(reading, target)
    labelled = reading.labelled_maker
    for field, maker in (("brand field", reading.maker_in_field), ("description", labelled)):
        # A parts maker's product is often filed under the car that it fits.
        if maker and not target.is_made_by(maker) and not (target.parts_maker and maker.kind == CAR_MAKER):
            yield field, maker.name
    yield from _rivals(reading, target)
    if not (labelled or target.parts_maker):
        # BMW's sellers add the number's last seven digits.
        codes = (code for code in reading.other_codes if not reading.number.key.endswith(code))
        yield from (("title", code) for code in codes if not reading.number.has_format_of(code))
        yield from cued(reading, _COPY)


def _against_the_type(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """ "Оригинал" beside the name of a firm that supplies no car maker may mean that firm's own."""
    yield from (place for place in not_original(reading, target) if place[0] == "title")
    for field, sentence in (("title", reading.title), ("brand field", sentence_of(reading.offer.brand))):
        for found in reading.brands_in(sentence):
            is_no_supplier = found.meaning.kind == AFTERMARKET or (
                target.parts_maker and found.meaning.kind == SUPPLIER
            )
            if is_no_supplier and not target.is_made_by(found.meaning):
                yield field, found.meaning.name


def _rivals(reading: Reading, target: TargetPart) -> Iterator[Place]:
    if target.parts_maker and _owner_in(reading, reading.title, target):
        return
    for field, sentence in reading.on_the_item[: 1 if reading.labelled_maker else None]:
        if field != "title" and _OTHERS.intersection(sentence.keys[:4]):
            return
        for found in reading.brands_in(sentence):
            is_rival = not target.is_made_by(found.meaning) or _is_replaced(sentence, found)
            if found.meaning.kind != CAR_MAKER and is_rival and not is_about_the_range(sentence, found.start):
                yield field, sentence.quote(found.start, found.end)


def owner_as_maker(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The label "Бренд: Toyota", or the parts maker's name: a seller of copies could not say it without lying."""
    if reading.ownership <= Ownership.QUOTED:
        return
    if reading.labelled_maker and target.is_made_by(reading.labelled_maker):
        yield "description", reading.labelled_maker.name
    for field, sentence in _about_the_item(reading) if target.parts_maker else ():
        yield from ((field, sentence.quote(found.start, found.end)) for found in _owner_in(reading, sentence, target))


def called_original(reading: Reading, _target: TargetPart) -> Iterator[Place]:
    for field, sentence in _about_the_item(reading):
        for index in sentence.places_of(_ORIGINAL):
            if _is_a_claim(sentence, index):
                yield field, sentence.quote(index, index + 1)


def make_as_maker(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """The make in the site's field or beside the number. Copies are listed so too, so the price must bear it out."""
    price, usual = reading.offer.price, target.usual_price or target.going_price
    if reading.ownership <= Ownership.QUOTED or (price and usual and price < usual * _AS_MAKER):
        return
    if reading.maker_in_field and target.is_made_by(reading.maker_in_field):
        yield "brand field", reading.offer.brand
    for found in _owner_in(reading, reading.title, target):
        if _is_on_the_number(reading, found):
            yield "title", reading.title.quote(found.start, found.end)


def usual_price(reading: Reading, target: TargetPart) -> Iterator[Place]:
    price, usual = reading.offer.price, target.usual_price
    if price and usual and price >= usual * _MERELY_NAMED and reading.states_the_number:
        for found in _owner_in(reading, reading.title, target):
            yield "title", reading.title.quote(found.start, found.end)


def _about_the_item(reading: Reading) -> list[tuple[str, Sentence]]:
    title = [("title", each) for each in reading.title_sentences]
    return [*title, *reading.on_the_item[1:], ("brand field", sentence_of(reading.offer.brand))]


def _is_a_claim(sentence: Sentence, index: int) -> bool:
    before = sentence.clause_before(index)[-1:]
    after = set(sentence.clause_after(index + 1)[:1])
    if sentence.keys[index] in _NOUN:
        # "Оригинальный артикул" is a number's label, but "оригинал артикул …" only lacks a comma.
        after -= _LABEL
    if _BEFORE.intersection(before) or after & _AFTER or _has_an_alternative(sentence, index):
        return False
    is_a_heading = re.match(r"\w*:\s*\S*\d{4}", sentence.text[sentence.words[index].start :])
    so_far = Sentence(sentence.quote(0, index + 1))
    return not (is_a_heading or is_denied(sentence, index, index + 1) or is_about_the_range(so_far, index))


def _has_an_alternative(sentence: Sentence, index: int) -> bool:
    near = range(max(index - 2, 0), min(index + 3, len(sentence.keys)))
    offered = (each for each in near if sentence.keys[each] in _OR)
    return any(not is_denied(sentence, each, each + 1) and not is_a_service(sentence, each) for each in offered)


def _owner_in(reading: Reading, sentence: Sentence, target: TargetPart) -> list[Match[Brand]]:
    """Where the owner is named, other than as what the part fits or replaces."""
    named = [found for found in reading.brands_in(sentence, target.parts_maker) if target.is_made_by(found.meaning)]
    if named and (_FITS.intersection(sentence.keys[: named[0].start][-2:]) or _is_replaced(sentence, named[0])):
        return []
    return named


def _is_on_the_number(reading: Reading, found: Match[Brand]) -> bool:
    """Catalogues write "4773060280 Toyota" or "Toyota 4773060280". With a model, the make is only the car's."""
    title, span = reading.title, reading.number.span_in(reading.offer.title)
    if not span:
        return False
    start = title.words[found.start].start
    end = title.words[_end_of_makes(reading.lists.brands, title, found) - 1].end
    between = title.text[span[1] : start] if start >= span[1] else title.text[end : span[0]]
    if Sentence(reading.number.without_codes(between)).keys:
        return False
    rest = title.text[max(end, span[1]) :].lstrip(" ,.-/()")
    is_called_new = reading.is_called_new and end <= span[0]
    # Who writes the make in Russian writes the model so too.
    names_a_model = _MODEL.match(rest) or (rest and _RUSSIAN_NAME.fullmatch(title.keys[found.start]))
    return title.keys[found.start] in _PARTS_BRANDS or is_called_new or not names_a_model


def _end_of_makes(book: PhraseBook[Brand], title: Sentence, first: Match[Brand]) -> int:
    """ "Hyundai-Kia" and "Toyota/Lexus" are one name."""
    end = first.end
    for found in book.find(title):
        if found.meaning.kind == CAR_MAKER and first.start <= found.start <= end:
            end = max(end, found.end)
    return end
