"""Keeping the web server, the workers and the embedded database running."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from time import monotonic, sleep

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections, connection
from django.db.models import Sum

from avito_parser.batches.controls import waiting_at_their_limit
from avito_parser.batches.progress import has_open_work, why_work_cannot_go_on, working_batches
from avito_parser.batches.pruning import prune_due
from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import end
from avito_parser.fleet import database
from avito_parser.fleet.database import LockBusy
from avito_parser.fleet.membership import DATABASE_ERRORS
from avito_parser.launch.children import Child, local_workers
from avito_parser.launch.jobs import has_jobs
from avito_parser.launch.notifier import Notifier
from avito_parser.launch.planner import Planner
from avito_parser.launch.prepare import start_database
from avito_parser.validation.current import notice_edits
from avito_parser.validation.models import StalePart

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 60
_BUSY_SECONDS = 2
# Left to the workers after each step.
_REST_SECONDS = 0.8

CANNOT_GO_ON = 3
_TICK_SECONDS = 0.5
_STOP_SECONDS = 10
# Long enough for somebody else's restart of the database to finish.
_OUTAGE_SECONDS = 3


def supervise(children: Sequence[Child], until_done: bool, runs_jobs: bool = False) -> int:
    """The exit status."""
    started_at, notifier, pruner = database.now(), Notifier(), Pruner()
    judging = Judging()
    planner = Planner(started_at if until_done else None)
    planner.start()
    notifier.start()
    pruner.start()
    try:
        while True:
            try:
                beating = set(local_workers().alive().values_list("pid", flat=True))
                may_end = until_done and not (runs_jobs and has_jobs(started_at))
                if may_end and (status := status_if_over(started_at, judging, planner)) is not None:
                    notifier.finish()
                    pruner.finish()
                    return status
                for child in children:
                    child.tend(beating)
            except DATABASE_ERRORS:
                _ride_out_outage(children)
            sleep(_TICK_SECONDS)
    finally:
        _stop(children)


class Judging:
    """Follows the parts that wait to be judged again. Judging them leaves no other trace of progress."""

    def __init__(self) -> None:
        # The sum of the notes' ids, which changes with each part that is judged. None while there is no note.
        self._notes: int | None = None
        self._moved_at = monotonic()

    def look(self) -> None:
        notice_edits()
        notes = StalePart.objects.aggregate(notes=Sum("id"))["notes"]
        if notes != self._notes:
            self._notes = notes
            self._moved_at = monotonic()

    @property
    def has_parts(self) -> bool:
        return self._notes is not None

    @property
    def is_stalled(self) -> bool:
        return monotonic() - self._moved_at > settings.STALL_TIMEOUT.total_seconds()


def status_if_over(started_at: datetime, judging: Judging, planner: Planner) -> int | None:
    """The exit status of --until-done, or None while there is something to wait for."""
    judging.look()
    if not has_open_work():
        # The planner's own thread may have queued a wave meanwhile.
        if not planner.is_done() or has_open_work():
            return None
        is_held = waiting_at_their_limit().exists()
        logger.info("The work that is left waits at its limit of pages." if is_held else "No work is open.")
        return 0
    # Judging needs no page, proxy or model, so it is finished whatever holds up the rest.
    if judging.has_parts and not judging.is_stalled:
        return None
    reason = why_work_cannot_go_on(started_at)
    if not reason and judging.has_parts and not working_batches().exists():
        reason = "Parts are left to judge, and no validator has judged one for STALL_TIMEOUT."
    if reason:
        logger.error("Work cannot go on. %s", reason)
        return CANNOT_GO_ON
    return None


def _ride_out_outage(children: Sequence[Child]) -> None:
    logger.warning("The database is away.")
    sleep(_OUTAGE_SECONDS)
    try:
        start_database()
    except OperatorError as error:
        logger.error("%s", error)
    close_old_connections()
    for child in children:
        child.excuse()


def _stop(children: Sequence[Child]) -> None:
    processes = [child.process for child in children if child.process]
    end(processes, _STOP_SECONDS)
    # For those that had to be killed.
    with suppress(*DATABASE_ERRORS):
        close_old_connections()
        local_workers().filter(pid__in=[process.pid for process in processes]).dismiss()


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
