"""Overrulings and listed sellers become decisions, and whoever could make them still can."""

from collections import defaultdict
from typing import Any

from avito_parser.common.brands import built_in_entries, plain_spelling, spellings_of
from avito_parser.parsing.pages.sellers import profile_in
from avito_parser.validation.migrations._upgrade.parts import Catalogue

_OVERRULED_PARTS = """
    SELECT DISTINCT normalized, brand, part_id FROM articles_article
    WHERE normalized IN (SELECT number FROM validation_overruling)
"""
_TITLES = """
    UPDATE validation_listingdecision SET title = listing.title
    FROM parsing_listing listing WHERE listing.id = listing_id
"""
_DELETED_MODELS = {
    "articles": ["repeatchoice"],
    "parsing": ["grounds", "keptids"],
    "validation": ["summary", "validationresult"],
}


def move_overrulings(apps: Any, cursor: Any, catalogue: Catalogue) -> None:
    """Where several meet in one part, one under a brand beats one under none, and then the later wins."""
    stored = apps.get_model("validation", "Overruling").objects.order_by("created_at", "id")
    measured = _parts_by_old_key(cursor)
    branded = []
    for each in stored.exclude(brand=""):
        part_ids = measured[each.number, each.brand] or [catalogue.part_of(each.number, each.brand).pk]
        branded += [(part_id, each) for part_id in part_ids]
    unbranded = []
    for each in stored.filter(brand=""):
        parts = catalogue.of_number(each.number) or [catalogue.part_of(each.number, "")]
        unbranded += [(part.pk, each) for part in parts]
    catalogue.save()

    standing = {(part_id, each.listing_id): each for part_id, each in [*unbranded, *branded]}
    model = apps.get_model("validation", "ListingDecision")
    decisions = [
        model(part_id=part_id, listing_id=listing_id, passed=old.passed, author=old.author, created_at=old.created_at)
        for (part_id, listing_id), old in standing.items()
    ]
    model.objects.bulk_create(sorted(decisions, key=lambda each: each.created_at), batch_size=2000)
    cursor.execute(_TITLES)


def _parts_by_old_key(cursor: Any) -> dict[tuple[str, str], set[int]]:
    """An overruling names its brand by the first of its built-in spellings, and knows no groups."""
    first_names = spellings_of(built_in_entries())
    parts = defaultdict(set)
    cursor.execute(_OVERRULED_PARTS)
    for number, brand, part_id in cursor.fetchall():
        spelling = plain_spelling(brand)
        parts[number, first_names.get(spelling, spelling)].add(part_id)
    return parts


def move_sellers(apps: Any) -> None:
    """Of a profile that is listed both by its id and by its address, "this is me" wins, and then the later."""
    model = apps.get_model("validation", "SellerDecision")
    decisions = {}
    for seller in apps.get_model("validation", "Seller").objects.order_by("own", "id"):
        name = profile_in(seller.name) or seller.name
        decisions[name] = model(id=seller.pk, name=name, standing=_standing(seller))
    # By their old ids, which the admin's log names.
    model.objects.bulk_create(decisions.values())


def _standing(seller: Any) -> str:
    if seller.own:
        return "mine"
    return "trust" if seller.trusted else "block"


def move_permissions(apps: Any) -> None:
    """The rows are kept, and with them every grant to a user or a group."""
    types = apps.get_model("contenttypes", "ContentType").objects
    permissions = apps.get_model("auth", "Permission").objects
    for old, new, thing in [("overruling", "listingdecision", "listing"), ("seller", "sellerdecision", "seller")]:
        of_model = permissions.filter(content_type__app_label="validation", content_type__model=old)
        of_model.exclude(codename=f"add_{old}").delete()
        of_model.update(name=f"Can decide on a {thing}")
        types.filter(app_label="validation", model=old).update(model=new)
    for action in ("add", "change", "delete", "view"):
        of_findings = permissions.filter(content_type__app_label="parsing", codename=f"{action}_finding")
        of_findings.update(codename=f"{action}_sighting")
    for app_label, names in _DELETED_MODELS.items():
        types.filter(app_label=app_label, model__in=names).delete()
