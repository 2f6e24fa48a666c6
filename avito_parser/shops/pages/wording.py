"""Stock and condition, in a vocabulary's terms or a shop's own words."""

import re

from avito_parser.shops.pages.fields import clean

_SOLD_OUT = re.compile(
    r"\bнет? в наличии|\bнет на складе|\bнет в продаже|(?:в наличии|на складе|наличие):? (?:нет\b|0(?![\d.,])|отсутств)"
    r"|товар (?:временно )?(?:закончился|отсутствует|распродан|недоступен)|отсутствует (?:на складе|в продаже)"
    r"|снят[аоы]? с (?:производства|продажи)|out of stock|not in stock|sold out",
    re.I,
)
# These mean stock only when they stand alone: "люфт отсутствует" does not.
_SOLD_OUT_ALONE = re.compile(
    r"(?:временно )?(?:отсутству[ею]т|закончил(?:ся|ась|ось|ись)|распродано?|продано?)[.!]?", re.I
)
_IN_STOCK = re.compile(r"\W*(?:(?:наличие|товар|есть|имеется):? )*(?:в наличии|на складе|in stock)\b", re.I)
_NO_TERMS = re.compile(
    r"outofstock|soldout|discontinued|preorder|presale|backorder|madetoorder|reserved|pending|fororder"
    r"|unavailable|notavailable|заказ|ожида|впути|недоступ|отсутств|^(?:oos|false|no|0|0шт|нет)$"
)
_YES_TERMS = re.compile(
    r"(?:instock|limitedavailability|onlineonly|instoreonly)$|вналичии"
    r"|^(?:available|true|yes|да|есть|много|мало|достаточно|[1-9]\d*(?:шт)?)$"
)
_SECOND_HAND = re.compile(r"(?<!не )\b(?:б ?[/\\] ?у|б\.у|бу)\b", re.I)
_USED = re.compile(r"(?<!un)used|pre-?owned|refurbished|damaged|подержан|восстановлен|контрактн|бывш", re.I)
_NEW = re.compile(r"(?:.*[/:])?new(?:condition)?/?|нов(?:ый|ая|ое|ые)(?: товар)?", re.I)


def stated_stock(text: str | None) -> bool | None:
    """Whether a field that is about stock says that there is some."""
    text = clean(text)
    term = re.sub(r"[\W_]", "", text.lower())
    if _SOLD_OUT.search(text) or _SOLD_OUT_ALONE.fullmatch(text):
        return False
    if _IN_STOCK.match(text):
        return True
    if _NO_TERMS.search(term):
        return False
    return True if _YES_TERMS.search(term) else None


def noticed_stock(lines: list[str]) -> bool | None:
    """What the notices among a card's lines say of stock. Those that disagree say nothing."""
    said = set()
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_other_property = before.endswith(":") and not re.search("налич|склад|статус", before, re.I)
        if _SOLD_OUT.search(f"{line} {after}") or (_SOLD_OUT_ALONE.fullmatch(line) and not is_other_property):
            said.add(False)
        if _IN_STOCK.match(line) and not any(map(_SOLD_OUT.match, (f"{line} {after}", f"{before} {line}"))):
            said.add(True)
    return said.pop() if len(said) == 1 else None


def condition_of(stated: str | None, title: str = "") -> str | None:
    """New or used, by a field that is about condition, or else by a "б/у" in the title."""
    stated = clean(stated)
    if _NEW.fullmatch(stated):
        return "new"
    if _USED.search(stated) or _SECOND_HAND.search(f"{stated} {title}"):
        return "used"
    return None
