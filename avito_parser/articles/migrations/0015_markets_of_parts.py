"""Stored parts go to the markets that their rows name. A batch's rows stay as they were recorded."""

from collections import defaultdict
from typing import Any

from django.db import migrations

from avito_parser.articles.markets import Makers, name_says_used
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked


def place_parts(apps: Any, schema_editor: Any) -> None:
    parts = apps.get_model("articles", "Part").objects
    rows = apps.get_model("articles", "ListRow").objects
    brands = apps.get_model("validation", "Brand").objects.filter(active=True).order_by("id")
    makers = Makers(BrandList(brands.values_list("names", "group")), brands.values_list("names", "kind"))

    used_rows, in_other_rows = defaultdict(list), set()
    for row_id, part_id, name in rows.values_list("id", "part", "name").iterator():
        if name_says_used(name):
            used_rows[part_id].append(row_id)
        elif name:
            in_other_rows.add(part_id)
    by_market = defaultdict(list)
    for part_id, number, brand, name in parts.values_list("id", "number", "brand", "name").iterator():
        if part_id not in in_other_rows and (part_id in used_rows or name_says_used(name)):
            by_market["used"].append(part_id)
        elif makers.is_analog(number, brand):
            by_market["analog"].append(part_id)

    for market, part_ids in by_market.items():
        for some in chunked(part_ids):
            parts.filter(pk__in=some).update(market=market)
    for part in parts.filter(pk__in=in_other_rows & used_rows.keys()):
        _split_off(apps, part, used_rows[part.pk])
    rows.filter(part__market="used").update(condition="used")


def _split_off(apps: Any, part: Any, row_ids: list[int]) -> None:
    """One list has the part new and another used. The used one is a part of its own, yet to be measured."""
    rows = apps.get_model("articles", "ListRow").objects.filter(pk__in=row_ids)
    same = {name: getattr(part, name) for name in ("number", "brand", "number_key", "brand_key")}
    used = type(part).objects.create(**same, name=rows[0].name, market="used")
    for part_list in apps.get_model("articles", "PartList").objects.filter(rows__in=rows).distinct():
        if part_list.repeat_parts:
            part_list.repeat_parts = [used.pk if each == part.pk else each for each in part_list.repeat_parts]
            part_list.save(update_fields=["repeat_parts"])
    cells = apps.get_model("articles", "UploadRow").objects
    cells.filter(upload__in=rows.values("part_list__upload"), part=part).update(part=used)
    rows.update(part=used)


class Migration(migrations.Migration):
    dependencies = [("articles", "0014_markets")]

    operations = [migrations.RunPython(place_parts, migrations.RunPython.noop)]
