"""How each part number of a batch has ended, or how far it has got."""

from datetime import timedelta
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import MEASURED_STATES, OPEN_STATES, Article, Batch, State
from avito_parser.batches.estimates import pages_per_minute, time_left
from avito_parser.batches.progress import are_pages_coming
from avito_parser.batches.status import count_by
from avito_parser.parsing.models import CatalogTask, ObjectTask
from avito_parser.shops.models import QueryStatus
from avito_parser.shops.quotes import lookups

# A state tells how far the work got. What is said of a judged part comes from its figures, which can change later.
_NO_ORIGINAL, _UNDECIDED = "NO_ORIGINAL", "UNDECIDED"
OUTCOMES = {
    **{state.value: state.label for state in [*OPEN_STATES, State.COMPLETED]},
    _NO_ORIGINAL: _("No original found"),
    _UNDECIDED: _("Not fully checked"),
    **{state.value: state.label for state in (State.REJECTED, State.NO_RESULTS, State.FAILED, State.CANCELLED)},
}
_FLAWED = Q(summary__failed_cards__gt=0) | ~Q(search_problem="")
_OUTCOME = Case(
    When(~Q(search_problem=""), state=State.NO_RESULTS, then=Value(_UNDECIDED)),
    When(~Q(state__in=[State.COMPLETED, State.REJECTED]), F("state")),
    When(summary__lowest__isnull=False, then=Value(State.COMPLETED.value)),
    When(summary__confirmed=None, then=F("state")),
    When(
        Q(summary__undecided=0, summary__failed_cards=0, summary__old_prices=0, search_problem=""), Value(_NO_ORIGINAL)
    ),
    default=Value(_UNDECIDED),
)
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
    lost = states[State.FAILED] + states[State.CANCELLED]
    if not total:
        pruned = batch.kept_ids.aggregate(asked=Sum("ids__len", default=0), failed=Sum("unread__len", default=0))
        total = batch.findings.count() + pruned["asked"]
        done = total - batch.findings.filter(awaits_card=True).count()
        lost = batch.findings.filter(awaits_card=False, card=None, removed=False).count() + pruned["failed"]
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
        "cancelled": states[State.CANCELLED] if any(states.values()) else lost * bool(batch.cancelled_at),
        "pace": pace,
        "left": None if is_held_up else time_left(batch, states, pace),
    }


def _is_getting_pages(batch: Batch) -> bool:
    """Whether pages are coming, and not only for other batches."""
    if not are_pages_coming():
        return False
    lately = Q(finished_at__gt=Now() - _OF_LATE)
    if CatalogTask.objects.filter(lately, article__batch=batch).exists():
        return True
    return ObjectTask.objects.filter(lately, Exists(batch.findings.filter(listing=OuterRef("listing")))).exists()


def flawed(batch: Batch) -> Q:
    """The articles with a failed card, a doubtful search or a failed shop lookup."""
    if batch.shop_days is None:
        return _FLAWED
    return _FLAWED | Q(Exists(lookups(batch).filter(status=QueryStatus.FAILED)))


def count_flawed(batch: Batch) -> int:
    return batch.articles.filter(flawed(batch), state__in=MEASURED_STATES).count()


def count_outcomes(batch: Batch) -> dict[str, int]:
    return count_by(with_outcomes(batch.articles.all()), "outcome", OUTCOMES)


def _tiles(outcomes: dict[str, int]) -> list[list[tuple[str, int]]]:
    """The way through the work, and its ends. Only the earlier rules end a part as REJECTED."""
    shown = [(name, count) for name, count in outcomes.items() if count or name != State.REJECTED]
    return [shown[: len(OPEN_STATES)], shown[len(OPEN_STATES) :]] if any(outcomes.values()) else []
