"""The tasks and the batches' shop lookups that failed and have not been retried, newest first."""

from collections.abc import Sequence
from typing import Any

from django.db.models import BigIntegerField, Exists, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from avito_parser.articles.models import Article, Batch
from avito_parser.batches.retries import is_lookup_retried, is_part_retried, is_request_retried
from avito_parser.parsing.kept_pages import kept_path
from avito_parser.parsing.models import CardRequest, CatalogTask, ObjectTask
from avito_parser.shops.models import QueryStatus, ShopQuery
from avito_parser.shops.quotes import job_of

_CARD, _SEARCH, _LOOKUP = range(3)
_LOOKUP_ENDED = Coalesce("finished_at", "job__created_at")


def failed_tasks(batch: Batch | None = None) -> QuerySet[Any]:
    """Rows for `describe_failures`. A card that several batches waited for is the newest one's."""
    waited = CardRequest.objects.filter(
        listing=OuterRef("listing"), outcome=CardRequest.Outcome.FAILED, batch__created_at__lt=OuterRef("finished_at")
    )
    unretried = waited.filter(~is_request_retried())
    unsearched = Article.objects.filter(~is_part_retried(), search=OuterRef("search"))
    searches = CatalogTask.objects.filter(Exists(unsearched), outcome="failed")
    cards = ObjectTask.objects.filter(outcome="failed")
    asked = ShopQuery.objects.filter(~is_lookup_retried(), status=QueryStatus.FAILED, job__batch__isnull=False)
    if batch:
        unretried = unretried.filter(batch=batch)
        searches = searches.filter(batch=batch)
        cards = cards.filter(Exists(unretried))
        asked = asked.filter(job=job_of(batch))
    else:
        cards = cards.filter(Exists(unretried) | ~Exists(waited))
    newest = Subquery(unretried.order_by("-batch").values("batch")[:1], output_field=BigIntegerField())
    return (
        searches.values_list("finished_at", "id", Value(_SEARCH), F("batch"))
        .union(cards.values_list("finished_at", "id", Value(_CARD), newest), all=True)
        .union(asked.values_list(_LOOKUP_ENDED, "id", Value(_LOOKUP), F("job__batch")), all=True)
        .order_by("-finished_at", "-id")
    )


def describe_failures(rows: Sequence[tuple[Any, int, int, int | None]]) -> list[dict[str, Any]]:
    ids, batches = [row[1] for row in rows], Batch.objects.in_bulk(row[3] for row in rows if row[3])
    found: dict[int, Any] = {
        _SEARCH: CatalogTask.objects.select_related("search").in_bulk(ids),
        _CARD: ObjectTask.objects.in_bulk(ids),
        _LOOKUP: ShopQuery.objects.in_bulk(ids),
    }
    return [
        {"task": task, "at": at, "what": describe_task(task), "batch": batches.get(batch)}
        | kept_files("" if kind == _LOOKUP else task.label)
        for at, pk, kind, batch in rows
        for task in [found[kind][pk]]
    ]


def kept_files(label: str) -> dict[str, Any]:
    return {"label": label} | {kind: bool(label) and kept_path(label, kind).exists() for kind in ("png", "html")}


def describe_task(task: Any) -> str:
    if isinstance(task, CatalogTask):
        return _("search %(number)s, page %(page)d") % {"number": task.query, "page": task.next_page}
    if isinstance(task, ShopQuery):
        return _("lookup of %(number)s at %(shop)s") % {"number": task.number, "shop": task.shop}
    return _("card %d") % task.listing_id
