"""What the browser worker needs of a task, whichever its kind."""

from typing import Protocol

from avito_parser.articles.models import Article, State
from avito_parser.fleet.models import Worker
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing.cards import CardCheck, CardJob
from avito_parser.parsing.models import CatalogTask, ObjectTask, Task
from avito_parser.parsing.pages.values import Page
from avito_parser.parsing.queue import claim_task
from avito_parser.parsing.searches import SearchJob


class Job(Protocol):
    @property
    def task(self) -> Task: ...

    @property
    def url(self) -> str:
        """The next page to load."""

    def expects(self, page: Page) -> bool:
        """Whether this is a page that `save` can take."""

    def suspects(self, page: Page) -> str:
        """Why an expected page may yet be the sign of a change in the site, if it may."""

    def save(self, page: Page) -> None:
        """Store the page, and finish the task if it was the last."""

    def fail(self, problem: str) -> None: ...


def claim_job(worker: Worker, check_cards: CardCheck) -> Job | None:
    with worker.writing():
        task = None if current_pause() else claim_task(worker)
        if isinstance(task, CatalogTask):
            Article.objects.filter(pk=task.article_id, state=State.NEW).move_to(State.CATALOG_PARSING)
            return SearchJob(task)
        return CardJob(task, check_cards) if isinstance(task, ObjectTask) else None
