"""Listing ids out of an uploaded table."""

from avito_parser.articles.listing_ids import parse_listing_id
from avito_parser.common.tables.columns import Layout, distinct_records
from avito_parser.common.tables.report import BadValue, ImportReport

_USUAL_DIGITS = 8


def read_listing_ids(data: bytes, report: ImportReport) -> list[int]:
    ids = [listing_id for listing_id, _record in distinct_records(data, _LAYOUT, report, parse_listing_id)]
    report.added = len(ids)
    return ids


def _likeness(value: str) -> float:
    try:
        return 1 if len(str(parse_listing_id(value))) >= _USUAL_DIGITS else 0.3
    except BadValue:
        return 0


_LAYOUT = Layout(
    {
        "id": (
            "avito id, item id, listing id, id объявления, номер объявления, "
            "url, link, ссылка, ссылки, id, ids, объявление"
        )
    },
    _likeness,
)
