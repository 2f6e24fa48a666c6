"""Part numbers out of an uploaded table."""

import re
from collections.abc import Container, Iterator
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.columns import Layout, distinct_records
from avito_parser.common.tables.report import BadValue, ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.tables.values import parse_money, refuse_if_ruined

SHORTEST_NUMBER, LONGEST_NUMBER = 3, 40
_LONGEST_TEXT = 300
_FOREIGN_CHARACTER = re.compile(r"[^0-9A-Za-zА-Яа-яЁё ./_+*#()\u2010-\u2015-]")
_WORDS = re.compile(r"^[A-Za-z]{4,} |[А-Яа-яЁё]{4,}| [A-Za-z][a-z]{3,}\b")
_DATE_OR_PHONE = re.compile(
    r"(?:[^\d]* )?[0-3]?\d[./][01]?\d[./]20\d\d(?: ?г\.?)?|20\d\d-[01]\d-[0-3]\d|\+7[\d ()-]{10,}"
)
_CODE_WITHOUT_DIGITS = re.compile(r"[A-Z-]+")
_AMOUNT_OR_DATE = re.compile(r"[1-9]\d{0,5}|[\d ]+\.\d\d?|\d\d?[./]\d\d?[./]\d{2,4}|\d{4}-\d\d-\d\d|[1-9]\d{0,2} \d{3}")


class Part(NamedTuple):
    number: str
    normalized: str
    brand: str = ""
    name: str = ""
    cost: Decimal | None = None


def read_parts(data: bytes, report: ImportReport, measured: Container[str] = ()) -> Iterator[Part]:
    """The usable rows, each number once. Every other row is noted in the report."""
    for normalized, (row, values) in distinct_records(data, _LAYOUT, report, check_number):
        number = values["number"]
        if normalized in measured:
            report.note("skipped", row, _("it was measured in an earlier batch"), number)
        else:
            report.added += 1
            brand, name = (values.get(column, "")[:_LONGEST_TEXT] for column in ("brand", "name"))
            yield Part(number, normalized, brand, name, _cost(row, values.get("cost", ""), report))


def check_number(number: str) -> str:
    """The normalised number, or BadValue."""
    if not number:
        raise BadValue(_("the row has no part number"))
    refuse_if_ruined(number)
    if foreign := _FOREIGN_CHARACTER.search(number):
        raise BadValue(_("a part number cannot hold “%s”") % foreign[0])
    if _WORDS.search(number) or not (re.search(r"\d", number) or _CODE_WITHOUT_DIGITS.fullmatch(number)):
        raise BadValue(_("it reads as words, not a part number; a brand or a name needs its own column"))
    if _DATE_OR_PHONE.fullmatch(number):
        raise BadValue(_("it reads as a date or a phone number; if it is a part number, type it without separators"))
    normalized = normalize_number(number)
    if len(normalized) < SHORTEST_NUMBER or len(number) > LONGEST_NUMBER:
        raise BadValue(_("a part number has 3 to 40 characters"))
    return normalized


def _cost(row: Row, value: str, report: ImportReport) -> Decimal | None:
    if not value.strip("-–— "):
        return None
    try:
        return parse_money(value)
    except BadValue as error:
        report.note("warning", row, _("the cost is left out, because %s") % error, value)
        return None


def _likeness(value: str) -> float:
    try:
        check_number(value)
    except BadValue:
        return 0
    return 1 if re.search(r"\d.*\d.*\d", value) and not _AMOUNT_OR_DATE.fullmatch(value) else 0.3


_LAYOUT = Layout(
    {
        "number": (
            "артикул, артикулы, article, articles, articul, artikul, part number, part numbers, partnumber, part no, "
            "каталожный номер, номер детали, номер запчасти, партномер, oem, оем, oe, mpn, pn, p n, арт, "
            "кат номер, номер, номера, number, numbers, sku, код, code, part"
        ),
        "brand": "бренд, брэнд, brand, производитель, изготовитель, manufacturer, maker, марка, make, фирма",
        "name": "наименование, название, name, title, номенклатура, товар, деталь, описание, description",
        "cost": ("себестоимость, cost, закупочная цена, цена закупки, закупка, purchase price, цена, price, стоимость"),
    },
    _likeness,
)
