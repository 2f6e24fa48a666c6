"""What stands above the tabs of a list or a batch.

A panel is a function that gives its template's values, or nothing if it has nothing to say. Its template lies in
`console/report/panels/` under the name that PANELS gives it.
"""

from collections.abc import Callable
from typing import Any

from django.db.models import BigIntegerField, Func, QuerySet

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.controls import open_batches
from avito_parser.batches.outcomes import batch_progress
from avito_parser.batches.progress import why_nothing_moves
from avito_parser.batches.remeasuring import Subject, is_of_ids
from avito_parser.batches.status import left_to_judge
from avito_parser.console import remedies
from avito_parser.console.subjects import list_of, repeat_days_of
from avito_parser.parsing.models import Snapshot
from avito_parser.validation.own_listings import own_sellers_to_offer

Values = dict[str, Any]

_MOST_OPEN_SHOWN = 3


def facts(subject: Subject) -> Values:
    return {
        "subject": subject,
        "batch": subject if isinstance(subject, Batch) else None,
        "part_list": list_of(subject),
        "has_parts": not is_of_ids(subject),
        "repeat_days": repeat_days_of(subject),
        "refused": subject.upload.notes.filter(kind="refused").count() if subject.upload else 0,
    }


def status(subject: Subject) -> Values:
    """The panels that have something to say. While one of them `is_busy`, the page asks for them again."""
    said = {name: values for name, panel in PANELS.items() if (values := panel(subject))}
    is_busy = any(values.get("is_busy") for values in said.values())
    return {
        "panels": [(f"console/report/panels/{name}.html", values) for name, values in said.items()],
        "is_busy": is_busy,
        "holdup": is_busy and why_nothing_moves(),
    }


def _batches_of(subject: Subject) -> QuerySet[Batch]:
    """A watch's turns have their own panel."""
    return subject.batches.own() if isinstance(subject, PartList) else Batch.objects.filter(pk=subject.pk)


def _last_if_ended(subject: Subject) -> Batch | None:
    batch = _batches_of(subject).last()
    if batch and not open_batches().filter(pk=batch.pk).exists():
        return batch
    return None


def _record(subject: Subject) -> Values | None:
    if isinstance(subject, Batch) and subject.part_list:
        return {"part_list": subject.part_list}
    return None


def _progress(subject: Subject) -> Values | None:
    batches = open_batches().filter(pk__in=_batches_of(subject)).order_by("id")[:_MOST_OPEN_SHOWN]
    running = [(batch, batch_progress(batch)) for batch in batches]
    return {"running": running, "is_busy": True} if running else None


def _judging(subject: Subject) -> Values | None:
    part_list = list_of(subject)
    left = part_list and left_to_judge(part_list)
    return {"left": left, "is_busy": True} if left else None


def _own_sellers(subject: Subject) -> Values | None:
    """The sellers of the listings that the list's own rows name, until the dealer has decided on them."""
    sellers = isinstance(subject, PartList) and own_sellers_to_offer(subject)
    return {"sellers": sellers} if sellers else None


def _losses(subject: Subject) -> Values | None:
    """What the latest batch left unmeasured, until that has been queued again."""
    batch = _last_if_ended(subject)
    if not batch:
        return None
    progress = batch_progress(batch)
    offered = remedies.for_losses(batch, progress)
    return {"batch": batch, "progress": progress, **offered} if any(offered.values()) else None


def _nothing_loaded(subject: Subject) -> Values | None:
    """The latest batch was of cards only, and read none."""
    batch = _last_if_ended(subject)
    if not batch or batch.kind != Batch.Kind.CARDS or batch.pruned_at:
        return None
    cards = batch.articles.values(card=Func("cards", function="unnest", output_field=BigIntegerField()))
    if Snapshot.objects.filter(pk__in=cards, seen_at__gte=batch.created_at).exists():
        return None
    return {"batch": batch}


PANELS: dict[str, Callable[[Subject], Values | None]] = {
    "record": _record,
    "progress": _progress,
    "judging": _judging,
    "own_sellers": _own_sellers,
    "losses": _losses,
    "nothing_loaded": _nothing_loaded,
}
