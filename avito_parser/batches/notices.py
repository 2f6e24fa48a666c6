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

# The keys of the stored notices, or what they begin with.
_LAST_LOOK = "last look"
_BATCH = "batch "
_DIGEST = "digest "
_PROBLEM = "trouble: "

# When nobody has looked for this long, batches that ended meanwhile are old news.
_OLD_NEWS_AFTER = timedelta(minutes=10)
_BETWEEN_DIGESTS = timedelta(days=1)
# A part's end is dated a little before it is committed, so the last moments are left to the next digest.
_SETTLING = timedelta(minutes=1)


@transaction.atomic
def take_news(*, stalls: bool = True) -> list[str]:
    """The messages that are due. Whoever gets one must send it, as nobody else will get it."""
    database.lock("notices")
    with translation.override(settings.NOTIFY_LANGUAGE):
        return _ended_batches() + _due_digests() + _new_problems(stalls)


def _ended_batches() -> list[str]:
    """A message for each batch that has ended since the last look."""
    has_looked_lately = Notice.objects.filter(key=_LAST_LOOK, noted_at__gt=Now() - _OLD_NEWS_AFTER).exists()
    Notice.objects.update_or_create(key=_LAST_LOOK, defaults={"noted_at": Now()})
    key = Concat(Value(_BATCH), Cast("id", CharField()))
    batches: QuerySet[Any] = Batch.objects.own().annotate(key=key)
    of_deleted_batches = Notice.objects.filter(key__startswith=_BATCH).exclude(key__in=batches.values("key"))
    of_deleted_batches.delete()
    untold = batches.exclude(key__in=Notice.objects.values("key"))
    ended = list(untold.exclude(pk__in=open_batches()).order_by("id"))
    Notice.objects.bulk_create(Notice(key=batch.key) for batch in ended)
    if not has_looked_lately:
        return []
    return [_describe(batch) for batch in ended]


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
    name = one_line(batch.name)[:LONGEST_NAME]
    lines = [ending % {"id": batch.pk, "name": name}]
    for outcome, count in count_outcomes(batch).items():
        if count:
            lines.append(f"{OUTCOMES[outcome]}: {count}")
    if failed:
        lines.append(_("Shop lookups that failed: %d") % failed)
    if stopped:
        lines.append(_("Shop lookups not made: %d") % stopped)
    lines += digest(batch)
    return "\n".join(lines)


def _due_digests() -> list[str]:
    """The daily digests of the watches, where one is due.

    A list's notice is dated with the moment up to which its watch's work has been told.
    """
    # Not only the lists that are watched now: the last day of a watch is told too.
    turns = Batch.objects.filter(part_list=OuterRef("pk"), kind=Batch.Kind.WATCH)
    with_turns = PartList.objects.filter(Exists(turns)).order_by("id")
    lists = {f"{_DIGEST}{part_list.pk}": part_list for part_list in with_turns}
    notices = Notice.objects.filter(key__startswith=_DIGEST)
    notices.exclude(key__in=lists).delete()
    stored_keys = set(notices.values_list("key", flat=True))
    settled = Now() - _SETTLING
    for key in lists.keys() - stored_keys:
        Notice.objects.create(key=key, noted_at=settled)
    due = notices.annotate(until=settled).filter(noted_at__lte=settled - _BETWEEN_DIGESTS)
    digests = []
    for notice in due.order_by("id"):
        if lines := watch_digest(lists[notice.key], notice.noted_at, notice.until):
            digests.append("\n".join(lines))
        notices.filter(pk=notice.pk).update(noted_at=notice.until)
    return digests


def _new_problems(stalls: bool) -> list[str]:
    """A message for each problem that has not been told yet. One that has passed is told again if it comes back."""
    problems = {_PROBLEM + name: text for name, text in _current_problems().items()}
    passed = Notice.objects.filter(key__startswith=_PROBLEM).exclude(key__in=problems)
    passed.delete()
    if not stalls:
        problems.pop(f"{_PROBLEM}stall", None)
    messages = []
    for key, text in problems.items():
        _notice, is_new = Notice.objects.get_or_create(key=key)
        # A pause that has left no proxy has the same words as the lack of proxies.
        if is_new and text not in messages:
            messages.append(text)
    return messages


def _current_problems() -> dict[str, str]:
    """The message for each thing that holds the work up or soon will, by its name."""
    problems = {}
    if pause := current_pause():
        problems[f"pause {pause.pk}"] = explain_pause(pause).text
    if has_open_tasks() and not Proxy.objects.usable().exists():
        problems["no proxies"] = no_usable_proxy().text
    if spent := budget_notice():
        problems["AI budget"] = spent
    if fault := AIFault.objects.filter(permanent=True).first():
        problems["AI fault"] = _("Checking waits for the AI: %s") % fault.message
    if warning := disk_warning():
        name = "full disk" if disk.is_full() else "disk"
        problems[name] = warning
    # A disk that is only filling up would not explain a stall.
    is_explained = any(name != "disk" for name in problems)
    if not is_explained and has_open_work() and is_stalled():
        stalled = _("Work has stalled.")
        reason = why_nothing_moves() or ""
        problems["stall"] = f"{stalled} {reason}".strip()
    return problems
