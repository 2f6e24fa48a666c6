"""Prices and currencies, however a shop writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

from avito_parser.shops.pages.fields import clean

_CENT = Decimal("0.01")
_LARGEST = Decimal("999999999999.99")
_NUMBER = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[ '’]\d{3}(?!\d)|[.,]\d+)*(?! ?%|[\d.,]+ ?%)")
_WITH_SIGN = re.compile(rf"[$€£] ?{_NUMBER.pattern}|{_NUMBER.pattern}[^\d/(]*")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{2,3}(?=\1))*[.,]\d{3}")
_THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}
_CODE = re.compile(
    r"(?<![A-Z])(RU[BR]|USD|EUR|GBP|UAH|BYN|KZT|UZS|CNY|JPY|CHF|PLN|CZK|SEK|NOK|DKK|TRY|AED|CAD|AUD|NZD|BRL|ARS|MXN|INR)(?![A-Z])"
)
_SIGNS = {
    r"бел\.? ?руб": "BYN",
    r"₽|руб|(?<![а-я])р(?![а-я])": "RUB",
    "€": "EUR",
    "£": "GBP",
    "₴|грн": "UAH",
    "₸|тг|тенге": "KZT",
    "zł": "PLN",
    "kč": "CZK",
    "₹": "INR",
    "₺": "TRY",
    r"r\$": "BRL",
    r"(?<![a-z])(us)?\$": "USD",
}


def exact_price(text: str | None) -> Decimal | None:
    """A price written for machines, where a lone point or comma is decimal."""
    try:
        return _bounded(Decimal(clean(text).replace(",", ".")))
    except InvalidOperation:
        return written_price(text)


def written_price(text: str | None, currency: str | None = None) -> Decimal | None:
    """The first price in a text for people: "1 299,50 ₽", "$1,299.50", "1.299 €"."""
    text = clean(text)
    match = _NUMBER.search(text)
    if not match or text[: match.start()] in ("-", "−"):
        return None
    number = re.sub(r"[ '’]", "", match[0])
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
