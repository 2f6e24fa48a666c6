"""The JSON export."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.conf import settings
from django.utils import translation

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.remeasuring import Subject
from avito_parser.common.json import to_json
from avito_parser.reports.columns import COLUMNS, problem_of
from avito_parser.reports.exports.records import Chosen, item_listings, rows_with_listings
from avito_parser.reports.listings import Listed
from avito_parser.reports.markets import offers_by_market
from avito_parser.reports.review import review_json
from avito_parser.reports.rivals import rival_json, rivals
from avito_parser.reports.unlisted import unlisted_json
from avito_parser.validation.current import count_stale


def write_json(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    file.writelines(piece.encode() for piece in json_pieces(subject, chosen))


def json_pieces(subject: Subject, chosen: Chosen = None) -> Iterator[str]:
    about = {"id": subject.pk, "name": subject.name, "created_at": subject.created_at, "made_up": settings.DEMO}
    about["search_path"] = subject.search_path or None
    if isinstance(subject, Batch):
        about |= {name: getattr(subject, name) for name in ("tokens_read", "tokens_written", "pruned_at", "kind")}
        about["list"] = subject.part_list and subject.part_list.name
        yield f'{{"batch": {to_json(about)},\n"articles": '
    else:
        about["judging_left"] = count_stale(subject)
        yield f'{{"list": {to_json(about)},\n"articles": '
    yield from _array(article_json(row, listings) for row, listings in rows_with_listings(subject, chosen))
    yield ',\n"items": '
    yield from _array(item.record for item in item_listings(subject))
    yield ',\n"sellers": '
    yield from _array(map(rival_json, rivals(subject, chosen)))
    if isinstance(subject, PartList):
        yield ',\n"review": '
        yield from _array(review_json(subject, chosen))
        yield ',\n"unlisted_numbers": '
        yield from _array(unlisted_json(subject, chosen))
    yield "}\n"


def article_json(row: Any, listings: list[Listed]) -> dict[str, Any]:
    return {
        "number": row.number,
        "state": row.state,
        "outcome": row.outcome,
        "earlier_rules": row.earlier_rules,
        "brand": row.brand or None,
        "name": row.name or None,
        "condition": row.condition or None,
        "market": row.market,
        "cost": row.cost,
        "own_price": row.own_price,
        "stock": row.stock,
        "measured_at": row.measured_at,
        "ai_checked": row.ai_checked,
        "reference_price": row.reference_price,
        "floor_price": row.floor_price,
        "problem": _in_english(row) if problem_of(row) else None,
        "figures": {column.name: column.figure(row) for column in COLUMNS if column.in_figures},
        "markets": {market: offers._asdict() for market, offers in offers_by_market(row).items()},
        "listings": [each.record for each in listings],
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
