"""The planner: a watch's next wave, and a refresh."""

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
_LEAST_WAVE, _WAVES_IN_A_PASS = 200, 50
# The next wave is queued while this many parts are still under way, so that no browser waits.
_OVERLAP = 50
# Of the daily most, what goes to demand before any part is searched early.
_DEMANDS_SHARE = 0.1
# Workers queue behind whoever waits for the fleet's lock.
_LOCK_SECONDS = 2
_UNTIL_SURE: dict[str, Any] = {"cards_until_sure": True, "card_limit": None}


@dataclass(frozen=True)
class Wave:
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
    free = left - budget.pages_needed(sum(budget.open_turns(watch.part_list).values()))
    if not left:
        # Hours that pass with the day's pages spent earn none, or each day would begin with a burst.
        _rest(watch, min(now + IDLE, start_of_day(now) + _DAY), spent_until=now)
    if free <= 0:
        return None
    ai_budget = budget.ai_budget_left(watch)
    has_ai_budget = ai_budget is None or ai_budget > 0 or not watch.part_list.ai_budget
    wave = _next_wave(watch, rows(), free, as_of or now) if has_ai_budget else None
    if not wave:
        _rest(watch, now + IDLE)
        return None
    return _queue(watch, wave, ai_budget, as_of or now)


def _as_read(watch: Watch) -> QuerySet[Watch]:
    """The watch, unless it has been changed, paused or ended since it was read."""
    terms = {name: getattr(watch, name) for name in ("pk", "every_days", "pages_a_day", "query")}
    return Watch.objects.filter(is_paused=False, **terms)


def _rest(watch: Watch, until: datetime, **changes: datetime) -> None:
    _as_read(watch).update(idle_until=until, **changes)


def _tend(watch: Watch, now: datetime) -> None:
    """Give the open turns today's pages, and the parts that have been stuck for a day their last tries."""
    turns = Batch.objects.filter(pk__in=list(budget.open_turns(watch.part_list)))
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
    articles = Article.objects.filter(state__in=OPEN_STATES, batch__in=list(budget.open_turns(watch.part_list)))
    return articles.filter(Q(state=State.NEW) | Q(state_changed_at__gt=now - IDLE)).count()


def _next_wave(watch: Watch, rows: QuerySet[Any], free: float, now: datetime) -> Wave | None:
    part_list = watch.part_list
    order.count_moves(part_list)
    # Before the ages are read, or a part that ends in between would seem both free and old.
    taken = order.being_measured(part_list) | order.just_failed(part_list, now)
    ranked = order.ranked(part_list, rows, now)
    size = max(_LEAST_WAVE, len(ranked) // _WAVES_IN_A_PASS)
    candidates = [each for each in ranked if each.part_id not in taken]
    cost = budget.pages_a_part(part_list, part_list.cards_until_sure or not watch.reads_all_cards)

    due_at = timedelta(days=watch.every_days) - IDLE
    if due := [each for each in candidates if each.age is None or each.age >= due_at]:
        return Wave(*budget.first_within(due[:size], free, cost), is_due=True)
    if watch.pages_a_day is None:
        return None

    # Spare pages are earned by the hour, since a part gains little from two searches in a row.
    saved_up = now - _spent_until(watch, now)
    spare = min(free, watch.pages_a_day * (saved_up / _DAY))
    if saved_up < IDLE or spare < 1:
        return None
    early = [each for each in candidates if each.age and each.age >= _SHORTEST_INTERVAL]
    for_demand = min(spare, _demands_share_left(watch, watch.pages_a_day, now)) if early else spare
    demand_cost = budget.pages_a_part(part_list, until_sure=False)
    may_read = not watch.reads_all_cards and for_demand >= (demand_cost if early else 1)
    if may_read and (lacking := order.lacking_demand(part_list, candidates, now)):
        return Wave(*budget.first_within(lacking[:size], for_demand, demand_cost), is_for_demand=True)
    return Wave(*budget.first_within(early[:size], spare, cost)) if early else None


def _spent_until(watch: Watch, now: datetime) -> datetime:
    """No more than a day's pages are ever saved up."""
    return max(watch.spent_until or now - _DAY, now - _DAY)


def _demands_share_left(watch: Watch, pages_a_day: int, now: datetime) -> float:
    """Over a week, so that a small daily most also comes to a part's cards."""
    lately = turns_of(watch.part_list).filter(created_at__gt=now - 7 * _DAY)
    spent = lately.aggregate(all=Sum("pages", default=0), cards=Sum("pages", filter=Q(is_for_demand=True), default=0))
    has_open = lately.filter(is_for_demand=True, pk__in=list(budget.open_turns(watch.part_list))).exists()
    return 0 if has_open else (spent["all"] + pages_a_day) * _DEMANDS_SHARE - spent["cards"]


@transaction.atomic
def _queue(watch: Watch, wave: Wave, ai_budget: float | None, now: datetime) -> Batch | None:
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
        chosen, _pages = budget.first_within(chosen, pages, budget.pages_a_part(part_list, until_sure=True))
    in_order = order.rows_in_order(chosen)
    return search_again(part_list, _("refresh"), in_order, Batch.Kind.REFRESH, page_limit=pages, **_UNTIL_SURE)


def end_spent_refreshes() -> None:
    """Cancel what is left of each refresh that has loaded its pages."""
    spent = waiting_at_their_limit().filter(kind=Batch.Kind.REFRESH)
    if spent.exists():
        cancel(spent)
