"""Keeping the web server, the workers and the embedded database running."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from django.db import close_old_connections

from avito_parser.batches.progress import has_open_work, why_work_cannot_go_on
from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import end
from avito_parser.fleet import database
from avito_parser.fleet.membership import DATABASE_ERRORS
from avito_parser.launch.children import Child, local_workers
from avito_parser.launch.jobs import has_jobs
from avito_parser.launch.notifier import Notifier
from avito_parser.launch.prepare import start_database
from avito_parser.launch.pruner import Pruner

logger = logging.getLogger(__name__)

CANNOT_GO_ON = 3
_TICK_SECONDS = 0.5
_STOP_SECONDS = 10
# Long enough for somebody else's restart of the database to finish.
_OUTAGE_SECONDS = 3


def supervise(children: Sequence[Child], until_done: bool, runs_jobs: bool = False) -> int:
    """The exit status."""
    started_at, notifier, pruner = database.now(), Notifier(), Pruner()
    notifier.start()
    pruner.start()
    try:
        while True:
            try:
                beating = set(local_workers().alive().values_list("pid", flat=True))
                may_end = until_done and not (runs_jobs and has_jobs(started_at))
                if may_end and (status := _status_if_over(started_at)) is not None:
                    notifier.finish()
                    pruner.finish()
                    return status
                for child in children:
                    child.tend(beating)
            except DATABASE_ERRORS:
                _ride_out_outage(children)
            time.sleep(_TICK_SECONDS)
    finally:
        _stop(children)


def _status_if_over(started_at: datetime) -> int | None:
    if not has_open_work():
        logger.info("No work is open.")
        return 0
    if reason := why_work_cannot_go_on(started_at):
        logger.error("Work cannot go on. %s", reason)
        return CANNOT_GO_ON
    return None


def _ride_out_outage(children: Sequence[Child]) -> None:
    logger.warning("The database is away.")
    time.sleep(_OUTAGE_SECONDS)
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
