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
    """The document's text, piece by piece, so that no array has to be held whole."""
    kind = "batch" if isinstance(subject, Batch) else "list"
    yield f'{{"{kind}": {to_json(_about(subject))},\n"articles": '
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


def _about(subject: Subject) -> dict[str, Any]:
    about = {
        "id": subject.pk,
        "name": subject.name,
        "created_at": subject.created_at,
        "made_up": settings.DEMO,
        "search_path": subject.search_path or None,
    }
    if isinstance(subject, Batch):
        about["tokens_read"] = subject.tokens_read
        about["tokens_written"] = subject.tokens_written
        about["pruned_at"] = subject.pruned_at
        about["kind"] = subject.kind
        about["list"] = subject.part_list.name if subject.part_list else None
    else:
        about["judging_left"] = count_stale(subject)
    return about


def article_json(row: Any, listings: list[Listed]) -> dict[str, Any]:
    """One of the report's rows with its listings, as the export and the API give it."""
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
        "listings": [listing.record for listing in listings],
        "changes": row.changes or [],
        "listings_pruned": row.listings_pruned,
    }


@translation.override("en")
def _in_english(row: Any) -> str:
    return problem_of(row)


def _array(values: Iterable[Any]) -> Iterator[str]:
    """A JSON array, with a value on each line."""
    yield "["
    separator = ""
    for value in values:
        yield f"{separator}\n{to_json(value)}"
        separator = ","
    yield "\n]"
