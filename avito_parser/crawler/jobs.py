"""Taking the next task, and the way from a saved page to its judging."""

from django.conf import settings

from avito_parser.articles.models import Article, State
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet.models import Worker
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing import searches
from avito_parser.parsing.addresses import card_url
from avito_parser.parsing.breaker import describe_loss
from avito_parser.parsing.cards import fail_card, save_card
from avito_parser.parsing.models import CatalogTask, ObjectTask, Snapshot, TaskStatus
from avito_parser.parsing.outcomes import Job
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.queue import claim_task
from avito_parser.validation.answers import judge_article
from avito_parser.validation.rounds import check_card, end_article


def claim_job(worker: Worker) -> Job | None:
    """The next job that has a page to load. One whose address is no search fails here, at no cost to a proxy."""
    job = _claim_next(worker)
    while isinstance(job, SearchJob) and not job.has_a_search:
        with worker.writing():
            job.fail(Problem(Code.NOT_A_SEARCH))
        job = _claim_next(worker)
    return job


def _claim_next(worker: Worker) -> Job | None:
    with worker.writing():
        if current_pause():
            return None
        task = claim_task(worker)
        if isinstance(task, CatalogTask):
            Article.objects.filter(search=task.search_id, state=State.NEW).move_to(State.CATALOG_PARSING)
            return SearchJob(task)
        if isinstance(task, ObjectTask):
            return CardJob(task)
        return None


class SearchJob(searches.SearchJob):
    """A search task that also answers and ends its articles if it finds nothing, since they need no validator."""

    def save(self, page: Page) -> None:
        super().save(page)
        if self.task.outcome == TaskStatus.COMPLETED:
            empty = Article.objects.filter(search=self.search, state=State.CATALOG_PARSING)
            for article in empty.select_related("batch", "search", "part"):
                end_article(article, State.NO_RESULTS)
                judge_article(article)


class CardJob:
    """A card task, as the browser worker reads it. The articles that waited for the card are judged once it ends."""

    def __init__(self, task: ObjectTask) -> None:
        self.task = task

    @property
    def url(self) -> str:
        return card_url(self.task.listing_id)

    def expects(self, page: Page) -> bool:
        if page.card:
            return page.card.id == self.task.listing_id
        return page.state is PageState.REMOVED

    def suspects(self, page: Page) -> Problem:
        lost = list(page.lost)
        # Not every category has characteristics, so they count as lost only where the cards before had them.
        if "characteristics" in lost and not _had_characteristics():
            lost.remove("characteristics")
        return describe_loss(lost)

    def save(self, page: Page) -> None:
        article_ids = save_card(self.task, page)
        check_card(self.task.listing_id, article_ids)

    def fail(self, problem: Problem) -> None:
        article_ids = fail_card(self.task, problem)
        check_card(self.task.listing_id, article_ids)


def _had_characteristics() -> bool:
    """Whether any of the last few cards had characteristics."""
    latest = Snapshot.objects.order_by("-id")[: 4 * settings.BREAKER_THRESHOLD]
    return any(latest.values_list("text__characteristics", flat=True))
