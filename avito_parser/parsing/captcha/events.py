"""What an operator did on a captcha's picture, and the checks on it."""

from typing import Any, NotRequired, TypedDict

LONGEST_WAIT_MS = 2000
MOST_EVENTS = 2000
NAMED_KEYS = ("Backspace", "Delete", "Enter", "ArrowLeft", "ArrowRight")


class Event(TypedDict):
    # "move", "down" and "up" have a position in the worker's window, and "key" has a key.
    kind: str
    # Milliseconds since the event before.
    wait: float
    x: NotRequired[float]
    y: NotRequired[float]
    key: NotRequired[str]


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
