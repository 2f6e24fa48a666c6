"""The rows through which a worker and a dashboard share a captcha. Times are by the database's clock."""

from datetime import timedelta
from typing import Any, NotRequired, TypedDict

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from avito_parser.fleet.models import Worker
from avito_parser.parsing.models import LiveCaptcha, Watch

LONGEST_WAIT_MS = 2000
MOST_EVENTS = 2000
NAMED_KEYS = ("Backspace", "Delete", "Enter", "ArrowLeft", "ArrowRight")
# A visible dashboard reports every second.
_WATCH_LASTS = timedelta(seconds=5)


class Event(TypedDict):
    # "move", "down" and "up" have a position in the worker's window, and "key" has a key.
    kind: str
    # Milliseconds since the event before.
    wait: float
    x: NotRequired[float]
    y: NotRequired[float]
    key: NotRequired[str]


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


def read_events(posted: Any, width: int, height: int) -> list[Event]:
    """Raises ValueError unless every one can be played in a window of this size."""
    if not isinstance(posted, list) or len(posted) > MOST_EVENTS:
        raise ValueError("not a short list of events")
    return [_read_event(each, width, height) for each in posted]


def _read_event(posted: Any, width: int, height: int) -> Event:
    if not isinstance(posted, dict):
        raise ValueError("not an event")
    kind, key, wait = posted.get("kind"), posted.get("key"), _number(posted.get("wait"), LONGEST_WAIT_MS)
    if kind in ("move", "down", "up"):
        return Event(kind=kind, wait=wait, x=_number(posted.get("x"), width), y=_number(posted.get("y"), height))
    if kind == "key" and isinstance(key, str) and (key in NAMED_KEYS or (len(key) == 1 and key.isprintable())):
        return Event(kind=kind, wait=wait, key=key)
    raise ValueError("an unknown event")


def _number(value: Any, most: int) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most:
        raise ValueError("a number out of range")
    return float(value)
