"""The further part numbers that a listing names. One that is missed costs less than a phone number that is kept."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from avito_parser.common.brands import is_known_brand
from avito_parser.common.part_numbers import latinize, number_key
from avito_parser.validation.rules.numbers import Number, codes_in
from avito_parser.validation.rules.values import Offer

# So that one shop's cross list does not bury the rest.
MOST_IN_A_LISTING = 12
_MOST_CHARACTERS_READ = 6000
# A text this long that ends in a number may be a snippet that was cut there.
_SNIPPET_LENGTH = 150
_LOOK_BEHIND = 40
_SHORTEST = 6

# Formats that say by themselves that this is a car maker's number.
_MAKERS_FORMATS = r"""
    A\ ?\d{3}[ .-]?\d{3}[ .-]?\d\d[ .-]?\d\d(?:\d\d|\d[A-Z0-9]{3})?                     # Mercedes
  | [A-E\d]\d{4}-(?=[A-Z]{0,4}\d)[A-Z0-9]{5}(?:-[A-Z0-9]{2,3})?                         # Toyota, Nissan, Hyundai
  | \d{5}(?:\d[A-Z]\d\d|\d\d[A-Z]\d|[A-Z][A-Z0-9]\d\d|\d[A-Z]{2}\d)[A-Z0-9]             # The same, with no dash
  | \d{5}-[A-Z0-9]{3}-[A-Z0-9]\d[A-Z0-9]{1,3} | \d{5}[P-T][A-Z0-9]{2}[A-Z0]\d\d         # Honda
  | \d(?:[A-Z][A-Z0-9]|\d[A-Z])(?:\d{6}[A-Z]{0,2}|[ .-]\d{3}[ .-](?!000)\d{3}(?:[ .-]?[A-Z]{1,2})?)  # VAG
  | (?:1[1-8]|2[1-8]|3[1-7]|41|5[124]|6[1-7])\ ?\d\d\ ?\d\ ?\d{3}\ ?\d{3}               # BMW
  | \d{7,8}A[A-Z]                                                                       # Mopar
  | (?:\d[A-Z][A-Z0-9]\d|[A-Z]{2}\d[A-Z0-9])-\d{1,2}[A-Z]?\d{3}-[A-Z]{1,3}              # Ford
  | (?:\d[A-Z]\d\d|[A-Z]{2}\d[\dZ])(?:\d{4,5}|\d{1,2}[A-Z]\d{3})[A-Z]{2}                # The same, with no dashes
  | \d{9}R | 8200\d{6} | 770[01]\d{6}                                                   # Renault
  | M[BDENRZ]\d{6} | \d{4}[A-D]\d{3}                                                    # Mitsubishi
  | [A-Z][A-Z0-9]{3}-\d\d-\d[A-Z0-9]{2}[A-Z]?                                           # Mazda
  | LR\d{6}                                                                             # Land Rover
