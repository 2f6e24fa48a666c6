"""The search for one part number, page by page."""

import re
from collections.abc import Sequence

from avito_parser.articles.models import MEASURED_STATES, Article, ArticleQuerySet, State
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.text import gettext_noop
from avito_parser.fleet.database import insert_copies
from avito_parser.parsing.addresses import may_be_a_search, search_url
from avito_parser.parsing.breaker import describe_loss
from avito_parser.parsing.models import CatalogTask, Finding, Listing, TaskStatus
from avito_parser.parsing.models.listings import KEPT_PHOTOS
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.parsing.pages.values import Page, PageState, SearchResult
from avito_parser.parsing.queue import TROUBLE_OVER, finish

LAST_PAGE = 100
_FULL_PAGE = 50
# Half of the true results do not show the number, but never so many in a row.
_BLIND_PAGES = 2
# The count moves while a search is read, and may include a few adverts.
_MAY_BE_MISSING, _SHARE_THAT_MAY_BE_MISSING = 5, 0.1
_MERCEDES_LETTER = re.compile(r"^[AN](?=\d{10})")

PRICE_FIELDS = ("price", "price_unit", "price_is_from", "piece_price", "seen_at")
SEEN_IN_SEARCH = (
    *("listing_id", "title", "snippet", "oem_number", "off_query", "promoted", "location", "published_text"),
    *("published_at", "seller", "seller_id", "seller_rating", "seller_reviews", *PRICE_FIELDS),
)


def served_by(article: Article) -> ArticleQuerySet:
    """The articles that share this one's search: itself, and its number under other brands."""
    return Article.objects.filter(batch=article.batch_id, normalized=article.normalized)


class SearchJob:
    def __init__(self, task: CatalogTask) -> None:
        self.task = task
        self._article = task.article
        self._just_resumed = task.checkpoint > 0
        # Read now, since the address is asked for where the database may not be.
        self._path = task.article.batch.search_path

    @property
    def url(self) -> str:
        return search_url(self._article.number, self.task.checkpoint + 1, self._path)

    @property
    def has_a_search(self) -> bool:
        """A batch, or the one that it repeats, may have been stored with an address such as /favorites."""
        return not self._path or may_be_a_search(self._path)

    def expects(self, page: Page) -> bool:
        # A first page that counts results but shows none has changed; it is not an empty search.
        doubtful = page.unsettled and self.task.checkpoint == 0
        return page.state is PageState.CATALOG or (page.state is PageState.EMPTY and not doubtful)

    def suspects(self, page: Page) -> str:
        if page.state is PageState.EMPTY and self.task.checkpoint == 0 and self._had_offers():
            return gettext_noop("the search is empty, though the number had offers last time")
        return describe_loss(page.lost)

    def save(self, page: Page) -> None:
        task, suspicion = self.task, self.suspects(page)
        known = set(self._article.findings.values_list("listing_id", flat=True))
        new = [item for item in page.items if item.id not in known]
        # Listings shift while a search waits, so the page after a break may hold only known ones.
        forgiven = self._just_resumed and not task.last_page_was_stale
        self._just_resumed = False
        blind = [*task.blind_pages, len(new)] if new and self._is_blind(page) else []
        total = task.total if page.total is None else page.total
        progress = {"checkpoint": task.checkpoint + 1, "last_page_was_stale": not new, "blind_pages": blind}
        task.write(**progress, total=total, **TROUBLE_OVER)
        _store_results(self._article, new)
        found = len(known) + len(new)
        if len(blind) >= _BLIND_PAGES:
            newest = self._article.findings.order_by("-id")[: sum(blind)]
            Finding.objects.filter(pk__in=newest.values("id")).update(off_query=True)
            self._end(found, gettext_noop("the site ignored the query, and gave listings without the number"))
        elif not (page.has_next and (new or forgiven) and task.checkpoint < LAST_PAGE):
            self._end(found, _describe_shortfall(found, total or 0) or suspicion)

    def fail(self, problem: str) -> None:
        finish(self.task, TaskStatus.FAILED, problem)
        served_by(self._article).move_to(State.FAILED, problem=problem)

    def _end(self, found: int, problem: str) -> None:
        finish(self.task, TaskStatus.COMPLETED, problem)
        articles = served_by(self._article)
        for twin in articles.exclude(pk=self._article.pk).values_list("id", flat=True):
            insert_copies(self._article.findings.all(), (*SEEN_IN_SEARCH, "batch_id"), article_id=twin)
        articles.move_to(State.CATALOG_PARSED if found else State.NO_RESULTS, search_problem=problem)

    def _is_blind(self, page: Page) -> bool:
        number = _MERCEDES_LETTER.sub("", self._article.normalized)
        texts = (f"{item.title} {item.snippet} {item.oem_number}" for item in page.items)
        return len(page.items) >= _FULL_PAGE and not any(number in normalize_number(text) for text in texts)

    def _had_offers(self) -> bool:
        earlier = Article.objects.filter(normalized=self._article.normalized, state__in=MEASURED_STATES)
        searched = earlier.filter(
            batch__measured_at=None, batch__cards_only=False, batch__search_path=self._path
        ).order_by("-id")
        return searched.values_list("state", flat=True).first() == State.COMPLETED


def _describe_shortfall(found: int, total: int) -> str:
    if total - found <= max(_MAY_BE_MISSING, total * _SHARE_THAT_MAY_BE_MISSING):
        return ""
    return gettext_noop("the search gave only %s of the %s listings that it counted") % (found, total)


def _store_results(article: Article, items: Sequence[SearchResult]) -> None:
    # Listings are always locked in the order of their ids, which rules out deadlocks.
    listings = [
        Listing(id=i.id, title=i.title, price=i.price, seller=i.seller or "", search_photos=[*i.photos[:KEPT_PHOTOS]])
        for i in items
    ]
    Listing.objects.bulk_create(
        sorted(listings, key=lambda listing: listing.id),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["title", "price", "seller", "search_photos"],
    )
    Finding.objects.bulk_create(
        Finding.of(
            item, article=article, batch_id=article.batch_id, piece_price=price_of_one(item.price, item.price_unit)
        )
        for item in items
    )
