"""What each kind of page means for the task and for the proxy."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings

from avito_parser.parsing.jobs import Job
from avito_parser.parsing.pages.state import PROXY_PASSWORD_REFUSED
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.queue import count_trouble
from avito_parser.proxies import pool
from avito_parser.proxies.models import Proxy

_GOOD_PROXIES_A_TASK_MAY_COST = 3


@dataclass(frozen=True)
class Visit:
    page: Page
    status: int = 0
    retry_after: timedelta = timedelta(0)
    html: str = ""


def act_on(visit: Visit, job: Job, proxy: Proxy) -> None:
    """Call inside `worker.writing()`. Afterwards `is_held` tells whether the worker still has each of the two."""
    page = visit.page
    match page.state:
        case _ if job.expects(page):
            job.save(page)
            pool.record_good_page(proxy)
        case PageState.BLOCKED:
            pool.block(proxy, page.detail)
            if visit.status != PROXY_PASSWORD_REFUSED:
                _charge_for_proxy(job, proxy, page.detail)
        case PageState.SERVER_ERROR if not visit.retry_after:
            _return_troubled(job, page.detail)
        case PageState.SERVER_ERROR:
            _return_troubled(job, page.detail, visit.retry_after)
            proxy.postpone(page.detail, visit.retry_after)
        case PageState.CAPTCHA | PageState.RATE_LIMITED | PageState.BROKEN:
            _return_troubled(job, page.detail)
            proxy.postpone(page.detail, visit.retry_after)
        case _:
            job.fail(_describe_unexpected(page))


def _return_troubled(job: Job, problem: str, at_least: timedelta = timedelta(0)) -> None:
    if count_trouble(job.task) > settings.TROUBLE_LIMIT:
        job.fail(f"in trouble for too long while other tasks succeeded; last: {problem}")
    else:
        job.task.postpone(problem, at_least)


def _charge_for_proxy(job: Job, proxy: Proxy, problem: str) -> None:
    """The task goes on with the next proxy, unless the refusal looks like its own doing."""
    task = job.task
    if proxy.is_direct:
        _return_troubled(job, problem)
        return
    task.write(proxies_lost=task.proxies_lost + 1, good_proxies_lost=task.good_proxies_lost + proxy.is_proven)
    if task.good_proxies_lost >= _GOOD_PROXIES_A_TASK_MAY_COST:
        job.fail("this address got three good proxies refused (403)")
    elif task.proxies_lost > 1:
        # Meanwhile the next proxy proves itself on other tasks, so that a refusal of it will count.
        task.postpone(problem)


def _describe_unexpected(page: Page) -> str:
    if page.card:
        return f"the card of listing {page.card.id} came instead"
    return page.detail if page.state is PageState.UNKNOWN else f"an unexpected page: {page.detail or page.state}"
