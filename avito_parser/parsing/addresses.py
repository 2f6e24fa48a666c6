"""Every address that the workers load."""

from urllib.parse import urlencode

from django.conf import settings


def search_url(number: str, page: int) -> str:
    sort = {} if settings.AVITO_SEARCH_SORT == "none" else {"s": settings.AVITO_SEARCH_SORT}
    path = settings.AVITO_SEARCH_PATH
    return f"{settings.AVITO_BASE_URL}{path}{'&' if '?' in path else '?'}{urlencode({'q': number, **sort, 'p': page})}"


def card_url(listing_id: int) -> str:
    return f"{settings.AVITO_BASE_URL}/{listing_id}"
