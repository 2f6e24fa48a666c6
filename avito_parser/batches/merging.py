"""Keeping the parts in step with the list of brands."""

from collections import defaultdict
from collections.abc import Mapping

from django.apps import apps
from django.db import transaction
from django.db.models import F, Model, QuerySet, Value
from django.db.models.functions import Concat

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import Article, Liveliness, OtherNumber, Part, Watch
from avito_parser.articles.parts import PARTS_LOCK
from avito_parser.fleet import database
from avito_parser.validation.current import current_answers, mark_stale
from avito_parser.validation.models import ListingDecision

_MOVE = """
    UPDATE {table} SET part_id = merged.heir FROM unnest(%s::bigint[], %s::bigint[]) AS merged (id, heir)
    WHERE part_id = merged.id
"""


@transaction.atomic
def rekey_parts() -> int:
    """Give each part its key by today's brands, and merge those that have become one. Returns how many are gone."""
    database.lock(database.FLEET_LOCK)
    database.lock(PARTS_LOCK)
    brands = load_brands()
    stored = Part.objects.values_list("brand", "brand_key").distinct()
    changed = Part.objects.filter(brand__in=[brand for brand, key in stored if brands.key(brand) != key])
    by_key = defaultdict(list)
    for part in Part.objects.filter(number_key__in=changed.values("number_key")).order_by("id"):
        part.brand_key = brands.key(part.brand)
        by_key[part.number_key, part.brand_key, part.market].append(part)

    kept, heirs = [], {}
    for oldest, *others in by_key.values():
        kept.append(oldest)
        for other in others:
            oldest.name = oldest.name or other.name
            heirs[other.pk] = oldest.pk
    if heirs:
        _merge(heirs)
    # Two parts may swap their keys, so each first takes one that no other can have.
    changed.update(brand_key=Concat(Value("#"), "id", output_field=Part._meta.get_field("brand_key")))
    database.update_rows(kept, ["brand_key", "name"])
    return len(heirs)


def pointing_at_parts() -> list[type[Model]]:
    """Every table that points at a part."""
    return [model for model in apps.get_models() if any(field.related_model is Part for field in model._meta.fields)]


def _merge(heirs: Mapping[int, int]) -> None:
    """Hand all that each part has to its heir, and delete it."""
    decisions = ListingDecision.objects.order_by("-created_at", "-id")
    _keep_first(decisions, heirs, "listing_id")
    _keep_first(OtherNumber.objects.order_by("id"), heirs, "normalized")
    _keep_first(Liveliness.objects.order_by("-days"), heirs)
    answers = current_answers().order_by(F("measured_at").desc(nulls_last=True))
    _keep_first(answers, heirs, "search_path", "least_price")
    # Named by text, since they lie in the layer above.
    for name in ("pricing.Approval", "pricing.Pin"):
        _keep_first(apps.get_model(name).objects.order_by("-id"), heirs, "part_list")
    # A validator that is at work on one would write for a part that is gone. The next one takes it up.
    Article.objects.filter(part__in=list(heirs), worker__isnull=False).update(worker=None)
    for model in pointing_at_parts():
        database.execute(_MOVE.format(table=model._meta.db_table), list(heirs), list(heirs.values()))
    for watch in Watch.objects.filter(parts__overlap=list(heirs)):
        watched = [heirs.get(part_id, part_id) for part_id in watch.parts or ()]
        watch.parts = list(dict.fromkeys(watched))
        watch.save(update_fields=["parts"])
    database.delete_rows(Part.objects.filter(pk__in=list(heirs)))
    mark_stale(Part.objects.filter(pk__in=list(heirs.values())), "id")


def _keep_first(rows: QuerySet, heirs: Mapping[int, int], *fields: str) -> None:
    """Of the rows that would have the same part and these fields after the merging, delete all but the first."""
    seen, twins = set(), []
    for row_id, part_id, *values in rows.filter(part__in=[*heirs, *heirs.values()]).values_list("id", "part", *fields):
        key = (heirs.get(part_id, part_id), *values)
        if key in seen:
            twins.append(row_id)
        seen.add(key)
    database.delete_rows(rows.model.objects.filter(pk__in=twins))
