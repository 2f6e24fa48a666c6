"""What each kind of page means for the task and for the proxy."""

from datetime import timedelta

from django.conf import settings

from avito_parser.parsing import breaker
from avito_parser.parsing.jobs import Job
from avito_parser.parsing.pages.state import PROXY_PASSWORD_REFUSED
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.queue import count_trouble, own_trouble
from avito_parser.parsing.visits import Visit
from avito_parser.proxies import pool
from avito_parser.proxies.models import Proxy

_GOOD_PROXIES_A_TASK_MAY_COST = 3
# With nothing else queued, new proxies cannot prove themselves, and the last task would use them all up.
_PROXIES_A_TASK_MAY_COST = 4
_WALLS = (PageState.BLOCKED, PageState.CAPTCHA, PageState.RATE_LIMITED)


def act_on(visit: Visit, job: Job, proxy: Proxy) -> None:
    """Call inside `worker.writing()`. Afterwards `is_held` tells whether the worker still has each of the two."""
    page, good = visit.page, job.expects(visit.page)
    _note_on_proxy(visit, proxy, good)
    match page.state:
        case PageState.REMOVED if good:
            job.save(page)
        case _ if good:
            breaker.count_good_page(job.task)
            job.save(page)
        case PageState.BLOCKED if not proxy.is_direct and breaker.allows_final_outcome():
            _block(visit, job, proxy)
        case PageState.SERVER_ERROR if not visit.retry_after:
            _return_troubled(job, page.detail)
        case PageState.SERVER_ERROR:
            _return_troubled(job, page.detail, visit.retry_after)
            proxy.postpone(page.detail, visit.retry_after)
        case PageState.BLOCKED | PageState.CAPTCHA | PageState.RATE_LIMITED | PageState.BROKEN:
            _return_troubled(job, page.detail)
            proxy.postpone(page.detail, visit.retry_after)
        case _ if breaker.allows_final_outcome():
            job.fail(_describe_unexpected(page))
            breaker.count_final_outcome(job.task, job.task.problem)
        case _:
            job.task.postpone(_describe_unexpected(page))


def _note_on_proxy(visit: Visit, proxy: Proxy, good: bool) -> None:
    state = visit.page.state
    walled = state in _WALLS and visit.status != PROXY_PASSWORD_REFUSED
    # Cookies that ended at a captcha have stopped working.
    cookies = [] if state is PageState.CAPTCHA else visit.cookies
    pool.record_visit(proxy, good=good, wall=walled or visit.passed_a_wall, error=not (good or walled), cookies=cookies)


def _return_troubled(job: Job, problem: str, at_least: timedelta = timedelta(0)) -> None:
    if own_trouble(job.task) > settings.TROUBLE_LIMIT and breaker.allows_final_outcome():
        job.fail(f"in trouble for too long while other tasks succeeded; last: {problem}")
    else:
        count_trouble(job.task)
        job.task.postpone(problem, at_least)


def _block(visit: Visit, job: Job, proxy: Proxy) -> None:
    pool.block(proxy, visit.page.detail)
    if visit.status != PROXY_PASSWORD_REFUSED:
        _charge_for_proxy(job, proxy, visit.page.detail)
        breaker.count_final_outcome(job.task, visit.page.detail)
    breaker.check_proxy_losses()


def _charge_for_proxy(job: Job, proxy: Proxy, problem: str) -> None:
    """The task goes on with the next proxy, unless the refusal looks like its own doing."""
    task = job.task
    lost, good = task.proxies_lost + 1, task.good_proxies_lost + proxy.is_proven
    counts = {"proxies_lost": lost, "good_proxies_lost": good}
    if good >= _GOOD_PROXIES_A_TASK_MAY_COST or (good and lost >= _PROXIES_A_TASK_MAY_COST):
        # Failing locks a card's listing, which must come before any write to its task.
        job.fail(f"this address got {lost} proxies refused (403)")
        type(task)._default_manager.filter(pk=task.pk).update(**counts)
    elif lost > 1:
        # Meanwhile the next proxy proves itself on other tasks, so that a refusal of it will count.
        task.postpone(problem, timedelta(0), **counts)
    else:
        task.write(**counts)


def _describe_unexpected(page: Page) -> str:
    if page.card:
        return f"the card of listing {page.card.id} came instead"
    return page.detail if page.state is PageState.UNKNOWN else f"an unexpected page: {page.detail or page.state}"
