"""Running the watches beside the workers."""

import logging
import threading
from datetime import datetime
from time import sleep

from django.db import connection

from avito_parser.fleet.database import LockBusy
from avito_parser.fleet.membership import DATABASE_ERRORS
from avito_parser.reports.watching import plan_all

logger = logging.getLogger(__name__)

_TURN_SECONDS = 3
_SECONDS_AFTER_A_FAULT = 60


class Planner:
    """With `as_of`, it queues only what was due by then."""

    def __init__(self, as_of: datetime | None) -> None:
        self._as_of = as_of
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def is_done(self) -> bool:
        """Whether a turn taken now has nothing to queue."""
        try:
            return not plan_all(self._as_of)
        except LockBusy:
            return False

    def _watch(self) -> None:
        while True:
            sleep(self._plan())

    def _plan(self) -> float:
        """How long to wait for the next turn."""
        try:
            plan_all(self._as_of)
        except LockBusy:
            pass
        except DATABASE_ERRORS as error:
            logger.warning("Planning will be tried again: %s", error)
            connection.close()
        except Exception:
            logger.exception("The planner failed, and will try again.")
            connection.close()
            return _SECONDS_AFTER_A_FAULT
        return _TURN_SECONDS
