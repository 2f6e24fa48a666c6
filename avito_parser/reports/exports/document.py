"""The JSON export."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.conf import settings
from django.utils import translation

from avito_parser.articles.models import Article, Batch
from avito_parser.common.json import to_json
from avito_parser.reports.columns import COLUMNS, problem_of
from avito_parser.reports.exports.records import Chosen, articles_with_listings, item_listings
from avito_parser.reports.rivals import rivals
from avito_parser.reports.rows import report_rows


def write_json(file: IO[bytes], batch: Batch, chosen: Chosen = None) -> None:
    file.writelines(piece.encode() for piece in json_pieces(batch, chosen))


def json_pieces(batch: Batch, chosen: Chosen = None) -> Iterator[str]:
    about = {"id": batch.pk, "name": batch.name, "created_at": batch.created_at, "made_up": settings.DEMO}
    about |= {"tokens_read": batch.tokens_read, "tokens_written": batch.tokens_written, "pruned_at": batch.pruned_at}
    about["search_path"] = batch.search_path or None
    yield f'{{"batch": {to_json(about)},\n"articles": '
    yield from _array(article_json(article, listings) for article, listings in articles_with_listings(batch, chosen))
    yield ',\n"items": '
    yield from _array(item_listings(batch))
    yield ',\n"sellers": '
    yield from _array(sellers_json(batch, chosen))
    yield "}\n"


def sellers_json(batch: Batch, chosen: Chosen = None) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in each.items() if name not in ("key", "offer")} for each in rivals(batch, chosen)
    ]


def article_json(article: Article, listings: list[dict[str, Any]]) -> dict[str, Any]:
    row: Any = article if hasattr(article, "margin") else report_rows(article.batch).get(pk=article.pk)
    return {
        "number": article.number,
        "state": article.state,
        "outcome": row.outcome,
        "earlier_rules": row.earlier_rules,
        "brand": article.brand or None,
        "name": article.name or None,
        "cost": article.cost,
        "own_price": article.own_price,
        "stock": article.stock,
        "ai_checked": article.ai_checked,
        "reference_price": article.reference_price,
        "floor_price": article.floor_price,
        "problem": _in_english(row) if problem_of(row) else None,
        "figures": {column.name: column.figure(row) for column in COLUMNS if column.in_figures},
        "listings": listings,
        "changes": row.changes or [],
        "listings_pruned": row.listings_pruned,
    }


@translation.override("en")
def _in_english(row: Any) -> str:
    return problem_of(row)


def _array(values: Iterable[Any]) -> Iterator[str]:
    yield "["
    for index, value in enumerate(values):
        yield f"{',' if index else ''}\n{to_json(value)}"
    yield "\n]"
