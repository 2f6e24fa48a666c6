"""What the readers make of a saved page. Its address chooses the reader."""

import gzip
import io
import zlib
from dataclasses import asdict
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.decoding import decode
from avito_parser.common.tables.reading import MAX_FILE_BYTES, check_size
from avito_parser.parsing.pages.state import read_page
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.shops.pages.documents import decode_html, is_feed
from avito_parser.shops.pages.fields import address
from avito_parser.shops.pages.schema_org import read_products
from avito_parser.shops.pages.selectors import MRGEEK, read_with_selectors
from avito_parser.shops.pages.values import Offer, Product, ProductPage, ShopPage, ShopState, UnreadableSource
from avito_parser.shops.pages.yml import read_feed
from avito_parser.shops.search.sites import SHOPS


def inspect_page(data: bytes, url: str, status: int) -> dict[str, Any]:
    return _inspect(_unpacked(data), _full_url(url), status)


def _full_url(typed: str) -> str:
    if not typed:
        return ""
    if url := address(typed if "://" in typed else f"https://{typed}"):
        return url
    raise OperatorError(f"--url needs an http or https address, not {typed!r}.")


def _inspect(data: bytes, url: str, status: int) -> dict[str, Any]:
    if is_feed(data):
        try:
            return _describe_products(ProductPage(tuple(read_feed(io.BytesIO(data)))), status)
        except UnreadableSource as error:
            raise OperatorError(str(error)) from error
    # Two stand-ins on one host differ only by their ports.
    at_avito = urlsplit(url).netloc == urlsplit(settings.AVITO_BASE_URL).netloc
    for shop in SHOPS.values():
        if not at_avito and _is_on(url, shop.real_url, shop.base_url()):
            return _describe_offers(shop.read(decode_html(data), url), status)
    if not url or _is_on(url, "https://avito.ru", settings.AVITO_BASE_URL):
        return _describe(read_page(decode(data), status))
    html = decode_html(data)
    if _is_on(url, "https://mrgeek.ru") and (page := read_with_selectors(html, url, MRGEEK)).products:
        return _describe_products(page, status)
    return _describe_products(read_products(html, url), status)


def _is_on(url: str, *sites: str) -> bool:
    host = f".{urlsplit(url).hostname}".rstrip(".")
    return any(host.endswith("." + str(urlsplit(site).hostname).removeprefix("www.")) for site in sites)


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise OperatorError(f"The gzip file is damaged: {error}.") from error
    check_size(len(data))
    return data


def _describe(page: Page) -> dict[str, Any]:
    if page.card:
        return {"state": page.state, **asdict(page.card), "lost": page.lost}
    if page.items:
        summary = {"state": page.state, "has_next": page.has_next, "total": page.total, "lost": page.lost}
        return {**summary, "items": [asdict(item) for item in page.items]}
    if page.state is PageState.BROKEN:
        return {"state": PageState.UNKNOWN, "detail": page.detail.english}
    return {"state": page.state}


def _describe_offers(page: ShopPage, status: int) -> dict[str, Any]:
    if page.state is ShopState.CAPTCHA:
        return {"state": page.state}
    if not page.offers and not page.brand_links and (fault := _fault(status)):
        return {"state": fault}
    if page.state in (ShopState.BLOCKED, ShopState.UNKNOWN):
        return {"state": page.state}
    return {
        "state": "offers",
        "offers": [_row(offer) for offer in page.offers],
        "brand_links": [asdict(link) for link in page.brand_links],
        "show_all_url": page.show_all_url,
    }


def _describe_products(page: ProductPage, status: int) -> dict[str, Any]:
    if not page.products and status >= 400:
        return {"state": _fault(status) or PageState.UNKNOWN}
    return {"state": "products", "next_url": page.next_url, "products": [_row(each) for each in page.products]}


def _fault(status: int) -> str | None:
    if status >= 500:
        return "server_error"
    if status < 400 or status == 404:
        return None
    return {401: "blocked", 403: "blocked", 429: "rate_limited"}.get(status, "unknown")


def _row(row: Offer | Product) -> dict[str, Any]:
    return {**asdict(row), "price": None if row.price is None else f"{row.price:.2f}"}
