"""Which of a list's parts to measure first.

A price that moves at some rate is wrong for a time that grows as the rate times the square of the answer's age. So
a page does the most good where the money times both is largest.
"""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, OuterRef, QuerySet, Subquery
from django.db.models.expressions import RawSQL

from avito_parser.articles.models import MEASURED_STATES, OPEN_STATES, Article, Batch, ListRow, PartList, State
from avito_parser.articles.money import STOCK_MONEY
from avito_parser.fleet import database
from avito_parser.validation.current import answers_for

_DAY = timedelta(days=1)
_REST_AFTER_FAILURE = timedelta(hours=23)
_DEMAND_LASTS = timedelta(days=30)
# Each part counts for this share of the list's mean money beside its own, so that one with none gets its turn too.
_LEAST_STAKE = 0.05
# What a market is taken to have done before its own history is added.
_USUAL_MOVES, _USUAL_DAYS = 0.3, 14

# A move is half the share of the offers that changed, which is the steadier sign, and half the lowest price's change.
# History fades by e in 90 days.
_COUNT_MOVES = """
    INSERT INTO articles_liveliness AS known (part_id, moves, days, counted_to)
    SELECT part_id,
        (least(moves::float / greatest(sellers, 1), 1) + (coalesce(lowest_change, 0) <> 0)::int) / 2,
        greatest(extract(epoch FROM measured_at - compared_with) / 86400, 0),
        measured_at
    FROM validation_answer AS answer
    WHERE id IN ({answers}) AND moves IS NOT NULL AND measured_at IS NOT NULL AND compared_with IS NOT NULL
        AND NOT EXISTS (
            SELECT FROM articles_liveliness WHERE part_id = answer.part_id AND counted_to >= answer.measured_at
        )
    ORDER BY part_id
    ON CONFLICT (part_id) DO UPDATE SET
        moves = known.moves * exp(-excluded.days / 90) + excluded.moves,
        days = known.days * exp(-excluded.days / 90) + excluded.days,
        counted_to = excluded.counted_to
    WHERE known.counted_to < excluded.counted_to
"""


class Candidate(NamedTuple):
    """A row of a list, as the planner sees it."""

    row_id: int
    part_id: int
    money: float
    # None if it was never measured.
    age: timedelta | None
    urgency: float


@transaction.atomic
def count_moves(part_list: PartList) -> None:
    """Add to each part's liveliness what its latest search has shown, once."""
    database.lock(database.FLEET_LOCK, shared=True)
    answers = answers_for(part_list).filter(part__in=part_list.rows.values("part"))
    select, params = database.sql_of(answers.values("id"))
    database.execute(_COUNT_MOVES.format(answers=select), *params)


def ranked(part_list: PartList, rows: QuerySet[Any], now: datetime) -> list[Candidate]:
    """These rows of the list: those never measured, the dearest first, and then the most urgent."""
    measured = _attempts(part_list).filter(part=OuterRef("part"), state__in=MEASURED_STATES)
    searched_at = Subquery(measured.order_by("-id").values("search__ended_at")[:1])
    history = ("part__liveliness__moves", "part__liveliness__days")
    stored = list(rows.order_by().values_list("id", "part", STOCK_MONEY, searched_at, *history))
    mean_money = float(sum(max(row[2], 0) for row in stored)) / max(len(stored), 1)
    least_stake = mean_money * _LEAST_STAKE or 1
    candidates = []
    for row_id, part_id, money, measured_at, moves, days in stored:
        stake = max(float(money), 0) + least_stake
        if measured_at is None:
            candidates.append(Candidate(row_id, part_id, stake, None, stake))
            continue
        age = max(now - measured_at, timedelta(0))
        rate = ((moves or 0) + _USUAL_MOVES) / ((days or 0) + _USUAL_DAYS)
        candidates.append(Candidate(row_id, part_id, stake, age, stake * rate * (age / _DAY) ** 2))
    return sorted(candidates, key=lambda each: (each.age is not None, -each.urgency, each.row_id))


def being_measured(part_list: PartList) -> set[int]:
    """The parts that any batch is at work on, by this list's search."""
    return set(_attempts(part_list).filter(state__in=OPEN_STATES).values_list("part", flat=True))


def just_failed(part_list: PartList, now: datetime) -> set[int]:
    failed = _attempts(part_list).filter(state=State.FAILED, state_changed_at__gt=now - _REST_AFTER_FAILURE)
    return set(failed.values_list("part", flat=True))


def lacking_demand(part_list: PartList, candidates: Iterable[Candidate], now: datetime) -> list[Candidate]:
    """Those with offers whose cards are to be read, the dearest first. Demand takes two readings, and lasts a month."""
    with_offers = answers_for(part_list).filter(sellers__gt=0, passed__gt=0, verdicts__isnull=False)
    demand_from = dict(with_offers.values_list("part", "demand_from"))
    in_full = _attempts(part_list).filter(
        state=State.COMPLETED, state_changed_at__gt=now - _DEMAND_LASTS, batch__cards_until_sure=False
    )
    readings = in_full.exclude(batch__card_limit=0).values_list("part").annotate(Count("id"), Max("state_changed_at"))
    enough = {
        part_id
        for part_id, count, read_at in readings
        if count > 1 or not demand_from.get(part_id) or now - read_at < settings.CARD_MAX_AGE
    }
    lacking = [each for each in candidates if each.part_id in demand_from and each.part_id not in enough]
    return sorted(lacking, key=lambda each: (-each.money, each.row_id))


def rows_in_order(candidates: Sequence[Candidate]) -> QuerySet[ListRow]:
    ids = [each.row_id for each in candidates]
    # A JSON object, since looking each row up in an array would take quadratic time.
    places = json.dumps({row_id: place for place, row_id in enumerate(ids)})
    return ListRow.objects.filter(pk__in=ids).order_by(RawSQL("%s::jsonb -> articles_listrow.id::text", [places]).asc())


def _attempts(part_list: PartList) -> QuerySet[Article]:
    return Article.objects.filter(batch__search_path=part_list.search_path).exclude(batch__kind=Batch.Kind.JUDGE)
