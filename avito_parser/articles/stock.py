"""How many are in stock: which headings say so, and what their cells add up to."""

import re
from collections.abc import Iterable

from avito_parser.articles.headings import words_of
from avito_parser.common.tables.values import refuse_if_ambiguous

# A count, or the least that there is: "12", "3 шт.", ">10", "более 5", "20+".
_AMOUNT = re.compile(r"(?:[>≥]=?|более|больше|от)? ?(\d[\d ]{0,8})([.,]\d+)? ?(?:\+|шт\.?|pcs|компл\.?)?", re.I)
_NOTHING = re.compile(r"[-–— ]*|нет|no", re.IGNORECASE)
_DATE = re.compile(r"\d\d?[./]\d\d[./]\d{2,4}(?: ?г\b)?")
_COUNT = re.compile(r"\bкол\b|\bколво|колич|\bк во\b|\bqty|quantity|\bkol")
_STORED = re.compile(r"\bост|налич|склад|магазин|филиал|stock|warehouse|\bost|nalich|sklad")
_TOTAL = re.compile(r"всего|итог|\bобщ|суммарн|\bвсе[хм]?\b|total|\ball\b")
# A word that any heading of stock may have, and so names no warehouse and no other thing.
_PLAIN_WORD = re.compile(
    r"ост|остат\w+|наличи\w|кол|во|колво|колич\w*|к|в|на|по|склад\w*|шт|штук\w*|ед|единиц|товар\w*|детал\w+|запчаст\w+"
    r"|доступн\w*|свободн\w*|текущ\w+|конечн\w+|факт\w*|поставщика|stock|qty|quantity|in|on|hand|available|free|pcs"
    r"|kol|vo|kolvo|kolich\w+|ostat\w+|nalich\w+|sklad\w*|na|v|sht"
)


def is_total(heading: str) -> bool:
    """Whether a heading of stock says that it counts all warehouses."""
    return bool(_TOTAL.search(words_of(heading)))


def qualifiers(heading: str) -> list[str]:
    """The words that narrow a heading of stock, as "тверь" does in "Остаток Тверь"."""
    words = words_of(_DATE.sub("", heading)).split()
    return [word for word in words if not _PLAIN_WORD.fullmatch(word)]


def may_count_something_else(heading: str) -> bool:
    """Whether it is like "Кол-во лопастей". A warehouse, as in "Кол-во Тверь", is told by its capital or number."""
    words = words_of(heading)
    if not _COUNT.search(words) or _STORED.search(words) or is_total(heading):
        return False
    narrowing = qualifiers(heading)
    if not narrowing:
        return False
    names = _capitalised_words(heading)
    return not any(word in names or word.isdecimal() for word in narrowing)


def _capitalised_words(heading: str) -> set[str]:
    """The words after the first that begin with a capital, in lower case. A heading all in capitals has none."""
    if heading.isupper():
        return set()
    return {word.casefold() for word in re.findall(r"(?<=.)[A-ZА-Я]\w*", heading)}


def has_bare_counts(cells: Iterable[str]) -> bool:
    """Whether a column writes some count with no decimals. 1C gives every count three, as in "12,000"."""
    return any(cell.isdecimal() and int(cell) > 0 for cell in cells)


def check_stock_mark(cell: str, decimal_mark: str) -> None:
    """Raise BadValue for a count such as "1,500", unless its mark is the column's decimal one."""
    amount = _AMOUNT.fullmatch(cell)
    if amount and amount[2]:
        refuse_if_ambiguous(amount[1] + amount[2], decimal_mark)


def read_stock(cell: str) -> int | None:
    amount = _AMOUNT.fullmatch(cell)
    if not amount:
        return None
    return int(amount[1].replace(" ", ""))


def sum_stock(cells: Iterable[str]) -> int | None:
    """The least that the warehouses hold together. A word such as "много" beside zeros leaves it unknown."""
    amounts = [read_stock(cell) for cell in cells if not _NOTHING.fullmatch(cell)]
    if not amounts:
        return None
    total = sum(amount for amount in amounts if amount)
    if total == 0 and None in amounts:
        return None
    return total
