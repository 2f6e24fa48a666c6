"""The planner: which parts a watch measures next, and which a refresh does.

A wave is the parts that a watch queues at one time. The batch that they go into is a turn.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.utils.translation import gettext as _

from avito_parser.articles.models import OPEN_STATES, Article, Batch, PartList, State, Watch
from avito_parser.batches import watch_budget as budget
from avito_parser.batches import watch_order as order
from avito_parser.batches.controls import cancel, give_last_tries, waiting_at_their_limit
from avito_parser.batches.remeasuring import read_cards_again, search_again
from avito_parser.batches.watches import start_of_day, turns_of
from avito_parser.fleet import database
from avito_parser.fleet.pauses import current_pause

_DAY = timedelta(days=1)
# How long a watch with nothing to do rests. A part is due that much early, so that its interval does not drift.
IDLE = timedelta(hours=1)
_SHORTEST_INTERVAL = timedelta(hours=5)
# A wave is a share of a long list, so that a whole pass reads the list a fixed number of times.
_WAVES_IN_A_PASS = 50
_LEAST_WAVE = 200
# The next wave is queued while this many parts are still under way, so that no browser waits.
_OVERLAP = 50
# Of the daily most, what goes to demand before any part is searched early.
_DEMANDS_SHARE = 0.1
# Workers queue behind whoever waits for the fleet's lock.
_LOCK_SECONDS = 2
_UNTIL_SURE: dict[str, Any] = {"cards_until_sure": True, "card_limit": None}


@dataclass(frozen=True)
class Wave:
    """The parts to queue next. One that is neither due nor for demand searches early, on spare pages."""

    parts: list[order.Candidate]
    # What they should take.
    pages: float
    is_due: bool = False
    is_for_demand: bool = False


def take_turn(watch: Watch, rows: Callable[[], QuerySet[Any]], as_of: datetime | None = None) -> Batch | None:
    """Tend the watch's open turns, and queue the next wave of these rows if it is time. One caller at a time.

    With `as_of`, only what was due by then is queued. Raises `database.LockBusy` rather than hold the workers up.
    """
    now = database.now()
    _tend(watch, now)
    is_idle = watch.idle_until and watch.idle_until > now and not as_of
    is_early = watch.starts_at and watch.starts_at > now
    if is_idle or is_early or current_pause() or _under_way(watch, now) > _OVERLAP:
        return None
    left = budget.pages_left(watch)
    open_turns = budget.open_turns(watch.part_list)
    free = left - budget.pages_needed(sum(open_turns.values()))
    if not left:
        # Hours that pass with the day's pages spent earn none, or each day would begin with a burst.
        tomorrow = start_of_day(now) + _DAY
        _rest(watch, min(now + IDLE, tomorrow), spent_until=now)
    if free <= 0:
        return None
    ai_budget = budget.ai_budget_left(watch)
    has_ai_budget = ai_budget is None or ai_budget > 0 or not watch.part_list.ai_budget
    wave = None
    if has_ai_budget:
        wave = _next_wave(watch, rows(), free, as_of or now)
    if not wave:
        _rest(watch, now + IDLE)
        return None
    return _queue(watch, wave, ai_budget, as_of or now)


def _as_read(watch: Watch) -> QuerySet[Watch]:
    """The watch, unless it has been changed, paused or ended since it was read."""
    return Watch.objects.filter(
        pk=watch.pk,
        is_paused=False,
        every_days=watch.every_days,
        pages_a_day=watch.pages_a_day,
        query=watch.query,
    )


def _open_turn_ids(watch: Watch) -> list[int]:
    return list(budget.open_turns(watch.part_list))


def _rest(watch: Watch, until: datetime, **changes: datetime) -> None:
    _as_read(watch).update(idle_until=until, **changes)


def _tend(watch: Watch, now: datetime) -> None:
    """Give the open turns today's pages, and the parts that have been stuck for a day their last tries."""
    turns = Batch.objects.filter(pk__in=_open_turn_ids(watch))
    is_new_day = budget.carry_over(watch, now)
    can_go_on = turns.filter(pages__gte=F("page_limit")).exists() and budget.pages_left(watch)
    if is_new_day or can_go_on:
        with transaction.atomic():
            database.lock(database.FLEET_LOCK, within=_LOCK_SECONDS)
            if _as_read(watch).exists():
                budget.share_pages(watch)
    if is_new_day:
        for turn in turns.filter(created_at__lt=now - _DAY + IDLE):
            with transaction.atomic():
                database.lock(database.FLEET_LOCK, within=_LOCK_SECONDS)
                give_last_tries(turns.filter(pk=turn.pk))


def _under_way(watch: Watch, now: datetime) -> int:
    """How many of the watch's parts are waiting to start or moving. One that is stuck does not count."""
    articles = Article.objects.filter(state__in=OPEN_STATES, batch__in=_open_turn_ids(watch))
    is_waiting = Q(state=State.NEW)
    is_moving = Q(state_changed_at__gt=now - IDLE)
    return articles.filter(is_waiting | is_moving).count()


