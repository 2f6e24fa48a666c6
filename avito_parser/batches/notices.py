"""What there is to tell the operator. The database remembers what was told, for all machines."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Cast, Concat, Now
from django.utils import translation
from django.utils.translation import gettext as _

from avito_parser.articles.models import LONGEST_NAME, Batch, PartList
from avito_parser.batches.controls import open_batches
from avito_parser.batches.digest import digest, watch_digest
from avito_parser.batches.holdups import explain_pause, no_usable_proxy
from avito_parser.batches.models import Notice
from avito_parser.batches.outcomes import OUTCOMES, count_outcomes
from avito_parser.batches.progress import (
    budget_notice,
    disk_warning,
    has_open_tasks,
    has_open_work,
    is_stalled,
    why_nothing_moves,
)
from avito_parser.common import disk
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.fleet.pauses import current_pause
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import QueryStatus, ShopQuery
from avito_parser.validation.models import AIFault

_WATCHED = "last look"
_TROUBLE = "trouble: "
# When nobody has looked for this long, batches that ended meanwhile are old news.
_UNWATCHED = timedelta(minutes=10)
_DIGEST = "digest "
_BETWEEN_DIGESTS = timedelta(days=1)
# A part's end is dated a little before it is committed, so the last moments are left to the next digest.
_SETTLING = timedelta(minutes=1)


@transaction.atomic
def take_news(*, stalls: bool = True) -> list[str]:
    """The messages that are due. Whoever gets one must send it, as nobody else will get it."""
    database.lock("notices")
    with translation.override(settings.NOTIFY_LANGUAGE):
        return [*_ended_batches(), *_due_digests(), *_new_troubles(stalls)]


def _ended_batches() -> list[str]:
    watched = Notice.objects.filter(key=_WATCHED, noted_at__gt=Now() - _UNWATCHED).exists()
    Notice.objects.update_or_create(key=_WATCHED, defaults={"noted_at": Now()})
    batches: QuerySet[Any] = Batch.objects.own().annotate(key=Concat(Value("batch "), Cast("id", CharField())))
    Notice.objects.filter(key__startswith="batch ").exclude(key__in=batches.values("key")).delete()
    ended = list(batches.exclude(key__in=Notice.objects.values("key")).exclude(pk__in=open_batches()).order_by("id"))
    Notice.objects.bulk_create(Notice(key=batch.key) for batch in ended)
    return [_describe(batch) for batch in ended] if watched else []


def _describe(batch: Batch) -> str:
    lookups = ShopQuery.objects.filter(job__batch=batch)
    failed = lookups.filter(status=QueryStatus.FAILED).count()
    stopped = lookups.filter(status=QueryStatus.CANCELLED).count()
    if batch.cancelled_at:
        ending = _("Batch %(id)d “%(name)s” was cancelled.")
    elif stopped:
        ending = _("Batch %(id)d “%(name)s” has ended, but its shop search was stopped.")
    else:
        ending = _("Batch %(id)d “%(name)s” has finished.")
    counts = [f"{OUTCOMES[outcome]}: {count}" for outcome, count in count_outcomes(batch).items() if count]
    if failed:
        counts.append(_("Shop lookups that failed: %d") % failed)
    if stopped:
        counts.append(_("Shop lookups not made: %d") % stopped)
    return "\n".join([ending % {"id": batch.pk, "name": one_line(batch.name)[:LONGEST_NAME]}, *counts, *digest(batch)])


def _due_digests() -> list[str]:
    """A list's notice is dated with the moment up to which its watch's work has been told."""
    # Not only the lists that are watched now: the last day of a watch is told too.
    turns = Batch.objects.filter(part_list=OuterRef("pk"), kind=Batch.Kind.WATCH)
    lists = {f"{_DIGEST}{each.pk}": each for each in PartList.objects.filter(Exists(turns)).order_by("id")}
    notices = Notice.objects.filter(key__startswith=_DIGEST)
    notices.exclude(key__in=lists).delete()
    for key in lists.keys() - set(notices.values_list("key", flat=True)):
        Notice.objects.create(key=key, noted_at=Now() - _SETTLING)
    due = notices.annotate(until=Now() - _SETTLING).filter(noted_at__lte=Now() - _SETTLING - _BETWEEN_DIGESTS)
    digests = []
    for notice in due.order_by("id"):
        if lines := watch_digest(lists[notice.key], notice.noted_at, notice.until):
            digests.append("\n".join(lines))
        notices.filter(pk=notice.pk).update(noted_at=notice.until)
    return digests


def _new_troubles(stalls: bool) -> list[str]:
    troubles = {_TROUBLE + name: text for name, text in _troubles().items()}
    Notice.objects.filter(key__startswith=_TROUBLE).exclude(key__in=troubles).delete()
    if not stalls:
        troubles.pop(f"{_TROUBLE}stall", None)
    new = [text for key, text in troubles.items() if Notice.objects.get_or_create(key=key)[1]]
    # A pause that has left no proxy has the words of that.
    return list(dict.fromkeys(new))


def _troubles() -> dict[str, str]:
    troubles = {}
    if pause := current_pause():
        troubles[f"pause {pause.pk}"] = explain_pause(pause).text
    if has_open_tasks() and not Proxy.objects.usable().exists():
        troubles["no proxies"] = no_usable_proxy().text
    if spent := budget_notice():
        troubles["AI budget"] = spent
    if fault := AIFault.objects.filter(permanent=True).first():
        troubles["AI fault"] = _("Checking waits for the AI: %s") % fault.message
    if warning := disk_warning():
        troubles["full disk" if disk.is_full() else "disk"] = warning
    if not (troubles.keys() - {"disk"}) and has_open_work() and is_stalled():
        troubles["stall"] = " ".join([_("Work has stalled."), why_nothing_moves() or ""]).strip()
    return troubles
