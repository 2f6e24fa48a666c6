"""Where a listing names a brand as its part's maker, and not as what the part fits, replaces or is sold beside."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from avito_parser.common.brands import CAR_MAKER
from avito_parser.common.part_numbers import normalize_number
from avito_parser.validation.rules.context import is_about_the_range, is_denied
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.phrases import Match, PhraseBook
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.target import Brand, TargetPart
from avito_parser.validation.rules.text import Sentence, cues, folded, sentence_of, sentences
from avito_parser.validation.rules.values import Place

# In so many of a description's first sentences, a brand needs no label to be the item's.
OPENING_SENTENCES = 2
# So many parts makers in one sentence are a list.
_NAMES_IN_A_LIST = 3

_LABELS = folded("бренд бренда брэнд производитель производителя производство производства фирма фирмы изготовитель")
_CROSS_LISTS = folded(
    "кросс кроссы кроссномера аналоги аналогов замена замены замен заменители заменяет бренды брендов брендами"
)
_REPLACES = folded("аналог аналогом замена заменяет вместо как копия под")
_FITS = cues("fits")
# VAG's engines and gearboxes are called BGA, AMD and DPA, as some brands are.
_ENGINES = folded("двигатель двигатели двигателей двигателя двс мотор моторы моторов")
_ENGINE_CODE_LETTERS = 3
_SHORTEST_OWN_CODE = 5

# One or two Latin words after a label: "Бренд: Zorvex", "фирмы Zorvex Auto".
_LABELLED_NAME = re.compile(
    r"(?:Номер и производитель: [\w.-]+|\b[Бб]р[еэ]нда?:?|Производитель:|\bфирмы) ([A-Za-z]{3,}(?:[ -][A-Za-z]+)?)\b"
)
_NOT_BRANDS = folded("oem original originals genuine orig japan germany korea usa europe amg motorsport")
_SHORTEST_MAKE = 5

# Names of car makers' parts that are no make of car, such as Mobis.
_PARTS_BRANDS = cues("parts_brands")
# The start of a word that is not Russian: "Camry", "3".
_MODEL = re.compile(r"[A-Za-z\d](?!\w*[бгджзийлпфцчшщъыьэюя])")
# A word with a letter that has no Latin look-alike: "Тойота".
_RUSSIAN_NAME = re.compile(r"\w*[бгджзийлпфцчшщъыьэюя]\w*")


class NamedMaker(NamedTuple):
    """A listed parts maker, and where the listing names it."""

    field: str
    sentence: Sentence
    found: Match[Brand]


def parts_makers_named(reading: Reading) -> list[NamedMaker]:
    """The parts makers that the title, the brand field or the description gives as the item's own."""
    named = []
    for field, text in (("title", reading.title_sentences), ("brand field", sentences(reading.offer.brand))):
        for sentence in text:
            for found in reading.brands_in(sentence):
                if found.meaning.kind != CAR_MAKER:
                    named.append(NamedMaker(field, sentence, found))
    named.extend(_parts_makers_in_description(reading))
    return named


def _parts_makers_in_description(reading: Reading) -> Iterator[NamedMaker]:
    """Those in the opening words or after a label, but not in a list. All from a cross list on is passed over."""
    for position, sentence in enumerate(reading.description):
        if _CROSS_LISTS.intersection(sentence.keys[:4]):
            return
        brands = reading.lists.brands.find(sentence)
        if not brands:
            continue
        makers = [found for found in brands if found.meaning.kind != CAR_MAKER]
        if len({found.meaning for found in makers}) >= _NAMES_IN_A_LIST:
            continue
        for found in makers:
            if _is_given_as_the_maker(sentence, found, is_opening=position < OPENING_SENTENCES):
                yield NamedMaker("description", sentence, found)


def _is_given_as_the_maker(sentence: Sentence, found: Match[Brand], is_opening: bool) -> bool:
    before = sentence.keys[: found.start]
    is_labelled = not _LABELS.isdisjoint(before[-3:])
    if not is_labelled:
        may_be_an_engine = len(found.meaning.name) <= _ENGINE_CODE_LETTERS and _ENGINES.intersection(before)
        if not is_opening or may_be_an_engine or _CROSS_LISTS.intersection(before):
            return False
    return not is_about_the_range(sentence, found.start) and not is_denied(sentence, found.start, found.end)


