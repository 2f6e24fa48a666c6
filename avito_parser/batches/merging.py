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
    changed_brands = [brand for brand, key in stored if brands.key(brand) != key]
    changed = Part.objects.filter(brand__in=changed_brands)
    with_same_numbers = Part.objects.filter(number_key__in=changed.values("number_key"))
    by_key = defaultdict(list)
    for part in with_same_numbers.order_by("id"):
        part.brand_key = brands.key(part.brand)
        by_key[part.number_key, part.brand_key, part.market].append(part)

    kept = []
    # For each part that goes, its heir: the oldest part with the same key.
    heirs = {}
    for oldest, *others in by_key.values():
        kept.append(oldest)
        for other in others:
            oldest.name = oldest.name or other.name
            heirs[other.pk] = oldest.pk
    if heirs:
        _merge(heirs)
    # Two parts may swap their keys, so each first takes one that no other can have.
    unique_key = Concat(Value("#"), "id", output_field=Part._meta.get_field("brand_key"))
    changed.update(brand_key=unique_key)
    database.update_rows(kept, ["brand_key", "name"])
    return len(heirs)


def pointing_at_parts() -> list[type[Model]]:
    """Every table that points at a part."""
    models = []
    for model in apps.get_models():
        if any(field.related_model is Part for field in model._meta.fields):
            models.append(model)
    return models


def _merge(heirs: Mapping[int, int]) -> None:
    """Hand all that each part has to its heir, and delete it."""
    merged_ids = list(heirs)
    heir_ids = list(heirs.values())
    _drop_clashing_rows(heirs)
    # A validator that is at work on one would write for a part that is gone. The next one takes it up.
    Article.objects.filter(part__in=merged_ids, worker__isnull=False).update(worker=None)
    for model in pointing_at_parts():
        statement = _MOVE.format(table=model._meta.db_table)
        database.execute(statement, merged_ids, heir_ids)
    for watch in Watch.objects.filter(parts__overlap=merged_ids):
        watched = [heirs.get(part_id, part_id) for part_id in watch.parts or ()]
        watch.parts = list(dict.fromkeys(watched))
        watch.save(update_fields=["parts"])
    database.delete_rows(Part.objects.filter(pk__in=merged_ids))
    mark_stale(Part.objects.filter(pk__in=heir_ids), "id")


def _drop_clashing_rows(heirs: Mapping[int, int]) -> None:
    """In each table where a part may have only one row of a kind, keep the one that its heir should get."""
    decisions = ListingDecision.objects.order_by("-created_at", "-id")
    _keep_first(decisions, heirs, "listing_id")
    _keep_first(OtherNumber.objects.order_by("id"), heirs, "normalized")
    _keep_first(Liveliness.objects.order_by("-days"), heirs)
    answers = current_answers().order_by(F("measured_at").desc(nulls_last=True))
    _keep_first(answers, heirs, "search_path", "least_price")
    # Named by text, since they lie in the layer above.
    for name in ("pricing.Approval", "pricing.Pin"):
        model = apps.get_model(name)
        _keep_first(model.objects.order_by("-id"), heirs, "part_list")


def _keep_first(rows: QuerySet, heirs: Mapping[int, int], *fields: str) -> None:
    """Of the rows that would have the same part and these fields after the merging, delete all but the first."""
    affected = rows.filter(part__in=[*heirs, *heirs.values()])
    seen = set()
    twins = []
    for row_id, part_id, *values in affected.values_list("id", "part", *fields):
        key = (heirs.get(part_id, part_id), *values)
        if key in seen:
            twins.append(row_id)
        seen.add(key)
    database.delete_rows(rows.model.objects.filter(pk__in=twins))
