"""Holding the browser workers, and letting them go on."""

import logging
from datetime import datetime

from django.db.models import Max
from django.db.models.functions import Now

from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet import database
from avito_parser.fleet.models import Pause, Streak

logger = logging.getLogger(__name__)


def current_pause() -> Pause | None:
    return Pause.objects.filter(lifted_at=None).order_by("id").first()


def allows_final_outcome() -> bool:
    """Final outcomes take turns from here to their commit, so that a crowd of workers cannot overshoot."""
    database.lock("breaker")
    return current_pause() is None


def pause(cause: str, reason: Problem) -> None:
    logger.warning("The fleet is paused: %s", reason.english)
    Pause.objects.bulk_create([Pause(cause=cause, reason=reason)], ignore_conflicts=True)


def pause_by_operator() -> None:
    pause(Pause.BY_OPERATOR, Problem(Code.PAUSED_BY_OPERATOR))


def lift(cause: str) -> None:
    Pause.objects.filter(cause=cause, lifted_at=None).update(lifted_at=Now())


def resume() -> bool:
    """False if the fleet was not paused."""
    Streak.objects.all().delete()
    return bool(Pause.objects.filter(lifted_at=None).update(lifted_at=Now()))


def last_lifted_at(cause: str = "") -> datetime | None:
    pauses = Pause.objects.filter(cause=cause) if cause else Pause.objects.all()
    return pauses.aggregate(latest=Max("lifted_at"))["latest"]
