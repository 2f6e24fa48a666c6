"""What `lists` and the API tell of a list."""

from typing import Any

from avito_parser.articles.models import PartList
from avito_parser.batches.controls import open_batches
from avito_parser.batches.repeats import repeat_days
from avito_parser.batches.status import left_to_judge
from avito_parser.validation.current import answers_for


def list_facts(part_list: PartList) -> dict[str, Any]:
    answered = part_list.rows.filter(part__in=answers_for(part_list).values("part"))
    measuring = open_batches().filter(part_list=part_list).order_by("id")
    return {
        "id": part_list.pk,
        "name": part_list.name,
        "created_at": part_list.created_at,
        "uploaded_at": part_list.upload and part_list.upload.created_at,
        "rows": part_list.rows.count(),
        "answered": answered.count(),
        "judging_left": left_to_judge(part_list),
        "open_batches": list(measuring.values_list("id", flat=True)),
        "repeat_days": repeat_days(part_list),
        **part_list.options,
    }
