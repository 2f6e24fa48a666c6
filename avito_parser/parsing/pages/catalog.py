"""A search page: its true results, apart from the carousels and the substitutes that the site pads it with."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.common.text import one_line, tidy_lines
from avito_parser.parsing.pages.dates import MOSCOW, read_date
from avito_parser.parsing.pages.hydration import Data, search_items
from avito_parser.parsing.pages.markup import Scope, attribute_at, first_integer, marker, text_at
from avito_parser.parsing.pages.photos import photos_in_json, photos_in_result
from avito_parser.parsing.pages.prices import read_price
from avito_parser.parsing.pages.sellers import read_seller
from avito_parser.parsing.pages.values import Page, PageState, SearchResult

_LIST = marker("catalog-serp")
_ITEM = marker("item")
# The heading after which the listings no longer answer the search.
_SUBSTITUTES = '[class*="extraTitle"]'
_CAROUSEL = '[data-marker*="carousel" i]'
_PRICE = 'meta[itemprop="price"]'
_CURRENT_PAGE = '[data-marker^="pagination-button/page"][aria-current]'
_NEXT_PAGE = marker("pagination-button/nextPage")
_RESERVED = "Забронировано"
_ID = re.compile(r"[1-9][0-9]{0,17}")
_NOTHING_FOUND = re.compile(r"(по вашему запросу )?ничего не (найдено|нашлось)", re.IGNORECASE)
# What follows a place: ", 11–15 мин.", "· 3 км", "Доставка от 2 дней".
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
    results = _read_results(nodes, now)
    if _looks_redesigned(nodes, results) or _strays_from_the_list(tree, nodes, len(results), total):
        return None
    shows_all = total is not None and 0 < total <= len(results)
    has_next = _pager_goes_on(tree) and not padded and not shows_all
    lost = () if _has_prices(nodes) else ("price",)
    return Page(PageState.CATALOG, items=tuple(results), has_next=has_next, total=total, lost=lost)


def _read_results(nodes: list[LexborNode], now: datetime) -> list[SearchResult]:
    """The results that can be read, each once."""
    by_id: dict[int, SearchResult] = {}
    for node in nodes:
        if result := _read_result(node, now):
            by_id.setdefault(result.id, result)
    return list(by_id.values())


def with_dates(page: Page, html: str, now: datetime) -> Page:
    """The page with the dates and photos of its JSON. The markup dates few results, and has mostly thumbnails.

    No price is taken from the JSON, which holds the old one of a discounted item.
    """
    entries = {entry["id"].text: entry for entry in search_items(html)}
    items = []
    for item in page.items:
        entry = entries.get(str(item.id), Data())
        published_at = item.published_at or _moment(entry["sortTimeStamp"], now)
        photos = photos_in_json(entry["images"]) or item.photos
        items.append(replace(item, published_at=published_at, photos=photos))
    return replace(page, items=tuple(items))


def _moment(stamp: Data, now: datetime) -> datetime | None:
    """The time of a stamp in milliseconds, or None if no listing could have been posted then."""
    milliseconds = first_integer(stamp.text) or 0
    seconds = milliseconds // 1000
    tomorrow = now + timedelta(days=1)
    if not _FIRST_LISTING.timestamp() < seconds < tomorrow.timestamp():
        return None
    return datetime.fromtimestamp(seconds, MOSCOW)


def _node_ids(scope: Scope, selector: str) -> set[int]:
    """What tells apart the nodes that the selector finds, so that those of two selectors can be compared."""
    return {node.mem_id for node in scope.css(selector)}


def _result_nodes(tree: LexborHTMLParser) -> tuple[list[LexborNode], bool]:
    """The true results, and whether substitutes follow. They start in the list, but may go on after its end."""
    foreign = _node_ids(tree, f"{_CAROUSEL} {_ITEM}, {_CAROUSEL} {_SUBSTITUTES}, {_ITEM} {_SUBSTITUTES}")
    nodes: list[LexborNode] = []
    has_started = False
    for node in tree.css(f"{_LIST}, {_ITEM}, {_SUBSTITUTES}"):
        name = node.attributes.get("data-marker")
        if name == "catalog-serp":
            has_started = True
        elif not has_started or node.mem_id in foreign:
            continue
        elif name == "item":
            nodes.append(node)
        else:
            # The heading of the substitutes.
            return nodes, True
    return nodes, False


def _looks_redesigned(nodes: list[LexborNode], results: list[SearchResult]) -> bool:
    """Whether no result could be read, most have no title, or many are there and none has a price."""
    titled = [result for result in results if result.title]
    if not results or len(titled) < len(results) / 2:
        return True
    return len(nodes) >= _TOO_MANY_WITHOUT_PRICES and not _has_prices(nodes)


def _has_prices(nodes: list[LexborNode]) -> bool:
    return any(node.css_first(f"{_PRICE}, {marker('item-price')}") for node in nodes)


def _strays_from_the_list(tree: LexborHTMLParser, nodes: list[LexborNode], read: int, total: int | None) -> bool:
    """Whether substitutes have lost their heading, or most results their markers."""
    listed = _node_ids(tree, f"{_LIST} {_ITEM}")
    if nodes[0].mem_id not in listed and (not total or _says_nothing_found(tree)):
        return True
    if nodes[-1].mem_id not in listed and total is not None and read > total:
        return True
    with_an_id = tree.css(f"{_LIST} [data-item-id]")
    explained = _node_ids(tree, f"{_ITEM}, {_ITEM} [data-item-id], {_CAROUSEL} [data-item-id]")
    without_marker = sum(node.mem_id not in explained for node in with_an_id)
    without_id = sum(not _ID.fullmatch(_stated_id(node)) for node in nodes)
    return without_marker + without_id > read


def _stated_id(node: LexborNode) -> str:
    return (node.attributes.get("data-item-id") or "").strip()


def _pager_goes_on(tree: LexborHTMLParser) -> bool:
    link = tree.css_first(_NEXT_PAGE)
    if link is None:
        return False
    is_disabled = link.attributes.get("aria-disabled") == "true" or "disabled" in link.attributes
    return not is_disabled


def _read_empty(tree: LexborHTMLParser, total: int | None, padded: bool) -> Page | None:
    """An empty search, if the page says so. Having no results is not enough: a skeleton and a redesign have none."""
    result_list = tree.css_first(_LIST)
    if not result_list:
        if tree.css_first(marker("page-title")) and _says_nothing_found(tree):
            return Page(PageState.EMPTY)
        return None
    if _holds_unread_results(result_list):
        return None
    if _says_nothing_found(tree) or total == 0 or (padded and total is None):
        return Page(PageState.EMPTY)
    past_the_end = tree.css_first('[data-marker^="pagination-button"]') and not tree.css_first(_CURRENT_PAGE)
    if padded or past_the_end:
        return Page(PageState.EMPTY, Problem(Code.RESULTS_NOT_SHOWN), unsettled=True)
    return None


def _holds_unread_results(result_list: LexborNode) -> bool:
    """Whether the list has a sign of a listing outside the marked results and the carousels."""
    signs = ("[data-item-id]", '[itemprop="price"]', '[itemtype$="/Product"]')
    explained: set[int] = set()
    for sign in signs:
        explained |= _node_ids(result_list, f"{_CAROUSEL} {sign}, {_ITEM}, {_ITEM} {sign}")
    with_a_sign = _node_ids(result_list, ", ".join(signs))
    return bool(with_a_sign - explained)


def _says_nothing_found(tree: LexborHTMLParser) -> bool:
    for heading in tree.css("h1, h2, h3, h4"):
        words = " ".join(heading.text().split())
        if _NOTHING_FOUND.match(words):
            return True
    return False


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
        promoted=_is_promoted(node),
        is_reserved=_is_reserved(node),
        photos=photos_in_result(node),
        **read_price(attribute_at(node, _PRICE, "content"), _shown_price(node)),
        **read_seller(node),
    )


def _is_promoted(node: LexborNode) -> bool:
    if node.css_first('[class*="vas-icon"]'):
        return True
    return "Продвинуто" in text_at(node, '[class*="dateInfo"]')


def _is_reserved(node: LexborNode) -> bool:
    """Whether it has the site's badge. A seller's text that has the same word does not count."""
    if _RESERVED not in node.text():
        return False
    return any(one_line(child.text(deep=False)) == _RESERVED for child in node.traverse())


def _shown_price(node: LexborNode) -> str:
    """The price's text. Without its marker it is sought beside the number, lest a price for four pass for one."""
    if shown := text_at(node, marker("item-price")):
        return shown
    stated = node.css_first(_PRICE)
    if not stated or not stated.parent:
        return ""
    # A parent with a link holds more than the price.
    if stated.parent.css_first("a"):
        return ""
    return one_line(stated.parent.text())
