"""The repeats of a list's batches become the list's one repeat. Batches of listing ids keep theirs."""

import pickle
from collections import defaultdict
from typing import Any

from django.core.signing import b64_decode
from django_q.signing import SignedPackage

_OF_BATCH, _OF_LIST = "avito_parser.jobs.repeat_batch", "avito_parser.jobs.repeat_list"


def move_repeats(apps: Any) -> None:
    batches = apps.get_model("articles", "Batch").objects.exclude(part_list=None)
    list_of = {str(batch_id): list_id for batch_id, list_id in batches.values_list("id", "part_list")}
    by_list = defaultdict(list)
    for schedule in apps.get_model("django_q", "Schedule").objects.filter(func=_OF_BATCH).order_by("id"):
        if schedule.args in list_of:
            by_list[list_of[schedule.args]].append(schedule)
    for list_id, schedules in by_list.items():
        _choose_rows(apps, list_id, [int(schedule.args) for schedule in schedules])
        _merge(list_id, schedules)
    _rename_queued(apps, list_of)


def _choose_rows(apps: Any, list_id: int, batch_ids: list[int]) -> None:
    """The list's repeat measures every part that one of these batches' did, and no other."""
    queries = set()
    part_ids = []
    for batch_id in batch_ids:
        articles = apps.get_model("articles", "Article").objects.filter(batch=batch_id)
        part_of = dict(articles.order_by("id").values_list("id", "part"))
        choice = apps.get_model("articles", "RepeatChoice").objects.filter(batch=batch_id).first()
        chosen = choice.article_ids if choice else part_of
        queries.add(choice.query if choice else "")
        part_ids += [part_of[article_id] for article_id in chosen if article_id in part_of]
    listed = apps.get_model("articles", "ListRow").objects.filter(part_list=list_id).values_list("part", flat=True)
    if "" in queries and set(part_ids) >= set(listed):
        return
    query = queries.pop() if len(queries) == 1 else ""
    part_list = apps.get_model("articles", "PartList").objects.filter(pk=list_id)
    part_list.update(repeat_query=query, repeat_parts=list(dict.fromkeys(part_ids)))


def _merge(list_id: int, schedules: list[Any]) -> None:
    kept, *others = schedules
    kept.func = _OF_LIST
    kept.args = str(list_id)
    kept.minutes = min(schedule.minutes for schedule in schedules)
    kept.next_run = min(schedule.next_run for schedule in schedules)
    kept.save()
    for schedule in others:
        schedule.delete()


def _rename_queued(apps: Any, list_of: dict[str, int]) -> None:
    """The repeats that had already left their schedules for the queue."""
    for row in apps.get_model("django_q", "OrmQ").objects.all():
        # Another key may have signed it.
        pickled = b64_decode(row.payload.partition(":")[0].encode())
        if _OF_BATCH.encode() not in pickled:
            continue
        job = pickle.loads(pickled)
        if list_id := list_of.get(str(job["args"][0])):
            row.payload = SignedPackage.dumps(job | {"func": _OF_LIST, "args": (list_id,)})
            row.save()
