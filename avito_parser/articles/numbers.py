"""What may be a part number."""

import re

from django.utils.translation import gettext as _

from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.values import refuse_if_ruined

SHORTEST_NUMBER, LONGEST_NUMBER = 3, 40
_FOREIGN_CHARACTER = re.compile(r"[^0-9A-Za-zА-Яа-яЁё ./_+*#()\u2010-\u2015-]")
_WORDS = re.compile(r"^[A-Za-z]{4,} |[А-Яа-яЁё]{4,}| [A-Za-z][a-z]{3,}\b")
# A drawing's number begins with its factory's code: АБВГ.453621.007.
_FACTORY_CODE = re.compile(r"^[А-ЯЁ]{4,5}(?=[.-]?\d)|^[А-ЯЁ]{4}(?= \d{6})")
_DATE_OR_PHONE = re.compile(
    r"(?:[^\d]* )?[0-3]?\d[./][01]?\d[./]20\d\d(?: ?г\.?)?|20\d\d-[01]\d-[0-3]\d|\+7[\d ()-]{10,}"
)
# A repair size or a bore follows the number, as in "13011-97710 0,50". An amount such as "125 450,50" has none.
_REPAIR_SIZE = re.compile(r"(?!\d{1,3}(?: \d{3})+,)(?=.*\d\D+\d+,)[^,]{3,}[^\d,]\d{1,3},\d\d?(?!\d)[^,]{0,8}")
# Where a line ends so, its comma is no sign that commas part the file's columns.
SIZE_AT_LINE_END = re.compile(r"(?<=\w)[ +(-]{1,2}[0-2],\d\d?(?:\)| ?мм| ?mm)?\s*$")
_CODE_WITHOUT_DIGITS = re.compile(r"[A-Z-]+")
_AMOUNT_OR_DATE = re.compile(r"[1-9]\d{0,5}|[\d ]+\.\d\d?|\d\d?[./]\d\d?[./]\d{2,4}|\d{4}-\d\d-\d\d|[1-9]\d{0,2} \d{3}")


def check_number(number: str) -> str:
    """The normalised number, or BadValue."""
    if not number:
        raise BadValue(_("the row has no part number"))
    refuse_if_ruined(number)
    has_repair_size = "," in number and len(number) <= LONGEST_NUMBER and _REPAIR_SIZE.fullmatch(number)
    if foreign := _FOREIGN_CHARACTER.search(number.replace(",", ".") if has_repair_size else number):
        raise BadValue(_("a part number cannot hold “%s”") % foreign[0])
    if _WORDS.search(_FACTORY_CODE.sub("", number)) or not (
        re.search(r"\d", number) or _CODE_WITHOUT_DIGITS.fullmatch(number)
    ):
        raise BadValue(_("it reads as words, not a part number; a brand or a name needs its own column"))
    if _DATE_OR_PHONE.fullmatch(number):
        raise BadValue(_("it reads as a date or a phone number; if it is a part number, type it without separators"))
    normalized = normalize_number(number)
    if len(normalized) < SHORTEST_NUMBER or len(number) > LONGEST_NUMBER:
        raise BadValue(_("a part number has 3 to 40 characters"))
    return normalized


def likeness(value: str) -> float:
    """1 for what can hardly be anything else, 0 for what is no part number."""
    try:
        check_number(value)
    except BadValue:
        return 0
    return 1 if re.search(r"\d.*\d.*\d", value) and not _AMOUNT_OR_DATE.fullmatch(value) else 0.3


def is_short(number: str) -> bool:
    """Whether it is too short to name a part without its brand."""
    normalized = normalize_number(number)
    return len(normalized) < 5 or (normalized.isdecimal() and len(normalized) <= 6)
