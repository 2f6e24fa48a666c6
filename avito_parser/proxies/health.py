"""What an answer says of the proxy that brought it, and what becomes of that proxy."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.db.models import Q

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.fleet import database, pauses
from avito_parser.fleet.models import LONGEST_WAIT, Pause
from avito_parser.proxies import modems, pool
from avito_parser.proxies.models import Proxy, Sign

_DAY = timedelta(days=1)
_SHARE_OF_GOOD_PROXIES = 1 / 5
_NEW_ADDRESSES_IN_A_ROW = 3
_REFUSALS = (Sign.FORBIDDEN, Sign.IP_NOTICE)
_WALLS = (*_REFUSALS, Sign.CAPTCHA, Sign.RATE_LIMIT)


@dataclass(frozen=True)
class Answer:
    sign: Sign
    problem: Problem = NO_PROBLEM
    retry_after: timedelta = timedelta(0)
    # The site's cookies afterwards, if the browser could tell.
    cookies: list[Any] | None = None
    passed_a_wall: bool = False


class Fate(Enum):
    KEPT = auto()
    # The answer settled nothing, and the same page is worth asking for again.
    TRIES_AGAIN = auto()
    CHANGES_ADDRESS = auto()
    RESTS = auto()
    BLOCKED = auto()


def judge_proxy(proxy: Proxy, answer: Answer, *, may_block: bool = True) -> Fate:
    """Call inside `worker.writing()`. A proxy that rests or is blocked has been released."""
    doubted_after, refused_at = proxy.cookies_doubted, proxy.password_refused_at
    _note(proxy, answer)
    if answer.sign in _REFUSALS:
        modems.reread_link(proxy)
    match answer.sign:
        case Sign.PAGE | Sign.ODD_PAGE:
            return Fate.KEPT
        case Sign.SILENCE | Sign.SERVER_ERROR if modems.may_be_away(proxy) and not answer.retry_after:
            return Fate.TRIES_AGAIN
        case Sign.SERVER_ERROR if not answer.retry_after:
            return Fate.KEPT
        case sign if sign in _REFUSALS and (proxy.cookies or answer.cookies) and not doubted_after:
            proxy.write(cookies_doubted=sign)
            return _rest(proxy, answer) if answer.retry_after else Fate.TRIES_AGAIN
        case sign if sign in _REFUSALS and proxy.change_link:
            return _change_address(proxy, answer)
        case Sign.FORBIDDEN if may_block and not proxy.is_direct and doubted_after != Sign.IP_NOTICE:
            return _block(proxy, answer)
        case Sign.PASSWORD if may_block and _has_wrong_password(proxy, refused_at):
            return _block(proxy, answer)
    return _rest(proxy, answer)


def is_refusal(status: int) -> bool:
    """For a client with no browser, which can only rest the proxy and try another."""
    return status in (403, 407, 429) or status >= 500


def rest_after(refusals: int, asked_for: timedelta) -> timedelta:
    """For the same client, after so many refusals in a row."""
    wait = timedelta(seconds=2 ** min(refusals - 1, 20) * random.uniform(1, 1.5))
    return max(asked_for, min(wait, LONGEST_WAIT))


def check_proxy_losses() -> None:
    """Losses that the operator has seen and resumed from do not count again."""
    since = database.now() - _DAY
    lost = Q(blocked_at__gt=max(since, pauses.last_lifted_at(Pause.PROXY_LOSSES) or since))
    proven = Proxy.objects.filter(last_good_at__isnull=False)
    count, out_of = proven.filter(lost).count(), proven.filter(lost | Q(blocked_at=None)).count()
    if count >= max(settings.BREAKER_THRESHOLD, out_of * _SHARE_OF_GOOD_PROXIES):
        pauses.pause(Pause.PROXY_LOSSES, Problem(Code.PROXIES_LOST, count, out_of))


def _note(proxy: Proxy, answer: Answer) -> None:
    good, walled = answer.sign is Sign.PAGE, answer.sign in _WALLS
    changes: dict[str, Any] = {"last_sign": answer.sign}
    if answer.sign is not Sign.SILENCE:
        changes["password_refused_at"] = database.now() if answer.sign is Sign.PASSWORD else None
    if good or walled:
        changes["cookies_doubted"] = ""
    if good:
        changes["addresses_refused"] = 0
    wall, cookies = walled or answer.passed_a_wall, _cookies_to_keep(proxy, answer)
    pool.record_visit(proxy, good=good, wall=wall, error=not (good or walled), cookies=cookies, **changes)


def _cookies_to_keep(proxy: Proxy, answer: Answer) -> list[Any] | None:
    """None for those that it has. A passed session is precious, so it gives way only to a fresh one that works."""
    if answer.sign is Sign.PAGE:
        return answer.cookies
    if proxy.cookies_doubted or answer.sign in _REFUSALS:
        return None
    # Cookies that ended at a captcha have stopped working.
    return [] if answer.sign is Sign.CAPTCHA else answer.cookies


def _has_wrong_password(proxy: Proxy, refused_at: datetime | None) -> bool:
    """An unpaid account answers the same on every proxy at once, so another must have served a page in between."""
    if proxy.is_proven or not refused_at:
        return False
    proven = Proxy.objects.usable().exclude(last_good_at=None)
    return proven.filter(last_good_at__gt=refused_at).exists() and not proven.exclude(password_refused_at=None).exists()


def _change_address(proxy: Proxy, answer: Answer) -> Fate:
    proxy.write(wants_new_address=True, addresses_refused=proxy.addresses_refused + 1)
    if answer.retry_after or proxy.addresses_refused > _NEW_ADDRESSES_IN_A_ROW:
        return _rest(proxy, answer)
    return Fate.CHANGES_ADDRESS


def _rest(proxy: Proxy, answer: Answer) -> Fate:
    proxy.postpone(answer.problem, answer.retry_after)
    return Fate.RESTS


def _block(proxy: Proxy, answer: Answer) -> Fate:
    if not pauses.allows_final_outcome():
        return _rest(proxy, answer)
    pool.block(proxy, answer.problem)
    return Fate.BLOCKED
