"""The rows through which a worker and a dashboard share a captcha. Times are by the database's clock."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from avito_parser.fleet.models import Worker
from avito_parser.parsing.captcha.events import MOST_EVENTS, Event, read_events
from avito_parser.parsing.models import LiveCaptcha, Watch

# A visible dashboard reports every second.
_WATCH_LASTS = timedelta(seconds=5)


def note_watcher() -> None:
    if not Watch.objects.update(seen_at=Now()):
        Watch.objects.get_or_create(pk=1)


def is_watched() -> bool:
    return Watch.objects.filter(seen_at__gt=Now() - _WATCH_LASTS).exists()


def waiting() -> QuerySet[LiveCaptcha]:
    """Oldest first. A dead worker's row goes with the worker's own, and is hidden until then."""
    return LiveCaptcha.objects.filter(worker__in=Worker.objects.alive()).defer("picture").order_by("pk")


def show(worker: Worker, picture: bytes, width: int, height: int) -> None:
    with worker.writing():
        withdraw(worker)
        LiveCaptcha.objects.create(worker=worker, picture=picture, width=width, height=height)


def redraw(worker: Worker, picture: bytes) -> None:
    LiveCaptcha.objects.filter(worker=worker).update(picture=picture, frame=F("frame") + 1)


def withdraw(worker: Worker) -> None:
    LiveCaptcha.objects.filter(worker=worker).delete()


@transaction.atomic
def add_events(captcha_id: int, posted: Any) -> None:
    """Raises LiveCaptcha.DoesNotExist if it is gone, and ValueError if the events cannot be played."""
    captcha = waiting().select_for_update().get(pk=captcha_id)
    captcha.events += read_events(posted, captcha.width, captcha.height)
    if len(captcha.events) > MOST_EVENTS:
        raise ValueError("too many events are waiting")
    captcha.save(update_fields=["events"])


def take_events(worker: Worker) -> list[Event] | None:
    """None once the operator has skipped the captcha or left."""
    row = LiveCaptcha.objects.filter(worker=worker)
    with worker.writing():
        events: list[Event] | None = row.select_for_update().values_list("events", flat=True).first()
        if events:
            row.update(events=[])
    return events if is_watched() else None