"""
# Mercedes' number with no letter, and a phone number, whose end must not be read by itself.
_SPACED_DIGITS = r"\d{3}\ \d{3}\ \d\d\ \d\d(?!\ \d\d?\b) | [78]?(?:9\d\d|49\d|812)\)?\ \d{3}-?\d{4}"
# Anything that may be a number: a car maker's format, spaced digits, or letters and digits with dashes or dots.
_CODE = re.compile(
    rf"""(?<![^\W_])(?<![^\W_]-)(?=[A-Z]{{0,6}}[ -]?\d)
    (?: (?P<of_a_maker>{_MAKERS_FORMATS}) | {_SPACED_DIGITS} | [A-Z0-9]+(?:[-.][A-Z0-9]+)* )
    (?![-.]?[A-Z0-9]|[^\W_])""",
    re.VERBOSE,
)
# Words that label a part number: "OEM", "Кросс-номера", "Номер запчасти".
_LABELS = latinize(
    "OEM?|КРОССЫ?|КРОСС[ -]?(?:НОМЕРА?|КОДЫ?)|АНАЛОГИ?|ЗАМЕН[АЫ]?|ПАРТ[ -]?НОМЕР|НОМЕР И ПРОИЗВОДИТЕЛЬ"
    "|(?:ОРИГИНАЛЬН|КАТАЛОЖН)Ы[ЙЕ] (?:НОМЕРА?|КОДЫ?)"
    "|(?<!ВНУТРЕННИЙ )(?:НОМЕРА?|КОД) (?:ЗАПЧАСТИ|ДЕТАЛИ|ПРОИЗВОДИТЕЛЯ|ОРИГИНАЛА)"
    "|АРТИКУЛ ПРОИЗВОДИТЕЛЯ|БРЕНД: ?[^,:]{1,20}, ?АРТИКУЛ"
)
_LABEL = re.compile(rf"\b(?:{_LABELS})[\s:№)—–-]*$")
# By itself this is usually the shop's stock code.
_ARTICLE = re.compile(latinize("(?:АРТИКУЛ|АРТ)") + r"[\s.:№]+$")
_LAST_WORD = re.compile(r"([^\W\d_]{2,})[\s,:]*$")
_BETWEEN_NUMBERS = re.compile(r"(?:[\s,;/|=•—–-]|\.\n)+")
# What stands before a number that is no part's: "тел.", "ИНН", "пробег", "+7".
_OF_SOMETHING_ELSE = re.compile(
    r"(?:\bтел|\bт\.|звон|вотс|ватс|вайбер|whats|viber|telegr|моб\b|объявлен|\bid\b|\bинн\b|огрн|штрих|\bцена|пробег"
    r"|\bvin|\bвин\b)[^\d\n]{0,20}$|(?:\+ ?7|(?<![\w.-])[78])[ (-]*$",
    re.IGNORECASE,
)
_UNIT = re.compile(r" ?(?:руб|р\b|₽|км|мм|mm|km|шт)", re.IGNORECASE)
# A mobile's or a region's code, with or without the country's.
_PHONE = re.compile(
    r"[78]\d{10}|(?:375|380|99\d)\d{9}"
    r"|(?:9\d\d|30[12]|336|34[1-9]|35[1-3]|365|38[1-8]|39[0-5]|401|41[1-6]|42[1-7]|47[1-5]|48[1-7]|49[1-9]"
    r"|80\d|81[1-8]|821|83[1-6]|84[1-8]|85[1-7]|86[1-9]|87[1-9])\d{7}|8202\d{6}"
)
_NO_PART_NUMBER = re.compile(
    r"""\d{2,3}-\d\d-\d\d | \d\d?[.-]\d\d?[.-]\d{4}             # A local phone number, a date
      | \d{1,6} | \d+000 | \d+\.\d\d? | \d{2,}(?:X[\d.]+)+M*    # A sum, a size
      | (?:\d[.-]?){12,}                                        # A barcode
      | [A-Z0-9]{17} | [A-Z]{2,4}\d{2,3}[A-Z]?-\d{6,7}          # A VIN, a frame's number
    """,
    re.VERBOSE,
)
# Before ten digits, a Russian "а" may be a word and not Mercedes' letter.
_CONJUNCTION = re.compile("А ")
# After VAG's number, "в" and "на" look like its suffix.
_NEXT_WORD = re.compile(" (?:[А-Я]{1,2}|VW)$")
# A range of prices that looks like Toyota's number: "12000-15000".
_ROUND_RANGE = re.compile(r"\d{3}00-\d{3}00|\d\d[49]90-\d\d[49]90")
# A number of this form is whole, even at the end of a snippet.
_FIXED_LENGTH = re.compile(r"\d{5}\w{5}")


class _Place(Enum):
    """What its surroundings say of a code."""

    LABELLED = auto()
    # In a title, or after another code.
    AMONG_NUMBERS = auto()
    ANYWHERE = auto()
    # After a word such as "phone" or "price".
    OF_SOMETHING_ELSE = auto()


class _Code(NamedTuple):
    """What may be a part number."""

    spelling: str
    key: str
    has_a_makers_format: bool
    place: _Place


def numbers_named(offers: list[Offer], searched: Number) -> dict[str, str]:
    """One listing's numbers other than the searched one, car makers' first. Each key has its spelling."""
    codes = []
    for offer in offers:
        codes += _codes_in(offer.number, _Place.LABELLED)
        codes += _codes_in(offer.title, _Place.AMONG_NUMBERS)
        codes += _codes_in(offer.description, _Place.ANYWHERE)
    codes.sort(key=lambda code: code.has_a_makers_format or searched.is_akin(code.key), reverse=True)

    named: dict[str, str] = {}
    for code in codes:
        if len(named) == MOST_IN_A_LISTING:
            break
        is_new = code.key not in named and code.key != searched.key
        if is_new and _is_a_part_number(code, searched) and not searched.span_in(code.spelling):
            named[code.key] = code.spelling
    return named


def _is_a_part_number(code: _Code, searched: Number) -> bool:
    if code.place is _Place.OF_SOMETHING_ELSE and code.key.isdigit() and code.spelling[0].isdigit():
        return False
    digits = re.sub(r"\D", "", code.spelling)
    if _PHONE.fullmatch(digits) and not _is_written_as_no_phone(code):
        # Toyota's 48510 is also Yaroslavl's code. No mobile number gets this benefit.
        return code.key[:5] == searched.key[:5] and len(code.key) == len(searched.key) and code.key[0] in "348"
    if code.has_a_makers_format and not _ROUND_RANGE.fullmatch(code.spelling):
        return True
    if _NO_PART_NUMBER.fullmatch(code.spelling) or not codes_in(code.spelling):
        return False
    if code.place is _Place.LABELLED:
        return True
    # Ten bare digits may be Toyota's or Mercedes', and as well an id.
    is_ten_digits = len(code.spelling) == 10 and code.spelling.isdigit()
    return is_ten_digits and (code.place is _Place.AMONG_NUMBERS or searched.is_akin(code.key))


def _is_written_as_no_phone(code: _Code) -> bool:
    """Whether it has Mercedes' letter, or Toyota's dash and no mobile's code but the 90 of its standard parts."""
    if not code.has_a_makers_format or code.spelling.isdigit():
        return False
    return not re.fullmatch(r"9[1-9]\d{3}-\d{5}", code.spelling)


