"""Workers and leases.

A lease is a row's `worker` column. It lasts as long as the worker's own row, which the heartbeat keeps alive, so
deleting that one row returns all that the worker held.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.db import models, transaction
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.common.problem_field import ProblemField
from avito_parser.common.problems import NO_PROBLEM, Problem
from avito_parser.fleet import database

SHORTEST_WAIT = timedelta(seconds=2)
LONGEST_WAIT = timedelta(minutes=15)
_TIME_TO_COME_BACK = timedelta(seconds=20)

# The timeout frees the locks of a worker that freezes inside a transaction.
_BEGIN_AS_WORKER = """
    WITH entered AS MATERIALIZED (
        SELECT set_config('idle_in_transaction_session_timeout', %s, true), pg_advisory_xact_lock_shared(hashtext(%s))
    )
    SELECT id FROM entered, fleet_worker WHERE id = %s FOR KEY SHARE OF fleet_worker
"""


def backoff(in_trouble_for: timedelta) -> timedelta:
    return max(min(in_trouble_for, LONGEST_WAIT), SHORTEST_WAIT)


class LeaseLost(Exception):
    """The lease expired or was revoked. The transaction that found this out has written nothing."""


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(expires_at__gt=Now())

    def expired(self) -> "WorkerQuerySet":
        return self.filter(expires_at__lte=Now())

    def dismiss_expired(self) -> None:
        """After a restart of the database everyone's heartbeat is late, so they get time to come back."""
        settled = "SELECT pg_postmaster_start_time() < now() - %s"
        if self.expired().exists() and database.fetch_value(
            settled, min(settings.HEARTBEAT_TIMEOUT, _TIME_TO_COME_BACK)
        ):
            self.expired().dismiss()

    @transaction.atomic
    def dismiss(self) -> None:
        """Return everything that these workers hold. One that is writing right now is left for the next time."""
        database.lock(database.FLEET_LOCK, shared=True)
        for worker in self.select_for_update(skip_locked=True):
            worker.delete()


class Worker(models.Model):
    class Kind(models.TextChoices):
        BROWSER = "browser", _("browser")
        VALIDATOR = "validator", _("validator")

    kind = models.CharField(_("kind"), choices=Kind)
    host = models.CharField(_("host"))
    pid = models.PositiveIntegerField(_("process"))
    display = models.CharField(_("display"), blank=True)
    started_at = models.DateTimeField(_("started"), db_default=Now())
    heartbeat_at = models.DateTimeField(_("heartbeat"), db_default=Now())
    expires_at = models.DateTimeField(_("expires"))

    objects = WorkerQuerySet.as_manager()

    class Meta:
        verbose_name = _("worker")
        verbose_name_plural = _("workers")

    def __str__(self) -> str:
        return f"{self.kind} {self.host}:{self.pid}"

    def postpone_all(self, problem: Problem) -> None:
        for model in apps.get_models():
            if issubclass(model, Leased):
                for row in model._default_manager.filter(worker=self):
                    with suppress(LeaseLost):
                        row.postpone(problem)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction during which this worker cannot be dismissed."""
        milliseconds = str(settings.HEARTBEAT_TIMEOUT // timedelta(milliseconds=1))
        with transaction.atomic():
            if not database.fetch_value(_BEGIN_AS_WORKER, milliseconds, database.FLEET_LOCK, self.pk):
                raise LeaseLost(f"{self} was taken for dead")
            yield


class Pause(models.Model):
    """While one is not lifted, browser workers take no task."""

    BY_OPERATOR = "operator"
    PROXY_LOSSES = "proxy losses"

    # One of the above, or the queue whose streak tripped the breaker.
    cause = models.CharField(_("cause"))
    reason = ProblemField(_("reason"))
    since = models.DateTimeField(_("since"), db_default=Now())
    lifted_at = models.DateTimeField(_("lifted"), null=True, blank=True)

    class Meta:
        verbose_name = _("pause")
        verbose_name_plural = _("pauses")
        constraints = [models.UniqueConstraint(fields=["cause"], condition=models.Q(lifted_at=None), name="pause_once")]

    def __str__(self) -> str:
        return self.reason.english


class Streak(models.Model):
    """How many blocks and unknown pages one queue has met since its last good page."""

    queue = models.CharField(_("queue"), unique=True)
    length = models.PositiveIntegerField(_("length"), default=0)

    class Meta:
        verbose_name = _("run of failures")
        verbose_name_plural = _("runs of failures")

    def __str__(self) -> str:
        return f"{self.queue}: {self.length}"


class AISettings(models.Model):
    """The AI's switch, its settings from the console and its last problem. One row at most; a blank is not set."""

    base_url = models.CharField(_("provider's address"), blank=True, max_length=500)
    key = models.CharField(_("key"), blank=True, max_length=2000)
    model = models.CharField(_("model"), blank=True, max_length=200)
    proxy = models.CharField(_("proxy"), blank=True, max_length=500)
    price_in = models.FloatField(_("$ for a million tokens in"), null=True, blank=True)
    price_out = models.FloatField(_("$ for a million tokens out"), null=True, blank=True)
    daily_budget = models.FloatField(_("budget for a day, $"), null=True, blank=True)
    request_tokens = models.PositiveIntegerField(_("most tokens in a request"), null=True, blank=True)
    switched_on = models.BooleanField(db_default=True, default=True)
    last_problem = ProblemField(db_default=models.Value(""), blank=True)
    last_problem_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.model


