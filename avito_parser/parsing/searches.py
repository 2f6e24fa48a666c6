"""The search for one part, query by query and page by page."""

import re
from collections.abc import Sequence

from django.db.models.functions import Now

from avito_parser.articles.models import MEASURED_STATES, Article, Batch, State
from avito_parser.articles.numbers import is_short
from avito_parser.common.part_numbers import latinize, normalize_number, number_key
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.parsing.addresses import may_be_a_search, search_url
from avito_parser.parsing.breaker import describe_loss
from avito_parser.parsing.models import CatalogTask, Listing, Search, SearchText, Sighting, TaskStatus
from avito_parser.parsing.models.listings import KEPT_PHOTOS, wording_of
from avito_parser.parsing.pages.values import Page, PageState, SearchResult
from avito_parser.parsing.queue import TROUBLE_OVER, finish
from avito_parser.parsing.texts import store_texts

LAST_PAGE = 100
_FULL_PAGE = 50
# A blind page is a full one on which no listing shows the number. So many in a row mean that the query was ignored.
# Half of the true results do not show the number, but never so many in a row.
_BLIND_PAGES = 2
# The count moves while a search is read, and may include a few adverts.
_MAY_BE_MISSING = 5
_SHARE_THAT_MAY_BE_MISSING = 0.1


class SearchJob:
    """A search task, as the browser worker reads it. All articles of the batch that have its queries share it."""

    def __init__(self, task: CatalogTask) -> None:
        self.task = task
        # Read now, since the address is asked for where the database may not be.
        self.search = task.search
        self._just_resumed = task.next_page > 1

    @property
    def url(self) -> str:
        return search_url(self.task.query, self.task.next_page, self.search.path)

    @property
    def has_a_search(self) -> bool:
        """Whether the address is that of a search. A list may have been stored with one such as /favorites."""
        return not self.search.path or may_be_a_search(self.search.path)

    def expects(self, page: Page) -> bool:
        if page.state is PageState.EMPTY:
            # A first page that counts results but shows none has changed; it is not an empty search.
            return not (page.unsettled and self.task.next_page == 1)
        return page.state is PageState.CATALOG

    def suspects(self, page: Page) -> Problem:
        if page.state is PageState.EMPTY and self._is_last_hope() and self._had_offers():
            return Problem(Code.SEARCH_NOW_EMPTY)
        return describe_loss(page.lost)

    def save(self, page: Page) -> None:
        """Store the page's new listings with the checkpoint, and end the query if it has no more to give."""
        task = self.task
        suspicion = self.suspects(page)
        is_later_query = task.query_place > 0

        # A later query goes on while it brings ids that are new to itself, though an earlier one found them.
        search_ids = set(self.search.sightings.values_list("listing_id", flat=True))
        query_ids = set(task.query_listings) if is_later_query else search_ids
        new_to_query = [item for item in page.items if item.id not in query_ids]
        new_to_search = [item for item in new_to_query if item.id not in search_ids]
        query_ids = query_ids | {item.id for item in new_to_query}

        # Listings shift while a search waits, so the page after a break may hold only known ones.
        is_forgiven = self._just_resumed and not task.last_page_was_stale
        self._just_resumed = False

        # For each blind page in a row, how many listings it added.
        blind_pages = []
        if new_to_query and self._is_blind(page):
            blind_pages = [*task.blind_pages, len(new_to_search)]

        total = task.total if page.total is None else page.total
        task.write(
            checkpoint=task.checkpoint + 1,
            last_page_was_stale=not new_to_query,
            blind_pages=blind_pages,
            query_listings=sorted(query_ids) if is_later_query else [],
            total=total,
            **TROUBLE_OVER,
        )
        _store_results(self.search, new_to_search)
        if is_later_query and not blind_pages:
            self._mark_on_query(new_to_query)

        found = len(search_ids) + len(new_to_search)
        goes_on = page.has_next and (new_to_query or is_forgiven) and task.next_page <= LAST_PAGE
        if len(blind_pages) >= _BLIND_PAGES:
            self._mark_newest_off_query(sum(blind_pages))
            self._end_query(found, Problem(Code.QUERY_IGNORED))
        elif not goes_on:
            shortfall = _describe_shortfall(len(query_ids), total or 0)
            self._end_query(found, shortfall or suspicion)

    def _mark_newest_off_query(self, count: int) -> None:
        """Note that the site showed the last so many listings without regard to the query."""
        newest = self.search.sightings.order_by("-id")[:count]
        Sighting.objects.filter(pk__in=newest.values("id")).update(off_query=True)

    def _mark_on_query(self, items: Sequence[SearchResult]) -> None:
        """Take that note back for the listings that a later query has truly found."""
        listing_ids = [item.id for item in items]
        self.search.sightings.filter(listing__in=listing_ids, off_query=True).update(off_query=False)

    def fail(self, problem: Problem) -> None:
        finish(self.task, TaskStatus.FAILED, problem)
        Article.objects.filter(search=self.search).move_to(State.FAILED, problem=problem)

    @property
    def _is_last_query(self) -> bool:
        return self.task.query_place + 1 == len(self.search.queries)

    def _is_last_hope(self) -> bool:
        """Whether the search is empty if this page is."""
        return self._is_last_query and self.task.next_page == 1 and not self.search.sightings.exists()

    def _end_query(self, found: int, problem: Problem) -> None:
        """Go on to the next query, or end the search after the last. A doubt about any is one about the search."""
        task = self.task
        self.search.problem = self.search.problem or problem
        if self._is_last_query:
            if task.query_listings:
                task.write(query_listings=[])
            self._end(found, self.search.problem)
            return
        Search.objects.filter(pk=self.search.pk).update(problem=self.search.problem)
        task.write(
            query_place=task.query_place + 1,
            query_start=task.checkpoint,
            query_listings=[],
            last_page_was_stale=False,
            blind_pages=[],
            total=None,
        )

    def _end(self, found: int, problem: Problem) -> None:
        finish(self.task, TaskStatus.COMPLETED, problem)
        Search.objects.filter(pk=self.search.pk).update(
            ended_at=Now(), found=found, is_whole=not problem, problem=problem
        )
        if found:
            Article.objects.filter(search=self.search).move_to(State.CATALOG_PARSED)

    def _is_blind(self, page: Page) -> bool:
        number = self.search.numbers[self.task.query_place]
        texts = (f"{item.title} {item.snippet} {item.oem_number}" for item in page.items)
        return len(page.items) >= _FULL_PAGE and not any(_shows(text, number) for text in texts)

    def _had_offers(self) -> bool:
        """Whether the last measurement by the same search was completed, and so had listings that passed."""
        same_number = Article.objects.filter(part__number_key=number_key(self.search.numbers[0]))
        if self.search.queries != self.search.numbers[:1]:
            same_number = same_number.filter(search__queries=self.search.queries)
        searched = same_number.filter(
            state__in=MEASURED_STATES, batch__kind__in=Batch.SEARCHING, search__path=self.search.path
        )
        last_state = searched.order_by("-id").values_list("state", flat=True).first()
        return last_state == State.COMPLETED