@lru_cache(maxsize=2000)
def _codes_in(text: str, place: _Place) -> list[_Code]:
    return list(_read_codes(text[:_MOST_CHARACTERS_READ].upper(), place))


def _read_codes(text: str, field: _Place) -> Iterator[_Code]:
    """All in the text that may be a part number. What stands before a list of codes speaks for all of it."""
    latin = latinize(text)
    place = field
    end = None
    for found in _CODE.finditer(latin):
        spelling, has_a_makers_format = _spelling_of(found, text)
        key = number_key(spelling)
        if len(key) < _SHORTEST:
            continue
        if end is not None and _BETWEEN_NUMBERS.fullmatch(latin, end, found.start()):
            if place is _Place.ANYWHERE:
                place = _Place.AMONG_NUMBERS
        else:
            before = text[max(found.start() - _LOOK_BEHIND, 0) : found.start()]
            place = _place_after(before) or field
        end = found.end()
        is_whole = _FIXED_LENGTH.fullmatch(key) or not _may_be_cut(text, end)
        if is_whole and not _UNIT.match(text, end):
            yield _Code(spelling, key, has_a_makers_format, place)


def _spelling_of(found: re.Match[str], text: str) -> tuple[str, bool]:
    """The code with no spaces, and whether it has a car maker's format."""
    written = _NEXT_WORD.sub("", text[found.start() : found.end()])
    spelling = latinize(written).replace(" ", "")
    if _CONJUNCTION.match(written) and _PHONE.fullmatch(number_key(spelling)):
        return number_key(spelling), False
    return spelling, bool(found["of_a_maker"])


def _place_after(before: str) -> _Place | None:
    if _ends_with_a_label(before):
        return _Place.LABELLED
    if _OF_SOMETHING_ELSE.search(before):
        return _Place.OF_SOMETHING_ELSE
    return None


def _ends_with_a_label(before: str) -> bool:
    """Whether the text ends with a label of a part number, or with a brand and "артикул"."""
    latin = latinize(before)
    if _LABEL.search(latin):
        return True
    article = _ARTICLE.search(latin)
    if not article:
        return False
    word = _LAST_WORD.search(before[: article.start()])
    return bool(word and is_known_brand(word[1]))


def _may_be_cut(text: str, end: int) -> bool:
    return text.startswith(("..", "…"), end) or _SNIPPET_LENGTH <= end == len(text)
