"""One part through all its lists and batches: where it stands now, and its history."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import MEASURED_STATES, Batch, OtherNumber, Part, PartList
from avito_parser.batches.outcomes import NOT_MEASURED
from avito_parser.common.markets import Market
from avito_parser.common.problems import NO_PROBLEM
from avito_parser.pricing.models import WrittenPrice
from avito_parser.reports.rows import report_rows
from avito_parser.validation.cases import listings_of
from avito_parser.validation.current import current_answers
from avito_parser.validation.models import Answer
from avito_parser.validation.rules.target import TargetPart, Wanted
from avito_parser.validation.stored_rules import load_rulebook

Point = dict[str, Any]

_PRICES = ("lowest", "median", "highest", *(f"{market}_lowest" for market in Market))
_POINTS_CHARTED = 200


def rows_in_lists(part: Part) -> list[tuple[PartList, Any]]:
    """Each list that the part is on, with its row in that list's report. The list uploaded last comes first."""
    lists = PartList.objects.filter(pk__in=part.rows.values("part_list")).order_by(F("upload").desc(nulls_last=True))
    found = []
    for part_list in lists:
        for row in report_rows(part_list).filter(part=part).order_by("id"):
            found.append((part_list, row))
    return found


def unlisted_row(part: Part) -> Any:
    """What a report's row would hold of a part that is on no list: its latest current answer, and no dealer's cells."""
    answer = current_answers().filter(part=part).defer("verdicts").order_by("-measured_at")
    stored = answer.annotate(has_listings=Q(verdicts__isnull=False)).first()
    figures = vars(stored or Answer(part=part, outcome=NOT_MEASURED))
    return SimpleNamespace(
        **figures,
        pk=part.pk,
        number=part.number,
        brand=part.brand,
        name=part.name,
        market=part.market,
        answer_id=figures["id"],
        listings_pruned=bool(stored) and not figures["has_listings"],
        earlier_rules=figures["found"] is not None and figures["confirmed"] is None,
        problem=NO_PROBLEM,
        cost=None,
        state=None,
        shop_lookup=None,
    )


def in_other_markets(part: Part) -> QuerySet[Part]:
    """The dealer's other parts of this number and brand."""
    twins = Part.objects.filter(number_key=part.number_key, brand_key=part.brand_key)
    return twins.exclude(pk=part.pk).order_by("market")


def meaning_of(part: Part, search_id: int | None) -> TargetPart | None:
    """What today's rules take the number to mean, by the listings of this search."""
    if not search_id:
        return None
    article = part.articles.filter(search=search_id).select_related("batch").last()
    if not article:
        return None
    offers = [seen.in_search for seen in listings_of(article) if not seen.sighting.off_query]
    same = part.other_numbers.filter(kind=OtherNumber.Kind.SAME).values_list("number", flat=True)
    brand = article.brand or part.brand
    name = article.name or part.name
    wanted = Wanted(article.number, brand, name, Market(part.market), tuple(same))
    return load_rulebook().learn(wanted, offers)


def history_of(part: Part) -> list[Point]:
    """Oldest first: a point for each search as it was first recorded, and one with no prices for each run of cards."""
    records = Answer.objects.filter(article__part=part, article__state__in=MEASURED_STATES, found__isnull=False)
    rows = records.order_by("article").values(
        *_PRICES,
        "views_per_day",
        "sellers",
        "confirmed",
        "outcome",
        "search_problem",
        "search_path",
        "search_id",
        "article_id",
        at=F("measured_at"),
        ended_at=F("article__state_changed_at"),
        batch_name=F("article__batch__name"),
        kind=F("article__batch__kind"),
        is_for_demand=F("article__batch__is_for_demand"),
    )
    searches: dict[int, Point] = {}
    card_runs = []
    for row in rows:
        if row["kind"] == Batch.Kind.CARDS or row["is_for_demand"]:
            card_runs.append(row | dict.fromkeys(_PRICES) | {"at": row["ended_at"], "is_cards_only": True})
        else:
            searches.setdefault(row["search_id"], row | {"at": row["at"] or row["ended_at"]})
    return sorted([*searches.values(), *card_runs], key=lambda point: point["at"])


def written_prices_of(part: Part) -> list[WrittenPrice]:
    """The latest that were written to the dealer's files, newest first."""
    return list(part.written_prices.select_related("repricing").order_by("-id")[:_POINTS_CHARTED])


def charted(history: list[Point], search_path: str, written: Sequence[WrittenPrice] = ()) -> list[Point]:
    """The latest points of one search's address, and the written prices, as charts.js draws them.

    Another region's prices are no trend.
    """
    points = [point for point in history if point["search_path"] == search_path]
    writings = {(price.repricing.created_at, price.new_price) for price in written}
    for at, price in writings:
        points.append({"at": at, "written": float(price)})
    points.sort(key=lambda point: point["at"])
    series = (*_PRICES, "views_per_day", "written")
    drawn = []
    for point in points[-_POINTS_CHARTED:]:
        values = {name: point.get(name) for name in series}
        values["at"] = _label(point)
        drawn.append(values)
    return drawn


def _label(point: Point) -> list[str]:
    """The lines of the point's label."""
    at = f"{timezone.localtime(point['at']):%d.%m.%y %H:%M}"
    is_of_earlier_rules = "written" not in point and point["confirmed"] is None
    if is_of_earlier_rules:
        return [at, _("earlier rules")]
    return [at]
