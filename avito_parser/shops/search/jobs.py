"""Making, following, repeating and cancelling shop searches."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Min, Q, Value
from django.db.models.functions import Coalesce, Now, NullIf
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.models import OrmQ, Schedule

from avito_parser.articles.entries import Entry
from avito_parser.articles.models import Batch
from avito_parser.articles.numbers import likeness
from avito_parser.common import schedules
from avito_parser.common.brands import is_known_brand
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.problems import NO_PROBLEM
from avito_parser.fleet import database
from avito_parser.jobs import path_of
from avito_parser.shops.models import QueryStatus, ShopJob, ShopQuery, ShopRest
from avito_parser.shops.quotes import price_whole_job
from avito_parser.shops.search.runner import pending_queries, shop_proxies, wake_runners
from avito_parser.shops.search.sites import SHOPS

UNANSWERED = (QueryStatus.FAILED, QueryStatus.CANCELLED)
_FAILURES_LISTED = 1000
# Two letters may begin the number itself, as in Mitsubishi's MB 831784.
_SHORTEST_BRAND = 3
# A running cluster takes a job within seconds, and looks at its schedules twice a minute.
_OVERDUE = timedelta(minutes=1)


def submit(job: ShopJob, entries: Iterable[Entry]) -> ShopJob:
    parts: dict[tuple[str, str], Entry] = {}
    for entry in map(_with_brand_apart, entries):
        parts.setdefault((entry.normalized, entry.brand.casefold()), entry)
    return _submit(job, ((entry.number, entry.normalized, entry.brand, None) for entry in parts.values()))


def _with_brand_apart(entry: Entry) -> Entry:
    """Reads "VAG AAA1001" as a brand and its number."""
    brand, _space, number = entry.number.partition(" ")
    is_brand = len(brand) >= _SHORTEST_BRAND and brand.isalpha() and is_known_brand(brand)
    if not (is_brand and likeness(number)) or entry.brand.casefold() not in ("", brand.casefold()):
        return entry
    return entry._replace(number=number.strip(), normalized=normalize_number(number), brand=brand)


def ask_for_batch(batch: Batch) -> None:
    """A row that names no brand is asked for under its part's."""
    brand = Coalesce(NullIf("brand", Value("")), "part__brand")
    rows = batch.articles.order_by("id").values_list("number", "normalized", brand, "part")
    _submit(ShopJob(name=batch.name, batch=batch, include_analogs=True), rows.iterator())


@transaction.atomic
def _submit(job: ShopJob, asked: Iterable[tuple[str, str, str, int | None]]) -> ShopJob:
    job.save()
    rows = ((place, *each, shop) for place, each in enumerate(asked) for shop in SHOPS)
    database.copy_rows(ShopQuery, ["place", "number", "normalized", "brand", "part", "shop"], rows, job=job.pk)
    price_whole_job(job)
    wake_runners()
    return job


def cancel_jobs(**which: Any) -> None:
    pending_queries().filter(job__in=ShopJob.objects.filter(**which)).update(status=QueryStatus.CANCELLED)


@transaction.atomic
def stop(job: ShopJob) -> None:
    """With its schedule, and whichever of its runs is going on."""
    source = job.first_id or job.pk
    schedules.set_repeat(repeat, source, None)
    cancel_jobs(pk=source)
    cancel_jobs(first=source)


@transaction.atomic
def ask_again(job: ShopJob) -> None:
    """What failed or was stopped. Not for an ended batch's search, since a finished report does not change."""
    unanswered = job.queries.filter(status__in=UNANSWERED)
    unanswered.update(status=QueryStatus.PENDING, problem=NO_PROBLEM, tries={}, finished_at=None)
    wake_runners()


def progress(job: ShopJob) -> dict[str, Any]:
    """Answered, failed, cancelled and pending make the total. The first two are done."""
    counts = dict(job.queries.values_list("status").annotate(total=Count("*")))
    total, pending = sum(counts.values()), counts.get(QueryStatus.PENDING, 0)
    failed, cancelled = counts.get(QueryStatus.FAILED, 0), counts.get(QueryStatus.CANCELLED, 0)
    ended = "cancelled" if cancelled else "finished"
    return {
        "jobId": job.pk,
        "status": ended if not pending else "running" if pending < total else "queued",
        "total": total,
        "done": total - pending - cancelled,
        "answered": total - pending - cancelled - failed,
        "failed": failed,
        "cancelled": cancelled,
        "pending": pending,
        "waiting": why_waiting() if pending else None,
    }


def failures(job: ShopJob) -> list[dict[str, Any]]:
    failed = job.queries.filter(status=QueryStatus.FAILED).order_by("place")[:_FAILURES_LISTED]
    return [{"shop": each.shop, "brand": each.brand, "code": each.number, "problem": each.problem} for each in failed]


def why_waiting() -> str | None:
    """What keeps pending queries from being asked, if anything."""
    if _are_jobs_overdue():
        return _("Background jobs are not running, so no shop is asked: the program must be started with ./run start.")
    proxies = shop_proxies()
    if not proxies:
        return _("No proxy can ask the shop: each is blocked or is a SOCKS4 one. Add others.")
    rests = (
        ShopRest.objects.filter(until__gt=timezone.now()).values("shop").annotate(count=Count("*"), first=Min("until"))
    )
    soonest = rests.filter(count__gte=len(proxies)).values_list("first", flat=True).order_by("first").first()
    return (
        soonest
        and _("The shop has refused every proxy. The next try is at %s.") % f"{timezone.localtime(soonest):%H:%M:%S}"
    )


def _are_jobs_overdue() -> bool:
    long_ago = Now() - _OVERDUE
    upkeep = Schedule.objects.filter(func=path_of("tend_shops"), next_run__lt=long_ago)
    return upkeep.exists() or OrmQ.objects.filter(lock__lt=long_ago).exists()


def repeat(job_id: int) -> str:
    """Run by the schedule."""
    job = ShopJob.objects.filter(pk=job_id).first()
    if not job or pending_queries().filter(Q(job=job) | Q(job__first=job)).exists():
        return "skipped: the last run is still open, or the search is gone"
    asked = job.queries.order_by("place").distinct("place").values_list("number", "normalized", "brand")
    again = ShopJob(
        name=f"{job.name}, {timezone.localtime():%d.%m %H:%M}", include_analogs=job.include_analogs, first=job
    )
    return f"queued as shop search {submit(again, [Entry(*row) for row in asked]).pk}"