def _next_wave(watch: Watch, rows: QuerySet[Any], free: float, now: datetime) -> Wave | None:
    """The wave that `free` pages should go to: the parts that are due, then cards for demand, then early searches."""
    part_list = watch.part_list
    order.count_moves(part_list)
    # Before the ages are read, or a part that ends in between would seem both free and old.
    taken = order.being_measured(part_list) | order.just_failed(part_list, now)
    ranked = order.ranked(part_list, rows, now)
    size = max(_LEAST_WAVE, len(ranked) // _WAVES_IN_A_PASS)
    candidates = [part for part in ranked if part.part_id not in taken]
    cost = budget.pages_a_part(part_list, part_list.cards_until_sure or not watch.reads_all_cards)

    due_at = timedelta(days=watch.every_days) - IDLE
    due = [part for part in candidates if part.age is None or part.age >= due_at]
    if due:
        parts, pages = budget.first_within(due[:size], free, cost)
        return Wave(parts, pages, is_due=True)
    if watch.pages_a_day is None:
        return None

    # Spare pages are earned by the hour, since a part gains little from two searches in a row.
    saved_up = now - _spent_until(watch, now)
    spare = min(free, watch.pages_a_day * (saved_up / _DAY))
    if saved_up < IDLE or spare < 1:
        return None
    early = [part for part in candidates if part.age and part.age >= _SHORTEST_INTERVAL]

    # Demand gets all the spare pages, unless early searches want them too.
    for_demand = spare
    if early:
        for_demand = min(spare, _demands_share_left(watch, watch.pages_a_day, now))
    demand_cost = budget.pages_a_part(part_list, until_sure=False)
    least_for_demand = demand_cost if early else 1
    if not watch.reads_all_cards and for_demand >= least_for_demand:
        lacking = order.lacking_demand(part_list, candidates, now)
        if lacking:
            parts, pages = budget.first_within(lacking[:size], for_demand, demand_cost)
            return Wave(parts, pages, is_for_demand=True)

    if not early:
        return None
    parts, pages = budget.first_within(early[:size], spare, cost)
    return Wave(parts, pages)


def _spent_until(watch: Watch, now: datetime) -> datetime:
    """The moment up to which the watch has spent the pages that it earns. No more than a day's are ever saved up."""
    day_ago = now - _DAY
    return max(watch.spent_until or day_ago, day_ago)


def _demands_share_left(watch: Watch, pages_a_day: int, now: datetime) -> float:
    """The pages that may still go to reading cards for demand.

    The share is counted over a week, so that even a small daily limit comes to enough for one part's cards.
    """
    lately = turns_of(watch.part_list).filter(created_at__gt=now - 7 * _DAY)
    spent = lately.aggregate(
        all=Sum("pages", default=0),
        cards=Sum("pages", filter=Q(is_for_demand=True), default=0),
    )
    if lately.filter(is_for_demand=True, pk__in=_open_turn_ids(watch)).exists():
        return 0
    share = (spent["all"] + pages_a_day) * _DEMANDS_SHARE
    return float(share - spent["cards"])


@transaction.atomic
def _queue(watch: Watch, wave: Wave, ai_budget: float | None, now: datetime) -> Batch | None:
    """Make a turn of the wave, and charge its pages to the watch."""
    database.lock(database.FLEET_LOCK, within=_LOCK_SECONDS)
    if not _as_read(watch).exists():
        return None
    rows = order.rows_in_order(wave.parts)
    options: dict[str, Any] = {"ai_budget": ai_budget}
    if wave.is_for_demand:
        options |= {"is_for_demand": True, "cards_until_sure": False}
        batch = read_cards_again(watch.part_list, rows, Batch.Kind.WATCH, **options)
    else:
        if not watch.reads_all_cards:
            options |= _UNTIL_SURE
        if not wave.is_due:
            # The shops are asked once in an interval.
            options["shop_days"] = None
        # Its name is the list's and the date, which needs no language.
        batch = search_again(watch.part_list, "", rows, Batch.Kind.WATCH, **options)
    if watch.pages_a_day:
        budget.share_pages(watch)
        spent_until = _spent_until(watch, now) + _DAY * (wave.pages / watch.pages_a_day)
        _as_read(watch).update(spent_until=min(spent_until, now + _DAY))
    _as_read(watch).update(idle_until=None if batch else now + IDLE)
    return batch


@transaction.atomic
def refresh_rows(part_list: PartList, rows: QuerySet[Any], pages: int | None = None) -> Batch | None:
    """Queue these rows of the list in the watch's order, due or not: as many as `pages` should be enough for."""
    order.count_moves(part_list)
    chosen = order.ranked(part_list, rows, database.now())
    if pages is not None:
        cost = budget.pages_a_part(part_list, until_sure=True)
        chosen, _pages = budget.first_within(chosen, pages, cost)
    in_order = order.rows_in_order(chosen)
    return search_again(part_list, _("refresh"), in_order, Batch.Kind.REFRESH, page_limit=pages, **_UNTIL_SURE)


def end_spent_refreshes() -> None:
    """Cancel what is left of each refresh that has loaded its pages."""
    spent = waiting_at_their_limit().filter(kind=Batch.Kind.REFRESH)
    if spent.exists():
        cancel(spent)
