"""The JSON export."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.conf import settings

from avito_parser.articles.models import Article, Batch
from avito_parser.common.json import to_json
from avito_parser.console.exports.records import articles_with_listings, item_listings


def write_json(file: IO[bytes], batch: Batch) -> None:
    file.writelines(piece.encode() for piece in json_pieces(batch))


def json_pieces(batch: Batch) -> Iterator[str]:
    about = {"id": batch.pk, "name": batch.name, "created_at": batch.created_at, "made_up": settings.DEMO}
    about |= {"tokens_read": batch.tokens_read, "tokens_written": batch.tokens_written}
    yield f'{{"batch": {to_json(about)},\n"articles": '
    yield from _array(article_json(article, listings) for article, listings in articles_with_listings(batch))
    yield ',\n"items": '
    yield from _array(item_listings(batch))
    yield "}\n"


def article_json(article: Article, listings: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "number": article.number,
        "state": article.state,
        "brand": article.brand or None,
        "name": article.name or None,
        "cost": article.cost,
        "ai_checked": article.ai_checked,
        "reference_price": article.reference_price,
        "problem": article.problem or None,
        "listings": listings,
    }


def _array(values: Iterable[Any]) -> Iterator[str]:
    yield "["
    for index, value in enumerate(values):
        yield f"{',' if index else ''}\n{to_json(value)}"
    yield "\n]"
