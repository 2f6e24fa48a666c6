"""Prices and currencies, however a shop writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

from avito_parser.shops.pages.fields import clean

SIGN = (
    r"[₽$€£₴₸¥]|(?<![^\W\d])(?:бел\.? ?руб|руб(?:л[а-я]+)?|р|грн|тг|тенге|евро|долл[а-я]*|юан[а-я]+|у\. ?е"
    r"|ru[br]|usd|eur|gbp|uah|byn|kzt|cny)(?![^\W\d])\.?"
)

_CENT = Decimal("0.01")
_LARGEST = Decimal("999999999999.99")
_LONGEST_TEXT = 1000
_NUMBER = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[ '’]\d{3}(?!\d)|[.,]\d+)*(?! ?%|[\d.,]+ ?%)")
_WITH_SIGN = re.compile(rf"[$€£] ?{_NUMBER.pattern}|{_NUMBER.pattern}[^\d/(]*")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{2,3}(?=\1))*[.,]\d{3}")
_SIGN_AFTER = re.compile(rf" ?(?:{SIGN})", re.I)
_SIGN_BEFORE = re.compile(r"[$€£¥] ?$")
_UNIT = re.compile(
    r"[ -]?(?:шт|ед|компл|к-т|уп|пар[аыу]?\b|литр|метр|мес|дн|день|(?:л|мл|кг|г|м|мм|pcs?|items?)\b)", re.I
)
_PER = re.compile(r"\b(?:за|per) $", re.I)
_NOT_THE_PRICE = re.compile(
    r"\b(?:(?:старая|прежняя|первоначальная|обычная) цена(?: составляла)?|без скидки|был[оа]|вместо|экономия|выгода"
    r"|скидка|was|old price|you save)[: ]*[-−]?[$€£]? ?$",
    re.I,
)
_KOPECKS_IN_WORDS = re.compile(r"(?<=\d) ?(?:руб[а-я]*|р|₽)\.? ?(\d\d?) ?(?:коп[а-я]*|к\b)\.?", re.I)
_THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}
_CODE = re.compile(
    r"(?<![A-Z])(RU[BR]|USD|EUR|GBP|UAH|BYN|KZT|UZS|CNY|JPY|CHF|PLN|CZK|SEK|NOK|DKK|TRY|AED|CAD|AUD|NZD|BRL|ARS|MXN|INR)(?![A-Z])"
)
_SIGNS = {
    r"бел\.? ?руб": "BYN",
    r"₽|руб|(?<![а-я])р(?![а-я])": "RUB",
    r"€|\bевро\b": "EUR",
    "£": "GBP",
    "₴|грн": "UAH",
    "₸|тг|тенге": "KZT",
    "zł": "PLN",
    "kč": "CZK",
    "₹": "INR",
    "₺": "TRY",
    r"r\$": "BRL",
    r"(?<![a-z])(us)?\$|(?<![а-я])долл|(?<![а-я])у\. ?е\b": "USD",
    "юан|¥": "CNY",
}


def exact_price(text: str | None) -> Decimal | None:
    """A price written for machines, where a lone point is decimal."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", clean(text)):
        return written_price(text)
    try:
        return _bounded(Decimal(clean(text).replace(",", ".")))
    except InvalidOperation:
        return written_price(text)


def written_price(text: str | None, currency: str | None = None) -> Decimal | None:
    """The price in a text for people: "1 299,50 ₽", "$1,299.50", "1.299 €", "за 1 шт: 1299 руб. 50 коп."."""
    text = _KOPECKS_IN_WORDS.sub(lambda match: f",{match[1]:0>2} ₽", clean(text)[:_LONGEST_TEXT])
    figures = [match for match in _NUMBER.finditer(text) if _may_be_price(match)]
    figures = [match for match in figures if _has_sign(match)] or figures
    if not figures or text[: figures[0].start()] in ("-", "−"):
        return None
    price = _amount(figures[0][0], currency)
    if price and len(figures) > 1:
        between = _SIGN_AFTER.sub("", text[figures[0].end() : figures[1].start()], count=1)
        is_same_currency = len({currency_of(each[0]) for each in _WITH_SIGN.finditer(text)}) == 1
        # A lower price right after it, with no word between: a style sheet may have struck the first one out.
        if (
            is_same_currency
            and not between.strip(" |")
            and price > (_amount(figures[1][0], currency) or 0) > price / 10
        ):
            return None
    return price


def _has_sign(figure: re.Match[str]) -> bool:
    text = figure.string
    return bool(_SIGN_AFTER.match(text, figure.end()) or _SIGN_BEFORE.search(text[: figure.start()]))


def _may_be_price(figure: re.Match[str]) -> bool:
    """Neither a count, nor an old price or a saving."""
    before = figure.string[: figure.start()]
    if _NOT_THE_PRICE.search(before):
        return False
    return _has_sign(figure) or not (_PER.search(before) or _UNIT.match(figure.string, figure.end()))


def _amount(figure: str, currency: str | None) -> Decimal | None:
    number = re.sub(r"[ '’]", "", figure)
    if _GROUPED.fullmatch(number) and currency not in _THREE_DECIMALS:
        return _bounded(Decimal(re.sub(r"\D", "", number)))
    *groups, last = re.split(r"[.,]", number)
    return _bounded(Decimal(f"{''.join(groups)}.{last}" if groups else last))


def merit(price: Decimal | None, currency: str | None, available: bool | None) -> tuple[bool, ...]:
    """Of one product's offers, the least is the one to go by: priced, in stock, and in roubles."""
    return price is None, available is False, currency not in ("RUB", "RUR", None), available is None


def in_roubles_if_both(text: str) -> str:
    """From "$50 / 4 200 ₽", the roubles."""
    prices = [each[0] for each in _WITH_SIGN.finditer(clean(text))]
    is_foreign = bool(prices) and currency_of(prices[0]) not in ("RUB", None)
    return next((each for each in prices if is_foreign and currency_of(each) == "RUB"), text)


def currency_of(text: str | None) -> str | None:
    """From a code, or from the sign beside a price."""
    text = clean(text)
    match = re.fullmatch("([A-Z]{3})", text.upper()) or _CODE.search(text.upper())
    if match:
        return match[1].replace("RUR", "RUB")
    return next((code for sign, code in _SIGNS.items() if re.search(sign, text.lower())), None)


def _bounded(price: Decimal) -> Decimal | None:
    """Zero is no price, and nor is what numeric(14, 2) cannot hold."""
    if not price.is_finite() or not 0 < price <= _LARGEST:
        return None
    return price.quantize(_CENT, ROUND_HALF_UP) or None
