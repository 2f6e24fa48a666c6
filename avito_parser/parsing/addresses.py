"""Every address that the workers load."""

import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError

_LONGEST_ADDRESS = 2000
# The query, the page and the order are ours to set, and the rest only tracks the visitor.
_NOT_FILTERS = re.compile(r"q|query|p|s|context|slocation|src|from|utm_.*|\w*clid")
_QUERIES = ("q", "query")
_SITE_HOSTS = ("avito.ru", "www.avito.ru", "m.avito.ru")
# A search begins with its region. These stand in the same place, and some have a search box of their own.
_OTHER_SECTIONS = re.compile(
    r"/(?:favorites|autosearch|brands|user|profile|account|shops?|items|additem|cart|orders?|messenger|login|auth"
    r"|registration|business|journal|blog|help|support|legal|safety|info|company|apps|catalog|collections?|web|api)(?:/|$)"
)
_REGION_AND_CATEGORIES = re.compile(r"/[a-z][a-z0-9_-]*(?:/\w[\w.~-]*)*")
_CARD = re.compile(r"[_/]\d{8,}(?:/|$)")
_PARTS_OR_FILTERS = re.compile(r"^/[^/]+/(?:zapchasti|transport)|-ASg")


def search_url(number: str, page: int, path: str = "") -> str:
    sort = {} if settings.AVITO_SEARCH_SORT == "none" else {"s": settings.AVITO_SEARCH_SORT}
    path = path or settings.AVITO_SEARCH_PATH
    return f"{settings.AVITO_BASE_URL}{path}{'&' if '?' in path else '?'}{urlencode({'q': number, **sort, 'p': page})}"


def search_path_of(address: str) -> str:
    """The path and filters of a pasted search, in one spelling. Empty for the usual search."""
    if not (address := address.strip()):
        return ""
    refusal = OperatorError(
        _("This is not the address of a search on Avito. Search there for any part, and copy the results' address.")
    )
    try:
        parts = urlsplit(address if address.startswith("/") or "://" in address[:10] else f"//{address}")
    except ValueError:
        raise refusal from None
    path = re.sub("/+", "/", unquote(parts.path)).rstrip("/")
    is_avito = parts.hostname in (None, *_SITE_HOSTS, urlsplit(settings.AVITO_BASE_URL).hostname)
    if not (is_avito and may_be_a_search(path) and _shows_results(path, parts.query)):
        raise refusal
    if len(address) > _LONGEST_ADDRESS:
        raise refusal
    filters = urlencode(sorted(pair for pair in parse_qsl(parts.query) if not _NOT_FILTERS.fullmatch(pair[0])))
    found = f"{quote(path)}?{filters}".rstrip("?")
    return "" if found == settings.AVITO_SEARCH_PATH else found


def may_be_a_search(search_path: str) -> bool:
    """Whether the path is shaped as a region and its categories, and is no card and no other section of the site."""
    path = unquote(search_path.partition("?")[0])
    return bool(_REGION_AND_CATEGORIES.fullmatch(path)) and not (_OTHER_SECTIONS.match(path) or _CARD.search(path))


def _shows_results(path: str, query: str) -> bool:
    """Any word could be a town, so it takes a query, the parts' category or packed filters to tell a search."""
    has_query = any(name in _QUERIES for name, _value in parse_qsl(query))
    is_usual = path == settings.AVITO_SEARCH_PATH.partition("?")[0]
    return has_query or is_usual or bool(_PARTS_OR_FILTERS.search(path))


def card_url(listing_id: int) -> str:
    return f"{settings.AVITO_BASE_URL}/{listing_id}"
