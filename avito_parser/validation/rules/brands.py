"""Whose part was searched for, and whether a listing offers somebody else's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from avito_parser.common.brands import CAR_MAKER, SUPPLIER
from avito_parser.common.part_numbers import latinize, normalize_number
from avito_parser.validation.rules.context import is_about_the_range, is_denied, says_original
from avito_parser.validation.rules.numbers import Number, stated_numbers
from avito_parser.validation.rules.phrases import Match, PhraseBook
from avito_parser.validation.rules.text import Sentence, folded, sentences
from avito_parser.validation.rules.values import Judgement, Offer, rejection

# Formats that only car makers use, matched against the number as typed, without spaces.
_CAR_MAKERS_FORMAT = re.compile(
    r"""\d{5}-[0-9A-Z]{5}(-[0-9A-Z]{2,3})?     # Toyota, Nissan, Hyundai, Suzuki
      | \d{5}-[0-9A-Z]{3}-[0-9A-Z]{3,5}        # Honda
      | [AN]\d{10}([0-9A-Z]{2,4})?             # Mercedes
      | \d([A-Z][0-9A-Z]|\d[A-Z])\d{6}[A-Z]{0,2}([0-9A-Z]{3})?  # VAG, Porsche
      | \d{11} | \d{9}[A-Z]{1,2}               # BMW, VAG
      | LR\d{6} | M[BDNR]\d{6} | \d{4}[A-D]\d{3} | \d{9}R  # Land Rover, Mitsubishi, Renault
    """,
    re.VERBOSE,
)
_SUPPLIERS_FORMATS = {
    "Bosch": re.compile(r"0(?:986|092|12[0-4]|2[2-8]\d|4[3-6]\d|580|001)[0-9A-Z]{6}|[13]\d{2}7\d{6}|F0[0-9A-Z]{8}"),
    "Brembo": re.compile(r"0[89][0-9A-E]\d{4}[0-9A-Z]|P\d{5}[NX]?"),
}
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


class Brand(NamedTuple):
    name: str
    kind: str
    # The other brands of its group, which share its part numbers.
    kin: tuple[str, ...] = ()

    @property
    def with_kin(self) -> tuple[str, ...]:
        return tuple(sorted({self.name, *self.kin}))


@dataclass(frozen=True)
class Origin:
    """What is known of the searched part's maker."""

    # Brands that are, or may be, its own.
    brands: Sequence[str] = ()
    # Whether any other brand is surely another part. If not, a listing must show a code of its own too.
    is_sure: bool = False


def looks_like_a_car_makers(number: Number, offers: Sequence[Offer]) -> bool:
    """An upload may drop the dash or the letter that shows whose number it is, where sellers keep it."""
    texts = (text for offer in offers for text in (offer.title, offer.description))
    written = (text[slice(*span)] for text in texts if (span := number.span_in(text)))
    return any(_CAR_MAKERS_FORMAT.fullmatch(latinize(each).replace(" ", "")) for each in chain([number.typed], written))


def makers_by_format(number: Number) -> set[str]:
    return {name for name, pattern in _SUPPLIERS_FORMATS.items() if pattern.fullmatch(number.key)}


def infer_origin(book: PhraseBook[Brand], number: Number, given_brand: str, offers: Sequence[Offer]) -> Origin:
    if given_brand:
        listed = (name for found in book.find(Sentence(given_brand)) for name in found.meaning.with_kin)
        return Origin((given_brand, *listed), is_sure=True)
    claimed = [brand for offer in offers for brand in _claims(book, number, offer)]
    part_makers = {brand.name for brand in claimed if brand.kind != CAR_MAKER}
    part_makers |= makers_by_format(number)
    if looks_like_a_car_makers(number, offers):
        # A few suppliers' numbers look like a car maker's, so the listings get a say if they all agree.
        agreed = (
            len(claimed) >= _NAMES_IN_A_LIST and len(part_makers) == 1 and all(b.kind != CAR_MAKER for b in claimed)
        )
        return Origin(tuple(part_makers) if agreed else (), is_sure=True)
    return Origin(tuple(sorted(part_makers)), is_sure=len(part_makers) <= 1 < len(claimed))


def _claims(book: PhraseBook[Brand], number: Number, offer: Offer) -> set[Brand]:
    """The brands that this listing puts on the searched number itself."""
    texts = [offer.title] if number.is_shown(offer.title) else []
    if any(number.is_shown(text) for _field, text in stated_numbers(offer)):
        texts += [
            offer.brand,
            offer.title,
            *(each.text for each in sentences(offer.description) if _LABELS.intersection(each.keys)),
        ]
    brands = {found.meaning for text in texts for found in book.find(Sentence(text))}
    # "Диск Brembo 09D98211 для BMW" names the car too, but the number is Brembo's.
    return {brand for brand in brands if brand.kind != CAR_MAKER} or brands


def judge_brand(
    book: PhraseBook[Brand],
    origin: Origin,
    number: Number,
    offer: Offer,
    title: list[Sentence],
    description: list[Sentence],
) -> Judgement | None:
    opening = [*title, *description[:_OPENING_SENTENCES]]
    named = list(_named_brands(book, offer, title, description))
    # A listing that names the part's own maker may name its rivals too.
    if any(found.meaning.name in origin.brands and found.meaning.kind != CAR_MAKER for *_place, found in named):
        return None
    for field, sentence, found in named:
        if found.meaning.kind == CAR_MAKER:
            continue
        has_own_code = _has_own_code(sentence, found, number)
        if found.meaning.kind == SUPPLIER and not (has_own_code and field == "title" and _shows_a_code(offer, number)):
            # "Форсунка Bosch, оригинал Mercedes" may be the original, from the firm that makes it.
            is_in_passing = field == "description" and not has_own_code
            if is_in_passing or any(map(says_original, opening)) or number.is_shown(offer.title):
                continue
        if origin.is_sure or has_own_code:
            return rejection("brand", field, sentence.quote(found.start, found.end))
    return _unknown_brand(book, origin, description) if origin.is_sure else None


def _unknown_brand(book: PhraseBook[Brand], origin: Origin, description: list[Sentence]) -> Judgement | None:
    """No list holds every brand, but a Latin word that is labelled as the maker is one."""
    own = _NOT_BRANDS.union(*(Sentence(name).keys for name in origin.brands))
    for sentence in description:
        if labelled := _MAKER_LABEL.search(sentence.text):
            name = Sentence(labelled[1])
            # A snippet may be cut in the middle of the name.
            is_whole = sentence is not description[-1] or labelled.end() < len(sentence.text)
            if is_whole and not (own.intersection(name.keys) or _starts_with_a_brand(book, labelled[1])):
                return rejection("brand", "description", labelled[1])
    return None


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
        matches = list(book.find(sentence))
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


def _shows_a_code(offer: Offer, number: Number) -> bool:
    """Not a size or an engine's name, nor a number that may have replaced the searched one."""
    return any(not number.is_akin(code) for code in number.other_codes(offer.title))


def _has_own_code(sentence: Sentence, found: Match[Brand], number: Number) -> bool:
    beside = sentence.words[max(found.start - 1, 0) : found.end + 2]
    codes = [normalize_number(sentence.text[word.start : word.end]) for word in beside]
    return not number.is_shown(sentence.text) and any(len(code) >= 5 and re.search(r"\d{3}", code) for code in codes)
