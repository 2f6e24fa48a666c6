"""Every task that failed, newest first."""

from collections.abc import Sequence
from typing import Any

from django.db.models import BigIntegerField, Exists, F, OuterRef, QuerySet, Subquery, Value
from django.utils.translation import gettext as _

from avito_parser.articles.models import Batch
from avito_parser.parsing.kept_pages import kept_path
from avito_parser.parsing.models import CatalogTask, Finding, ObjectTask, Task


def failed_tasks(batch: Batch | None = None) -> QuerySet[Any]:
    """Rows for `describe_failures`. A card that several batches waited for is the newest one's."""
    waited = Finding.objects.filter(
        listing=OuterRef("listing"), card_failed=True, batch__created_at__lt=OuterRef("finished_at")
    )
    searches, cards = CatalogTask.objects.filter(outcome="failed"), ObjectTask.objects.filter(outcome="failed")
    if batch:
        waited = waited.filter(batch=batch)
        searches, cards = searches.filter(article__batch=batch), cards.filter(Exists(waited))
    newest = Subquery(waited.order_by("-batch").values("batch")[:1], output_field=BigIntegerField())
    return (
        searches.values_list("finished_at", "id", Value(True), F("article__batch"))
        .union(cards.values_list("finished_at", "id", Value(False), newest), all=True)
        .order_by("-finished_at", "-id")
    )


def describe_failures(rows: Sequence[tuple[Any, int, bool, int | None]]) -> list[dict[str, Any]]:
    ids, batches = [row[1] for row in rows], Batch.objects.in_bulk(row[3] for row in rows if row[3])
    searches, cards = CatalogTask.objects.select_related("article").in_bulk(ids), ObjectTask.objects.in_bulk(ids)
    tasks: list[Task] = [searches[pk] if is_search else cards[pk] for _at, pk, is_search, _batch in rows]
    return [
        {"task": task, "what": describe_task(task), "batch": batches.get(row[3]), **kept_files(task.label)}
        for task, row in zip(tasks, rows, strict=True)
    ]


def kept_files(label: str) -> dict[str, Any]:
    return {"label": label} | {kind: bool(label) and kept_path(label, kind).exists() for kind in ("png", "html")}


def describe_task(task: Any) -> str:
    if isinstance(task, CatalogTask):
        return _("search %(number)s, page %(page)d") % {"number": task.article.number, "page": task.checkpoint + 1}
    return _("card %d") % task.listing_id