def _shows(text: str, number: str) -> bool:
    """Whether the text has the number, in any spacing."""
    if not is_short(number):
        return number_key(number) in normalize_number(text)
    # A few digits are found inside many a longer number.
    spaced = r"[\W_]?".join(normalize_number(number))
    return bool(re.search(rf"(?<!\d){spaced}(?!\d)", latinize(text)))


def counts_agree(one: int, other: int) -> bool:
    """Whether two counts of a search's results are as close as those of one search are."""
    tolerance = max(_MAY_BE_MISSING, max(one, other) * _SHARE_THAT_MAY_BE_MISSING)
    return abs(one - other) <= tolerance


def _describe_shortfall(found: int, total: int) -> Problem:
    if found >= total or counts_agree(found, total):
        return NO_PROBLEM
    return Problem(Code.SEARCH_SHORT, found, total)


def _store_results(search: Search, items: Sequence[SearchResult]) -> None:
    # Listings are always locked in the order of their ids, which rules out deadlocks.
    by_id = sorted(items, key=lambda item: item.id)
    Listing.objects.bulk_create(
        [_listing_of(item) for item in by_id],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["title", "price", "seller", "search_photos", "wording"],
    )
    text_ids = store_texts(SearchText, items)
    Sighting.objects.bulk_create(Sighting.of(item, search=search, text_id=text_ids[item.id]) for item in items)


def _listing_of(item: SearchResult) -> Listing:
    return Listing(
        id=item.id,
        title=item.title,
        price=item.price,
        seller=item.seller or "",
        search_photos=list(item.photos[:KEPT_PHOTOS]),
        wording=wording_of(item.title, item.snippet),
    )
