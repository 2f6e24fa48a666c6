"""What `lists` and the API tell of a list and its watch."""

import math
from dataclasses import asdict
from typing import Any

from avito_parser.articles.models import PartList, Watch
from avito_parser.batches.controls import open_batches
from avito_parser.batches.freshness import freshness
from avito_parser.batches.status import left_to_judge
from avito_parser.batches.watches import pages_today, watch_of
from avito_parser.console.watch_facts import cost_of, count_watched
from avito_parser.validation.current import answers_for


def list_facts(part_list: PartList) -> dict[str, Any]:
    answered = part_list.rows.filter(part__in=answers_for(part_list).values("part"))
    measuring = open_batches().filter(part_list=part_list).order_by("id")
    watch = watch_of(part_list)
    return {
        "id": part_list.pk,
        "name": part_list.name,
        "created_at": part_list.created_at,
        "uploaded_at": part_list.upload and part_list.upload.created_at,
        "rows": part_list.rows.count(),
        "answered": answered.count(),
        "judging_left": left_to_judge(part_list),
        "open_batches": list(measuring.values_list("id", flat=True)),
        "repeat_days": watch and watch.every_days,
        "watch": watch and watch_terms(watch),
        **part_list.options,
    }


def watch_terms(watch: Watch) -> dict[str, Any]:
    return {
        "every_days": watch.every_days,
        "pages_a_day": watch.pages_a_day,
        "filter": watch.query,
        "paused": watch.is_paused,
    }


def watch_in_words(terms: dict[str, Any]) -> str:
    days = terms["every_days"]
    words = "watched daily" if days == 1 else f"watched every {days} days"
    if terms["pages_a_day"]:
        words += f" within {terms['pages_a_day']} pages a day"
    if terms["filter"]:
        words += f" where {terms['filter']}"
    return f"{words} (paused)" if terms["paused"] else words


def watch_json(watch: Watch) -> dict[str, Any]:
    """Its terms, what it costs, and how fresh its list is."""
    parts = count_watched(watch)
    cost = cost_of(watch, parts)
    return watch_terms(watch) | {
        "parts": parts,
        "pages_today": pages_today(watch.part_list),
        "cost": {
            "pages_a_day": cost.pages_a_day,
            "seconds_a_day": round(cost.time.total_seconds()),
            "megabytes_a_day": math.ceil(cost.megabytes),
            "proxies": cost.proxies,
            "fits": cost.fits,
            "enough_pages_a_day": cost.enough,
            "oldest_days": cost.oldest_days,
            "lacks_browsers": cost.lacks_browsers,
            "larger": cost.larger and asdict(cost.larger),
        },
        "freshness": asdict(freshness(watch.part_list)),
    }
