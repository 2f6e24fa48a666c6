"""Every address that the workers load."""

import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from avito_parser.common.errors import OperatorError

_LONGEST_ADDRESS = 2000
# The query, the page and the order are ours to set, and the rest only tracks the visitor.
_NOT_FILTERS = re.compile(r"q|p|s|context|slocation|src|from|utm_.*|\w*clid")
_NOT_A_SEARCH = re.compile(r"^/(?:brands|user|profile)\b|[_/]\d{8,}$|/\.\.?(?:/|$)|^$")


def search_url(number: str, page: int, path: str = "") -> str:
    sort = {} if settings.AVITO_SEARCH_SORT == "none" else {"s": settings.AVITO_SEARCH_SORT}
    path = path or settings.AVITO_SEARCH_PATH
    return f"{settings.AVITO_BASE_URL}{path}{'&' if '?' in path else '?'}{urlencode({'q': number, **sort, 'p': page})}"


def search_path_of(address: str) -> str:
    """The path and filters of a pasted search, in one spelling. Empty for the usual search."""
    if not (address := address.strip()):
        return ""
    refusal = OperatorError(_("This is not the address of a search on Avito. Copy it from a page of results."))
    try:
        parts = urlsplit(address if address.startswith("/") or "://" in address[:10] else f"//{address}")
    except ValueError:
        raise refusal from None
    host, path = parts.hostname or "avito.ru", re.sub("/+", "/", unquote(parts.path)).rstrip("/")
    is_avito = f".{host}".endswith(".avito.ru") or host == urlsplit(settings.AVITO_BASE_URL).hostname
    if not is_avito or _NOT_A_SEARCH.search(path) or len(address) > _LONGEST_ADDRESS:
        raise refusal
    filters = urlencode(sorted(pair for pair in parse_qsl(parts.query) if not _NOT_FILTERS.fullmatch(pair[0])))
    found = f"{quote(path)}?{filters}".rstrip("?")
    return "" if found == settings.AVITO_SEARCH_PATH else found


def card_url(listing_id: int) -> str:
    return f"{settings.AVITO_BASE_URL}/{listing_id}"
