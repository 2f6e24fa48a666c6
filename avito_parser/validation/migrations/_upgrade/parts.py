"""A part for every article, by the rules that `articles.parts` had when parts came in."""

from collections import defaultdict
from typing import Any

from avito_parser.articles.migrations._brands import built_in_group
from avito_parser.common.brands import BrandList
from avito_parser.common.part_numbers import number_key

# A row of an upload is one part in all the batches that were made of it.
_ROWS = """
    SELECT * FROM (
        SELECT DISTINCT ON (family, normalized, brand) article.id, family, normalized, brand, number, article.name
        FROM articles_article article
        JOIN (SELECT id, coalesce(first_id, id) AS family FROM articles_batch) batch ON batch.id = batch_id
        ORDER BY family, normalized, brand, article.id
    ) earliest ORDER BY id
"""
_LINK = """
    UPDATE articles_article article SET part_id = known.part_id
    FROM articles_batch batch,
        unnest(%s::bigint[], %s::text[], %s::text[], %s::bigint[]) known(family, normalized, brand, part_id)
    WHERE batch.id = batch_id AND known.family = coalesce(first_id, batch.id)
        AND known.normalized = article.normalized AND known.brand = article.brand
"""


class Catalogue:
    """All the parts. Nothing is stored until `save`."""

    def __init__(self, model: Any, brands: BrandList) -> None:
        self._model = model
        self._brands = brands
        self._parts: list[Any] = []
        self._by_number: dict[str, list[Any]] = defaultdict(list)

    def of_number(self, number: str) -> list[Any]:
        return self._by_number[number_key(number)]

    def part_of(self, number: str, brand: str, name: str = "") -> Any:
        brand_key = self._brands.key(brand)
        part = self._known(number, brand_key)
        if not part:
            part = self._model(id=len(self._parts) + 1, number=number, number_key=number_key(number))
            self._parts.append(part)
            self.of_number(number).append(part)
        if brand_key and not part.brand_key:
            part.brand = brand
            part.brand_key = brand_key
        part.name = part.name or name
        return part

    def _known(self, number: str, brand_key: str) -> Any:
        same_number = self.of_number(number)
        if len(same_number) == 1 and not (brand_key and same_number[0].brand_key):
            return same_number[0]
        return next((part for part in same_number if part.brand_key == brand_key), None)

    def save(self) -> None:
        self._model.objects.bulk_create(self._parts, batch_size=2000)


def group_brands(apps: Any) -> BrandList:
    entries = list(apps.get_model("validation", "Brand").objects.order_by("id"))
    for entry in entries:
        entry.group = built_in_group(entry.names)
        if entry.group:
            entry.save(update_fields=["group"])
    return BrandList((entry.names, entry.group) for entry in entries if entry.active)


def make_parts(apps: Any, cursor: Any) -> Catalogue:
    """The articles point at their parts, which are yet to be saved: an overruling may add one."""
    catalogue = Catalogue(apps.get_model("articles", "Part"), group_brands(apps))
    cursor.execute(_ROWS)
    links = [
        (family, normalized, brand, catalogue.part_of(number, brand, name).pk)
        for _id, family, normalized, brand, number, name in cursor.fetchall()
    ]
    if links:
        cursor.execute(_LINK, [list(column) for column in zip(*links, strict=True)])
    return catalogue
