"""The browser worker as released, which is told how to judge a card."""

from collections.abc import Callable, Sequence
from functools import partial

from asgiref.sync import sync_to_async
from playwright.async_api import Playwright

from avito_parser.crawler import jobs, process, worker
from avito_parser.fleet.membership import Membership
from avito_parser.fleet.models import Worker
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.captcha import HandlerFinder
from avito_parser.parsing.models import Finding
from avito_parser.parsing.outcomes import Job

CardCheck = Callable[[Sequence[Finding]], None]


def claim_job(worker: Worker, check_cards: CardCheck) -> Job | None:
    job = jobs.claim_job(worker)
    return jobs.CardJob(job.task, check_cards) if isinstance(job, jobs.CardJob) else job


class BrowserWorker(worker.BrowserWorker):
    def __init__(
        self,
        playwright: Playwright,
        display: Display,
        membership: Membership,
        find_handler: HandlerFinder,
        check_cards: CardCheck,
    ) -> None:
        super().__init__(playwright, display, membership, find_handler)
        self._check_cards = check_cards

    async def _claim(self, me: Worker) -> Job | None:
        return await sync_to_async(claim_job)(me, self._check_cards)


def run_browser_worker(check_cards: CardCheck, display_name: str = "") -> None:
    process.run_browser_worker(display_name, partial(BrowserWorker, check_cards=check_cards))
