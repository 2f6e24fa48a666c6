"""Each upload, with the batches that were made of it, becomes a list."""

from itertools import count
from typing import Any

_LONGEST_NAME = 200
_OPTIONS = (
    *("priority", "card_limit", "cards_until_sure", "shop_days"),
    *("least_price", "search_path", "photo_limit", "ai_budget"),
)
_UPLOADS = """
    INSERT INTO articles_upload (id, created_at)
    SELECT id, created_at FROM articles_batch
    WHERE first_id IS NULL
        OR id IN (SELECT batch_id FROM articles_importnote UNION SELECT batch_id FROM articles_uploadrow)
"""
_BATCHES_AND_ROWS = """
    UPDATE articles_batch batch SET
        part_list_id = list.id,
        upload_id = list.id,
        source_id = judges_id,
        kind = CASE
            WHEN measured_at IS NOT NULL THEN 'judge'
            WHEN cards_only THEN 'cards'
            WHEN repeats_id IS NOT NULL THEN 'repeat'
            WHEN first_id IS NOT NULL THEN 'again'
            ELSE 'upload'
        END
    FROM articles_partlist list WHERE list.id = coalesce(first_id, batch.id);

    UPDATE articles_batch SET
        kind = 'ids',
        source_id = coalesce(repeats_id, first_id),
        upload_id = CASE WHEN id IN (SELECT id FROM articles_upload) THEN id END
    WHERE part_list_id IS NULL;

    INSERT INTO articles_listrow (part_list_id, part_id, number, normalized, brand, name, cost, own_price, stock)
    SELECT batch_id, part_id, number, normalized, brand, name, cost, own_price, stock FROM articles_article
    WHERE batch_id IN (SELECT id FROM articles_partlist) ORDER BY id;

    UPDATE articles_uploadrow line SET part_id = article.part_id FROM articles_article article
    WHERE (article.batch_id, article.normalized, article.brand) = (line.batch_id, line.normalized, line.brand)
"""


def make_lists(apps: Any, cursor: Any) -> None:
    """A batch whose upload was deleted stands for it. Batches of listing ids have no list."""
    cursor.execute(_UPLOADS)
    model = apps.get_model("articles", "PartList")
    with_parts = apps.get_model("articles", "Article").objects.values("batch")
    uploads = apps.get_model("articles", "Batch").objects.filter(first=None, pk__in=with_parts)
    taken: set[str] = set()
    lists = []
    for batch in uploads.order_by("id").values("id", "name", "created_at", *_OPTIONS):
        name = _free_name(batch.pop("name"), batch["id"], taken)
        taken.add(name.casefold())
        lists.append(model(name=name, upload_id=batch["id"], **batch))
    model.objects.bulk_create(lists, batch_size=2000)
    cursor.execute(_BATCHES_AND_ROWS)


def _free_name(wanted: str, batch_id: int, taken: set[str]) -> str:
    """A name that is taken gets the number of its batch."""
    name = wanted[:_LONGEST_NAME]
    numbers = count(batch_id)
    while not name or name.casefold() in taken:
        ending = f" #{next(numbers)}"
        name = (wanted[: _LONGEST_NAME - len(ending)] + ending).strip()
    return name
