"""django-q2's cluster, made to end with this process."""

import os
import signal
import threading
import uuid
from datetime import datetime, timedelta

import psutil
from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from avito_parser.common.processes import end_with_parent
from avito_parser.jobs import path_of
from avito_parser.shops.upkeep import tend_shops

_FINISHING_SECONDS = 7


def has_jobs(since: datetime) -> bool:
    """Whether a job waits, or was taken after `since` and is not done. One lost by an earlier run does not count."""
    taken = Q(lock__gte=since + timedelta(seconds=settings.Q_CLUSTER["retry"]))
    return bool(OrmQ.objects.filter(Q(lock__lte=Now()) | taken).exists())


def run_cluster() -> None:
    # Only this process needs the cluster's machinery.
    from django_q.cluster import Sentinel  # noqa: PLC0415
    from django_q.scheduler import scheduler  # noqa: PLC0415

    parent, stopping = os.getpid(), threading.Event()
    os.register_at_fork(after_in_child=lambda: _die_with(parent))
    sentinel = Sentinel(stopping, threading.Event(), uuid.uuid4(), start=False)

    def stop(*_signal: object) -> None:
        # If a job outlasts the alarm, it ends this process and so the whole cluster. The job is given out again later.
        signal.alarm(signal.alarm(0) or _FINISHING_SECONDS)
        # The interrupted thread may hold the event's lock.
        threading.Thread(target=stopping.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    every_minute = {"schedule_type": Schedule.MINUTES, "minutes": 1, "next_run": timezone.now()}
    Schedule.objects.update_or_create(func=path_of(tend_shops), defaults=every_minute)
    # The cluster itself first looks at the schedules after half a minute.
    scheduler(broker=sentinel.broker)
    sentinel.start()


def _die_with(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    end_with_parent(signal.SIGKILL)
    if os.getppid() != parent and not psutil.pid_exists(parent):
        os._exit(1)
