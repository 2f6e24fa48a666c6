"""A process's place in the fleet: its worker row and the heartbeat that keeps it."""

import logging
import math
import os
import socket
import threading
import time
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError, close_old_connections, connection
from django.db.models.functions import Now

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet.models import Worker

logger = logging.getLogger(__name__)

# The database is away, or ended our session. InternalError is how a frozen transaction's end is reported.
DATABASE_ERRORS = (OperationalError, InterfaceError, InternalError)
# As seldom as still picks up new work within a second.
IDLE_SECONDS = 0.7
_LONGEST_BEAT_SECONDS = 10


class Membership:
    def __init__(self, kind: Worker.Kind, display: str = "") -> None:
        self._identity = {"kind": kind, "host": socket.gethostname(), "pid": os.getpid(), "display": display}
        self._worker: Worker | None = None
        self._deadline = math.inf
        self._left = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)
        self._heart.start()

    def join(self) -> Worker:
        """This process's worker row: the same as before, or a new one if it was taken for dead."""
        close_old_connections()
        if not (self._worker and Worker.objects.filter(pk=self._worker.pk).exists()):
            self._worker = Worker.objects.create(**self._identity, expires_at=Now() + settings.HEARTBEAT_TIMEOUT)
        return self._worker

    def promise_return(self, within: timedelta) -> None:
        """A beating heart must not hide stuck work: the process ends unless this is called again in time."""
        self._deadline = time.monotonic() + within.total_seconds()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Hand back all that is held. After a crash it must wait, or the same row would crash the next worker too."""
        self._left.set()
        self._heart.join(timeout=2)
        try:
            close_old_connections()
            if self._worker and isinstance(error, Exception):
                self._worker.postpone_all(Problem(Code.WORKER_CRASHED, type(error).__name__))
            if self._worker:
                Worker.objects.filter(pk=self._worker.pk).dismiss()
        except DATABASE_ERRORS:
            logger.warning("The database is away, so this worker's leases return only when they expire.")

    def _keep_beating(self) -> None:
        while not self._left.wait(min(settings.HEARTBEAT_TIMEOUT.total_seconds() / 5, _LONGEST_BEAT_SECONDS)):
            try:
                self._end_if_stuck()
                self._beat()
            except DATABASE_ERRORS as error:
                logger.warning("Missed a heartbeat: %s", error)
                connection.close()
        connection.close()

    def _end_if_stuck(self) -> None:
        if time.monotonic() > self._deadline:
            logger.error("This worker is stuck, so it ends. Its leases return by themselves.")
            os._exit(os.EX_SOFTWARE)

    def _beat(self) -> None:
        if worker := self._worker:
            expires_at = Now() + settings.HEARTBEAT_TIMEOUT
            Worker.objects.filter(pk=worker.pk).update(heartbeat_at=Now(), expires_at=expires_at)
        Worker.objects.dismiss_expired()
