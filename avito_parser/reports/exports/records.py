"""A batch's articles and listings, read a few at a time."""

from collections import Counter, namedtuple
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from avito_parser.articles.models import Article, Batch
from avito_parser.common.chunks import chunked
from avito_parser.parsing.addresses import card_url
from avito_parser.parsing.models import Finding, Snapshot
from avito_parser.parsing.models.listings import photos_of
from avito_parser.parsing.models.sharing import by_join
from avito_parser.reports.columns import COLUMNS
from avito_parser.reports.rows import report_rows

Row = TypeVar("Row", bound=Model)
Record = dict[str, Any]
# The ids of the articles to export, in their order. None is all of them, as uploaded.
Chosen = Sequence[int] | None

_ARTICLES_AT_ONCE, _LISTINGS_AT_ONCE = 1000, 2000
_UNKNOWN = (None, "")

ARTICLE_FACTS = [column.name for column in COLUMNS if column.in_csv]
# What a search result may lack and the card may tell.
_FROM_EITHER = ("title", "seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at")
_FROM_CARD = (
    "description",
    "location",
    "published_at",
    "views_total",
    "views_per_day",
    "characteristics",
    "price",
    "seen_at",
)


# Plain tuples with the models' attribute names, because building two models for a row takes most of an export's time.
_OF_BOTH = (*_FROM_EITHER, "price", "price_unit", "price_is_from")
_OF_CARD = list(dict.fromkeys(("id", *_OF_BOTH, *_FROM_CARD)))
_OF_FINDING = (
    *("listing_id", "article_id", *_OF_BOTH, "snippet", "piece_price", "shows_number", "promoted"),
    *("passed", "rejected_by", "reason", "details", "removed", "confirmed", "card_failed", "price_is_old", "is_own"),
)
_CardRow = namedtuple("_CardRow", _OF_CARD)  # type: ignore[misc]
_FindingRow = namedtuple("_FindingRow", ("card", "photos", *_OF_FINDING))  # type: ignore[misc]


def in_pages(rows: QuerySet[Row], size: int) -> Iterator[list[int]]:
    """The rows' ids, a page at a time."""
    last = 0
    while ids := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:size]):
        yield ids
        last = ids[-1]


def _pages_of(batch: Batch, chosen: Chosen) -> Iterator[list[int]]:
    return in_pages(batch.articles.all(), _ARTICLES_AT_ONCE) if chosen is None else chunked(chosen, _ARTICLES_AT_ONCE)


def articles_with_figures(batch: Batch, chosen: Chosen = None) -> Iterator[Any]:
    for ids in _pages_of(batch, chosen):
        yield from filter(None, map(report_rows(batch).in_bulk(ids).get, ids))


def articles_with_listings(batch: Batch, chosen: Chosen = None) -> Iterator[tuple[Article, list[Record]]]:
    """The articles carry the report's figures."""
    for articles in chunked(articles_with_figures(batch, chosen), _ARTICLES_AT_ONCE):
        ids = [] if batch.pruned_at else _finding_ids([article.pk for article in articles], Q())
        findings = _load([pk for pk, _ in ids])
        counts = Counter(article for _, article in ids)
        for article in articles:
            yield article, [listing_record(finding) for finding in islice(findings, counts[article.pk])]


def batch_findings(batch: Batch, which: Q, chosen: Chosen = None) -> Iterator[tuple[Any, Any]]:
    """Each after a few facts of its article. Listing ids have no articles."""
    if batch.pruned_at:
        return
    for ids in _pages_of(batch, chosen):
        articles = report_rows(batch).filter(pk__in=ids).values_list("id", *ARTICLE_FACTS, named=True)
        by_id = {article.id: article for article in articles}
        for finding in _load([pk for pk, _ in _finding_ids(ids, which)]):
            yield by_id[finding.article_id], finding
    yield from ((None, finding) for finding in _item_findings(batch, which))


def item_listings(batch: Batch) -> Iterator[Record]:
    return map(listing_record, _item_findings(batch, Q()))


def shown_findings(batch: Batch) -> QuerySet[Finding]:
    """Pruning takes many steps, and from the first no listing is shown: a part of them would mislead."""
    return batch.findings.none() if batch.pruned_at else batch.findings.prefetch_related("listing")


def _item_findings(batch: Batch, which: Q) -> Iterator[Any]:
    for ids in in_pages(shown_findings(batch).filter(which, article=None), _LISTINGS_AT_ONCE):
        yield from _load(ids)


def _finding_ids(article_ids: list[int], which: Q) -> list[tuple[int, int]]:
    places = {id: place for place, id in enumerate(article_ids)}
    findings = Finding.objects.filter(which, article__in=article_ids).values_list("id", "article_id")
    return sorted(findings, key=lambda pair: (places[pair[1]], pair[0]))


def _load(ids: list[int]) -> Iterator[Any]:
    """A few at a time, because one article may have thousands."""
    columns = [by_join(Finding, name) for name in _OF_FINDING]
    columns += [by_join(Snapshot, name, "card__") for name in _OF_CARD]
    split = len(_OF_FINDING)
    for some in chunked(ids, _LISTINGS_AT_ONCE):
        rows = {row[0]: row[1:] for row in Finding.objects.filter(pk__in=some).values_list("id", *columns)}
        photos = photos_of(row[0] for row in rows.values())
        for row in filter(None, map(rows.get, some)):
            yield _FindingRow._make((row[split] and _CardRow._make(row[split:]), photos.get(row[0], []), *row[:split]))


def listing_record(finding: Finding) -> Record:
    card = finding.card
    # The price that was judged, where there was a search.
    priced = finding if finding.article_id or not card else card
    return {
        "id": finding.listing_id,
        "url": card_url(finding.listing_id),
        **{name: _first_known(name, finding, card) for name in _FROM_EITHER},
        "price": priced.price,
        "price_unit": priced.price_unit or None,
        "price_is_from": priced.price_is_from,
        "snippet": finding.snippet or None,
        "piece_price": finding.piece_price,
        "shows_number": finding.shows_number,
        "photos": finding.photos,
        "promoted": finding.promoted,
        "own": finding.is_own,
        "passed": finding.passed,
        "confirmed": finding.confirmed,
        "evidence": finding.details.get("evidence", finding.details.get("rule")) if finding.confirmed else None,
        "doubt": finding.details.get("doubt"),
        "rejected_by": finding.rejected_by or None,
        "reason": finding.reason or None,
        "removed": finding.removed,
        "card_failed": finding.card_failed,
        "price_is_old": finding.price_is_old,
        "card": card and {name: getattr(card, name) for name in _FROM_CARD} | {"location": card.location or None},
    }


def _first_known(name: str, finding: Finding, card: Snapshot | None) -> Any:
    value = getattr(finding, name)
    if card and value in _UNKNOWN:
        value = getattr(card, name)
    return None if value in _UNKNOWN else value
