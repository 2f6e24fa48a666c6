"""Sending notices, in threads of their own, so that none can hold up the work."""

import logging
import threading
from time import monotonic

from django.conf import settings
from django.db import connection

from avito_parser.batches.notices import take_news

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 4096
_LOOK_SECONDS = 5
_LAST_SECONDS = 10


class Notifier:
    def __init__(self) -> None:
        self._over = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._senders: list[threading.Thread] = []
        self._started_at = monotonic()

    def start(self) -> None:
        if settings.NOTIFY_URLS:
            # Before any worker runs, so that no batch of this run is taken for an old one.
            self._look()
            self._watcher.start()

    def finish(self) -> None:
        """Look once more, and give what is on its way a little time."""
        self._over.set()
        deadline = monotonic() + _LAST_SECONDS
        if self._watcher.is_alive():
            self._watcher.join(_LAST_SECONDS)
        for sender in self._senders:
            sender.join(max(0, deadline - monotonic()))

    def _watch(self) -> None:
        while not self._over.wait(_LOOK_SECONDS):
            self._look()
        self._look()
        connection.close()

    def _look(self) -> None:
        try:
            # The time for which the program was off is no stall.
            news = take_news(stalls=monotonic() - self._started_at > settings.STALL_TIMEOUT.total_seconds())
        except Exception as error:  # noqa: BLE001
            logger.warning("Notices could not be looked for: %s.", type(error).__name__)
            connection.close()
            return
        if news:
            senders = [
                threading.Thread(target=_send, args=(place, url, news), daemon=True)
                for place, url in enumerate(settings.NOTIFY_URLS, start=1)
            ]
            for sender in senders:
                sender.start()
            self._senders = [sender for sender in self._senders if sender.is_alive()] + senders


def _send(place: int, url: str, messages: list[str]) -> None:
    """An address holds a token, and so may an error's text. Neither is logged."""
    for message in messages:
        try:
            problem = _deliver(url, message[:MAX_CHARACTERS])
        except Exception as error:  # noqa: BLE001
            problem = type(error).__name__
        if problem:
            logger.warning("A notice did not reach address %d of NOTIFY_URLS: %s.", place, problem)


def _deliver(url: str, message: str) -> str | None:
    """What went wrong, if anything."""
    # It is slow to load, and most runs send nothing.
    import apprise  # noqa: PLC0415

    service = apprise.Apprise()
    if not service.add(url):
        return "it is not an Apprise address, such as tgram://TOKEN/CHAT or jsons://HOST/PATH"
    return None if service.notify(body=message, body_format=apprise.NotifyFormat.TEXT) else "no answer, or a refusal"
