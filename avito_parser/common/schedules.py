"""Repeating a row's work every few days, through django-q2."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Schedule

from avito_parser.jobs import path_of

# django-q2 keeps the minutes in a small integer, which holds 22 days.
REPEAT_DAYS = (1, 3, 7, 14)
_MINUTES_A_DAY = 24 * 60

Job = Callable[[int], object] | str


def schedule_of(job: Job, row_id: int) -> QuerySet[Schedule]:
    return Schedule.objects.filter(func=path_of(job), args=str(row_id))


def schedules_of(job: Job) -> dict[int, Schedule]:
    """By the row's id."""
    return {int(each.args): each for each in Schedule.objects.filter(func=path_of(job))}


def days_of(schedule: Schedule) -> int:
    return schedule.minutes // _MINUTES_A_DAY


def set_repeat(job: Job, row_id: int, days: int | None) -> None:
    schedule_of(job, row_id).delete()
    if days:
        Schedule.objects.create(
            func=path_of(job),
            args=str(row_id),
            schedule_type=Schedule.MINUTES,
            minutes=days * _MINUTES_A_DAY,
            next_run=timezone.now() + timedelta(days=days),
        )


def repeat_days(job: Job, row_id: int) -> int | None:
    schedule = schedule_of(job, row_id).first()
    return schedule and days_of(schedule)
