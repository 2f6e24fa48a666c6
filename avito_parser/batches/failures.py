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

# The kinds of task, as the rows of `failed_tasks` number them.
_CARD = 0
_SEARCH = 1
_LOOKUP = 2
_LOOKUP_ENDED = Coalesce("finished_at", "job__created_at")


def failed_tasks(batch: Batch | None = None) -> QuerySet[Any]:
    """A row for each failure of one batch, or of all: when it ended, the task's id, its kind and its batch's id."""
    failures = _failed_searches(batch)
    failures = failures.union(_failed_cards(batch), all=True)
    failures = failures.union(_failed_lookups(batch), all=True)
    return failures.order_by("-finished_at", "-id")


def _failed_searches(batch: Batch | None) -> QuerySet[Any]:
    unretried = Article.objects.filter(~is_part_retried(), search=OuterRef("search"))
    searches = CatalogTask.objects.filter(Exists(unretried), outcome="failed")
    if batch:
        searches = searches.filter(batch=batch)
    return searches.values_list("finished_at", "id", Value(_SEARCH), F("batch"))


def _failed_cards(batch: Batch | None) -> QuerySet[Any]:
    """The rows of the cards. A card that several batches waited for is the newest one's."""
    waited = CardRequest.objects.filter(
        listing=OuterRef("listing"),
        outcome=CardRequest.Outcome.FAILED,
        batch__created_at__lt=OuterRef("finished_at"),
    )
    unretried = waited.filter(~is_request_retried())
    cards = ObjectTask.objects.filter(outcome="failed")
    if batch:
        unretried = unretried.filter(batch=batch)
        cards = cards.filter(Exists(unretried))
    else:
        cards = cards.filter(Exists(unretried) | ~Exists(waited))
    batch_ids = unretried.order_by("-batch").values("batch")
    newest_batch = Subquery(batch_ids[:1], output_field=BigIntegerField())
    return cards.values_list("finished_at", "id", Value(_CARD), newest_batch)


def _failed_lookups(batch: Batch | None) -> QuerySet[Any]:
    lookups = ShopQuery.objects.filter(~is_lookup_retried(), status=QueryStatus.FAILED, job__batch__isnull=False)
    if batch:
        lookups = lookups.filter(job=job_of(batch))
    return lookups.values_list(_LOOKUP_ENDED, "id", Value(_LOOKUP), F("job__batch"))


def describe_failures(rows: Sequence[tuple[Any, int, int, int | None]]) -> list[dict[str, Any]]:
    """What the console shows for these rows of `failed_tasks`."""
    task_ids = [task_id for _at, task_id, _kind, _batch_id in rows]
    batch_ids = [batch_id for _at, _task_id, _kind, batch_id in rows if batch_id]
    batches = Batch.objects.in_bulk(batch_ids)
    tasks: dict[int, Any] = {
        _SEARCH: CatalogTask.objects.select_related("search").in_bulk(task_ids),
        _CARD: ObjectTask.objects.in_bulk(task_ids),
        _LOOKUP: ShopQuery.objects.in_bulk(task_ids),
    }
    failures = []
    for at, task_id, kind, batch_id in rows:
        task = tasks[kind][task_id]
        failure = {"task": task, "at": at, "what": describe_task(task), "batch": batches.get(batch_id)}
        # A lookup keeps no page.
        label = "" if kind == _LOOKUP else task.label
        failures.append(failure | kept_files(label))
    return failures


def kept_files(label: str) -> dict[str, Any]:
    """A task's label, and whether a screenshot and a page are kept under it."""
    files: dict[str, Any] = {"label": label}
    for suffix in ("png", "html"):
        files[suffix] = bool(label) and kept_path(label, suffix).exists()
    return files


def describe_task(task: Any) -> str:
    if isinstance(task, CatalogTask):
        return _("search %(number)s, page %(page)d") % {"number": task.query, "page": task.next_page}
    if isinstance(task, ShopQuery):
        return _("lookup of %(number)s at %(shop)s") % {"number": task.number, "shop": task.shop}
    return _("card %d") % task.listing_id
