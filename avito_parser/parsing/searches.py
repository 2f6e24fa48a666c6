"""The search for one part number, page by page."""

from collections.abc import Sequence

from avito_parser.articles.models import State
from avito_parser.parsing.addresses import search_url
from avito_parser.parsing.models import CatalogTask, Finding, Listing, TaskStatus
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.parsing.pages.values import Page, PageState, SearchResult
from avito_parser.parsing.queue import TROUBLE_OVER, finish

LAST_PAGE = 100


class SearchJob:
    def __init__(self, task: CatalogTask) -> None:
        self.task = task
        self._article = task.article
        self._just_resumed = task.checkpoint > 0

    @property
    def url(self) -> str:
        return search_url(self._article.number, self.task.checkpoint + 1)

    def expects(self, page: Page) -> bool:
        # A first page that counts results but shows none has changed; it is not an empty search.
        doubtful = page.unsettled and self.task.checkpoint == 0
        return page.state is PageState.CATALOG or (page.state is PageState.EMPTY and not doubtful)

    def save(self, page: Page) -> None:
        known = set(self._article.findings.values_list("listing_id", flat=True))
        new = [item for item in page.items if item.id not in known]
        # Listings shift while a search waits, so the page after a break may hold only known ones.
        forgiven = self._just_resumed and not self.task.last_page_was_stale
        self._just_resumed = False
        self.task.write(checkpoint=self.task.checkpoint + 1, last_page_was_stale=not new, **TROUBLE_OVER)
        self._store(new)
        if not (page.has_next and (new or forgiven) and self.task.checkpoint < LAST_PAGE):
            finish(self.task, TaskStatus.COMPLETED)
            self._article.move_to(State.CATALOG_PARSED if known or new else State.NO_RESULTS)

    def fail(self, problem: str) -> None:
        finish(self.task, TaskStatus.FAILED, problem)
        self._article.move_to(State.FAILED, problem=problem)

    def _store(self, items: Sequence[SearchResult]) -> None:
        # Listings are always locked in the order of their ids, which rules out deadlocks.
        listings = [Listing(id=i.id, title=i.title, price=i.price, seller=i.seller or "") for i in items]
        Listing.objects.bulk_create(
            sorted(listings, key=lambda listing: listing.id),
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["title", "price", "seller"],
        )
        article = self._article
        Finding.objects.bulk_create(
            Finding.of(
                item, article=article, batch_id=article.batch_id, piece_price=price_of_one(item.price, item.price_unit)
            )
            for item in items
        )
