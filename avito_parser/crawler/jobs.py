"""Taking the next task, and the way from a saved card to its judging."""

from collections.abc import Sequence

from django.conf import settings

from avito_parser.articles.models import State
from avito_parser.common.text import gettext_noop
from avito_parser.fleet.models import Worker
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing.addresses import card_url
from avito_parser.parsing.breaker import describe_loss
from avito_parser.parsing.cards import complete_if_all_read, fail_card, save_card
from avito_parser.parsing.models import CatalogTask, Finding, ObjectTask, Snapshot
from avito_parser.parsing.outcomes import Job
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.queue import claim_task
from avito_parser.parsing.searches import SearchJob, served_by
from avito_parser.validation.stages import check_cards


def claim_job(worker: Worker) -> Job | None:
    """The next job that has a page to load. One whose address is no search fails here, at no cost to a proxy."""
    job = _claim_next(worker)
    while isinstance(job, SearchJob) and not job.has_a_search:
        with worker.writing():
            job.fail(gettext_noop("the batch's address is not a search on Avito, so upload the list with another"))
        job = _claim_next(worker)
    return job


def _claim_next(worker: Worker) -> Job | None:
    with worker.writing():
        task = None if current_pause() else claim_task(worker)
        if isinstance(task, CatalogTask):
            served_by(task.article).filter(state=State.NEW).move_to(State.CATALOG_PARSING)
            return SearchJob(task)
        return CardJob(task) if isinstance(task, ObjectTask) else None


class CardJob:
    def __init__(self, task: ObjectTask) -> None:
        self.task = task

    @property
    def url(self) -> str:
        return card_url(self.task.listing_id)

    def expects(self, page: Page) -> bool:
        return page.card.id == self.task.listing_id if page.card else page.state is PageState.REMOVED

    def suspects(self, page: Page) -> str:
        # Not every category has characteristics, so they count as lost only where the cards before had them.
        return describe_loss([name for name in page.lost if name != "characteristics" or _had_characteristics()])

    def save(self, page: Page) -> None:
        self._judge(save_card(self.task, page))

    def fail(self, problem: str) -> None:
        self._judge(fail_card(self.task, problem))

    def _judge(self, findings: Sequence[Finding]) -> None:
        if findings:
            check_cards(findings)
            complete_if_all_read([finding.article_id for finding in findings if finding.article_id])


def _had_characteristics() -> bool:
    latest = Snapshot.objects.order_by("-id")[: 4 * settings.BREAKER_THRESHOLD]
    return any(latest.values_list("characteristics", flat=True))
