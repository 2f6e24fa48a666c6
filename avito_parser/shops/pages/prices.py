"""Prices and currencies, however a shop writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

from avito_parser.shops.pages.fields import clean

# A currency's sign, word or code: "₽", "руб.", "у. е." or "USD".
SIGN = (
    r"[₽$€£₴₸¥]|(?<![^\W\d])(?:бел\.? ?руб|руб(?:л[а-я]+)?|р|грн|тг|тенге|евро|долл[а-я]*|юан[а-я]+|у\. ?е"
    r"|ru[br]|usd|eur|gbp|uah|byn|kzt|cny)(?![^\W\d])\.?"
)

_CENT = Decimal("0.01")
_LARGEST = Decimal("999999999999.99")
_LONGEST_TEXT = 1000
# A figure with its separators, such as "1 299,50", that is not a percentage.
_NUMBER = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[ '’]\d{3}(?!\d)|[.,]\d+)*(?! ?%|[\d.,]+ ?%)")
# A figure with what may name its currency: "$50" or "4 200 ₽".
_WITH_SIGN = re.compile(rf"[$€£] ?{_NUMBER.pattern}|{_NUMBER.pattern}[^\d/(]*")
# A figure whose points or commas only set thousands apart: "1.299" or "1,299,000".
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{2,3}(?=\1))*[.,]\d{3}")
_SIGN_AFTER = re.compile(rf" ?(?:{SIGN})", re.I)
_SIGN_BEFORE = re.compile(r"[$€£¥] ?$")
# What follows a count: the "шт" of "2 шт".
_UNIT = re.compile(
    r"[ -]?(?:шт|ед|компл|к-т|уп|пар[аыу]?\b|литр|метр|мес|дн|день|(?:л|мл|кг|г|м|мм|pcs?|items?)\b)", re.I
)
_PER = re.compile(r"\b(?:за|per) $", re.I)
# What stands before an old price or a saving: "старая цена: " or "you save $".
_NOT_THE_PRICE = re.compile(
    r"\b(?:(?:старая|прежняя|первоначальная|обычная) цена(?: составляла)?|без скидки|был[оа]|вместо|экономия|выгода"
    r"|скидка|was|old price|you save)[: ]*[-−]?[$€£]? ?$",
    re.I,
)
# The " руб. 50 коп." of "1299 руб. 50 коп.".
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
    text = clean(text)[:_LONGEST_TEXT]
    text = _KOPECKS_IN_WORDS.sub(lambda match: f",{match[1]:0>2} ₽", text)
    figures = [figure for figure in _NUMBER.finditer(text) if _may_be_price(figure)]
    with_signs = [figure for figure in figures if _has_sign(figure)]
    figures = with_signs or figures
    if not figures:
        return None
    first = figures[0]
    is_negative = text[: first.start()] in ("-", "−")
    if is_negative:
        return None
    if len(figures) > 1 and _may_be_struck_out(first, figures[1], currency):
        return None
    return _amount(first[0], currency)


def _may_be_struck_out(first: re.Match[str], second: re.Match[str], currency: str | None) -> bool:
    """Whether a lower price follows with no word between. A style sheet may then have struck the first one out."""
    text = first.string
    between = text[first.end() : second.start()]
    between = _SIGN_AFTER.sub("", between, count=1)
    if between.strip(" |"):
        return False
    currencies = {currency_of(price[0]) for price in _WITH_SIGN.finditer(text)}
    if len(currencies) != 1:
        return False
    first_price = _amount(first[0], currency) or 0
    second_price = _amount(second[0], currency) or 0
    return first_price > second_price > first_price / 10


def _has_sign(figure: re.Match[str]) -> bool:
    text = figure.string
    before = text[: figure.start()]
    return bool(_SIGN_AFTER.match(text, figure.end()) or _SIGN_BEFORE.search(before))


def _may_be_price(figure: re.Match[str]) -> bool:
    """Whether a figure is neither a count, nor an old price or a saving."""
    before = figure.string[: figure.start()]
    if _NOT_THE_PRICE.search(before):
        return False
    if _has_sign(figure):
        return True
    is_count = _PER.search(before) or _UNIT.match(figure.string, figure.end())
    return not is_count


def _amount(figure: str, currency: str | None) -> Decimal | None:
    """A figure's value. Its last point or comma is decimal, unless all of them set thousands apart."""
    number = re.sub(r"[ '’]", "", figure)
    groups = re.split(r"[.,]", number)
    only_thousands = _GROUPED.fullmatch(number) and currency not in _THREE_DECIMALS
    if len(groups) > 1 and not only_thousands:
        groups.insert(-1, ".")
    return _bounded(Decimal("".join(groups)))


def merit(price: Decimal | None, currency: str | None, available: bool | None) -> tuple[bool, ...]:
    """A sort key for one product's offers. The least is the one to go by: priced, in stock, and in roubles."""
    return price is None, available is False, currency not in ("RUB", "RUR", None), available is None


def in_roubles_if_both(text: str) -> str:
    """The roubles of a text such as "$50 / 4 200 ₽". Any other text stays whole."""
    prices = [match[0] for match in _WITH_SIGN.finditer(clean(text))]
    if not prices or currency_of(prices[0]) in ("RUB", None):
        return text
    for price in prices:
        if currency_of(price) == "RUB":
            return price
    return text


def currency_of(text: str | None) -> str | None:
    """The ISO code of the currency that a text names, by a code or by the sign beside a price."""
    text = clean(text)
    match = re.fullmatch("([A-Z]{3})", text.upper()) or _CODE.search(text.upper())
    if match:
        return match[1].replace("RUR", "RUB")
    for sign, code in _SIGNS.items():
        if re.search(sign, text.lower()):
            return code
    return None


def _bounded(price: Decimal) -> Decimal | None:
    """The price rounded to cents. Zero is no price, and nor is what numeric(14, 2) cannot hold."""
    if not price.is_finite() or not 0 < price <= _LARGEST:
        return None
    return price.quantize(_CENT, ROUND_HALF_UP) or None
