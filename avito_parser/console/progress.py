"""Whether there is work, and whether it can go on."""

from datetime import datetime

from django.conf import settings
from django.db.models import Max
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from avito_parser.articles.models import AWAITING_VALIDATION, JUST_TAKEN, Article, Batch
from avito_parser.console.batches import open_batches
from avito_parser.fleet import database
from avito_parser.fleet.pauses import current_pause, last_lifted_at
from avito_parser.parsing.queue import QUEUES
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.pool import last_good_page_at
from avito_parser.validation.models import AIFault


def has_open_work() -> bool:
    return open_batches().exists()


def has_open_tasks() -> bool:
    return any(queue.objects.filter(outcome="").exists() for queue in QUEUES)


def last_progress_at() -> datetime | None:
    moments = [
        last_good_page_at(),
        last_lifted_at(),
        Article.objects.exclude(state__in=JUST_TAKEN).aggregate(latest=Max("state_changed_at"))["latest"],
        Batch.objects.aggregate(latest=Max("created_at"))["latest"],
    ]
    return max(filter(None, moments), default=None)


def why_work_cannot_go_on(started_at: datetime) -> str | None:
    """Validators need no proxy, so they may first finish what has been searched."""
    if fault := AIFault.objects.filter(permanent=True, seen_at__gt=started_at).first():
        return fault.message
    if pause := current_pause():
        # A page still in flight may lift the pause.
        in_flight = any(queue.objects.filter(worker__expires_at__gt=Now()).exists() for queue in QUEUES)
        return None if in_flight else _("The fleet is paused: %s. `resume` goes on.") % pause.reason
    validating = Article.objects.filter(state__in=AWAITING_VALIDATION, troubled_since=None).exists()
    if not validating and has_open_tasks() and not Proxy.objects.usable().exists():
        return _("There is no usable proxy. Add some.")
    if database.now() - max(started_at, last_progress_at() or started_at) > settings.STALL_TIMEOUT:
        return _("Nothing has moved for %d seconds.") % settings.STALL_TIMEOUT.total_seconds()
    return None