class AISpending(models.Model):
    day = models.DateField(primary_key=True)
    dollars = models.FloatField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.day}: {self.dollars}"


class Leased(models.Model):
    """A row that one worker holds at a time: a task, a proxy or an article in validation."""

    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, blank=True, related_name="+", db_index=False)
    ready_at = models.DateTimeField(_("waits until"), db_default=Now())
    troubled_since = models.DateTimeField(_("in trouble since"), null=True, blank=True)
    problem = ProblemField(_("problem"), blank=True)

    class Meta:
        abstract = True

    @property
    def is_held(self) -> bool:
        return self.worker_id is not None

    def check_lease(self) -> None:
        if not self._while_held().exists():
            raise LeaseLost(f"the lease on {self} has ended")

    def write(self, **changes: Any) -> None:
        """Change the row if the lease still holds. It stays locked until the transaction ends."""
        if not self._while_held().update(**changes):
            raise LeaseLost(f"the lease on {self} has ended")
        for name, value in changes.items():
            setattr(self, name, value)

    def release(self, **changes: Any) -> None:
        self.write(worker=None, **changes)

    def postpone(self, problem: Problem, at_least: timedelta = timedelta(0), **changes: Any) -> None:
        """Release the row, to wait about as long as it has been in trouble."""
        now = database.now()
        since = self.troubled_since or now
        wait = max(backoff(now - since), at_least)
        self.release(ready_at=now + wait, troubled_since=since, problem=problem, **changes)

    def _while_held(self) -> models.QuerySet[Any]:
        return type(self)._default_manager.filter(pk=self.pk, worker=self.worker_id, worker__isnull=False)


def held_index() -> models.Index:
    return models.Index(fields=["worker"], condition=models.Q(worker__isnull=False), name="%(class)s_held")


UNTROUBLED: dict[str, Any] = {"troubled_since": None, "problem": NO_PROBLEM}

Row = TypeVar("Row", bound=Leased)


def lock_next(rows: models.QuerySet[Row]) -> Row | None:
    """The first of these rows that is free and due, locked against other claims."""
    due = rows.filter(worker=None, ready_at__lte=Now())
    return due.select_for_update(skip_locked=True, no_key=True, of=["self"]).first()


def lease(row: Row | None, worker: Worker) -> Row | None:
    """Give the worker a row that `lock_next` found."""
    if row:
        row.worker = worker
        row.save(update_fields=["worker"])
    return row
