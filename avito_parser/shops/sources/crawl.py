"""Reading a source's products. Nothing here writes to the database."""

from collections.abc import Iterator
from io import BytesIO
from operator import attrgetter
from tempfile import TemporaryFile
from urllib.parse import urldefrag

import httpx

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem, problem_of_error
from avito_parser.shops.models import ParsingSource, SourceType, Strategy
from avito_parser.shops.pages import documents, schema_org, selectors, yml
from avito_parser.shops.pages.values import Product, ProductPage, Selectors, UnreadableSource
from avito_parser.shops.sources.visitor import SourceFailed, Visitor

# Within the hour that a background job is given.
_RUN_SECONDS = 45 * 60
_CONTENT = attrgetter("title", "sku", "mpn", "brand", "offer_id", "condition", "price")


class Crawl:
    """Iterate it once. A failure ends it and sets `problem`, so what was read before is kept."""

    def __init__(self, source: ParsingSource, most_pages: int | None = None, seconds: float = _RUN_SECONDS) -> None:
        self._source, self._seconds = source, seconds
        self._most_pages = min(source.max_pages, most_pages or source.max_pages)
        self.problem = NO_PROBLEM
        # The page that the limit kept it from.
        self.unread_url = ""

    def __iter__(self) -> Iterator[Product]:
        try:
            visitor = Visitor(self._source.url, self._seconds)
            yield from self._feed(visitor) if self._source.type == SourceType.YML else self._pages(visitor)
        except (SourceFailed, UnreadableSource, httpx.InvalidURL) as error:
            self.problem = problem_of_error(error)

    def _feed(self, visitor: Visitor) -> Iterator[Product]:
        with TemporaryFile() as file:
            reply = visitor.get(self._source.url, file, is_feed=True)
            products = yml.read_feed(file)
            if not (first := next(products, None)):
                raise _no_products(reply.url)
            yield first
            yield from products

    def _pages(self, visitor: Visitor) -> Iterator[Product]:
        url = self._source.url
        visited: set[str] = set()
        contents: set[int] = set()
        for _number in range(self._most_pages):
            body = BytesIO()
            reply = visitor.get(url, body)
            visited |= {url, reply.url}
            page = self._read(documents.decode_html(body.getvalue(), reply.charset), reply.url)
            if not page.products:
                raise _no_products(reply.url)
            # A page past the end may repeat an earlier one under a new address.
            content = hash(frozenset(map(_CONTENT, page.products)))
            if content in contents:
                return
            contents.add(content)
            yield from page.products
            url = urldefrag(page.next_url or "").url
            if self._source.strategy == Strategy.SINGLE or not url or url in visited:
                return
        self.unread_url = url

    def _read(self, html: str, url: str) -> ProductPage:
        source = self._source
        if source.type == SourceType.SCHEMA_ORG:
            return schema_org.read_products(html, url)
        own = Selectors(
            product=source.product_selector,
            title=source.title_selector,
            price=source.price_selector,
            link=source.link_selector,
            sku=source.sku_selector,
            category=source.category_selector,
            brand=source.brand_selector,
            next_page=source.next_page_selector,
        )
        return selectors.read_with_selectors(html, url, selectors.MRGEEK if source.type == SourceType.MRGEEK else own)


def _no_products(url: str) -> SourceFailed:
    return SourceFailed(Problem(Code.NO_PRODUCTS, url))
