"""Each list's repeat becomes its watch."""

import pickle
from typing import Any

from django.core.signing import b64_decode
from django.db import migrations

_REPEAT = "avito_parser.jobs.repeat_list"
_MINUTES_A_DAY = 24 * 60


def _take_queued(apps: Any) -> set[int]:
    """The lists whose repeat had already left its schedule for the queue."""
    list_ids = set()
    for row in apps.get_model("django_q", "OrmQ").objects.all():
        # Another key may have signed it.
        pickled = b64_decode(row.payload.partition(":")[0].encode())
        if _REPEAT.encode() in pickled:
            list_ids.add(int(pickle.loads(pickled)["args"][0]))
            row.delete()
    return list_ids


def make_watches(apps: Any, schema_editor: Any) -> None:
    # A table with checks still to make cannot be altered.
    schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    queued = _take_queued(apps)
    schedules = apps.get_model("django_q", "Schedule").objects.filter(func=_REPEAT)
    by_list = {int(schedule.args): schedule for schedule in schedules}
    for part_list in apps.get_model("articles", "PartList").objects.filter(pk__in=by_list, watch=None):
        schedule = by_list[part_list.pk]
        apps.get_model("articles", "Watch").objects.create(
            part_list=part_list,
            every_days=max(1, schedule.minutes // _MINUTES_A_DAY),
            query=part_list.repeat_query,
            parts=part_list.repeat_parts,
            reads_all_cards=not part_list.cards_until_sure,
            starts_at=None if part_list.pk in queued else schedule.next_run,
        )
    schedules.delete()


class Migration(migrations.Migration):
    dependencies = [("articles", "0017_watches"), ("validation", "0017_answers_of_moved_parts")]

    operations = [
        migrations.RunPython(make_watches, migrations.RunPython.noop),
        migrations.RemoveField("partlist", "repeat_query"),
        migrations.RemoveField("partlist", "repeat_parts"),
    ]
