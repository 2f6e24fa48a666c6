"""One process that the supervisor keeps running."""

import logging
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from time import monotonic

from django.conf import settings

from avito_parser.common.processes import spawn_dependent
from avito_parser.fleet.models import Worker, WorkerQuerySet

logger = logging.getLogger(__name__)

SELF = [sys.executable, "-P", "-m", "avito_parser"]
_STARTING_SECONDS = 120
_SILENCE_SECONDS = 10
_STEADY_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 60


def local_workers() -> WorkerQuerySet:
    return Worker.objects.filter(host=socket.gethostname())


class Child:
    def __init__(self, arguments: Sequence[str], answers: Callable[[], bool] | None = None) -> None:
        """A worker shows life by its heartbeat; any other child by `answers`."""
        self.arguments = arguments
        self.process: subprocess.Popen[bytes] | None = None
        self._answers = answers
        self._crashes = 0
        self._started_at = self._due_at = self._silent_after = 0.0

    def tend(self, beating: set[int]) -> None:
        """Start it when it is due, kill it when it hangs, and free what it held when it has died."""
        now = monotonic()
        if not self.process:
            if now >= self._due_at:
                self.process = spawn_dependent([*SELF, *self.arguments])
                self._started_at, self._silent_after = now, now + _STARTING_SECONDS
        elif self.process.poll() is not None:
            self._bury(self.process, now)
        elif self._answers() if self._answers else self.process.pid in beating:
            self.excuse()
        elif now > self._silent_after:
            logger.warning("%s (%d) hangs, so it is killed.", self.arguments[0], self.process.pid)
            self.process.kill()

    def excuse(self) -> None:
        """Its silence so far is not held against it."""
        patience = settings.HEARTBEAT_TIMEOUT.total_seconds() if self._answers else 0
        self._silent_after = monotonic() + _SILENCE_SECONDS + patience

    def _bury(self, process: subprocess.Popen[bytes], now: float) -> None:
        local_workers().filter(pid=process.pid).dismiss()
        self._crashes = 1 if now - self._started_at > _STEADY_SECONDS else self._crashes + 1
        wait = min(2 ** (self._crashes - 2), _LONGEST_PAUSE_SECONDS)
        logger.warning(
            "%s (%d) ended with status %d. It starts again in %g s.",
            self.arguments[0],
            process.pid,
            process.returncode,
            wait,
        )
        self.process, self._due_at = None, now + wait
