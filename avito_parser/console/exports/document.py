"""The JSON export."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.conf import settings
from django.utils import translation

from avito_parser.articles.models import Article, Batch
from avito_parser.common.json import to_json
from avito_parser.console.exports.records import articles_with_listings, item_listings
from avito_parser.console.report import problem_of, report_rows
from avito_parser.parsing.addresses import card_url

_FIGURES = (
    "found",
    "passed",
    "confirmed",
    "confidence",
    "undecided",
    "failed_cards",
    "sellers",
    "lowest",
    "median",
    "highest",
    "lowest_unconfirmed",
    "cheapest_shows_number",
    "too_cheap_price",
    "margin",
    "shop_price",
    "shop_name",
    "shop_difference",
    "change",
    "views_per_day",
    "listings_with_views",
)


def write_json(file: IO[bytes], batch: Batch) -> None:
    file.writelines(piece.encode() for piece in json_pieces(batch))


def json_pieces(batch: Batch) -> Iterator[str]:
    about = {"id": batch.pk, "name": batch.name, "created_at": batch.created_at, "made_up": settings.DEMO}
    about |= {"tokens_read": batch.tokens_read, "tokens_written": batch.tokens_written, "pruned_at": batch.pruned_at}
    yield f'{{"batch": {to_json(about)},\n"articles": '
    yield from _array(article_json(article, listings) for article, listings in articles_with_listings(batch))
    yield ',\n"items": '
    yield from _array(item_listings(batch))
    yield "}\n"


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
        "ai_checked": article.ai_checked,
        "reference_price": article.reference_price,
        "floor_price": article.floor_price,
        "problem": _in_english(row) if problem_of(row) else None,
        "figures": _figures(row),
        "listings": listings,
        "listings_pruned": row.listings_pruned,
    }


@translation.override("en")
def _in_english(row: Any) -> str:
    return problem_of(row)


def _figures(row: Any) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in _FIGURES},
        "cheapest_url": row.cheapest_listing and card_url(row.cheapest_listing),
        "unconfirmed_url": row.unconfirmed_listing and card_url(row.unconfirmed_listing),
        "too_cheap_url": row.too_cheap_listing and card_url(row.too_cheap_listing),
    }


def _array(values: Iterable[Any]) -> Iterator[str]:
    yield "["
    for index, value in enumerate(values):
        yield f"{',' if index else ''}\n{to_json(value)}"
    yield "\n]"
