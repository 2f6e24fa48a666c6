"""Search pages."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.common.text import one_line, tidy_lines
from avito_parser.parsing.pages.dates import MOSCOW, read_date
from avito_parser.parsing.pages.hydration import Data, search_items
from avito_parser.parsing.pages.markup import attribute_at, first_integer, marker, text_at
from avito_parser.parsing.pages.photos import photos_in_json, photos_in_result
from avito_parser.parsing.pages.prices import read_price
from avito_parser.parsing.pages.sellers import read_seller
from avito_parser.parsing.pages.values import Page, PageState, SearchResult

_LIST = marker("catalog-serp")
_ITEM = marker("item")
_SUBSTITUTES = '[class*="extraTitle"]'
_CAROUSEL = '[data-marker*="carousel" i]'
_PRICE = 'meta[itemprop="price"]'
_CURRENT_PAGE = '[data-marker^="pagination-button/page"][aria-current]'
_NEXT_PAGE = marker("pagination-button/nextPage")
_RESERVED = "Забронировано"
_ID = re.compile(r"[1-9][0-9]{0,17}")
_NOTHING_FOUND = re.compile(r"(по вашему запросу )?ничего не (найдено|нашлось)", re.IGNORECASE)
_TRAVEL_NOTES = re.compile(r",? ?(?:до |от |\d+–)\d+ мин\..*|·.*|Доставка .*")
# So many results with no price markup at all mean a redesign, not shy sellers.
_TOO_MANY_WITHOUT_PRICES = 5
_FIRST_LISTING = datetime(2007, 1, 1, tzinfo=MOSCOW)


def read_catalog(tree: LexborHTMLParser, now: datetime) -> Page | None:
    """A page of results or an empty search. None if the page is not surely either."""
    nodes, padded = _result_nodes(tree)
    total = first_integer(text_at(tree, marker("page-title/count")))
    if not nodes:
        return _read_empty(tree, total, padded)
    results: dict[int, SearchResult] = {}
    for result in filter(None, (_read_result(node, now) for node in nodes)):
        results.setdefault(result.id, result)
    if _looks_redesigned(nodes, list(results.values())) or _strays_from_the_list(tree, nodes, len(results), total):
        return None
    shows_all = total is not None and 0 < total <= len(results)
    has_next = _pager_goes_on(tree) and not padded and not shows_all
    lost = () if _has_prices(nodes) else ("price",)
    return Page(PageState.CATALOG, items=tuple(results.values()), has_next=has_next, total=total, lost=lost)


def with_dates(page: Page, html: str, now: datetime) -> Page:
    """The markup dates few results, and has most photos as thumbnails only.

    No price is taken from the JSON, which holds the old one of a discounted item.
    """
    entries = {entry["id"].text: entry for entry in search_items(html)}
    return replace(page, items=tuple(_completed(item, entries.get(str(item.id), Data()), now) for item in page.items))


def _completed(item: SearchResult, entry: Data, now: datetime) -> SearchResult:
    published_at = item.published_at or _moment(entry["sortTimeStamp"], now)
    return replace(item, published_at=published_at, photos=photos_in_json(entry["images"]) or item.photos)


def _moment(stamp: Data, now: datetime) -> datetime | None:
    seconds = (first_integer(stamp.text) or 0) // 1000
    is_sane = _FIRST_LISTING.timestamp() < seconds < (now + timedelta(days=1)).timestamp()
    return datetime.fromtimestamp(seconds, MOSCOW) if is_sane else None


def _result_nodes(tree: LexborHTMLParser) -> tuple[list[LexborNode], bool]:
    """The true results, and whether substitutes follow. They start in the list, but may go on after its end."""
    foreign = {
        node.mem_id for node in tree.css(f"{_CAROUSEL} {_ITEM}, {_CAROUSEL} {_SUBSTITUTES}, {_ITEM} {_SUBSTITUTES}")
    }
    nodes: list[LexborNode] = []
    started = False
    for node in tree.css(f"{_LIST}, {_ITEM}, {_SUBSTITUTES}"):
        name = node.attributes.get("data-marker")
        started = started or name == "catalog-serp"
        if not started or name == "catalog-serp" or node.mem_id in foreign:
            continue
        if name != "item":
            return nodes, True
        nodes.append(node)
    return nodes, False


def _looks_redesigned(nodes: list[LexborNode], results: list[SearchResult]) -> bool:
    mostly_untitled = 2 * sum(bool(result.title) for result in results) < max(len(results), 1)
    return mostly_untitled or (len(nodes) >= _TOO_MANY_WITHOUT_PRICES and not _has_prices(nodes))


def _has_prices(nodes: list[LexborNode]) -> bool:
    return any(node.css_first(f"{_PRICE}, {marker('item-price')}") for node in nodes)


def _strays_from_the_list(tree: LexborHTMLParser, nodes: list[LexborNode], read: int, total: int | None) -> bool:
    """Whether substitutes have lost their heading, or most results their markers."""
    listed = {node.mem_id for node in tree.css(f"{_LIST} {_ITEM}")}
    if nodes[0].mem_id not in listed and (not total or _says_nothing_found(tree)):
        return True
    if nodes[-1].mem_id not in listed and total is not None and read > total:
        return True
    explained = {node.mem_id for node in tree.css(f"{_ITEM}, {_ITEM} [data-item-id], {_CAROUSEL} [data-item-id]")}
    unmarked = sum(node.mem_id not in explained for node in tree.css(f"{_LIST} [data-item-id]"))
    return unmarked + sum(not _ID.fullmatch(_stated_id(node)) for node in nodes) > read


def _stated_id(node: LexborNode) -> str:
    return (node.attributes.get("data-item-id") or "").strip()


def _pager_goes_on(tree: LexborHTMLParser) -> bool:
    link = tree.css_first(_NEXT_PAGE)
    return link is not None and link.attributes.get("aria-disabled") != "true" and "disabled" not in link.attributes


def _read_empty(tree: LexborHTMLParser, total: int | None, padded: bool) -> Page | None:
    """Having no results is not enough: a skeleton and a redesign have none either. The page must say so."""
    listing = tree.css_first(_LIST)
    if listing and _holds_unread_results(listing):
        return None
    if (listing or tree.css_first(marker("page-title"))) and _says_nothing_found(tree):
        return Page(PageState.EMPTY)
    if listing and not total and (padded or total == 0):
        return Page(PageState.EMPTY)
    past_the_end = tree.css_first('[data-marker^="pagination-button"]') and not tree.css_first(_CURRENT_PAGE)
    if listing and (padded or past_the_end):
        return Page(PageState.EMPTY, Problem(Code.RESULTS_NOT_SHOWN), unsettled=True)
    return None


def _holds_unread_results(listing: LexborNode) -> bool:
    signs = ("[data-item-id]", '[itemprop="price"]', '[itemtype$="/Product"]')
    explained = {node.mem_id for sign in signs for node in listing.css(f"{_CAROUSEL} {sign}, {_ITEM}, {_ITEM} {sign}")}
    return any(node.mem_id not in explained for node in listing.css(", ".join(signs)))


def _says_nothing_found(tree: LexborHTMLParser) -> bool:
    return any(_NOTHING_FOUND.match(" ".join(node.text().split())) for node in tree.css("h1, h2, h3, h4"))


def _read_result(node: LexborNode, now: datetime) -> SearchResult | None:
    listing_id = _stated_id(node)
    if not _ID.fullmatch(listing_id):
        return None
    published = text_at(node, marker("item-date"))
    place = text_at(node, marker("item-location"), marker("item-address"), '[class*="geo-root"]')
    return SearchResult(
        id=int(listing_id),
        title=text_at(node, marker("item-title"), '[itemprop="name"]'),
        snippet=tidy_lines(attribute_at(node, 'meta[itemprop="description"]', "content")),
        oem_number=text_at(node, marker("item-oem-number")),
        location=_TRAVEL_NOTES.sub("", place).strip() or None,
        published_text=published or None,
        published_at=read_date(published, now),
        promoted=bool(node.css_first('[class*="vas-icon"]')) or "Продвинуто" in text_at(node, '[class*="dateInfo"]'),
        is_reserved=_is_reserved(node),
        photos=photos_in_result(node),
        **read_price(attribute_at(node, _PRICE, "content"), _shown_price(node)),
        **read_seller(node),
    )


def _is_reserved(node: LexborNode) -> bool:
    """The site's badge, and not a seller's text that has the same word."""
    return _RESERVED in node.text() and any(one_line(each.text(deep=False)) == _RESERVED for each in node.traverse())


def _shown_price(node: LexborNode) -> str:
    """Without its marker the text still stands beside the number, and a price for four must not pass for one."""
    if shown := text_at(node, marker("item-price")):
        return shown
    stated = node.css_first(_PRICE)
    beside = stated and stated.parent
    return one_line(beside.text()) if beside and not beside.css_first("a") else ""