def is_replaced(sentence: Sentence, found: Match[Brand]) -> bool:
    """Whether the brand is named as what the item replaces: "аналог Garrett"."""
    word_before = sentence.clause_before(found.start)[-1:]
    return not _REPLACES.isdisjoint(word_before)


def has_own_code(sentence: Sentence, found: Match[Brand], number: Number) -> bool:
    """Whether a code stands beside the brand, as in "Febi 12345", in a sentence without the searched number."""
    if number.is_shown(sentence.text):
        return False
    for word in sentence.words[max(found.start - 1, 0) : found.end + 2]:
        code = normalize_number(sentence.text[word.start : word.end])
        if len(code) >= _SHORTEST_OWN_CODE and re.search(r"\d{3}", code):
            return True
    return False


def unlisted_brands(reading: Reading, target: TargetPart) -> Iterator[Place]:
    """Other makers that are on no list. A Latin word that is labelled as the maker is one: "Бренд: Zorvex"."""
    for sentence in reading.description:
        labelled = _LABELLED_NAME.search(sentence.text)
        if not labelled:
            continue
        # A snippet may be cut in the middle of the name.
        if sentence is reading.description[-1] and labelled.end() == len(sentence.text):
            continue
        name = labelled[1]
        if not _may_name_the_owner(name, target) and not _is_a_listed_brand(reading.lists.brands, name):
            yield "description", name


def _may_name_the_owner(name: str, target: TargetPart) -> bool:
    """Whether the name has a word of the part's own maker, or one that is no brand, such as "OEM" or "Japan"."""
    harmless = set(_NOT_BRANDS)
    for maker in target.possible_makers:
        harmless.update(sentence_of(maker).keys)
    return not harmless.isdisjoint(sentence_of(name).keys)


def _is_a_listed_brand(book: PhraseBook[Brand], name: str) -> bool:
    """Whether the name holds a listed brand, or starts with a make: catalogues run two together, as "Toyotalexus"."""
    if book.find(Sentence(name)):
        return True
    for length in range(_SHORTEST_MAKE, len(name)):
        matches = book.find(Sentence(name[:length]))
        if any(found.meaning.kind == CAR_MAKER for found in matches):
            return True
    return False


def owner_in(reading: Reading, sentence: Sentence, target: TargetPart) -> list[Match[Brand]]:
    """Where the sentence names the number's owner, other than as what the item fits or replaces."""
    brands = reading.brands_in(sentence, target.parts_maker)
    named = [found for found in brands if target.is_made_by(found.meaning)]
    if not named:
        return []
    before = sentence.keys[: named[0].start]
    if _FITS.intersection(before[-2:]) or is_replaced(sentence, named[0]):
        return []
    return named


def is_on_the_number(reading: Reading, found: Match[Brand]) -> bool:
    """Whether a make stands right beside the number in the title, as catalogues write it: "4773060280 Toyota".

    If a model follows, as in "4773060280 Toyota Camry", the make is only the car's.
    """
    title = reading.title
    number = reading.number.span_in(title.text)
    if not number:
        return False
    last_word = _end_of_makes(reading.lists.brands, title, found) - 1
    make_start = title.words[found.start].start
    make_end = title.words[last_word].end

    between = title.text[make_end : number.start]
    if make_start >= number.end:
        between = title.text[number.end : make_start]
    if Sentence(reading.number.without_codes(between)).keys:
        return False

    make = title.keys[found.start]
    if make in _PARTS_BRANDS or (reading.is_called_new and make_end <= number.start):
        return True
    rest = title.text[max(make_end, number.end) :].lstrip(" ,.-/()")
    if not rest:
        return True
    # Who writes the make in Russian writes the model so too.
    return not _MODEL.match(rest) and not _RUSSIAN_NAME.fullmatch(make)


def _end_of_makes(book: PhraseBook[Brand], title: Sentence, first: Match[Brand]) -> int:
    """The index of the word after a run of makes. "Hyundai-Kia" and "Toyota/Lexus" are one name."""
    end = first.end
    for found in book.find(title):
        if found.meaning.kind == CAR_MAKER and first.start <= found.start <= end:
            end = max(end, found.end)
    return end
