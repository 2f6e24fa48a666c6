"""How each part number of a batch has ended, or how far it has got."""

from datetime import timedelta
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.db.models.functions import Now

from avito_parser.articles.models import MEASURED_STATES, OPEN_STATES, Article, Batch, State
from avito_parser.batches.estimates import pages_per_minute, time_left
from avito_parser.batches.progress import are_pages_coming
from avito_parser.batches.status import count_by
from avito_parser.common.problems import NO_PROBLEM
from avito_parser.parsing.models import CardRequest, ObjectTask
from avito_parser.shops.quotes import lookups
from avito_parser.shops.search.jobs import UNANSWERED
from avito_parser.shops.search.runner import pending_queries
from avito_parser.validation.models import Outcome

NOT_MEASURED = "NOT_MEASURED"
# A state tells how far the work got. What is said of a measured part comes from its answer.
OUTCOMES = {
    **{state.value: state.label for state in OPEN_STATES},
    **dict(Outcome.choices),
    **{state.value: state.label for state in (State.FAILED, State.CANCELLED)},
}
_HAS_FAILED_CARD = Q(answer__failed_cards__gt=0)
_HAS_DOUBTFUL_SEARCH = Q(search__problem__gt=NO_PROBLEM)
FLAWED_ON_AVITO = _HAS_FAILED_CARD | _HAS_DOUBTFUL_SEARCH
_OUTCOME = Case(When(state__in=MEASURED_STATES, answer__outcome__gt="", then=F("answer__outcome")), default=F("state"))
_ENDS = [state for state in State if state not in OPEN_STATES]
_OF_LATE = timedelta(minutes=5)


def with_outcomes(articles: QuerySet[Article]) -> QuerySet[Any]:
    """Each has `outcome`, one of OUTCOMES."""
    return articles.annotate(outcome=_OUTCOME)


def batch_progress(batch: Batch, *, is_held_up: bool = False) -> dict[str, Any]:
    """The counts, the pace and the time left. A batch that gets no pages has no pace, and one held up no time left."""
    states = count_by(batch.articles.all(), "state", State.values)
    total = sum(states.values())
    outcomes = count_outcomes(batch)
    done = total - sum(states[state] for state in OPEN_STATES)
    cancelled = states[State.CANCELLED]
    lost = states[State.FAILED] + cancelled
    if batch.kind == Batch.Kind.IDS:
        cards = count_by(batch.card_requests.all(), "outcome", CardRequest.Outcome.values)
        total = sum(cards.values())
        done = total - cards[CardRequest.Outcome.WAITING]
        cancelled = cards[CardRequest.Outcome.CANCELLED]
        lost = cards[CardRequest.Outcome.FAILED] + cancelled
    pace = pages_per_minute() if done < total and _is_getting_pages(batch) else 0.0
    return {
        "stages": [[(state, states[state]) for state in stage] for stage in (OPEN_STATES, _ENDS)]
        if any(states.values())
        else [],
        "outcomes": outcomes,
        "tiles": _tiles(outcomes),
        "total": total,
        "done": done,
        # Of those that have ended: with no result, and with something failed or in doubt.
        "lost": lost,
        "flawed": count_flawed(batch),
        "measured": done - lost,
        "cancelled": cancelled,
        "lookups_left": 0 if batch.shop_days is None else pending_queries().filter(job__batch=batch).count(),
        "pace": pace,
        "left": None if is_held_up else time_left(batch, states, pace),
    }


def _is_getting_pages(batch: Batch) -> bool:
    """Whether pages are coming, and not only for other batches."""
    if not are_pages_coming():
        return False
    lately = Q(finished_at__gt=Now() - _OF_LATE)
    if batch.search_tasks.filter(lately).exists():
        return True
    if batch.articles.filter(state=State.COMPLETED, state_changed_at__gt=Now() - _OF_LATE).exists():
        return True
    asked_for = batch.card_requests.filter(listing=OuterRef("listing"))
    return ObjectTask.objects.filter(lately, Exists(asked_for)).exists()


def count_flawed(batch: Batch) -> int:
    """How many measured articles have a failed card, a doubtful search or a shop lookup that failed or was stopped."""
    measured = batch.articles.filter(state__in=MEASURED_STATES).values("id")
    # A union, because with an OR PostgreSQL would join every article to its answer and its search first.
    flawed = measured.filter(_HAS_FAILED_CARD).union(measured.filter(_HAS_DOUBTFUL_SEARCH))
    if batch.shop_days is not None:
        unanswered = lookups(batch).filter(status__in=UNANSWERED)
        flawed = flawed.union(measured.filter(Exists(unanswered)))
    return flawed.count()


def count_outcomes(batch: Batch) -> dict[str, int]:
    return count_by(with_outcomes(batch.articles.all()), "outcome", OUTCOMES)


def _tiles(outcomes: dict[str, int]) -> list[list[tuple[str, int]]]:
    """The way through the work, and its ends. Two rare ends are shown only if some part has come to them."""
    shown = [
        (name, count) for name, count in outcomes.items() if count or name not in (Outcome.REJECTED, Outcome.ONLY_OWN)
    ]
    return [shown[: len(OPEN_STATES)], shown[len(OPEN_STATES) :]] if any(outcomes.values()) else []
