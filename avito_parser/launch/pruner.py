"""Pruning in a thread of the supervisor's, since `start` does not always run the background jobs."""

import logging
import threading

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from avito_parser.batches.pruning import prune_due
from avito_parser.fleet.database import LockBusy

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 60
_BUSY_SECONDS = 2
# Left to the workers after each step.
_REST_SECONDS = 0.8


class Pruner:
    def __init__(self) -> None:
        self._work_is_over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        if settings.KEEP_DETAILS is not None:
            self._thread.start()

    def finish(self) -> None:
        """Prune all that is due by now, with no rests."""
        self._work_is_over.set()
        if self._thread.is_alive():
            self._thread.join()

    def _watch(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._work_is_over.is_set()
            self._work_is_over.wait(self._prune())

    def _prune(self) -> float:
        """How long to wait for the next look."""
        try:
            for _step in prune_due():
                self._work_is_over.wait(_REST_SECONDS)
        except LockBusy:
            return _BUSY_SECONDS
        except (DatabaseError, InterfaceError) as error:
            logger.warning("Pruning will be tried again: %s", error)
        finally:
            connection.close()
        return _LOOK_SECONDS
