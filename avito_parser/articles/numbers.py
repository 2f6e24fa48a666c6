"""What may be a part number."""

import re

from django.utils.translation import gettext as _

from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.values import refuse_if_ruined

SHORTEST_NUMBER = 3
LONGEST_NUMBER = 40
_FOREIGN_CHARACTER = re.compile(r"[^0-9A-Za-zА-Яа-яЁё ./_+*#()\u2010-\u2015-]")
# A word in a number's cell: "MANN W712", "Фильтр", "W712 Filter".
_WORDS = re.compile(r"^[A-Za-z]{4,} |[А-Яа-яЁё]{4,}| [A-Za-z][a-z]{3,}\b")
# A drawing's number begins with its factory's code: АБВГ.453621.007.
_FACTORY_CODE = re.compile(r"^[А-ЯЁ]{4,5}(?=[.-]?\d)|^[А-ЯЁ]{4}(?= \d{6})")
# "от 01.02.2024 г.", "2024-02-01", "+7 (900) 123-45-67".
_DATE_OR_PHONE = re.compile(
    r"(?:[^\d]* )?[0-3]?\d[./][01]?\d[./]20\d\d(?: ?г\.?)?|20\d\d-[01]\d-[0-3]\d|\+7[\d ()-]{10,}"
)
# A repair size or a bore follows the number, as in "13011-97710 0,50". An amount such as "125 450,50" has none.
_REPAIR_SIZE = re.compile(r"(?!\d{1,3}(?: \d{3})+,)(?=.*\d\D+\d+,)[^,]{3,}[^\d,]\d{1,3},\d\d?(?!\d)[^,]{0,8}")
# Where a line ends so, its comma is no sign that commas part the file's columns.
SIZE_AT_LINE_END = re.compile(r"(?<=\w)[ +(-]{1,2}[0-2],\d\d?(?:\)| ?мм| ?mm)?\s*$")
_CODE_WITHOUT_DIGITS = re.compile(r"[A-Z-]+")
# What may be a number, but is as likely a price or a date: "1500", "12.50", "1.2.24", "1 500".
_AMOUNT_OR_DATE = re.compile(r"[1-9]\d{0,5}|[\d ]+\.\d\d?|\d\d?[./]\d\d?[./]\d{2,4}|\d{4}-\d\d-\d\d|[1-9]\d{0,2} \d{3}")


def check_number(number: str) -> str:
    """The normalised number, or BadValue with the reason why it is no part number."""
    if not number:
        raise BadValue(_("the row has no part number"))
    refuse_if_ruined(number)
    characters = number
    if "," in number and len(number) <= LONGEST_NUMBER and _REPAIR_SIZE.fullmatch(number):
        characters = number.replace(",", ".")
    if foreign := _FOREIGN_CHARACTER.search(characters):
        raise BadValue(_("a part number cannot hold “%s”") % foreign[0])
    if _reads_as_words(number):
        raise BadValue(_("it reads as words, not a part number; a brand or a name needs its own column"))
    if _DATE_OR_PHONE.fullmatch(number):
        raise BadValue(_("it reads as a date or a phone number; if it is a part number, type it without separators"))
    normalized = normalize_number(number)
    if len(normalized) < SHORTEST_NUMBER or len(number) > LONGEST_NUMBER:
        raise BadValue(_("a part number has 3 to 40 characters"))
    return normalized


def _reads_as_words(number: str) -> bool:
    if _WORDS.search(_FACTORY_CODE.sub("", number)):
        return True
    has_digits = re.search(r"\d", number)
    return not has_digits and not _CODE_WITHOUT_DIGITS.fullmatch(number)


def likeness(value: str) -> float:
    """How much a value looks like a part number: 1 if it can hardly be anything else, 0.3 if it may be one, else 0."""
    try:
        check_number(value)
    except BadValue:
        return 0
    has_three_digits = re.search(r"\d.*\d.*\d", value)
    if has_three_digits and not _AMOUNT_OR_DATE.fullmatch(value):
        return 1
    return 0.3


def is_short(number: str) -> bool:
    """Whether it is too short to name a part without its brand."""
    normalized = normalize_number(number)
    return len(normalized) < 5 or (normalized.isdecimal() and len(normalized) <= 6)
