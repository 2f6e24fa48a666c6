"""What each kind of page means for the task. `proxies.health` decides for the proxy."""

from datetime import timedelta
from typing import Protocol

from django.conf import settings

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet.pauses import allows_final_outcome
from avito_parser.parsing import breaker
from avito_parser.parsing.models import Task
from avito_parser.parsing.page_limits import count_page, is_over_limit, payer_of
from avito_parser.parsing.pages.values import Page, PageState
from avito_parser.parsing.queue import count_trouble, own_trouble
from avito_parser.parsing.visits import Visit
from avito_parser.proxies.health import Answer, Fate, check_proxy_losses, judge_proxy
from avito_parser.proxies.models import Proxy, Sign

_GOOD_PROXIES_A_TASK_MAY_COST = 3
# With nothing else queued, new proxies cannot prove themselves, and the last task would use them all up.
_PROXIES_A_TASK_MAY_COST = 4


class Job(Protocol):
    """What the browser worker needs of a task, whichever its kind."""

    @property
    def task(self) -> Task: ...

    @property
    def url(self) -> str:
        """The next page to load."""

    def expects(self, page: Page) -> bool:
        """Whether this is a page that `save` can take."""

    def suspects(self, page: Page) -> Problem:
        """Why an expected page may yet be the sign of a change in the site, if it may."""

    def save(self, page: Page) -> None:
        """Store the page, and finish the task if it was the last."""

    def fail(self, problem: Problem) -> None: ...


def act_on(visit: Visit, job: Job, proxy: Proxy) -> None:
    """Call inside `worker.writing()`. Afterwards `is_held` tells whether the worker still has each of the two."""
    answer = visit.answer(is_wanted=job.expects(visit.page))
    # Asked first, since nobody waits for a card once it is saved.
    payer = payer_of(job.task)
    _settle(visit, answer, job, proxy)
    # A day offline, or with a lapsed proxy account, must use up no batch's pages.
    if payer and visit.was_answered and answer.sign != Sign.PASSWORD:
        count_page(payer)
    if job.task.is_held and is_over_limit(job.task):
        job.task.release()


def _settle(visit: Visit, answer: Answer, job: Job, proxy: Proxy) -> None:
    page = visit.page
    match answer.sign, judge_proxy(proxy, answer):
        case Sign.PAGE, _:
            _save(job, page)
        case Sign.ODD_PAGE, _ if allows_final_outcome():
            job.fail(describe_unexpected(page))
            breaker.count_final_outcome(job.task, job.task.problem)
        case Sign.ODD_PAGE, _:
            job.task.postpone(describe_unexpected(page))
        case (_, Fate.TRIES_AGAIN) | (Sign.PASSWORD, Fate.BLOCKED):
            pass
        case _, Fate.BLOCKED:
            _charge_for_proxy(job, proxy, page.detail)
            breaker.count_final_outcome(job.task, page.detail)
            check_proxy_losses()
        case Sign.PASSWORD, _:
            job.task.release()
        case Sign.SERVER_ERROR, _:
            _return_troubled(job, page.detail, visit.retry_after)
        case _:
            _return_troubled(job, page.detail)


def _save(job: Job, page: Page) -> None:
    if suspicion := job.suspects(page):
        if allows_final_outcome():
            breaker.count_final_outcome(job.task, suspicion)
    elif page.state in (PageState.CATALOG, PageState.CARD):
        breaker.count_good_page(job.task)
    job.save(page)


def _return_troubled(job: Job, problem: Problem, at_least: timedelta = timedelta(0)) -> None:
    if own_trouble(job.task) > settings.TROUBLE_LIMIT and allows_final_outcome():
        job.fail(Problem(Code.TROUBLED_TOO_LONG, problem))
    else:
        count_trouble(job.task)
        job.task.postpone(problem, at_least)


def _charge_for_proxy(job: Job, proxy: Proxy, problem: Problem) -> None:
    """The task goes on with the next proxy, unless the refusal looks like its own doing."""
    task = job.task
    lost, good = task.proxies_lost + 1, task.good_proxies_lost + proxy.is_proven
    counts = {"proxies_lost": lost, "good_proxies_lost": good}
    if good >= _GOOD_PROXIES_A_TASK_MAY_COST or (good and lost >= _PROXIES_A_TASK_MAY_COST):
        # Failing locks a card's listing, which must come before any write to its task.
        job.fail(Problem(Code.COST_PROXIES, lost, 403))
        type(task)._default_manager.filter(pk=task.pk).update(**counts)
    elif lost > 1:
        # Meanwhile the next proxy proves itself on other tasks, so that a refusal of it will count.
        task.postpone(problem, timedelta(0), **counts)
    else:
        task.write(**counts)


def describe_unexpected(page: Page) -> Problem:
    if page.card:
        return Problem(Code.OTHER_CARD, page.card.id)
    if page.state is PageState.UNKNOWN:
        return page.detail
    return Problem(Code.UNEXPECTED_PAGE, page.detail or page.state)
