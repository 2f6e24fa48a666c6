"""Every address that the workers load."""

import re
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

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
# "/moskva/zapchasti_i_aksessuary".
_REGION_AND_CATEGORIES = re.compile(r"/[a-z][a-z0-9_-]*(?:/\w[\w.~-]*)*")
# The listing's id that ends a card's path: "/moskva/zapchasti/nasos_1234567890".
_CARD = re.compile(r"[_/]\d{8,}(?:/|$)")
# The category of parts after the region, or filters that the site has packed into the path: "/moskva/…-ASgBAgICAkQKJ".
_PARTS_OR_FILTERS = re.compile(r"^/[^/]+/(?:zapchasti|transport)|-ASg")


def search_url(number: str, page: int, path: str = "") -> str:
    """The address of one page of a search. `path` is a list's own region and filters, if it has any."""
    path = path or settings.AVITO_SEARCH_PATH
    parameters = {"q": number}
    if settings.AVITO_SEARCH_SORT != "none":
        parameters["s"] = settings.AVITO_SEARCH_SORT
    parameters["p"] = str(page)
    separator = "&" if "?" in path else "?"
    return f"{settings.AVITO_BASE_URL}{path}{separator}{urlencode(parameters)}"


def search_path_of(address: str) -> str:
    """The path and filters of a pasted search, in one spelling. Empty for the usual search."""
    address = address.strip()
    if not address:
        return ""
    refusal = OperatorError(
        _("This is not the address of a search on Avito. Search there for any part, and copy the results' address.")
    )
    try:
        url = _split_pasted(address)
    except ValueError:
        raise refusal from None
    path = re.sub("/+", "/", unquote(url.path)).rstrip("/")
    our_host = urlsplit(settings.AVITO_BASE_URL).hostname
    is_avito = url.hostname in (None, *_SITE_HOSTS, our_host)
    if not (is_avito and may_be_a_search(path) and _shows_results(path, url.query)):
        raise refusal
    if len(address) > _LONGEST_ADDRESS:
        raise refusal

    filters = [(name, value) for name, value in parse_qsl(url.query) if not _NOT_FILTERS.fullmatch(name)]
    search_path = quote(path)
    if filters:
        search_path += "?" + urlencode(sorted(filters))
    if search_path == settings.AVITO_SEARCH_PATH:
        return ""
    return search_path


def _split_pasted(address: str) -> SplitResult:
    """The parts of an address that may lack its scheme, as "avito.ru/moskva" does, or its host too."""
    has_scheme = "://" in address[:10]
    if has_scheme or address.startswith("/"):
        return urlsplit(address)
    return urlsplit(f"//{address}")


def may_be_a_search(search_path: str) -> bool:
    """Whether the path is shaped as a region and its categories, and is no card and no other section of the site."""
    path = unquote(search_path.partition("?")[0])
    if _OTHER_SECTIONS.match(path) or _CARD.search(path):
        return False
    return bool(_REGION_AND_CATEGORIES.fullmatch(path))


def _shows_results(path: str, query: str) -> bool:
    """Whether the address has a query, the parts' category or packed filters. Any word alone could be a town."""
    has_query = any(name in _QUERIES for name, _value in parse_qsl(query))
    is_usual = path == settings.AVITO_SEARCH_PATH.partition("?")[0]
    return has_query or is_usual or bool(_PARTS_OR_FILTERS.search(path))


def card_url(listing_id: int) -> str:
    return f"{settings.AVITO_BASE_URL}/{listing_id}"
