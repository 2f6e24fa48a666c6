"""What the dashboard shows."""

import json
from collections import Counter
from typing import Any

from django.db.models import Sum
from django.urls import reverse
from django.utils.translation import gettext as _

from avito_parser.articles.models import Article, Batch, PartList
from avito_parser.batches.estimates import token_cost
from avito_parser.batches.failures import describe_failures, describe_task, failed_tasks
from avito_parser.batches.progress import running_workers
from avito_parser.batches.status import count_by
from avito_parser.fleet import ai, database
from avito_parser.parsing.models import CatalogTask, ObjectTask, Task
from avito_parser.proxies.models import Proxy, ProxyStatus
from avito_parser.reports.reasons import REJECTIONS
from avito_parser.validation.models import Answer

_REJECTIONS = """
    SELECT jsonb_object_agg(rule, total) FROM (
        SELECT key AS rule, sum(value::int) AS total
        FROM validation_answer JOIN articles_article article ON article.id = article_id, jsonb_each_text(rejections)
        WHERE batch_id = %s GROUP BY key
    ) AS counted
"""
_SHOWN = 6
_NEEDED = {
    "upload_proxies": "proxies.add_proxy",
    "probe": "articles.add_batch",
    "upload": "articles.add_batch",
    "ai_help": "articles.view_batch",
}


def first_steps(user: Any = None) -> list[tuple[str, str, str]]:
    """What is still missing: the sentence, the button, if the user may press it, and where it leads."""
    steps = [
        (
            not Proxy.objects.exists(),
            _("Avito is reached through proxies, and there are none yet."),
            _("Add proxies"),
            "upload_proxies",
        ),
        (
            Proxy.objects.exists() and not Proxy.objects.exclude(last_good_at=None).exists(),
            _("No page has been read yet. See first whether the site lets you in and can be read."),
            _("Probe the site"),
            "probe",
        ),
        (
            not (Batch.objects.exists() or PartList.objects.exists()),
            _("There are no part numbers yet."),
            _("Upload part numbers"),
            "upload",
        ),
        (
            not ai.terms().provider.key,
            _("There is no AI key, so only the rules judge listings."),
            _("How to add one"),
            "ai_help",
        ),
    ]
    return [
        (sentence, button if not user or user.has_perm(_NEEDED[route]) else "", reverse(route))
        for missing, sentence, button, route in steps
        if missing
    ]


def verdict_counts(batch: Batch) -> dict[str, Any]:
    totals = Answer.objects.filter(article__batch=batch).aggregate(
        **{name: Sum(name) for name in ("found", "passed", "confirmed", "failed_cards")}
    )
    rules = Counter(json.loads(database.fetch_value(_REJECTIONS, batch.pk) or "{}"))
    return {
        **totals,
        "pass_rate": totals["passed"] / totals["found"] if totals["found"] else None,
        "confirmed_rate": totals["confirmed"] and totals["confirmed"] / totals["found"],
        "reasons": [(REJECTIONS.get(rule, rule), count) for rule, count in rules.most_common(_SHOWN)],
        "rejected": rules.total(),
        "ai_cost": token_cost(batch.tokens_read, batch.tokens_written),
    }


def is_judged_without_ai(batch: Batch | None) -> bool:
    return not ai.is_on() or bool(batch and batch.articles.filter(ai_checked=False).exists())


def pool() -> list[tuple[ProxyStatus, int]]:
    counts = count_by(Proxy.objects.with_status(), "status", ProxyStatus.values)
    return [(status, counts[status]) for status in ProxyStatus]


def workers_at_work() -> list[dict[str, Any]]:
    held = {"worker__isnull": False}
    proxies = {proxy.worker_id: str(proxy) for proxy in Proxy.objects.filter(**held).defer("cookies")}
    doing = {article.worker_id: _("checks %s") % article.number for article in Article.objects.filter(**held)}
    doing |= {task.worker_id: describe_task(task) for task in _tasks(**held)}
    return [
        {"worker": worker, "proxy": proxies.get(worker.pk, ""), "doing": doing.get(worker.pk)}
        for worker in running_workers().order_by("kind", "id")
    ]


def recent_failures() -> list[dict[str, Any]]:
    return describe_failures(list(failed_tasks()[:_SHOWN]))


def _tasks(**conditions: Any) -> list[Task]:
    searches = CatalogTask.objects.filter(**conditions).select_related("search")
    return [*searches, *ObjectTask.objects.filter(**conditions)]
