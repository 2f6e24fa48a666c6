import threading
from importlib import import_module
from queue import Queue

import pytest
from django.apps import apps
from django_q.conf import Conf
from django_q.pusher import pusher
from django_q.tasks import async_task

from avito_parser.jobs import path_of


@pytest.fixture
def queue_elsewhere(db, monkeypatch):
    def queue(*job):
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(Conf, "SECRET_KEY", "another machine's key")
            async_task(*job)

    return queue


def handed_to_workers():
    handed, only_once = Queue(), threading.Event()
    only_once.set()
    pusher(handed, only_once)
    return [(job["func"], job["args"]) for job in handed.queue]


def test_a_job_queued_under_another_secret_key_runs(queue_elsewhere):
    queue_elsewhere(path_of("repeat_batch"), 7)
    assert handed_to_workers() == [(path_of("repeat_batch"), (7,))]


def test_a_repeat_queued_by_the_first_release_runs(queue_elsewhere):
    queue_elsewhere("avito_parser.console.remeasuring.repeat", 7)
    import_module("avito_parser.console.migrations.0004_queued_job_names").rename(apps, None)
    assert handed_to_workers() == [(path_of("repeat_batch"), (7,))]
