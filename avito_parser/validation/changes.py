"""What the market did between two measurements of a part, apart from what we came to know or think of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import isclose
from statistics import median
from typing import Any

from django.db.models.functions import Coalesce

from avito_parser.articles.models import MEASURED_STATES, Article
from avito_parser.parsing.models import Finding

COMPARED = ("listing_id", "passed", "confirmed", "removed", "is_own", "price", "piece_price")


@dataclass(frozen=True)
class Comparison:
    at: datetime
    changes: list[dict[str, Any]]
    # The earlier figures, where they can be set beside today's.
    lowest: float | None
    median: float | None


def compare(article: Article, rows: Sequence[Any]) -> Comparison | None:
    """`rows` are its findings, with the fields of COMPARED."""
    if not (earlier := _earlier(article)):
        return None
    before = {row.listing_id: row for row in Finding.objects.filter(article=earlier).values_list(*COMPARED, named=True)}
    now, was_searched = {row.listing_id: row for row in rows}, not article.batch.cards_only
    changes, explained = [], set()
    for id in sorted(before.keys() | now.keys()):
        old, new = before.get(id), now.get(id)
        if kind := _what_happened(old, new, was_searched, is_whole=not article.search_problem):
            explained.add(id)
            if kind != "same":
                prices = {
                    "old_price": old and old.piece_price,
                    "price": new.piece_price if new and _counts(new) else None,
                }
                changes.append({"kind": kind, "id": id, **prices})

    def earlier_figure(figure: Callable[[Iterable[float]], float]) -> float | None:
        """Only if, on both sides, it stays the same without the offers that we cannot account for."""
        sides = [{id: row.piece_price for id, row in side.items() if _counts(row)} for side in (before, now)]
        for prices in sides:
            sure = [price for id, price in prices.items() if id in explained]
            if article.search_problem or not sure or figure(sure) != figure(prices.values()):
                return None
        return figure(sides[0].values())

    return Comparison(earlier.at, changes, earlier_figure(min), earlier_figure(median))


def _earlier(article: Article) -> Any:
    """The last whole measurement by the same search. One judged again stands in for the original."""
    batch = article.batch
    same = Article.objects.of_part(article.normalized, article.brand).filter(batch__search_path=batch.search_path)
    whole = same.filter(state__in=MEASURED_STATES, search_problem="", batch__pruned_at=None)
    # The earlier rules asked for no evidence, so their figures mean something else.
    alike = whole.exclude(summary__found__isnull=False, summary__confirmed__isnull=bool(article.sought))
    dated = alike.annotate(at=Coalesce("batch__measured_at", "batch__created_at")).only("id")
    return dated.filter(at__lt=batch.measured_at or batch.created_at).order_by("-at", "-id").first()


def _counts(row: Any) -> bool:
    is_offer = row and row.passed and row.confirmed is not False and row.piece_price
    return bool(is_offer) and not (row.removed or row.is_own)


def _what_happened(old: Any, new: Any, was_searched: bool, is_whole: bool) -> str | None:
    """None where the difference may be ours: a verdict, a card not read, a search cut short."""
    if not old:
        return "new" if was_searched and _counts(new) else None
    if not _counts(old):
        return None
    if not new:
        return "gone" if was_searched and is_whole else None
    if new.removed:
        return "gone"
    # A card may tell that a price is for a pair, which is news about the listing and no move.
    if not (_counts(new) and isclose((old.price or 0) * new.piece_price, (new.price or 0) * old.piece_price)):
        return None
    return "same" if new.piece_price == old.piece_price else "price"
