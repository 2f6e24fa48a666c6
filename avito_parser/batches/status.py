"""The counts that `status` prints and the dashboard shows."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, QuerySet

from avito_parser.articles.models import Article, PartList, State
from avito_parser.batches.progress import budget_notice, why_nothing_moves
from avito_parser.fleet.models import Worker
from avito_parser.fleet.pauses import current_pause
from avito_parser.parsing.cards import with_folded
from avito_parser.parsing.models import CatalogTask, ObjectTask, TaskStatus
from avito_parser.proxies.models import Proxy, ProxyStatus
from avito_parser.validation.current import count_stale, notice_edits
from avito_parser.validation.models import AIFault


def read_status() -> dict[str, Any]:
    search_statuses = [status for status in TaskStatus.values if status != TaskStatus.INVALID]
    workers = Worker.objects.alive().order_by("id").values("id", "kind", "host", "pid", "display")
    fault = AIFault.objects.first()
    pause = current_pause()
    return {
        "articles": count_by(Article.objects.all(), "state", State.values),
        "catalog_tasks": count_by(CatalogTask.objects.all(), "status", search_statuses),
        "object_tasks": with_folded(count_by(ObjectTask.objects.all(), "status", TaskStatus.values)),
        "proxies": count_by(Proxy.objects.with_status(), "status", ProxyStatus.values),
        "workers": [{**worker, "display": worker["display"] or None} for worker in workers],
        "judging_left": left_to_judge(),
        "ai_problem": fault.message.english if fault else budget_notice(),
        "paused": pause.reason.english if pause else None,
        "waiting_because": why_nothing_moves(),
    }


def left_to_judge(part_list: PartList | None = None) -> int:
    """How many parts wait to be judged again, also after an edit of the rules that no validator has seen yet."""
    notice_edits()
    return count_stale(part_list)


def count_by(rows: QuerySet[Any], field: str, values: Iterable[str]) -> dict[str, int]:
    return dict.fromkeys(values, 0) | dict(rows.order_by().values_list(field).annotate(total=Count("*")))
