"""The stand-in for stparts.ru."""

import time
from dataclasses import dataclass
from enum import Enum, auto
from html import escape
from urllib.parse import parse_qs, quote, unquote, urlsplit

from avito_parser.common.part_numbers import normalize_number
from avito_parser.sandbox.markup import document
from avito_parser.sandbox.server import Handler, LocalServer, Script


class ShopFault(Enum):
    CAPTCHA = auto()
    RESTRICTED = auto()
    FORBIDDEN = auto()
    RETRY_AFTER = auto()
    UNAVAILABLE = auto()
    REDESIGN = auto()
    NO_SHOW_ALL_LINK = auto()
    HANG = auto()


_FIXED_REPLIES: dict[ShopFault | None, tuple[int, str]] = {
    ShopFault.CAPTCHA: (200, '<form id="formSearchLimitCaptcha"><img class="captchaImg"></form>'),
    ShopFault.RESTRICTED: (200, "<h1>Access Restricted</h1>"),
    ShopFault.FORBIDDEN: (403, ""),
    ShopFault.RETRY_AFTER: (429, ""),
    ShopFault.UNAVAILABLE: (503, ""),
    ShopFault.REDESIGN: (200, "<main>Новый каталог</main>"),
}
RETRY_AFTER_SECONDS = 600


@dataclass(frozen=True)
class Stock:
    brand: str
    article: str
    price: float
    quantity: int = 5
    hours: int = 48
    supplier: str = "Склад 1"
    is_analog: bool = False


class SandboxShop(LocalServer):
    def __init__(self) -> None:
        # By normalised number, and then by the brand whose page lists it.
        self.stock: dict[str, dict[str, list[Stock]]] = {}
        # Keyed by the number, or by a proxy's source address.
        self.script = Script[ShopFault]()
        self.hits: list[tuple[str, str]] = []
        self.delay = 0.0
        super().__init__()

    def add(self, number: str, brand: str, *prices: float) -> list[Stock]:
        offers = self.stock.setdefault(normalize_number(number), {}).setdefault(brand, [])
        offers += [
            Stock(brand, normalize_number(number), price, supplier=f"Склад {index}")
            for index, price in enumerate(prices)
        ]
        return offers

    def answer(self, request: Handler) -> None:
        url, source = urlsplit(request.path), request.client_address[0]
        *_root, brand, number = (
            map(unquote, url.path.split("/"))
            if url.path.count("/") == 3
            else ("", parse_qs(url.query).get("pcode", [""])[0])
        )
        self.hits.append((request.path, source))
        fault = (
            self.script.take(source, number)
            if "visited_locale=1" in request.headers.get("Cookie", "")
            else ShopFault.RESTRICTED
        )
        time.sleep(self.delay)
        if fault is ShopFault.HANG:
            self.hang(request)
            return
        unfiltered = url.query == "disableFiltering"
        status, body = _FIXED_REPLIES.get(fault) or (200, self._page(number, brand, unfiltered, fault))
        headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if fault is ShopFault.RETRY_AFTER else {}
        request.reply(status, document(body), headers)

    def _page(self, number: str, brand: str, unfiltered: bool, fault: ShopFault | None) -> str:
        brands = self.stock.get(number, {})
        if not brands:
            return '<div class="alert-noResults">Ничего не найдено</div>'
        if len(brands) > 1 and not brand:
            return f'<table class="globalCase">{"".join(_brand_row(each, number) for each in brands)}</table>'
        brand = brand or next(iter(brands))
        # Like the real one, the first page leaves out the cheapest offer.
        offers = sorted(brands[brand], key=lambda offer: -offer.price)
        shown = offers if unfiltered else offers[:-1] or offers
        address = f"/search/{quote(brand)}/{number}?disableFiltering"
        link = f'<a class="showAllOptionsLink" href="{address}">Показать все варианты</a>'
        table = f'<table id="searchResultsTable">{"".join(map(_offer_row, shown))}</table>'
        return table if unfiltered or fault is ShopFault.NO_SHOW_ALL_LINK else table + link


def _brand_row(brand: str, number: str) -> str:
    texts = {"caseBrand": brand, "casePartCode": number, "caseDescription": "Деталь"}
    cells = "".join(f'<td class="{name}">{escape(text)}</td>' for name, text in texts.items())
    return f'<tr class="startSearching" data-link="/search/{quote(brand)}/{number}">{cells}</tr>'


def _offer_row(offer: Stock) -> str:
    return (
        f'<tr class="resultTr2" data-output-price="{offer.price}" data-availability="{offer.quantity}" '
        f'data-deadline="{offer.hours}" data-deadline-max="0" data-is-analog="{"1" if offer.is_analog else ""}">'
        f'<td class="resultBrand">{escape(offer.brand)}</td><td class="resultPartCode">{offer.article[:3]}***</td>'
        f'<td class="resultDescription">Деталь</td><td class="resultWarehouse">{escape(offer.supplier)}</td>'
        f'<td><a href="/statistics?deliveryProbability=90"></a><input numberfix="{offer.article}"></td></tr>'
    )
