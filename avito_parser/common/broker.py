"""The queue of background jobs."""

from django.core.signing import TimestampSigner
from django_q.brokers.orm import ORM
from django_q.conf import Conf


class SharedQueue(ORM):
    """django-q2's queue in the database, with jobs that run whichever SECRET_KEY they were queued under.

    The library drops a job that another key signed: one from another machine, or from a backup. Here the signature
    guards nothing, since whoever can write to the database can name any function in a schedule, which is not signed.
    """

    def dequeue(self) -> list[tuple[int, str]]:
        jobs = super().dequeue() or []
        return [(job_id, _signed_here(payload)) for job_id, payload in jobs]


def _signed_here(payload: str) -> str:
    signer = TimestampSigner(key=Conf.SECRET_KEY, salt=Conf.PREFIX)
    job, _separator, _time_and_signature = payload.partition(signer.sep)
    return signer.sign(job)
